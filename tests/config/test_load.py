from datetime import date

import pytest

from reportgen import InputError
from reportgen.config.load import load_job, parse_overrides
from reportgen.config.reference import reference_text, schema_text
from tests.support import ROOT

SOURCE = "source: {csv: a.csv}\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, *settings, encoding="utf-8"):
        (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
        return load_job("c.yaml", parse_overrides(settings)).config

    return load


def problems(load, text, *settings):
    with pytest.raises(InputError) as caught:
        load(text, *settings)
    return str(caught.value).splitlines()


def test_every_error_is_given_at_once_with_its_line_and_a_suggestion(load):
    text = (
        SOURCE + "series:\n  agregate: mean\n  every: mnth\n  gaps: zeros\nanalysis:\n  alpha: high\nhorizon: 3\n"
    )
    lines = problems(load, text)
    assert lines[0] == "c.yaml:3: `series.agregate` is not a key. Did you mean 'aggregate'?"
    assert lines[1].startswith("c.yaml:4: `series.every`") and lines[1].endswith("Did you mean 'month'?")
    assert lines[2].startswith("c.yaml:5: `series.gaps` is 'zeros'") and lines[2].endswith("Did you mean 'zero'?")
    assert lines[3] == "c.yaml:7: `analysis.alpha` is 'high', but it should be a valid number."
    assert lines[4] == "c.yaml:8: `horizon` is not a key. It belongs at `analysis.horizon`."
    assert len(lines) == 5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SOURCE + "title: a\ntitle: b\n", "c.yaml:3: `title` is given twice (first at c.yaml:2)"),
        (SOURCE + "series:\n  date_format: %d/%m/%Y\n", "c.yaml:3: this is not valid YAML"),
        (SOURCE + "report:\n  accent: #336699\n", "c.yaml:3: `report.accent`: put the colour in quotes"),
        (
            SOURCE + "report:\n  notes: {{ latest.value }}\n",
            "c.yaml:3: text that starts with {{ must be in quotes",
        ),
        (SOURCE + "series: {start: 2020-13-01}\n", "c.yaml:2: `series.start` is '2020-13-01'"),
        (
            SOURCE + "analysis:\n  models:\n    m: {trnd: linear}\n",
            "c.yaml:4: `analysis.models.m.trnd` is not a key. Did you mean 'trend'?",
        ),
        (SOURCE + "series:\n  per: {colum: n}\n", "Did you mean 'column'?"),
        (SOURCE + "series:\n  per: trapnight\n", "Did you mean 'trap_night'?"),
        (SOURCE + "name: ../up\n", "c.yaml:2: `name`: it names a folder"),
        ("source:\n  vecdyn: [635, x]\n", "c.yaml:2: `source.vecdyn` is 'x'"),
        ("source: a.csv\n", "c.yaml:1: `source` should hold `key: value` pairs"),
        ("title: a\n", "`source` needs to be given"),
        ("", "holds no settings"),
        ("a: &a [*a]\n", "nested without end"),
    ],
)
def test_a_mistake_is_named(load, text, expected):
    assert expected in "\n".join(problems(load, text))


def test_values_mean_what_was_typed(load):
    series = load(
        SOURCE + "series:\n  where: {country: NO, site: [007, 1.10, 2020_01]}\n  start: 2020-02\n  end: 2021\n"
    ).series
    assert series.where == {"country": ("NO",), "site": ("007", "1.10", "2020_01")}
    assert (series.start, series.end) == (date(2020, 2, 1), date(2021, 12, 31))


def test_an_empty_block_is_the_default_and_an_empty_model_is_the_mean(load):
    config = load(SOURCE + "series:\nanalysis:\n  models:\n    mean:\n")
    assert config.series.value is None
    assert config.analysis.models["mean"].trend == "none"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_read(load, encoding):
    assert load("title: Año °F\r\n" + SOURCE, encoding=encoding).title == "Año °F"


def test_overrides_take_text_lists_and_dotted_columns(load):
    config = load(
        SOURCE,
        "series.date_format=%d/%m/%Y",
        "title=A: b #1",
        "series.date=[year, week]",
        "series.where.trap.type=007",
        "report.notes={{ latest.value }}",
        "source.vecdyn=1,2",
    )
    assert (config.series.date_format, config.title) == ("%d/%m/%Y", "A: b #1")
    assert (config.series.date, config.series.where) == (("year", "week"), {"trap.type": ("007",)})
    assert (config.report.notes, config.source.csv, config.source.vecdyn) == ("{{ latest.value }}", None, (1, 2))


def test_an_error_in_an_override_is_not_blamed_on_the_file(load):
    assert problems(load, SOURCE + "series: {gaps: keep}\n", "series.gaps=x")[0].startswith("--set: `series.gaps`")


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("data/traps.csv.gz", "traps"),
        ("traps-*.csv", "traps"),
        ("vecdyn:635,667", "vecdyn-635-667"),
        ("https://u:p@h/a/b.csv?k=1", "b"),
    ],
)
def test_a_bare_source_names_its_folder(target, name):
    assert load_job(target, {}).name == name


def test_the_reference_and_the_schema_in_the_docs_are_current():
    assert (ROOT / "docs/config.md").read_text("utf-8") == reference_text()
    assert (ROOT / "docs/config.schema.json").read_text("utf-8") == schema_text()
