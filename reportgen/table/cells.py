"""What a single cell's text looks like, before anything is known of its column."""

import re
import unicodedata

MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "..", "...", "…", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "none"}
    | {"<na>", "\\n", "missing", "unknown", "no data", "not sampled", "not available", "not recorded"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
MONTH_NAME = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
DAY_NAME = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_DATE_WORDS = re.compile(rf"(?<![a-z])(?:{MONTH_NAME}|{DAY_NAME}|st|nd|rd|th|[ap]m|utc|gmt|week|[tzqwe])(?![a-z])")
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
    return any(map(str.isdigit, text)) and not _LETTER.search(_DATE_WORDS.sub("", text.lower()))


def is_words(text: str) -> bool:
    return bool(_LETTER.search(text)) and not is_missing(text) and not is_figure(text)
