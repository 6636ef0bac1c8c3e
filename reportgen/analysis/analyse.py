"""The whole analysis of one series."""

import threading
from functools import cache

from threadpoolctl import ThreadpoolController

from reportgen.analysis.description import describe
from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.latest import SeasonTiming, Untimed
from reportgen.analysis.findings.models import Comparison, Models
from reportgen.analysis.findings.whole import Findings
from reportgen.analysis.forecast.outlook import forecast
from reportgen.analysis.ignored import stretches
from reportgen.analysis.latest.judge import judge_latest
from reportgen.analysis.latest.timing import time_seasons
from reportgen.analysis.models.compare import fit_models
from reportgen.analysis.sites import describe_sampling, describe_sites
from reportgen.analysis.species import compose_years, describe_species
from reportgen.analysis.study import Study, study_of
from reportgen.analysis.trend.covariates import link_covariates
from reportgen.analysis.trend.events import assess_events
from reportgen.analysis.trend.verdict import assess_trend
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.series import Series

find_libraries = cache(ThreadpoolController)
_one_at_a_time = threading.Lock()


def analyse(series: Series, settings: AnalysisConfig, *, brief: bool = False) -> Findings:
    """On one thread, since the way that BLAS splits a sum among several changes its last digits.

    That limit holds for the whole process while this runs. The lock lets each call restore what it found.
    """
    with _one_at_a_time, find_libraries().limit(limits=1):
        return (_in_brief if brief else _find)(study_of(series, settings))


def _in_brief(study: Study) -> Findings:
    """Only the latest period and the trend, for a line in a bulletin."""
    models, skipped = Models({}, None, Comparison(0, {}, (), named=False)), Skipped("not_requested")
    return Findings(
        study.settings.alpha,
        study.scale,
        None,
        judge_latest(study),
        (),
        assess_trend(study, brief=True),
        {},
        models,
        skipped,
    )


def _find(study: Study) -> Findings:
    seasons = time_seasons(study.series) if any(cycle.name == "year" for cycle in study.evident) else ()
    return Findings(
        alpha=study.settings.alpha,
        scale=study.scale,
        description=describe(study),
        latest=judge_latest(study),
        timing=tuple(one for one in seasons if isinstance(one, SeasonTiming)),
        untimed=tuple(one for one in seasons if isinstance(one, Untimed)),
        trend=assess_trend(study),
        covariates=link_covariates(study),
        models=fit_models(study),
        forecast=forecast(study),
        events=assess_events(study),
        ignored=stretches(study.reported, study.ignored),
        sampling=describe_sampling(study.reported),
        species=describe_species(study),
        composition=compose_years(study.reported),
        sites=describe_sites(study.reported),
    )
