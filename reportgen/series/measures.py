"""All of a config's measures, on one calendar. One that fails leaves the others standing."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from reportgen.calendars import Calendar
from reportgen.config.measures import VectorIndexConfig
from reportgen.config.schema import Config
from reportgen.errors import InputError, ReportgenError, suggest
from reportgen.questions import Answer, Question
from reportgen.series.build import Built
from reportgen.series.pools.vector_index import vector_index
from reportgen.series.series import Series
from reportgen.series.wholes import awaiting_groups
from reportgen.table.cells import fold
from reportgen.table.guess.vocabulary import readable


@dataclass(frozen=True)
class Measures:
    """By name, in the config's order."""

    built: dict[str, Built]
    failed: dict[str, ReportgenError]

    @property
    def is_bulletin(self) -> bool:
        return "" not in self.built or bool(self.built[""].settings.by)

    def check(self) -> None:
        """Raise the first failure."""
        for error in self.failed.values():
            raise error


def build_measures(config: Config, build: Callable[[str, Config], Built]) -> Measures:
    configs, read = config.each_measure(), config.read_measures()
    built, failed = dict[str, Built](), dict[str, ReportgenError]()
    for name in sorted(configs, key=lambda name: name not in read):
        index = None if name in read else config.measures[name].vector_index
        try:
            one = awaiting_groups(_index(index, configs[name], built) if index else build(name, configs[name]))
            built[name] = _named(one, name, configs[name]) if name else one
        except ReportgenError as error:
            failed[name] = _addressed(error, name) if name else error
        if len(built) > 1:
            _refuse_other_shapes(built)
    measures = Measures({name: built[name] for name in configs if name in built}, failed)
    if not built:
        measures.check()
    if not failed:
        _refuse_unknown_references(measures, configs)
        _refuse_unmade_subtotals(built.values())
    return measures


def _refuse_unknown_references(measures: Measures, configs: Mapping[str, Config]) -> None:
    names = sorted({one.about.name for built in measures.built.values() for one in built.groups} - {""})
    for name in (config.analysis.compare for config in configs.values()):
        if name is not None and not names:
            raise InputError("`analysis.compare` names one of several groups, so it needs `series.by`.")
        if name is not None and name.casefold() not in map(str.casefold, names):
            listed = "; ".join(names[:20]) + "; …" * (len(names) > 20)
            raise InputError(
                f"`analysis.compare` is {name!r}, but the groups are: {listed}.{suggest(name, names)}"
            )


def _refuse_unmade_subtotals(measures: Collection[Built]) -> None:
    """It is enough that one measure has a member, or can be combined."""
    labels = [label for built in measures for one in built.groups for _, label in one.about.group[:1]]
    known, made = (
        {fold(label): label for label in labels},
        {one.about.name for b in measures for one in b.subtotals},
    )
    for name, members in (pair for built in measures for pair in built.settings.subtotals.items()):
        for member in (member for member in members if known and fold(member) not in known):
            raise InputError(
                f"series.subtotals.{name}: no group is called {member!r}.{suggest(member, known.values())}"
            )
        if name not in made:
            raise InputError(
                "series.subtotals needs `by`, and values that can be combined over its groups. Levels cannot."
            )


def _addressed(error: ReportgenError, name: str) -> ReportgenError:
    """With hints that set this measure's keys, and no other's."""

    def own(question: Question) -> Question:
        answers = [
            replace(one, settings={f"measures.{name}.{key}": value for key, value in one.settings.items()})
            for one in question.answers
        ]
        return Question(f"{name}: {question.text}", answers, map(own, question.others), map(own, question.further))

    if isinstance(error, Question):
        return own(error)
    message = str(error)
    for opening in ("--set ", "--set '"):
        for block in ("series.", "source."):
            message = message.replace(opening + block, f"{opening}measures.{name}.{block}")
    return type(error)(f"{name}: {message}")


def _named(built: Built, name: str, config: Config) -> Built:
    """A measure goes by its name, unless its own label says that and more, or the name is just its column's."""
    if (
        config.series.label
        or name == config.series.value
        or fold(name) in fold(built.groups[0].about.label).split()
    ):
        return built
    label = readable(name)
    return built.each(lambda series: replace(series, about=replace(series.about, label=label, title=label)))


def _refuse_other_shapes(built: Mapping[str, Built]) -> None:
    (first, one), *_, (last, other) = built.items()
    if len(one.settings.by) != len(other.settings.by):
        raise InputError(f"The measures {first} and {last} have different groups. Name them with series.by.")
    calendars: list[Calendar] = [one.groups[0].calendar, other.groups[0].calendar]
    if calendars[0] != calendars[1]:
        everies = [calendar.every for calendar in sorted(calendars, key=lambda calendar: calendar.per_year)]
        # Weeks that begin on different days can still be laid on a calendar that is neither's.
        choices = everies if everies[0] != everies[1] else ["epiweek", "month"]
        raise Question(
            f"All measures share one calendar, but {first} and {last} have different periods.",
            [Answer(f"by {every}", _every_for_all(every, built)) for every in choices],
        )


def _every_for_all(every: str, built: Mapping[str, Built]) -> dict[str, str]:
    return {f"measures.{name}.series.every": every for name in built} | {"series.every": every}


def _index(parts: VectorIndexConfig, config: Config, built: Mapping[str, Built]) -> Built:
    """For the groups that both measures have."""
    for _, name in parts:
        if name not in built:
            raise InputError(f"It needs the measure {name}, which failed.")
    caught, tested = built[parts.abundance], built[parts.infection]

    errors: list[InputError] = []

    def paired(catches: Iterable[Series | None], tests: Iterable[Series | None]) -> Iterator[Series]:
        known = {key: series for series in tests if series for key in (series.about.key, series.about.group)}
        for one in filter(None, catches):
            try:
                if other := known.get(one.about.group) or known.get(one.about.key):
                    yield vector_index(one, other)
            except InputError as error:
                errors.append(error)

    if not (groups := tuple(paired(caught.groups, tested.groups))):
        absent = f"No group is in both {parts.abundance} and {parts.infection}. Check their spelling."
        raise errors[0] if errors else InputError(absent)
    total = next(paired([caught.total], [tested.total]), None)
    shared = {key: getattr(caught.settings, key) for key in ("by", "subtotals", "every", "season_start")}
    subtotals = tuple(paired(caught.subtotals, tested.subtotals))
    index = Built(groups, config.series.model_copy(update=shared), {}, None, subtotals, total)
    label = config.series.label
    return index.each(lambda one: replace(one, about=replace(one.about, label=label or one.about.label)))
