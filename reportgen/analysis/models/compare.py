"""Fit the models, compare them by BIC on the rows that they share, and check the one that is selected.

Schwarz (1978), Annals of Statistics 6, 461-464.
"""

from dataclasses import replace

import numpy as np

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.models import Comparison, Fit, Models
from reportgen.analysis.models.candidates import ROWS_A_TERM, default_models
from reportgen.analysis.models.checks import check
from reportgen.analysis.models.design import Design, build_design
from reportgen.analysis.models.estimate import Estimate, gaussian_loglik, least_squares
from reportgen.analysis.models.summary import summarise
from reportgen.analysis.nan_statistics import varies
from reportgen.analysis.regression import partial_out, side_by_side
from reportgen.analysis.study import Study
from reportgen.analysis.thresholds import FEWEST_TO_MODEL
from reportgen.arrays import Bools
from reportgen.config.analysis import AnalysisConfig
from reportgen.errors import InputError, suggest
from reportgen.series.series import Series

FEWEST_SHARED = 0.6
"""A model is left out of the comparison if it would cut the shared rows below this share of the most any has."""


def fit_models(study: Study) -> Models:
    series, settings, named = study.series, study.settings, bool(study.settings.models)
    _require_covariates(series, settings)
    designs = {name: build_design(study, spec) for name, spec in settings.models.items()} or _default_designs(
        study
    )
    outcomes = {
        name: estimate_of(design) if isinstance(design, Design) else design for name, design in designs.items()
    }
    models = {name: summarise(e, study) if isinstance(e, Estimate) else e for name, e in outcomes.items()}
    fitted = {name: estimate for name, estimate in outcomes.items() if isinstance(estimate, Estimate)}
    selected, rows, bic = _select(fitted, len(series))
    for name, estimate in fitted.items():
        if isinstance(fit := models[name], Fit) and (named or name == selected):
            models[name] = replace(fit, checks=check(estimate, fit, series, settings.alpha))
    left_out = tuple(name for name in fitted if name not in bic and name != selected)
    return Models(models, selected, Comparison(rows, bic, left_out, named))


def _require_covariates(series: Series, settings: AnalysisConfig) -> None:
    for model, spec in settings.models.items():
        for name in spec.covariates:
            if name not in series.covariates:
                raise InputError(
                    f"analysis.models.{model}.covariates: the series has no covariate {name!r}."
                    f"{suggest(name, series.covariates)} List it under series.covariates, as in `{name}: mean`."
                )


def _default_designs(study: Study) -> dict[str, Design | Skipped]:
    found = len(study.at)
    if found < FEWEST_TO_MODEL:
        return {"mean": Skipped("too_short", FEWEST_TO_MODEL, found)}
    if not varies(study.on_scale):
        return {"mean": Skipped("constant")}
    designs: dict[str, Design | Skipped] = {}
    for name, spec in default_models(study).items():
        design = build_design(study, spec)
        if isinstance(design, Design) and len(design.at) < (needed := ROWS_A_TERM * len(design.names)):
            design = Skipped("too_short", needed, len(design.at))
        designs[name] = design
    return designs


def estimate_of(design: Design) -> Estimate | Skipped:
    # Each of these two brings a part of statsmodels that the default models do not need.
    if design.spec.family != "gaussian":
        from reportgen.analysis.models.counts import fit_counts

        return fit_counts(design)
    if design.spec.arma_terms:
        from reportgen.analysis.models.arima import fit_arma_errors

        return fit_arma_errors(design)
    return least_squares(design)


def _select(fitted: dict[str, Estimate], length: int) -> tuple[str | None, int, dict[str, float]]:
    """The selected model, the number of shared rows, and each compared model's BIC on them."""
    if not fitted:
        return None, 0, {}
    # A density and a probability have no common scale, so the first model's kind decides which are compared.
    gaussian = next(iter(fitted.values())).design.spec.family == "gaussian"
    alike = {name: e for name, e in fitted.items() if (e.design.spec.family == "gaussian") == gaussian}
    names, shared = _shared_rows(alike, length)
    if exact := [name for name in names if alike[name].loglik is None]:
        simplest = min(exact, key=lambda name: (-len(alike[name].design.at), alike[name].parameters))
        return simplest, len(alike[simplest].design.at), {}
    bic = {name: value for name in names if (value := _bic(alike[name], shared)) is not None}
    return min(bic, key=lambda name: round(bic[name], 6), default=names[0]), int(shared.sum()), bic


def _shared_rows(fitted: dict[str, Estimate], length: int) -> tuple[list[str], Bools]:
    """Take the models in, those with most rows first, passing over any that would leave too few."""
    shared, taken, terms = np.ones(length, bool), set[str](), 0
    most = max(len(estimate.design.at) for estimate in fitted.values())
    for name, estimate in sorted(fitted.items(), key=lambda item: -len(item[1].design.at)):
        rows = np.zeros(length, bool)
        rows[estimate.design.at] = True
        left, widest = int(np.sum(shared & rows)), max(terms, estimate.parameters)
        if not taken or left >= max(FEWEST_SHARED * most, widest):
            shared, terms = shared & rows, widest
            taken.add(name)
    return [name for name in fitted if name in taken], shared


def _bic(estimate: Estimate, shared: Bools) -> float | None:
    """Of the shared rows, each given the rows before it. So a differenced model compares with the rest."""
    design = estimate.design
    kept, loglik, parameters = shared[design.at], estimate.loglik, estimate.parameters
    if kept.all():
        pass
    elif design.spec.family == "gaussian":
        table = estimate.whiten(side_by_side(design.response, design.columns)).T.compress(kept, axis=1).T
        left, rank = partial_out(table[:, 0], table[:, 1:]) if design.names else (table[:, 0], 0)
        rss = max(float(left @ left), len(table) * design.rounding**2)
        loglik = gaussian_loglik(rss, estimate.row_variances[kept], design.unit)
        parameters -= len(design.names) - rank
    else:
        rows = {name: getattr(design, name)[kept] for name in ("at", "columns", "response", "exposure")}
        again = estimate_of(replace(design, **rows))
        loglik = again.loglik if isinstance(again, Estimate) else None
    return None if loglik is None else parameters * float(np.log(kept.sum())) - 2 * loglik
