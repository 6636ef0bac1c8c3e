"""Everything that was found about one series."""

from dataclasses import dataclass, field

from reportgen.analysis.findings.common import Skipped, Stretch
from reportgen.analysis.findings.covariates import CovariateLink
from reportgen.analysis.findings.description import Description
from reportgen.analysis.findings.fieldwork import Composition, Sampling, Site, Species
from reportgen.analysis.findings.forecast import Forecast
from reportgen.analysis.findings.latest import Latest, SeasonTiming, Untimed
from reportgen.analysis.findings.models import Models
from reportgen.analysis.findings.trend import Event, Trend
from reportgen.analysis.scale import Scale


@dataclass(frozen=True)
class Findings:
    alpha: float
    scale: Scale
    description: Description | None
    latest: Latest | None
    """None, like `description`, where no period is usable."""
    timing: tuple[SeasonTiming, ...]
    trend: Trend
    covariates: dict[str, CovariateLink | Skipped]
    models: Models
    forecast: Forecast | Skipped
    events: dict[str, Event | Skipped] = field(default_factory=dict)
    ignored: tuple[Stretch, ...] = ()
    """What `analysis.ignore` kept out of baselines, fits and forecasts."""
    untimed: tuple[Untimed, ...] = ()
    sampling: Sampling | None = None
    """For trap data, like the next three."""
    species: tuple[Species, ...] = ()
    composition: tuple[Composition, ...] = ()
    sites: tuple[Site, ...] = ()
