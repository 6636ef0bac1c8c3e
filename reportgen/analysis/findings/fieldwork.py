"""Which species were caught, and where?"""

from dataclasses import dataclass

from reportgen.analysis.findings.description import Point, Profile
from reportgen.analysis.findings.trend import Trend


@dataclass(frozen=True)
class Site:
    name: str
    collections: int
    effort: float
    total: float
    mean: float
    """The total over the effort."""
    se: float | None
    low: float | None
    high: float | None
    """Of the 95% interval. A few very unequal catches give a `low` alone."""
    relative: float | None
    """Its level over that of the average site, in the same periods."""
    thin: bool
    """Whether it has too few collections to be ranked among the others."""
    latitude: float | None
    longitude: float | None
    swapped: bool
    """Whether the source has the two the other way round."""
    stray: bool
    """Whether it lies so far from the rest that it is left off the map."""


@dataclass(frozen=True)
class OwnCourse:
    """One main species, judged as a series of its own."""

    mean: float
    peak: Point | None
    season: Profile | None
    """None unless the record shows the year twice."""
    trend: Trend
    """Tested at alpha over the number of main species."""
    unrecorded: bool
    """Whether some of the collections come from datasets that never record it."""


@dataclass(frozen=True)
class Species:
    name: str
    total: float
    share: float
    sites: int
    """At which it was caught."""
    first: str
    """The day of its first catch."""
    new: bool
    """Whether that lies in the record's last year, and not in its first."""
    absent_before: bool
    """Whether an earlier row states that there was none."""
    own: OwnCourse | None


@dataclass(frozen=True)
class Composition:
    year: int
    complete: bool
    total: float
    shares: tuple[float | None, ...]
    """Of each main species; None where no dataset of that year records it."""
    others: float


@dataclass(frozen=True)
class Sampling:
    collections: int
    effort: float
    first: str
    last: str
    sites: int
    methods: dict[str, dict[str, int]]
    """For each column that gives the trap's type, the collections of each."""
    sexes_and_stages: dict[str, tuple[str, ...]]
