"""What the words in a column's name say about it. A word that is here is evidence; a missing one is none."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DATE_PARTS = {
    "year": _set("year yr yyyy jahr año ano année annee anno epiyear mmwryear isoyear"),
    "quarter": _set("quarter qtr"),
    "month": _set("month mon mo mm monat mes mois"),
    "week": _set("week wk epiweek mmwrweek isoweek weeknum woche kw semana semaine"),
    "day": _set("day dd dy tag dia día jour"),
    "doy": _set("doy yday julian dayofyear"),
    "hour": _set("hour hr hh"),
    "minute": _set("minute"),
}
DATE = _set("date datetime time timestamp period ds dt datum fecha data season onset ym yearmonth yearweek")
DATE |= frozenset().union(*DATE_PARTS.values())
STARTING = _set("start starting begin beginning commencing from")
CALENDAR_FILLER = _set("of the in no num number nr index calendar fiscal iso mmwr epi epidemiological name")
IDENTIFIER = _set(
    "id ids uuid key code index idx zip zipcode postcode fips geoid phone lat latitude lon long lng longitude "
    "easting northing age dob weekday dow unnamed objectid fid sku elevation flag mrn edad alter sex sexo "
    "gender race ethnicity serotype ward"
)
NUMBERING = _set("no num nr number #")
NUMBERED = _set("obs row record line serial case patient order invoice ticket sample")
PLACE = _set(
    "site trap station location region county district state country city store shop branch plot zone province "
    "area borough geo"
)
LATITUDE, LONGITUDE = _set("lat latitude"), _set("lon long lng longitude")
COORDINATE = LATITUDE | LONGITUDE
SPECIES = _set("species spp sp taxon taxa")
SEX_OR_STAGE = _set("sex gender stage")
ILLNESS = _set("disease diseases pathogen virus diagnosis condition cause")
PARTITION = (
    PLACE
    | SPECIES
    | SEX_OR_STAGE
    | ILLNESS
    | _set("age product brand channel category department hospital clinic school municipality town village")
)
"""Labels that divide one quantity into parts."""
INDICATOR = _set("indicator measure metric variable statistic statistics series parameter element")
"""Labels that tell different quantities apart."""
UNIT_WORDS = _set("unit units uom einheit unité unidad")
NEGATION = _set("not non no un in nicht não nao niet ikke inte ej nie")
ADJUSTED = _set("adjusted weighted corrected smoothed revised deflated")
"""Says how a figure was worked over, and not what it covers."""
GENERIC = _set("value values val obs observation v x y data column valeur valor wert")
SALE = _set("order invoice transaction receipt purchase payment")
PERSON = _set("case patient person")

TEMPERATURE = _set("temp temperature tmin tmax tavg tmean")
WEATHER = TEMPERATURE | _set("humidity rh wind precip precipitation prcp prec rain rainfall ndvi")
POPULATION = _set("pop population adjpop residents inhabitants")
TESTED = _set("tested tests examined specimens screened respondents")
POSITIVE = _set("positive positives pos")
EFFORT = TESTED | _set("samples traps nights trapnights collections effort hours visits providers")
OUTCOME = _set("abundance cases count counts deaths value catch incidence")
RUNNING = _set("cumulative cum cumul cumulated accumulated ytd running")
SHARE = _set("% percent percentage pct share proportion fraction positivity prevalence")
CHANGE = _set("change growth inflation return returns yoy mom interest yield difference")
UNCERTAINTY = _set("uncertainty uncertainties stdev stddev stderr")
STATISTIC = _set("mean avg average median max rate ratio index level")
"""Says how a figure was worked out, but not of what."""
LEVEL = POPULATION | SHARE | TEMPERATURE | STATISTIC | _set(
    "per incidence price prices humidity rh speed pressure glucose concentration density depth balance inventory "
    "score height ppm ph latency active aqi systolic diastolic pulse bpm occupancy kw mw gw cfs hpa"
)  # fmt: skip
CATCH = _set("catch caught captures abundance trappings mosquito mosquitoes mosquitos ticks larvae eggs")
FALLEN = _set("precip precipitation prcp rain rainfall snowfall")
"""Measured as a depth, which adds over time but not over places."""
AMOUNT = (
    CATCH
    | FALLEN
    | _set(
        "cases deaths births admissions visits visitors sales revenue orders sold passengers trips rides events "
        "incidents accidents calls downloads views clicks sessions signups steps tests hurricanes "
        "spend expenses profit emissions wh kwh mwh gwh"
    )
)
"""Things that happen, and so add over time."""
DENOMINATORS = EFFORT | POPULATION
COUNT = _set("count counts n number num individuals adults")
TALLY = COUNT | _set("total totals sum quantity qty amount units")
"""Says that something was counted or added, but not what: beds are counted too, and do not add over time."""
PLAIN_TOTAL = re.compile(r"(?i)(grand )?totals?:?|all|overall|both( sexes)?|totale?|gesamt|insgesamt")
"""Labels that can mean nothing else."""
ABOUT_THE_FILE = re.compile(
    r"(?i)https?:|www\.|[@©]|\d:\d\d"
    r"|^\W*(source|notes?|created|retrieved|released?|published|copyright|contact|last update)"
    r"|^\W*this (file|table|data)"
)
"""A line above a table that says where or when it was issued, and not what it holds."""

Said = Literal["amount", "tally", "level", "share"]


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`totalMos` and `total_mos` both give `total` and `mos`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-zA-Z])(?=[A-Z][a-z]{2})", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+|[%#]", spaced.lower()))


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def says(name: str) -> Said | None:
    """What a quantity's name or unit says that it is, if anything."""
    if mentions(name, SHARE) and not mentions(name, CHANGE | {"price"}):
        return "share"
    if mentions(name, LEVEL) or re.search(r"[°‰]|\b(\w?g|mmol|m3?|m³|ft3|km)/\w", name, re.IGNORECASE):
        return "level"
    if mentions(name, AMOUNT):
        return "amount"
    # `Number of visitors` counts, but `NHS number` numbers.
    counted = mentions(name, TALLY - {"n"}) or words(name)[:1] == ("n",)
    if not counted or is_numbering(name):
        return None
    # `Passenger count` counts passengers.
    return (
        "amount"
        if mentions(name, frozenset({"count"})) and not AMOUNT.isdisjoint(f"{word}s" for word in words(name))
        else "tally"
    )


def is_numbering(name: str) -> bool:
    return len(words(name)) > 1 and words(name)[-1] in NUMBERING and not mentions(name, TALLY - NUMBERING)


def is_bare(name: str) -> bool:
    """Whether a name such as `value`, `count`, `metric value` or `column 4` leaves open what is measured."""
    # In a header of two languages, as in `數值/Value`, one says the same as the other.
    name = re.sub(r"^[^\x00-\u024f]+ ?/", "", name)
    empty = GENERIC | TALLY | (INDICATOR if mentions(name, GENERIC) else frozenset())
    return all(word in empty or len(word) < 2 or word.isdigit() for word in words(name))


def date_part(name: str) -> str | None:
    """Which part of a date a column's name says that it holds."""
    said = [word for word in words(name) if word not in CALENDAR_FILLER]
    if said == ["date", "month"] and "of" in words(name):
        return "day"
    if said == ["day", "year"]:
        return "doy"
    said = (
        said[:1]
        if said in (["week", "year"], ["month", "year"], ["day", "month"]) and "of" in words(name)
        else said
    )
    parts = [part for part, names in DATE_PARTS.items() if names.intersection(said)]
    return parts[0] if len(parts) == 1 and len(said) <= 2 and not is_quantity(name) else None


def is_quantity(name: str) -> bool:
    return mentions(name, (AMOUNT | TALLY | LEVEL | OUTCOME | RUNNING) - NUMBERING - {"index"})


def is_identifier(name: str) -> bool:
    """Whether a column's numbers label its rows, as ids, places and parts of the calendar do."""
    said = words(name)
    rest = [word for word in said if word not in NUMBERING]
    if said[-1:] in (("id",), ("code",), ("flag",)) or said in (("#",), ("no",), ("nr",)):
        return True
    if len(said) == 1 and said[0].endswith("id") and said[0][:-2] in NUMBERED | PLACE:
        return True
    if not rest or is_quantity(name):
        return False
    if said[-1] in NUMBERING and rest[-1] in NUMBERED | PLACE:
        return True
    calendar = all(word in DATE | CALENDAR_FILLER | {"start", "end"} for word in said) and mentions(name, DATE)
    labels = mentions(name, IDENTIFIER - {"index", "long"}) or said in (("long",), ("row",), ("obs",))
    place = is_place(name) and said != ("area",)
    return (calendar and said != ("data",)) or labels or place or bool(date_part(name) and len(said) == 1)


def lists_people(names: Iterable[str]) -> bool:
    """Whether a table's columns show that each row is one case."""
    return any((mentions(name, PERSON) and is_identifier(name)) or "onset" in words(name) for name in names)


def lists_sales(names: Iterable[str]) -> bool:
    """Whether a table's columns show that each row is an order, so that a week without one had none."""
    return any(mentions(name, SALE) and (is_identifier(name) or mentions(name, DATE)) for name in names)


def is_place(name: str) -> bool:
    said = [word for word in words(name) if word not in NUMBERING | {"id", "name", "code"}]
    return 0 < len(said) <= 2 and set(said) <= PLACE and says(name) != "tally"


def is_species(name: str) -> bool:
    named = mentions(name, SPECIES) or words(name) in (("scientific", "name"), ("mosquito",))
    return named and not mentions(name, TALLY | ILLNESS | {"method", "flag", "richness"})


def is_method(name: str) -> bool:
    said = set(words(name))
    return bool(said & {"method", "protocol", "gear"} or said == {"trap", "type"}) and not said & SPECIES


def readable(name: str) -> str:
    """`total_cases` becomes `Total cases`. Spellings such as `CO2` and `pH` are left alone."""
    if re.fullmatch(r"[a-z]{2,}(?:[A-Z][a-z]{2,})+", name):
        name = " ".join(words(name))
    if re.fullmatch(r"[a-z]+(-[a-z]+){2,}", name):
        name = name.replace("-", " ")
    first, *rest = re.sub(r"_|(?<=[a-z]{2})\.(?=[a-z]{2})", " ", name).split() or [name]
    if re.fullmatch(r"[a-z]{1,2}\d+", first):
        first = first.upper()
    return " ".join([first.capitalize() if first.islower() else first, *rest])
