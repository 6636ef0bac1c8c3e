"""Date the months or weeks of years such as 2019/20, which do not begin in January."""

import re

import numpy as np
import pandas as pd

from reportgen.arrays import Bools, Floats
from reportgen.errors import InputError
from reportgen.table.cells import MONTHS, bare
from reportgen.table.columns import Column
from reportgen.table.month_names import in_english

SEASON = re.compile(r"\d{4} ?[-/–] ?(\d\d){1,2}\W*")
_NUMBERED = re.compile(r"\D{0,24}(\d{1,3})\D{0,24}")


def places_in_year(texts: list[str]) -> Floats:
    """The number of each month, week or quarter; NaN for any other text."""
    words = list(map(bare, in_english(texts)))
    numbers = (found[1] if (found := _NUMBERED.fullmatch(one)) else "nan" for one in words)
    return np.array(
        [MONTHS.index(one) + 1 if one in MONTHS else n for one, n in zip(words, numbers, strict=True)], float
    )


def after_new_year(years: Column, within: Column) -> Bools | None:
    """The rows that lie in their season's second year, if the order of the rows shows where seasons begin."""
    place = places_in_year(within.texts)[within.codes]
    firsts = pd.DataFrame({"year": years.codes, "place": place}).dropna().drop_duplicates()
    steps = firsts.groupby("year")["place"].diff()
    if (steps < 0).sum() > (steps > 0).sum():
        firsts = firsts[::-1]
    turns = (firsts.groupby("year")["place"].diff() < 0).groupby(firsts["year"]).cumsum()
    turning = turns.groupby(firsts["year"]).transform("max") > 0
    first, last = firsts["place"][turning & (turns == 0)].min(), firsts["place"][turns > 0].max()
    unsettled = last >= first or ((last < place) & (place < first)).any()
    return None if turns.max() != 1 or unsettled or 2 * turning.sum() < len(firsts) else np.asarray(place <= last)


def calendar_years(years: Column, within: Column, file: str) -> Column:
    """In a season such as 2019/20 that runs from July, January belongs to the second year."""
    seasons, later = set(filter(SEASON.fullmatch, years.texts)), after_new_year(years, within)
    if not seasons or later is None:
        raise InputError(
            f"The years of {file} do not begin in January, so its months or weeks cannot be dated. "
            "Write each year as both of its calendar years, such as 2019/20, with its months in their order."
        )
    texts = [str(int(text[:4]) + step) if text in seasons else text for step in (0, 1) for text in years.texts]
    return Column.of(years.name, years.codes + len(years.texts) * later, texts)
