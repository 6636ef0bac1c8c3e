"""Did it work? A sentence for each named event, and the path that was to be expected without it."""

import numpy as np

from reportgen.analysis.findings.trend import Event
from reportgen.report.charts import CONTRAST, GREY, INK, Mark
from reportgen.report.document import Paragraph, Parts
from reportgen.report.numbers import first_upper, listing
from reportgen.report.sections.shared import over_record
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording, joined

MOST_ON_PAGE_ONE = 2


def brief(subject: Subject) -> str:
    """For page one. Of many events it gives only the verdicts."""
    say, events = subject.say.about("events"), subject.findings.events
    if len(events) <= MOST_ON_PAGE_ONE:
        return joined(*(_sentence(subject, name) for name in events))
    verdicts = {name: event.verdict if isinstance(event, Event) else "untested" for name, event in events.items()}
    return joined(
        *(
            say(f"many.{verdict}", names=listing(name for name in events if verdicts[name] == verdict))
            for verdict in dict.fromkeys(verdicts.values())
        )
    )


def write(subject: Subject) -> Parts:
    say = subject.say.about("events")
    for name, event in subject.findings.events.items():
        tested = isinstance(event, Event)
        yield Paragraph(joined(_sentence(subject, name), say.those({"test": tested}, event=event)))
        if isinstance(event, Event):
            title = say(f"title.{event.verdict}", name=first_upper(name))
            yield over_record(subject, title, say("alt"), _marks(subject, event, say, CONTRAST))


def marks(subject: Subject) -> list[Mark]:
    """For page one's chart, which has room for one event."""
    events = [event for event in subject.findings.events.values() if isinstance(event, Event)]
    return _marks(subject, events[0], subject.say.about("events"), INK) if len(events) == 1 else []


def _marks(subject: Subject, event: Event, say: Wording, colour: str) -> list[Mark]:
    summary = subject.varied.summary if subject.varied else None
    low, high = (summary.lowest.value, summary.highest.value) if summary else (0, 0)
    return [
        Mark("sticks", event.position - 0.5, high, GREY, 1, base=low),
        Mark("dotted", subject.series.positions, event.expected, colour, 1.8, say("key.expected")),
    ]


def _sentence(subject: Subject, name: str) -> str:
    event, say = subject.findings.events[name], subject.say.about("events", name=first_upper(name))
    if not isinstance(event, Event):
        return say("untested", why=event)
    change = event.change
    least, most = (
        sorted((abs(change.low), abs(change.high))) if change.low * change.high > 0 else (-change.low, change.high)
    )
    sizes = {"least": least, "most": most}
    say = say.about(**{key: subject.units.change(size, event.percent, bare=True) for key, size in sizes.items()})
    say = say.about(event=event, size=subject.units.change(abs(change.estimate), event.percent))
    say = say.about(when=say("when.slowly" if event.onset > 1 else "when.at_once"))
    if event.verdict == "no clear change":
        return say.those({"unclear": True, "wide" if event.vague else "allowed": least + most})
    form = "bare" if event.vague or say.values["least"] == say.values["most"] else "between"
    if (drawn := np.isfinite(event.expected)).any():
        say = say.about(seen=np.nanmean(subject.series.usable[drawn]), expected=event.expected[drawn].mean())
    return say.those({f"{form}.{event.verdict}": True, "compared": int(drawn.sum()), "faded": event.faded})
