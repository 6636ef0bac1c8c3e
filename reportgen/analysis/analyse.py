"""The whole analysis of one series."""

import threading
from functools import cache

from threadpoolctl import ThreadpoolController

from reportgen.analysis.description import describe
from reportgen.analysis.findings.whole import Findings
from reportgen.analysis.forecast.outlook import forecast
from reportgen.analysis.latest.judge import judge_latest
from reportgen.analysis.latest.timing import time_seasons
from reportgen.analysis.models.compare import fit_models
from reportgen.analysis.scale_choice import choose_scale
from reportgen.analysis.trend.covariates import link_covariates
from reportgen.analysis.trend.verdict import assess_trend
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.series import Series

_libraries = cache(ThreadpoolController)
_one_at_a_time = threading.Lock()


def analyse(series: Series, settings: AnalysisConfig) -> Findings:
    """On one thread, since the way that BLAS splits a sum among several changes its last digits."""
    with _one_at_a_time, _libraries().limit(limits=1):
        return _find(series, settings)


def _find(series: Series, settings: AnalysisConfig) -> Findings:
    scale = choose_scale(series, settings)
    description = describe(series, settings, scale)
    profiles = description.profiles if description else ()
    return Findings(
        alpha=settings.alpha,
        scale=scale,
        description=description,
        latest=judge_latest(series, settings),
        timing=time_seasons(series) if any(p.evident and p.cycle == "year" for p in profiles) else (),
        trend=assess_trend(series, settings, scale),
        covariates=link_covariates(series, settings, scale),
        models=fit_models(series, settings, scale),
        forecast=forecast(series, settings),
    )
