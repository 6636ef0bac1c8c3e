"""Count once what a table gives twice: as parts, and as rows that total them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from reportgen.arrays import Bools, Floats, Ints
from reportgen.questions import Answer, Question
from reportgen.table.cells import is_missing
from reportgen.table.columns import combine
from reportgen.table.filters import describe
from reportgen.table.guess.shape import sample_moments
from reportgen.table.guess.sums import MOSTLY, agree, are_independent, find_sums
from reportgen.table.guess.territories import is_territory, may_contain
from reportgen.table.guess.unlabelled_totals import ADD_ALL, drop_unlabelled_totals
from reportgen.table.guess.vocabulary import INDICATOR, PLAIN_TOTAL, mentions
from reportgen.table.keys import Keys
from reportgen.table.ledger import Ledger

WHOLE = re.compile(rf"(?i){PLAIN_TOTAL.pattern}|(all|totals?)\b.*|.*\btotals?\W*|world|global|national|t")
"""Labels that may be the whole, or only `All Saints`."""
SUBTOTAL = re.compile(r"(?i)sub-? ?totals?:?")
MOST_CELLS, MOST_ENTRIES, MOST_LAYERS = 400, 2_000_000, 12
MANY_PARTS = 6


@dataclass(frozen=True)
class Totals:
    found: tuple[str, ...] = ()
    """The columns whose labels have been seen to add up."""
    chosen: tuple[tuple[str, str], ...] = ()
    """The column and label of each total that stands in for its parts."""


@dataclass(frozen=True)
class Division:
    """One way in which the rows divide a quantity: by some columns, with others held fixed."""

    keys: Keys
    values: Floats
    used: Ints
    names: tuple[str, ...]
    fixed: tuple[str, ...]

    def codes(self, rows: Ints) -> tuple[Ints, Ints]:
        """Each row's cell, and its label."""
        keys = self.keys
        held = [keys.moment, *keys.groups, *keys.of(*self.fixed)]
        cell, label = (
            combine((codes[rows] for codes in some), len(rows))[0] for some in (held, keys.of(*self.names))
        )
        return cell, label

    @cached_property
    def _sample(self) -> tuple[Floats, Ints]:
        rows = sample_moments(self.keys.moment, self.used)
        cell, label = self.codes(rows)
        examples = np.zeros(label.max() + 1, np.int64)
        examples[label] = rows
        divided = np.flatnonzero(np.bincount(cell[combine([cell, label], len(rows))[1]]) > 1)
        most = max(min(MOST_CELLS, MOST_ENTRIES // len(examples)), 8)
        cells = np.random.default_rng(0).permutation(divided)[:most]
        rank = np.full(cell.max() + 1, -1)
        rank[np.sort(cells)] = np.arange(len(cells))
        inside = rank[cell] >= 0
        entry, size = (rank[cell] * len(examples) + label)[inside], len(cells) * len(examples)
        sums = np.where(
            np.bincount(entry, None, size), np.bincount(entry, self.values[rows[inside]], size), np.nan
        )
        return sums.reshape(len(cells), len(examples)), examples

    @property
    def table(self) -> Floats:
        """Some cells by all labels; NaN where a label has no row."""
        return self._sample[0]

    @property
    def published(self) -> bool:
        """Totals with something left over stand in publishers' tables, and not in lists of sales or catches."""
        return self.keys.shape.keyed and not self.keys.roles.species

    def texts(self, label: int) -> dict[str, str]:
        return {name: self.keys.rows[name].folded.at(self._sample[1][label]) for name in self.names}

    def text(self, label: int) -> str:
        return ", ".join(filter(None, self.texts(label).values()))

    def detail(self, label: int) -> str:
        return describe(", ".join(self.names), (self.text(label) or "(empty)",))

    def rows_of(self, label: int) -> Bools:
        row = self._sample[1][label]
        return np.all([codes == codes[row] for codes in self.keys.of(*self.names)], axis=0)

    @property
    def each(self) -> Answer:
        return Answer("a report for each", {"series.by": [*self.keys.roles.by, *self.names]})

    def keep(self, label: int) -> Answer:
        wanted = {f"series.where.{name}": text for name, text in self.texts(label).items()}
        return Answer(f"only {self.text(label) or 'the unlabelled rows'}", wanted)


def count_once(keys: Keys, values: Floats, ledger: Ledger, amounts: bool | None, combined: bool) -> Totals:
    """Leave out either the totals or their parts. `amounts` is None where it is not known whether values add,
    and `combined` says that the config combines the rows whatever they are."""
    found: list[str] = []
    chosen: list[tuple[str, str]] = []
    for names, fixed, own_dimension in _divisions(keys):
        used = np.flatnonzero(ledger.kept & ~np.isnan(values))
        if not len(used) or not len((division := Division(keys, values, used, names, fixed)).table):
            continue
        whole, sums = _judge(division, amounts, own_dimension)
        parts_add_up = whole is not None and _parts_add_up(division, whole, sums)
        if not (parts_add_up or combined) and any(mentions(name, INDICATOR) for name in names):
            # Among cases, deaths and their ratio, `Total` is just one more thing measured.
            continue
        if whole is not None:
            _refuse_fixed_whole(division, whole)
        for label in sums:
            ledger.drop("total", division.rows_of(label), division.detail(label))
        if whole is not None and _drop_whole_or_parts(division, whole, ledger, parts_add_up, bool(amounts)):
            chosen += division.texts(whole).items()
        found += names if sums or parts_add_up else ()
    if amounts is not False:
        drop_unlabelled_totals(keys, values, ledger)
        _refuse_equal_layers(keys, values, np.flatnonzero(ledger.kept & ~np.isnan(values)))
    return Totals(tuple(found), tuple(chosen))


def _divisions(keys: Keys) -> Iterator[tuple[tuple[str, ...], tuple[str, ...], bool]]:
    """Each dimension with the others held fixed; then all at once, for columns that nest; then other labels.

    Only in the first kind is a label's name evidence by itself.
    """
    dimensions = tuple(name for name in keys.shape.dimensions if name not in keys.roles.by)
    for name in dimensions:
        yield (name,), tuple(other for other in dimensions if other != name), True
    if len(dimensions) > 1 and keys.shape.keyed:
        yield dimensions, (), False
    for name in keys.roles.labels:
        if (
            name not in keys.roles.by
            and dimensions != (name,)
            and any(map(WHOLE.fullmatch, keys.rows[name].texts))
        ):
            yield (name,), (), False


def _judge(division: Division, amounts: bool | None, own_dimension: bool) -> tuple[int | None, list[int]]:
    """The label that is the whole, and those that are sums within it."""
    table = division.table
    # Relative to each date's largest, as labels may cover different stretches of a growing record.
    largest = np.nanmax(abs(table), 1, keepdims=True)
    relative = abs(table) / np.where(largest > 0, largest, np.nan)
    sizes = np.nansum(relative, 0) / np.maximum((~np.isnan(relative)).sum(0), 1)
    labels = [label for label in np.argsort(-sizes, kind="stable").tolist() if not np.isnan(table[:, label]).all()]
    texts = {label: division.text(label) for label in labels}
    plain = next((label for label in labels if own_dimension and PLAIN_TOTAL.fullmatch(texts[label])), None)
    subtotals = [label for label in labels if SUBTOTAL.fullmatch(texts[label])]
    sums = find_sums(
        np.where(np.isin(np.arange(table.shape[1]), subtotals), np.nan, table), division.keys.shape.keyed
    )
    within = [*subtotals, *sums.labels]
    whole = plain if sums.whole is None else sums.whole
    if whole is None and amounts is not False:
        top = (
            next(label for label in labels if label not in subtotals)
            if len(labels) > len(subtotals)
            else labels[0]
        )
        named = bool(WHOLE.fullmatch(texts[top])) and _is_largest(table, top)
        ratio = _against_the_rest(table, top, within)
        close = np.mean(abs(ratio - 1) < 0.01) >= MOSTLY
        shown = close and own_dimension and division.published and _follows_many(table, top, within)
        if shown or (named and (close or (own_dimension and (sums.labels or ratio.min() > 0.9)))):
            whole = top
        elif own_dimension and (
            (named and amounts)
            or (division.published and amounts is not False and _is_unlabelled_whole(division, top))
            or (division.published and (_nearly_sum(table, top, within, ratio) or _encloses(texts, top, ratio)))
        ):
            raise Question(
                f"In {division.names[0]!r}, {texts[top]!r} may include the other rows, but is not just their sum. "
                "Any label can be chosen.",
                [division.keep(top), ADD_ALL, division.each],
            )
        elif sums.labels and not sums.complete:
            raise _some_are_sums(division, labels, sums.labels[-1])
    return whole, [
        label for label in within if label != whole
    ] if whole is not None or sums.complete else subtotals


def _refuse_fixed_whole(division: Division, whole: int) -> None:
    """Shares add up to 100 on every date, which is nothing to report on."""
    own, parts = _beside(division.table, whole, [])
    if len(own) > 4 and own[0] and not np.ptp(own) and np.ptp(parts, 0).any():
        others = [label for label in range(division.table.shape[1]) if label != whole][:MANY_PARTS]
        raise Question(
            f"In {division.names[0]!r}, the total {division.text(whole)!r} is always {own[0]:g}. "
            "Any label can be chosen.",
            [*map(division.keep, others), division.each],
        )


def _is_unlabelled_whole(division: Division, label: int) -> bool:
    """A state's own rows stand beside its cities' with the city left blank. Where such rows mostly stand alone,
    they are countries without provinces."""
    if not is_missing(division.text(label)) or np.isfinite(division.table[:, label]).sum() < MANY_PARTS:
        return False
    cell, blank = division.codes(division.used)[0], division.rows_of(label)[division.used]
    return bool((np.bincount(cell)[cell[blank]] > 1).mean() > 0.5) and _is_largest(division.table, label)


def _encloses(texts: dict[int, str], label: int, ratio: Floats) -> bool:
    """The EU beside three of its members: arithmetic shows only that it could hold them, revisions aside."""
    others = [text for at, text in texts.items() if at != label]
    large = bool(ratio.min() > 0.98 or (np.median(ratio) > 0.9 and not any(map(is_territory, others))))
    return large and may_contain(texts[label], others)


def _is_largest(table: Floats, label: int) -> bool:
    rows = table[~np.isnan(table[:, label])]
    return bool(np.mean(rows[:, label] >= np.nanmax(rows, 1)) >= MOSTLY)


def _beside(table: Floats, label: int, without: list[int]) -> tuple[Floats, Floats]:
    """A label's values, and those of the other labels in the same cells."""
    rows = table[~np.isnan(table[:, label])]
    return rows[:, label], np.nan_to_num(np.delete(rows, [label, *without], 1))


def _against_the_rest(table: Floats, label: int, without: list[int]) -> Floats:
    own, others = _beside(table, label, without)
    rest = others.sum(1)
    return own[rest > 0] / rest[rest > 0] if (rest > 0).any() else np.zeros(1)


def _nearly_sum(table: Floats, label: int, without: list[int], ratio: Floats) -> bool:
    """A total often holds a little that no part has, such as cases of unknown address, or leaves a part out."""
    own, others = _beside(table, label, without)
    if len(np.unique(own)) < 6 or not are_independent(others):
        return False
    parts, (low, high) = np.median(np.count_nonzero(others, 1)), np.quantile(ratio, [0.25, 0.75])
    least, most = np.quantile(ratio, [0.1, 0.9])
    if parts < MANY_PARTS:
        revised = parts > 2 and low > 0.97 and high < 1.03
        return bool(revised or (least > 0.995 and most < 1.15))
    # One of many does not match all the rest by chance, nor outweigh them while moving as they do.
    matches = low > 0.85 and high < 1.25 and (low > 0.99 or most < 1.25)
    return bool(matches or (least > 1 and most < 1.2 * least and own.std() > 0.05 * own.mean()))


def _follows_many(table: Floats, label: int, without: list[int]) -> bool:
    """To match the sum of many others through its ups and downs is no chance, whatever the label."""
    own, others = _beside(table, label, without)
    many = np.median(np.count_nonzero(others, 1)) >= MANY_PARTS and len(np.unique(own)) >= 6
    return bool(many and own.std() > 0.05 * abs(own.mean()) and are_independent(others))


def _parts_add_up(division: Division, whole: int, sums: list[int]) -> bool:
    own, parts = _beside(division.table, whole, sums)
    return bool(agree(own, parts).mean() >= MOSTLY)


def _drop_whole_or_parts(
    division: Division, whole: int, ledger: Ledger, parts_add_up: bool, amounts: bool
) -> bool:
    """The parts say more, so they are kept if they give the same series. True if the whole is kept instead."""
    used = division.used[ledger.kept[division.used]]
    # The whole of one thing measured says nothing of another that is not divided so.
    held, wholes = (*division.fixed, *division.keys.roles.by), used[division.rows_of(whole)[used]]
    for codes in division.keys.of(*(name for name in held if mentions(name, INDICATOR))):
        used = used[np.isin(codes[used], codes[wholes])]
    if not len(wholes):
        return False
    cell, is_whole = division.codes(used)[0], division.rows_of(whole)[used]
    copies = _copies(cell, division.values[used], is_whole)
    has_whole, has_parts = (np.bincount(cell, some) > 0 for some in (is_whole, ~is_whole))
    own, rest = (np.bincount(cell, division.values[used] * some) for some in (is_whole & ~copies, ~is_whole))
    both, dropped = has_whole & has_parts, np.zeros(len(division.values), bool)
    exact = amounts and np.allclose(own[both], rest[both], rtol=1e-9)
    # A total that only a few dates have cannot stand for the record.
    rare = 2 * has_whole.sum() < has_parts.sum()
    if rare and not parts_add_up:
        # Of an ordinary size, and far from the sum of any rows beside it, it holds nothing a second time.
        undivided = np.median(np.bincount(cell)) == 1
        if ((own < rest / 2) | (undivided & (own > 2 * rest)))[both].all() and own.max() <= rest.max():
            return False
        raise _seldom_there(division, whole)
    if (exact or rare) and not copies.any() and not (has_whole & ~has_parts).any():
        ledger.drop("total", division.rows_of(whole), division.detail(whole))
        return False
    # Without the whole, parts stand in for it only if they are known to add up to it.
    dropped[used] = copies | ~is_whole & (has_whole[cell] | (not (parts_add_up and amounts)))
    ledger.drop("whole", dropped | (np.isnan(division.values) & ~division.rows_of(whole)), division.detail(whole))
    return True


def _copies(cell: Ints, values: Floats, is_whole: Bools) -> Bools:
    """A table that divides its total in several ways may write it below each."""
    again = is_whole.copy()
    again[is_whole] = pd.DataFrame({"cell": cell[is_whole], "value": values[is_whole]}).duplicated()
    cells = len(np.unique(cell[is_whole]))
    return again & (cells == (is_whole & ~again).sum() and again.sum() >= cells > 3)


def _seldom_there(division: Division, whole: int) -> Question:
    texts = division.texts(whole)
    without = Answer("leave it out", {f"series.exclude.{name}": text for name, text in texts.items()})
    return Question(
        f"In {division.names[0]!r}, {division.text(whole)!r} is not the sum of the other rows, "
        "and most of them have no such row beside them.",
        [*[without] * (len(texts) == 1), division.keep(whole), ADD_ALL],
    )


def _some_are_sums(division: Division, labels: list[int], example: int) -> Question:
    return Question(
        f"Some rows of {', '.join(map(repr, division.names))}, such as {division.text(example)!r}, "
        "are sums of others, so they cannot all be added. Any label can be chosen.",
        [*map(division.keep, labels[:3]), division.each],
    )


def _refuse_equal_layers(keys: Keys, values: Floats, used: Ints) -> None:
    """Rows by age and rows by sex, or regions and their districts: each set of rows holds everything."""
    used = sample_moments(keys.moment, used)
    moment, amounts = np.unique(keys.moment[used], return_inverse=True)[1], values[used]
    for name in keys.roles.labels:
        column = keys.rows[name].folded
        if len(column.texts) > MOST_LAYERS or name in keys.roles.by:
            continue
        layers = {text: column.codes[used] == column.texts.index(text) for text in column.counts(used)}
        for one, other in combinations(layers, 2):
            first, second = (np.bincount(moment, amounts * layers[text]).astype(float) for text in (one, other))
            divided = layers[one].sum() >= 1.5 * len(first) and len(np.unique(first)) >= 4
            if divided and agree(first, second[:, None])[(first != 0) | (second != 0)].mean() >= MOSTLY:
                if np.array_equal(np.sort(amounts[layers[one]]), np.sort(amounts[layers[other]])):
                    continue
                raise Question(
                    f"The rows with {describe(name, (one,))} add up to the same as those with {other!r}, "
                    "so adding both would count everything twice.",
                    [*(Answer(f"only {text}", {f"series.where.{name}": text}) for text in (one, other)), ADD_ALL],
                )
