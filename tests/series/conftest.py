import pytest

from tests.series.helpers import build_file


@pytest.fixture
def built(tmp_path):
    """Build from a file's text or bytes, with keys of `series` as arguments."""

    def build(content, source=None, **series):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return build_file(path, source, **series)

    return build


@pytest.fixture
def series(built):
    return lambda *arguments, **keys: built(*arguments, **keys).groups[0]
