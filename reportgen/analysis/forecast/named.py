"""Forecasts from the model that `analysis.forecast_model` names, fitted again to the record up to each origin."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.forecast.histories import LEVELS
from reportgen.analysis.models.compare import estimate_of
from reportgen.analysis.models.design import build_design
from reportgen.analysis.models.predict import predict
from reportgen.analysis.study import Study
from reportgen.arrays import Floats, Ints, take
from reportgen.config.analysis import ModelConfig
from reportgen.series.series import Status

MOST_REFITS, MOST_ARMA_REFITS = 12, 5
"""The backtest's origins. ARMA errors take a search for each."""


def most_origins(spec: ModelConfig) -> int:
    return MOST_ARMA_REFITS if spec.arma_terms else MOST_REFITS


def from_model(study: Study, spec: ModelConfig, origins: Ints, horizon: int) -> Floats | Skipped:
    """Quantiles by level, origin and step, or why there are none from the last origin."""
    latest = _from_origin(study, spec, int(origins[-1]), horizon)
    if isinstance(latest, Skipped):
        return latest
    earlier = (_from_origin(study, spec, origin, horizon) for origin in origins[:-1].tolist())
    nothing = np.full(latest.shape, np.nan)
    return np.stack([*(nothing if isinstance(one, Skipped) else one for one in earlier), latest], axis=1)


def obstacle(spec: ModelConfig) -> Skipped:
    """What keeps this model from forecasting a period that is usually sampled."""
    return Skipped("future_covariates" if spec.covariates else "new_year" if spec.year else "too_many_gaps")


def _from_origin(study: Study, spec: ModelConfig, origin: int, horizon: int) -> Floats | Skipped:
    def known(values: Floats | Ints) -> Floats:
        return take(values[: origin + 1], np.arange(origin + 1 + horizon))

    series = study.series
    cut = replace(
        series,
        value=known(series.value),
        status=np.r_[series.status[: origin + 1], np.full(horizon, Status.NOT_SAMPLED)],
        effort=None if series.exposure is None else known(series.exposure * series.measure.times),
        pools=None,
        total=None if series.total is None else known(series.total),
        covariates={name: known(values) for name, values in series.covariates.items()},
    )
    study = replace(study, series=cut)
    design = build_design(study, spec)
    estimate = design if isinstance(design, Skipped) else estimate_of(design)
    if isinstance(estimate, Skipped):
        return estimate
    quantiles = predict(estimate, study, origin, LEVELS)
    return np.where(np.isfinite(quantiles).all(axis=0), quantiles, np.nan)
