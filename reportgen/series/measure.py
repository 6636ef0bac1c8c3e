"""What a series' values are. Later stages ask this, and infer it from nothing else."""

from dataclasses import dataclass

from reportgen.config.series import Kind
from reportgen.table.guess.vocabulary import EFFORT, words

TRAP_EFFORTS = {"collection": "collection", "trap_night": "trap-night"}


@dataclass(frozen=True)
class Measure:
    kind: Kind = "level"
    """Of the source's column. A running total has been differenced, so its series holds amounts."""
    unit: str = ""
    """From the config or the data itself, never invented. It leaves out the effort: `individuals`, `$`, `%`."""
    aggregate: str = "mean"
    """How a period's rows became one number."""
    per: str = ""
    """What the total is divided by: `collection`, `trap_night`, the name of a column, or empty."""
    times: float = 1.0
    """A value is for this many units of `per`."""
    whole: float | None = None
    """For a share, the value that means all: 1, or 100 for a percentage."""
    assumed: bool = False
    """Whether it is called a level only for want of evidence that it adds up."""
    estimator: str = ""
    """Where the values rest on pooled tests: `firth`, `mle` or `mir`."""
    temperature: bool = False
    """Whether its name says so, with or without a unit."""
    logarithm: bool = False

    @property
    def is_infection_rate(self) -> bool:
        return bool(self.estimator) and self.kind == "share"

    @property
    def is_vector_index(self) -> bool:
        return bool(self.estimator) and self.kind != "share"

    @property
    def additive(self) -> bool:
        """Whether adding periods means something: cases and sales, but not rates or temperatures."""
        return self.kind in ("amount", "running_total") and self.aggregate in ("sum", "count") and not self.per

    @property
    def combines(self) -> bool:
        """Whether several places make one total: amounts, rates and stocks such as beds, but no other levels."""
        return bool(self.per) or self.kind in ("amount", "running_total") or self.aggregate == "sum"

    @property
    def may_be_counts(self) -> bool:
        return self.kind != "level" or self.assumed

    @property
    def trapped(self) -> bool:
        return self.per in TRAP_EFFORTS

    @property
    def from_fieldwork(self) -> bool:
        """Trapping, and the testing of its catch, stop for the winter."""
        return self.trapped or bool(self.estimator)

    @property
    def bounds(self) -> tuple[float, float]:
        """What no value, limit or forecast can pass."""
        return (0, self.whole) if self.whole else (0 if self.from_fieldwork else float("-inf"), float("inf"))

    @property
    def has_true_zero(self) -> bool:
        """Whether zero means none, so that twice as much means something. Degrees and logarithms have none."""
        return not (self.temperature or self.logarithm or "°" in self.unit)

    @property
    def effort_words(self) -> str:
        """The effort as a sentence names it: `trap-night`, `population`."""
        return TRAP_EFFORTS.get(self.per) or self.per.replace("_", " ")

    @property
    def per_words(self) -> str:
        """What follows a rate: `per trap-night`, `per 100,000 population`. Nothing follows a plain share."""
        if not self.per or (self.kind == "share" and self.times in (1, 100)):
            return ""
        effort = self.effort_words
        if self.times != 1:
            return f"per {self.times:,.10g} {effort}"
        # A column `Trap Nights` gives a value for one trap night.
        return f"per {effort.lower().removesuffix('s') if EFFORT.intersection(words(effort)[-1:]) else effort}"
