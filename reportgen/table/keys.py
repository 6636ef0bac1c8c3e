"""Which rows share a moment, a site, a collection or a dataset."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.arrays import Ints, Times
from reportgen.table.columns import Rows, combine
from reportgen.table.guess.roles import Roles


@dataclass(frozen=True)
class Keys:
    """Codes that say which rows belong together."""

    rows: Rows
    roles: Roles
    times: Times

    def of(self, *names: str) -> list[np.ndarray]:
        return [self.rows[name].folded.codes for name in names]

    def numbered(self, *keys: np.ndarray) -> Ints:
        return combine(keys, len(self.rows))[0]

    @cached_property
    def moment(self) -> Ints:
        return pd.factorize(self.times.view(np.int64))[0]

    @cached_property
    def site(self) -> Ints:
        return self.numbered(*self.of(*self.roles.site))

    @cached_property
    def visit(self) -> Ints:
        """One date, site and method."""
        return self.numbered(self.moment, self.site, *self.of(*self.roles.method))

    @cached_property
    def dataset(self) -> Ints:
        """Numbered by file and then by name, so that the order of the rows changes nothing."""
        columns = [self.rows[name] for name in self.roles.dataset]
        numbers, examples = combine([self.rows.file, *(column.codes for column in columns)], len(self.rows))
        labels = [(int(self.rows.file[row]), [column.at(row) for column in columns]) for row in examples]
        return np.argsort(sorted(range(len(labels)), key=labels.__getitem__))[numbers]

    def describes_catch(self, name: str) -> bool:
        """Whether a column says what was caught, and not where, when or how."""
        roles, codes = self.roles, self.rows[name].codes
        if name in (*roles.taxonomy, *roles.sex_and_stage, roles.value):
            return True
        if name in (*roles.site, *roles.method, *roles.dataset, *roles.date, *roles.units):
            return False
        shared = np.bincount(self.visit) > 1
        kinds = np.bincount(self.visit[combine([self.visit, codes], len(codes))[1]])
        return bool(roles.species) and 2 * (kinds > 1).sum() > shared.sum()
