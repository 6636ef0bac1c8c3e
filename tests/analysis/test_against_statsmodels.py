"""What is our own for the sake of gaps or speed, against statsmodels on complete simulated series."""

import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.regression.linear_model import GLS, OLS
from statsmodels.stats import diagnostic
from statsmodels.stats.stattools import durbin_watson
from statsmodels.tsa import stattools
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.statespace.sarimax import SARIMAX

from reportgen.analysis.description import describe
from reportgen.analysis.forecast import harmonic
from reportgen.analysis.models.compare import fit_models
from reportgen.analysis.regression import partial_out, regress, unexplained, whiten_ar1
from tests.analysis.studies import make_study

TIME = np.arange(1, 121)
DESIGN = np.column_stack([np.ones(120), TIME, np.sin(np.pi * TIME / 6), np.cos(np.pi * TIME / 6)])
VALUES = DESIGN @ [50, 0.05, 3, 1] + lfilter([1], [1, -0.5], np.random.default_rng(1).normal(size=120))
THEIRS = OLS(VALUES, DESIGN).fit()


def close(expected, tolerance=1e-8):
    return pytest.approx(expected, rel=tolerance, abs=1e-12)


def fit(**spec):
    models = {"m": {"trend": "linear", "season": "harmonic", **spec}}
    return fit_models(make_study(VALUES, models=models, transform="none")).models["m"]


def pair(test):
    return test.statistic, test.p_value


def test_a_term_beside_others_is_as_in_the_whole_regression_even_with_a_redundant_column():
    others = np.column_stack([DESIGN[:, [0, 2, 3]], DESIGN[:, 2] - DESIGN[:, 3]])
    ours = regress(VALUES, TIME * 1.0, others)
    assert (*ours.params, *ours.bse, ours.df_resid) == close((THEIRS.params[1], THEIRS.bse[1], THEIRS.df_resid))
    assert partial_out(VALUES, DESIGN)[0] == close(THEIRS.resid)
    assert regress(VALUES, DESIGN[:, 2] + 1, others) is None


def test_sums_of_squares_from_cross_products():
    table = np.column_stack([VALUES / VALUES.std(), DESIGN / DESIGN.max(axis=0), DESIGN[:, 3]])
    assert unexplained(table.T @ table, [1, 2, 3, 4, 5]) == close((THEIRS.ssr / VALUES.var(), 4))


def test_whitening_is_generalised_least_squares():
    white = whiten_ar1(np.column_stack([VALUES, DESIGN]), TIME, 0.6)[0]
    theirs = GLS(VALUES, DESIGN, 0.6 ** np.abs(TIME[:, None] - TIME)).fit()
    assert OLS(white[:, 0], white[:, 1:]).fit().params == close(theirs.params)


def test_the_table_of_terms_and_the_likelihood():
    ours = fit()
    table = [(term.estimate, term.se, term.p_value, term.low, term.high) for term in ours.terms.values()]
    assert np.array(table) == close(np.c_[THEIRS.params, THEIRS.bse, THEIRS.pvalues, THEIRS.conf_int()])
    assert (ours.loglik, ours.durbin_watson) == close((THEIRS.llf, durbin_watson(THEIRS.resid)))


def test_the_residual_checks():
    checks, reset = fit().checks, diagnostic.linear_reset(THEIRS, use_f=True)
    assert pair(checks.reset) == close((reset.fvalue, reset.pvalue), 1e-6)
    godfrey = diagnostic.acorr_breusch_godfrey(THEIRS, 4, result_object=False)
    assert pair(checks.breusch_godfrey) == close(godfrey[:2])
    assert pair(checks.ljung_box) == close(diagnostic.acorr_ljungbox(THEIRS.resid, [12]).iloc[0].tolist())
    assert checks.max_studentized == close(np.abs(THEIRS.get_influence().resid_studentized_external).max())


def test_a_flat_fit_is_tested_for_a_curve_in_time_and_not_by_reset():
    checks = fit(trend="none", season="none").checks
    theirs = OLS(VALUES, np.vander(TIME / 120, 3)).fit()
    assert pair(checks.curve_in_time) == close((theirs.fvalue, theirs.f_pvalue))
    assert (checks.reset.skipped, checks.linearity) == ("not_applicable", "fails")


def test_arma_errors_are_at_the_top_of_statsmodels_likelihood():
    ours, model = fit(arima=[1, 0, 1]), SARIMAX(VALUES, DESIGN, order=(1, 0, 1), concentrate_scale=True)
    estimates = [term.estimate for term in ours.terms.values()]
    assert ours.loglik == close(model.loglike(estimates))
    assert np.abs(model.score(estimates)).max() < 0.01


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.InterpolationWarning")
def test_autocorrelation_and_stationarity():
    found = describe(make_study(VALUES, transform="none"))
    memory, tests = found.memory, found.stationarity
    assert memory.acf == close(stattools.acf(VALUES, nlags=24)[1:])
    assert memory.pacf == close(stattools.pacf(VALUES, 24, "ldb")[1:])
    assert pair(tests.adf) == close(stattools.adfuller(VALUES, 4, "ct", None, result_object=False)[:2])
    for ours, terms in ((tests.kpss, "c"), (tests.kpss_trend, "ct")):
        assert pair(ours) == close(stattools.kpss(VALUES, terms, 4, result_object=False)[:2])


def test_the_forecasts_autoregressions():
    weights, squares, _ = harmonic._autoregressions(THEIRS.resid[None, None], np.ones((1, 120), bool))
    theirs = AutoReg(THEIRS.resid, 2, trend="n", hold_back=3).fit()
    assert (*weights[0, 0, 2], squares[0, 0, 2]) == close((*theirs.params, 0, theirs.resid @ theirs.resid), 1e-6)
