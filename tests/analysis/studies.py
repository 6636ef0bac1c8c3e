"""Where the tests of a single stage start."""

from hypothesis import strategies as st

from reportgen.analysis.study import study_of
from reportgen.config.analysis import AnalysisConfig
from reportgen.series.measure import Measure
from tests.support import make_series

CASES = Measure("amount", aggregate="sum")
SIZES = st.floats(-1e50, 1e50).filter(lambda value: abs(value) > 1e-50)


def make_study(values, every="month", start="2000-01-03", **keys):
    """`keys` are those of the `analysis` block, and the fields of a series."""
    settings = {key: keys.pop(key) for key in list(keys) if key in AnalysisConfig.model_fields}
    return study_of(make_series(values, every, start, **keys), AnalysisConfig(**settings))
