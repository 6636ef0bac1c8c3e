"""Give each series of a run its place: its folder, and a digest of all that its report is made from."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic_core import to_json

from reportgen.analysis.staleness import find_stale
from reportgen.config.schema import Config
from reportgen.report.assets import Assets
from reportgen.report.cards import Rung
from reportgen.series.measures import Measures
from reportgen.series.series import Series
from reportgen.sources.fetched import Origin
from reportgen.store.attention import passed_limit
from reportgen.store.fingerprint import undated
from reportgen.store.manifest import Entry, digest, digest_of, digests, versions
from reportgen.store.slugs import make_slugs


def list_entries(measures: Measures, config: Config, assets: Assets) -> list[tuple[Entry, Series]]:
    """`config` is the resolved one."""
    configs, found = config.each_measure(), list[tuple[Entry, Series]]()
    for name, built in measures.built.items():
        own = configs[name]
        shared = digest_of(own.model_dump(mode="json", exclude={"source"}), digests(assets), versions())
        rungs: dict[Rung, Sequence[Series]] = {
            "total": [built.total] if built.total else [],
            "subtotal": built.subtotals,
            "group": built.groups,
        }
        for rung, some in rungs.items():
            entries = [_entry(series, shared, name, rung) for series in some]
            passed = [passed_limit(entry.ends, own.source.stale_after) for entry in entries]
            stale = find_stale(some, passed) if some else []
            found += [
                (replace(one, stale=old), series) for one, old, series in zip(entries, stale, some, strict=True)
            ]
    return _in_folders(found, bool(config.report.group_reports)) if measures.is_bulletin else found


def _entry(series: Series, shared: str, measure: str, rung: Rung) -> Entry:
    sampled = series.sampled
    ends = str(series.calendar.start(series.first + sampled[-1:] + 1)[0]) if len(sampled) else None
    undated_series = replace(series, about=replace(series.about, origin=Origin("frame")))
    content = to_json(undated_series, inf_nan_mode="null", fallback=lambda array: digest(array.tobytes()))
    key = digest_of(shared, digest(content), undated(series.about.origin))
    return Entry(
        "", dict(series.about.group), key, int(series.rows.sum()), len(sampled), ends, measure=measure, rung=rung
    )


def _in_folders(found: list[tuple[Entry, Series]], reported: bool) -> list[tuple[Entry, Series]]:
    names: dict[str, list[list[str]]] = {}
    for entry, _ in found:
        names.setdefault(entry.rung, []).append([*entry.group.values(), *filter(None, [entry.measure])])
    slugs = {rung: iter(make_slugs(some)) for rung, some in names.items()}

    def placed(entry: Entry) -> Entry:
        folder = f"{entry.rung}s/{next(slugs[entry.rung])}/"
        return replace(entry, folder=folder, packed=entry.rung != "group" or not reported)

    return [(placed(entry), series) for entry, series in found]
