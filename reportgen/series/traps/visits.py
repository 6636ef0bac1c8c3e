"""Each group's collections. They are counted before any species is chosen, so that an empty trap counts too."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints, places_among
from reportgen.config.series import SeriesConfig
from reportgen.series.grid import gather
from reportgen.series.groups import Buckets, Group, group_column
from reportgen.series.traps.effort import find_effort, refuse_negative_catch
from reportgen.table.columns import one_for_each
from reportgen.table.readings import Readings


@dataclass(frozen=True)
class Visits:
    """One group's collections, each given by one of its rows."""

    counted: Ints
    """The collections that make up the effort."""
    empty: Ints
    """Those of them without a row for this catch."""
    span: Ints
    """These and the failed ones, which show how far the record runs."""
    not_recorded: int
    """Collections left out because their datasets never record this catch."""


class Traps:
    def __init__(self, readings: Readings, settings: SeriesConfig) -> None:
        self._readings, keys = readings, readings.keys
        refuse_negative_catch(readings, settings)
        catches = [name for name in readings.roles.by if keys.describes_catch(name)]
        places = [name for name in readings.roles.by if name not in catches]
        self._place = keys.numbered(*(group_column(readings, name).codes for name in places))
        self._catch = keys.numbered(*(group_column(readings, name).codes for name in catches))
        self.collection = keys.numbered(keys.visit, self._place) if places else keys.visit
        visited = readings.visited & ~readings.ledger.left_at("total", "whole")
        self._visits = one_for_each([self.collection, keys.survey, readings.sampled], visited)
        self._at_place = Buckets(self._place[self._visits], int(self._place.max()) + 1)
        self._records = one_for_each([self._catch, keys.survey], readings.catch_wanted)
        self._of_catch = Buckets(self._catch[self._records], int(self._catch.max()) + 1)
        self._selective = bool(catches) or any(
            map(keys.describes_catch, (*readings.roles.where, *readings.roles.exclude))
        )
        self._kept, self._unknown = readings.ledger.kept, readings.ledger.left_at("no_value", "no_effort")
        self.per, effort = find_effort(readings, settings)
        self._effort = self._by_collection(effort)

    def _by_collection(self, effort: Floats | None) -> Floats:
        amounts = np.ones(int(self.collection.max()) + 1)
        if effort is not None:
            amounts[:] = 0
            known = effort > 0
            np.maximum.at(amounts, self.collection[known], effort[known])
        return amounts

    def effort(self, rows: Ints) -> Floats:
        return self._effort[self.collection[rows]]

    def catch(self, rows: Ints, kept: Ints) -> Floats:
        """What the collection of each of these rows caught, among the `kept` rows."""
        made, own = np.unique(self.collection[rows], return_inverse=True)
        within = places_among(made, self.collection[kept])
        return np.nan_to_num(gather(within, self._readings.values[kept], len(made) + 1, "sum"))[own]

    def visits(self, group: Group) -> Visits:
        """The group may be the union of several, as a total is."""
        dataset = self._readings.keys.survey
        everywhere = span = self._visits[_in_any(self._at_place, self._place[group.rows])]
        if self._selective:
            span = span[
                np.isin(dataset[span], dataset[self._records[_in_any(self._of_catch, self._catch[group.rows])]])
            ]
        return self._among(span, everywhere, group.rows)

    def looking_for(self, visits: Visits, rows: Ints) -> Visits:
        """Those of a group's collections whose datasets record the species of these rows."""
        dataset = self._readings.keys.survey
        return self._among(visits.span[np.isin(dataset[visits.span], dataset[rows])], visits.span, rows)

    def _among(self, span: Ints, everywhere: Ints, rows: Ints) -> Visits:
        made = self._one_each(span[self._readings.sampled[span] & (self.effort(span) > 0)])
        caught = np.isin(self.collection[made], self.collection[rows[self._kept[rows]]])
        # A collection whose catch was not written down is no zero.
        unknown = np.isin(self.collection[made], self.collection[rows[self._unknown[rows]]])
        left_out = len(self._one_each(everywhere)) - len(self._one_each(span))
        return Visits(made[caught | ~unknown], made[~caught & ~unknown], span, left_out)

    def _one_each(self, rows: Ints) -> Ints:
        return rows[np.unique(self.collection[rows], return_index=True)[1]]


def _in_any(buckets: Buckets, codes: Ints) -> Ints:
    return np.concatenate([buckets[code] for code in np.flatnonzero(np.bincount(codes))])
