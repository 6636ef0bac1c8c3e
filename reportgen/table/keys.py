"""Which rows share a moment, a unit, a site, a collection or a dataset."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Ints, Times
from reportgen.table.columns import Rows, combine
from reportgen.table.guess.roles import Roles
from reportgen.table.guess.shape import Shape


@dataclass(frozen=True)
class Keys:
    """Codes that say which rows belong together."""

    rows: Rows
    roles: Roles
    times: Times
    moment: Ints
    shape: Shape = Shape()  # noqa: RUF009

    def of(self, *names: str) -> list[np.ndarray]:
        return [self.rows[name].folded.codes for name in names]

    def numbered(self, *keys: np.ndarray) -> Ints:
        return combine(keys, len(self.rows))[0]

    @cached_property
    def groups(self) -> list[np.ndarray]:
        return [self.rows[name].codes for name in self.roles.by]

    @cached_property
    def unit(self) -> Ints:
        """What a table follows from date to date: one region, or one region's women."""
        return self.numbered(*self.of(*self.shape.dimensions), *self.groups)

    @cached_property
    def site(self) -> Ints:
        return self.numbered(*self.of(*self.roles.site))

    @cached_property
    def visit(self) -> Ints:
        """One date, site and method."""
        return self.numbered(self.moment, self.site, *self.of(*self.roles.method, *self.roles.collection))

    @cached_property
    def dataset(self) -> Ints:
        """Numbered by file and then by name, so that the order of the rows changes nothing."""
        columns = [self.rows[name] for name in self.roles.dataset]
        numbers, examples = combine([self.rows.file, *(column.codes for column in columns)], len(self.rows))
        labels = [(int(self.rows.file[row]), [column.at(row) for column in columns]) for row in examples]
        return np.argsort(sorted(range(len(labels)), key=labels.__getitem__))[numbers]

    @cached_property
    def survey(self) -> Ints:
        """A dataset that may have looked for only some species. A programme's weekly files are one survey."""
        if any(file.dataset is not None for file in self.rows.files) or len(self.rows.files) == 1:
            return self.dataset
        return self.numbered(*(self.rows[name].codes for name in self.roles.dataset))

    def describes_catch(self, name: str) -> bool:
        """Whether a column says what was caught, and not where, when or how."""
        roles, codes = self.roles, self.rows[name].codes
        if name in (*roles.site, *roles.method, *roles.collection, *roles.dataset, *roles.date, *roles.units):
            return False
        if name in (*roles.taxonomy, *roles.catch, roles.value):
            return True
        shared = np.bincount(self.visit) > 1
        kinds = np.bincount(self.visit[combine([self.visit, codes], len(codes))[1]])
        # VecDyn's columns may leave two traps at one place untold, and then a trap's details vary too.
        return (kinds > 1).sum() > (0.5 if roles.vecdyn else 0.05) * shared.sum()
