"""What the words in a column's name say about it. Every guess that rests on a name starts here."""

import re
from collections.abc import Iterable
from functools import lru_cache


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
CALENDAR_FILLER = _set("of the in no num number nr index calendar fiscal iso mmwr epi epidemiological name")
IDENTIFIER = _set(
    "id ids uuid key code index idx zip zipcode postcode fips geoid phone lat latitude lon long lng longitude "
    "easting northing age dob weekday dow unnamed objectid fid sku elevation flag mrn edad alter sex sexo gender "
    "race ethnicity serotype ward"
)
NUMBERING = _set("no num nr number #")
NUMBERED = _set("obs row record line serial case patient order invoice ticket sample")
PLACE = _set("site trap station location region county district state country city store shop branch plot")
SPECIES = _set("species spp sp taxon taxa scientific mosquito")
ILLNESS = _set("disease diseases pathogen diagnosis condition cause")
GENERIC = _set("value values val v x y data column")
PERSON = _set("case patient person")

WEATHER = _set(
    "temp temperature tmin tmax tavg tmean humidity rh wind precip precipitation prcp prec rain rainfall ndvi"
)
POPULATION = _set("pop population adjpop residents inhabitants")
OUTCOME = _set("abundance cases count counts deaths value catch incidence")
LEVEL = _set(
    "mean avg average median rate ratio percent percentage pct share proportion prevalence incidence index "
    "price level per temp temperature tmin tmax tavg tmean humidity rh speed pressure glucose concentration "
    "density depth balance stock inventory score weight height min max cumulative cum ppm ph latency active "
    "aqi systolic diastolic pulse bpm occupancy"
)
LEVEL |= POPULATION
AMOUNT = _set(
    "total totals sum count counts n number num cases deaths births admissions visits visitors sales revenue "
    "orders units sold quantity qty amount passengers trips rides catch caught trappings mosquitoes mosquitos "
    "ticks females males adults larvae eggs individuals events incidents accidents calls downloads views clicks "
    "signups hurricanes precip precipitation prcp rain rainfall snowfall spend cost costs expenses profit kwh"
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`totalMos` and `total_mos` both give `total` and `mos`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+|[%#]", spaced.lower()))


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def date_part(name: str) -> str | None:
    """Which part of a date a column's name says that it holds."""
    said = [word for word in words(name) if word not in CALENDAR_FILLER]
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
    return mentions(name, (AMOUNT | LEVEL | OUTCOME) - NUMBERING - {"index"})


def is_identifier(name: str) -> bool:
    """Whether a column's numbers label its rows, as ids, places and parts of the calendar do."""
    said = words(name)
    rest = [word for word in said if word not in NUMBERING]
    if said[-1:] in (("id",), ("code",), ("flag",)) or said in (("#",), ("no",), ("nr",)):
        return True
    if not rest or is_quantity(name):
        return False
    if said[-1] in NUMBERING and rest[-1] in NUMBERED | PLACE:
        return True
    calendar = all(word in DATE | CALENDAR_FILLER | {"start", "end"} for word in said) and mentions(name, DATE)
    labels = mentions(name, IDENTIFIER - {"index", "long"}) or said in (("long",), ("row",), ("obs",))
    return (calendar and said != ("data",)) or labels or is_place(name) or bool(date_part(name) and len(said) == 1)


def lists_people(names: Iterable[str]) -> bool:
    """Whether a table's columns show that each row is one case."""
    return any((mentions(name, PERSON) and is_identifier(name)) or "onset" in words(name) for name in names)


def is_place(name: str) -> bool:
    said = [word for word in words(name) if word not in NUMBERING | {"id", "name", "code"}]
    return 0 < len(said) <= 2 and set(said) <= PLACE


def is_species(name: str) -> bool:
    return mentions(name, SPECIES) and set(words(name)) <= SPECIES | {"name", "latin", "code"}


def readable(name: str) -> str:
    """`total_cases` becomes `Total cases`. Spellings such as `CO2` and `pH` are left alone."""
    if re.fullmatch(r"[a-z]{2,}(?:[A-Z][a-z]{2,})+", name):
        name = " ".join(words(name))
    first, *rest = name.replace("_", " ").split() or [name]
    if re.fullmatch(r"[a-z]{1,2}\d+", first):
        first = first.upper()
    return " ".join([first.capitalize() if first.islower() else first, *rest])
