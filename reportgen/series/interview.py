"""When a table raises a question, find the others that are open too, and what each answer would give."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.config.load import overridden
from reportgen.config.schema import Config
from reportgen.errors import InputError
from reportgen.questions import Answer, Question
from reportgen.series.build import Built, build_series
from reportgen.series.record import Choice
from reportgen.series.series import Status
from reportgen.series.wholes import with_wholes
from reportgen.table.source import Source

Settings = dict[str, Any]
MOST_TRIES, FEWEST_TRIES, DEEPEST, MOST_FURTHER = 48, 4, 8, 3
NOTHING_WHOLE = "no whole period"
BYTES_TRIED = 60_000_000
"""Each try reads the table again, so a large one gets few."""


def build_or_ask(
    config: Config, open_source: Callable[[Config], Source], size: int, *, may_group: bool = True
) -> Built:
    """`size` is the table's, in bytes."""
    sources: dict[str, Source] = {}

    def source_for(amended: Config) -> Source:
        # Naming a value can only undo a wide table's reshaping, which no answer does.
        if (key := repr((amended.source, amended.series.date))) not in sources:
            sources[key] = open_source(amended)
        return sources[key]

    def build(settings: Mapping[str, Any]) -> Built:
        amended = overridden(config, settings)
        try:
            return build_series(source_for(amended), amended.series)
        except Question as question:
            for answer in question.answers:
                if answer.harmless and may_group:
                    return _as_guessed(build({**settings, **answer.settings}))
            raise

    try:
        built = build({})
    except Question as first:
        tries = min(max(BYTES_TRIED // max(size, 1), FEWEST_TRIES), MOST_TRIES)
        raise Interview(build, first, tries).all_questions() from None
    return with_wholes(built, config.series, partial(build_series, source_for(config)))


def _as_guessed(built: Built) -> Built:
    choice = Choice("series.by", ", ".join(built.settings.by))
    return built.each(lambda one: replace(one, about=replace(one.about, choices=(choice, *one.about.choices))))


class Interview:
    def __init__(self, build: Callable[[Mapping[str, Any]], Built], first: Question, tries: int) -> None:
        self._build, self._tries = build, tries
        self._known: dict[str, str | InputError] = {repr({}): first}
        self._met: list[tuple[Question, Settings]] = []
        """Each question that was met, with the answers that led to it."""

    def all_questions(self) -> Question:
        """The questions on the way of the likeliest answers."""
        self._follow({})
        ends = [self._known.get(repr(answer.settings)) for answer in self._met[0][0].answers]
        if all(type(end) is InputError for end in ends) and len(set(map(str, ends))) == 1 < len(ends):
            # No answer gets past this fault, so it has to be mended first.
            raise InputError(str(ends[0])) from None
        likeliest, self._met = {found[0].text: found for found in self._met}, []
        first, *others = [self._with_previews(*found) for found in likeliest.values()]
        return Question(first.text, first.answers, others, self._on_other_ways([first, *others]))

    def _on_other_ways(self, listed: list[Question]) -> list[Question]:
        """What only some answers raise. Its own answers repeat those, so that none can be misapplied."""
        offered = {_choice(answer) for question in listed for answer in question.answers}
        further: list[Question] = []
        for question, before in list(self._met):
            if len(further) < MOST_FURTHER and not offered.issuperset(map(_choice, question.answers[:2])):
                offered.update(map(_choice, question.answers))
                answers = self._with_previews(question, before).answers
                further.append(
                    Question(question.text, [replace(a, settings=before | a.settings) for a in answers])
                )
        return further

    def _with_previews(self, question: Question, before: Settings) -> Question:
        answers = [found for answer in question.answers if (found := self._preview(answer, before))]
        if any(answer.gives not in ("", NOTHING_WHOLE) for answer in answers):
            answers = [one for one in answers if one.gives != NOTHING_WHOLE or not _chooses_rows(one)]
        return Question(question.text, answers or question.answers)

    def _preview(self, answer: Answer, before: Settings) -> Answer | None:
        """None for an answer that leads nowhere."""
        settings = before | answer.settings
        if type(self._try(settings)) is InputError:
            return None
        if not _chooses_rows(answer):
            self._follow(settings)
        found = self._follow(settings, note=False)
        return replace(answer, gives=found) if isinstance(found, str) and not answer.private else answer

    def _follow(self, settings: Settings, note: bool = True) -> str | InputError | None:
        """Take each question's first answer that leads on, until there is a series. `note` keeps the questions.

        Without it the way is to a figure, which should not be that of some label that the user never chose.
        """
        found = self._try(settings)
        for _ in range(DEEPEST):
            if not isinstance(found, Question):
                break
            self._met += [(found, settings)] * note
            answers = sorted(found.answers, key=lambda answer: answer.whole == note)
            tried = ((more, self._try(more)) for more in (settings | answer.settings for answer in answers))
            settings, found = next((one for one in tried if type(one[1]) is not InputError), (settings, None))
        return found

    def _try(self, settings: Settings) -> str | InputError | None:
        """None once the tries are used up."""
        key = repr(settings)
        if key not in self._known and len(self._known) <= self._tries:
            try:
                self._known[key] = _latest(self._build(settings))
            except InputError as error:
                self._known[key] = error.with_traceback(None)
        return self._known.get(key)


def _chooses_rows(answer: Answer) -> bool:
    return any(".where." in key for key in answer.settings)


def _choice(answer: Answer) -> str:
    """One label of a column stands for all, since any can be chosen."""
    return repr({key: ".where." in key or value for key, value in answer.settings.items()})


def _latest(built: Built) -> str:
    if len(built.groups) > 1:
        return f"{len(built.groups):,} reports"
    (series,) = built.groups
    whole = np.flatnonzero(series.status == Status.OBSERVED)
    if not len(whole):
        return NOTHING_WHOLE
    value = series.value[whole[-1]]
    number = f"{value:,.0f}" if abs(value) >= 1e5 else f"{value:,.6g}"
    period = "year" if series.calendar.years else series.calendar.every
    return f"{number} for the {period} from {series.date(int(whole[-1]))}"
