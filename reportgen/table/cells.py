"""What a single cell's text looks like, before anything is known of its column."""

import re
import unicodedata
from functools import lru_cache

MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "..", "...", "…", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "none"}
    | {"<na>", "\\n", "missing", "unknown", "no data", "not sampled", "not available", "not recorded"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
    | {":", "(na)", "[x]", "[z]"}  # Eurostat, the US Census Bureau and the ONS
    # Rules, and Fortran's stars. One or two stars often hide a small count, which is not missing.
    | {mark * length for mark in "*-_=." for length in range(3, 200)}
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
DAY_NAME = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
WEEK_WORD = "w|wk|week|ew|kw|u|v|se|semana|semaine|woche|uge|uke|vecka"
QUARTER_WORD = "q|k|t|qtr|quarter|quartal|kwartaal|kvartal|trim|trimestre"
HALF_WORD = "h|half|halbjahr|semester|semestre"
YEAR_WORD = "a|jj|annual|year"
DATE_WORD = re.compile(f"{MONTH_NAME}|{DAY_NAME}|{WEEK_WORD}|{QUARTER_WORD}|{HALF_WORD}|{YEAR_WORD}|iii")
MARK = r" ?[*#†‡]+| ?[(\[][a-zA-Z][)\]]| [a-zA-Z]\)| [perPER]"
"""What follows a number that is provisional, estimated or revised, or that has a footnote."""
_NOT_WORDS = re.compile(
    rf"(?<![a-z])(?:{MONTH_NAME}|{DAY_NAME}|st|nd|rd|th|[ap]m|utc|gmt|week|[tzqwe])(?![a-z])"
    rf"|(?<=^\d{{4}})[- ]?(?:mm?|kw|jj|[ahksuv])(?=\d\d?$)|(?<=\d)(?:{MARK})$|[年月日년월일]"
)
_NOISE = re.compile(
    rf"(?<![a-z])(?:{DAY_NAME}|of|del?)(?![a-z])|(?<=\d)(?:st|nd|rd|th|er|e|ème|o|p|r)\b|\.0+$"
    rf"|(?<=\d{{4}})[- ]?mm?(?=\d)|[年月日년월일]|(?<=\d{{4}}) ?г\.?$"
    rf"|(?<=.) ?(?:\[.*|\(.*\))$|(?<=\w)(?:{MARK})$"
)
_MONTH = re.compile(rf"(?<![a-z])(?:{MONTH_NAME})(?![a-z])")
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
UNTIDY = r'^[ "]|[ "]$|[^ -~]'
"""Matches every text that `tidy` could change."""
_LETTER = re.compile(r"[^\W\d_]")


def tidy(text: str) -> str:
    """Remove what cannot be seen: outer spaces, padding, and the two ways of storing an accent."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\ufeff\u200b\u200e\u200f")
    text = text.strip().strip("\0\x1a")
    # Quotes survive parsing when a space follows the separator.
    return text[1:-1].strip() if text[:1] == '"' == text[-1:] and text.count('"') == 2 else text


def fold(text: str) -> str:
    """The form in which names and labels are compared."""
    return " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())


def name_key(name: str) -> str:
    """Columns' names also match whether their words are joined by spaces or by underscores."""
    return fold(name).replace(" ", "_")


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def is_figure(text: str) -> bool:
    """Whether a cell is plainly a number or a date."""
    if text.replace(".", "", 1).isdigit():
        return True
    return any(map(str.isdigit, text)) and not _LETTER.search(_NOT_WORDS.sub("", text.lower()))


@lru_cache(maxsize=2**14)
def bare(text: str) -> str:
    """A date's numbers and words with single spaces: `Mon, 3rd June 2024` gives `3 jun 2024`."""
    text = _MONTH.sub(lambda name: name[0][:3], _NOISE.sub(" ", fold(text)))
    return " ".join(_TOKEN.findall(text))


def is_words(text: str) -> bool:
    return bool(_LETTER.search(text)) and not is_missing(text) and not is_figure(text)
