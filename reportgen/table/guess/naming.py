"""What the table calls its quantity: in the column's name, or else in a label, a title row or the file's name."""

import re
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import PurePosixPath

from reportgen.arrays import Ints
from reportgen.table.cells import is_missing, is_words
from reportgen.table.columns import Rows
from reportgen.table.guess.derived_columns import is_sum_of_counts
from reportgen.table.guess.logarithms import are_logarithms
from reportgen.table.guess.roles import Roles
from reportgen.table.guess.shape import is_whole
from reportgen.table.guess.vocabulary import (
    ABOUT_THE_FILE,
    CHANGE,
    GENERIC,
    ILLNESS,
    INDICATOR,
    STATISTIC,
    TALLY,
    UNIT_WORDS,
    Said,
    is_bare,
    lists_people,
    lists_sales,
    mentions,
    readable,
    says,
    words,
)
from reportgen.table.readers.names import REPEATED
from reportgen.table.source import Source

LONGEST_LABEL, LONGEST_TITLE = 60, 110
_PLACEHOLDER_FILE = (
    GENERIC | TALLY | {"export", "download", "file", "table", "sheet", "book", "input", "test", "untitled"}
)
_SAVED_AS = re.compile(r"([ _-]20\d{6}[ _-]?\d{6,})?( ?\(\d\d?\))?$")
"""What a download adds to a name: its time, or the number of the copy."""
_SERIES_CODE = re.compile(r"(?=.*\d)(?!.*[A-Z]{5})[A-Z][A-Z\d.]{7,}")
"""Such as `PN01234PM`, which no reader knows. `PM2.5` and `COVID19` are names."""
_FOOTNOTES = r" 1 2( \d)*$"


@dataclass(frozen=True)
class Naming:
    text: str
    """The most telling words that the table has for its quantity."""
    says: Said | None
    heading: str = ""
    """The table's title or else its file's name, where the quantity's own name needs it."""
    logarithm: bool = False
    code: str = ""
    """The column's own name, where `text` spells it out."""


def name_quantity(source: Source, roles: Roles, rows: Rows, used: Ints, sign: str) -> Naming:
    """`sign` is the unit that the cells carry."""
    if not roles.value:
        return Naming("Cases" if lists_people(source.names) else "Records", "amount", _heading(source))
    naming = _by_words(source, roles, roles.value, rows, used, sign)
    if naming.text == roles.value and (text := _spelt_out(source, roles.value)):
        naming = replace(naming, text=text, heading="", code=roles.value)
    elif naming.text == roles.value and naming.heading and _SERIES_CODE.fullmatch(roles.value):
        naming = replace(naming, text="Value", code=roles.value)
    elif text := _cell_of_title(source, roles.value):
        naming = replace(naming, text=text, heading="")
    elif sum(REPEATED.sub("", name) == REPEATED.sub("", roles.value) for name in source.names) == 1:
        naming = replace(naming, text=REPEATED.sub("", naming.text))
    return replace(naming, says="level", logarithm=True) if are_logarithms(rows[roles.value]) else naming


def _spelt_out(source: Source, name: str) -> str:
    """What the heading says of a column that has only a code, such as `FIRMMCRT`."""
    described, unit = source.description_of(name), source.unit_of(name)
    telling = says(" ".join(word for word in words(name) if word not in STATISTIC))
    if not (re.fullmatch(r"[A-Z][A-Z\d_.]+", name) and not telling and 0 < len(described) <= LONGEST_LABEL):
        return ""
    return f"{described} ({unit})" if unit and unit not in described else described


def _cell_of_title(source: Source, name: str) -> str:
    """Under `Arrivals by purpose and port`, a header of several rows names only a purpose and a port."""
    subject, by, _ = _title_row(source).partition(" by ")
    if not (by and source.tiers_of(name)) or says(name) in ("amount", "level", "share"):
        return ""
    parts = [tier for tier in source.tiers_of(name) if not re.match(r"(?i)(total|all)\b", tier)]
    return ", ".join([subject.rstrip(", "), *parts])


def _by_words(source: Source, roles: Roles, name: str, rows: Rows, used: Ints, sign: str) -> Naming:
    units = [sign, source.unit_of(name), *(_only_text(rows, column, used) for column in roles.units)]
    nameless = is_bare(name) or not any(word.isalpha() and len(word) > 1 for word in words(name))
    title = _title_row(source)
    others = (
        [
            source.description_of(name),
            _explained(source, name),
            _indicator(roles, rows, used),
            title * bool(says(title)),
        ]
        if nameless
        else []
    )
    own = "Value" if nameless and not says(name) else name
    text = next((text for text in others if 0 < len(text) <= LONGEST_LABEL), own)
    said = next(filter(None, map(says, [*others, name])), None)
    if said == "tally" and not mentions(" ".join([*others, name]), TALLY - {"n"}) and not is_whole(rows[name]):
        # A lone `n` says nothing of values that are no counts: it may be nitrogen.
        said = None
    if not said and mentions(name, GENERIC) and is_whole(rows[name]):
        # Whatever its column is called, a label that every row has may say what the value counts.
        said = "amount" if any(says(_only_text(rows, one, used)) == "amount" for one in roles.labels) else None
    if not said and is_sum_of_counts(source.preview, name):
        said = "tally"
    by_unit = next(filter(None, map(says, units)), None)
    # Sales in percent are no amount, but neither is a price that is stated in kWh.
    if by_unit in ("share", "level") or (by_unit == "amount" and said in (None, "tally")):
        said = by_unit
    if said == "share" and mentions(text + " ".join(others), CHANGE):
        said = "level"
    # What an order came to in all adds up, though a price does not.
    if said == "level" and "total" in words(name) and lists_sales(source.names):
        said = "amount"
    # Among several columns, even `Q` or `L06` says which one this is.
    coded = (len(source.names) > 2 or re.match(r"[A-Z]+\d", name)) and GENERIC.isdisjoint(words(name)[:1])
    coded = coded and name.isascii()
    if text != own or (not nameless and _stands_alone(name)):
        text += f", {name}" * bool(text == title and coded and not says(name) and name not in text)
        vague = len(words(text)) < 3 or (text == name and not source.captions and _names_no_subject(name))
        return Naming(text, said, _heading(source, 2) if vague else "")
    text = name if text == "Value" and coded and not any(others[:3]) else text
    illnesses = (_only_text(rows, one, used) for one in roles.labels if nameless and mentions(one, ILLNESS))
    heading = _heading(source)
    illnesses = (illness for illness in illnesses if illness.lower() not in heading.lower())
    return Naming(text, said, next(filter(None, [*others, source.description_of(name), *illnesses]), heading))


def _stands_alone(name: str) -> bool:
    """`Rainfall` does, but not `Average`, nor a code such as `TP YISGUCU2 G8`."""
    if says(name) in ("amount", "level", "share"):
        return any(word.isalpha() and len(word) > 1 and word not in STATISTIC for word in words(name))
    return len(words(name)) > 3 and bool(re.search(r"[a-z]{3}", name))


def _names_no_subject(name: str) -> bool:
    """`City wide daily average` and `Copies per person` say how a figure was worked out, but not of what."""
    return says(name) == "level" and not says(" ".join(set(words(name)) - STATISTIC - {"per"}))


def _only_text(rows: Rows, name: str, used: Ints) -> str:
    texts = [text for text in rows[name].counts(used) if not is_missing(text)]
    return texts[0] if len(texts) == 1 and is_words(texts[0]) else ""


def _explained(source: Source, name: str) -> str:
    """The comment that spells out a column named by codes, as `00060 00003 Discharge` does for `00060_00003`."""
    codes = set(words(name))
    for line in source.captions if len(codes) > 1 and all(map(str.isdigit, codes)) else ():
        if codes <= set(words(line)):
            return re.sub(r"^[\W\d]+", "", line)
    return ""


def _indicator(roles: Roles, rows: Rows, used: Ints) -> str:
    """A long table names its quantity in a column of its own. Its code, if it has one, is the shorter in words."""
    names = (name for name in roles.labels if mentions(name, INDICATOR | {"description"}))
    texts = [_only_text(rows, name, used) for name in names if not mentions(name, frozenset({"flag", "status"}))]
    return max(filterfalse(ABOUT_THE_FILE.search, texts), key=lambda text: text.count(" "), default="")


def _title_row(source: Source) -> str:
    """A row called the title, or else a line of a short heading, best one that names a quantity."""
    units = source.stated(UNIT_WORDS)
    contents = [one for one in source.stated(INDICATOR | {"content"}) if one not in units]
    if len(contents) == 1 and (says(contents[0]) or not source.has_header):
        return contents[0]
    lines = [line for line in source.captions if is_words(line) and not ABOUT_THE_FILE.search(line)]
    lines = [line for line in lines if line.rpartition(": ")[2] not in units]
    for line in lines:
        called = re.match(r"(?i)(?:series )?(?:title|titre|titel|título|libellé): (.+)", line)
        # A row with a title over each of several columns does not name the table.
        if called and called[1].count(": ") < max(len(source.names) - 2, 2):
            return called[1]
    lines = [re.sub(rf": \(.*\)$|{_FOOTNOTES}", "", line) for line in lines]
    titles = [
        line.rstrip(":. ").lstrip("\\")
        for line in lines[:6]
        if len(source.captions) <= 15 and _reads_as_title(line)
    ]
    return next((line for line in titles if says(line)), titles[0] if titles else "")


def _reads_as_title(line: str) -> bool:
    worded = [word for word in line.split() if word.strip(":,()").replace("-", "").isalpha()]
    return len(worded) > 1 and len(line) <= LONGEST_TITLE and not re.fullmatch(r"[^:]*: [\W\d]*", line)


def _heading(source: Source, least_words: int = 1) -> str:
    if title := _title_row(source):
        return title
    if source.origin.kind == "frame" or len({table.file.path for table in source.tables}) > 1:
        return ""
    table = source.tables[0]
    stem = _SAVED_AS.sub("", re.sub(r"(\.[A-Za-z]\w*)+( \[.*\])?$", "", PurePosixPath(table.file.name).name))

    def telling(name: str) -> int:
        own = (word for word in words(name) if word.isalpha() and word not in _PLACEHOLDER_FILE)
        return sum(len(word) > min(least_words, 2) for word in own)

    sheet = table.settings.get("sheet", "")
    best = sheet if telling(sheet) > max(telling(stem), 2) else stem
    if telling(best) < least_words:
        return ""
    return readable(re.sub(r"(?<! )-|(?<=[a-z]{2})(?=[A-Z][a-z]{2})", " ", best))


def make_title(label: str, heading: str, covers: list[str]) -> str:
    """The label, with the heading and the chosen rows where they add something to it."""
    parts = [heading] if heading else []
    empty = is_bare(label) and mentions(label, GENERIC | TALLY)
    for part in [label] * (not (parts and empty)) + covers:
        if not set(words(re.sub(r"\(.*?\)", "", part) if part == label else part)) <= set(words(" ".join(parts))):
            parts.append(part)
    title = ": ".join(filter(None, [parts[0], ", ".join(parts[1:])])) if parts else label
    if len(title) > LONGEST_TITLE and ", " in heading:
        return make_title(label, heading.rpartition(", ")[0], covers)
    return title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1].rsplit(" ", 1)[0] + "…"
