"""The repeating patterns, and when each season came."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.findings.description import Decomposition, Profile
from reportgen.report.charts import BAND, Chart, Mark, Panel
from reportgen.report.document import Cluster, Paragraph, Parts, kept
from reportgen.report.numbers import first_upper, listing, number
from reportgen.report.sections import usual
from reportgen.report.sections.shared import cycle_axis
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording


def write(subject: Subject, say: Wording) -> Parts:
    if not (description := subject.varied) or not description.profiles:
        return
    for profile in description.profiles:
        yield from _pattern(subject, profile, say, first=profile is description.profiles[0])
    season, short = subject.periods.season, subject.periods.short
    rows = [
        [season(one.year), short(one.onset), short(one.peak.date), short(one.end), number(one.length)]
        for one in subject.findings.timing
    ]
    yield say.table("timing", rows, on_paper=slice(-10, None))
    yield Paragraph(_why_untimed(subject, say), "small")
    if isinstance(split := description.decomposition, Decomposition) and subject.evident_cycles:
        yield _decomposition(subject, split, say.about(split=split, often=say(f"often.{split.cycle}")))
    yield from usual.write(subject, say.about("usual"))


def _why_untimed(subject: Subject, say: Wording) -> str:
    years: dict[str, list[str]] = {}
    for one in subject.findings.untimed:
        years.setdefault(one.reason, []).append(subject.periods.season(one.year))
    return " ".join(say(f"untimed.{why}", years=listing(some, most=8)) for why, some in years.items())


def _pattern(subject: Subject, profile: Profile, say: Wording, first: bool) -> Parts:
    def when(slot: int, span: tuple[int, int] | None) -> str:
        at = say(f"at.{profile.cycle}", slot=subject.periods.slot(slot, profile.cycle))
        if not span:
            return say("when.several", at=at)
        ends = [subject.periods.slot(end, profile.cycle) for end in span]
        return at if ends[0] == ends[1] else say("when.span", ends=ends)

    peak, trough = when(profile.peak_slot, profile.peak_span), when(profile.trough_slot, profile.trough_span)
    say = say.about(profile=profile, often=say(f"often.{profile.cycle}"), peak=peak, trough=trough)
    patchy = profile.cycle == "year" and subject.extent.not_sampled > subject.extent.observed / 4
    highest = "highest_sampled" if patchy else "highest"
    if profile.peak > 0 == np.nanmax(profile.median):  # Rare cases, whose peak is a mean.
        highest = "highest_mean"
    found = {"pattern": True, highest: True, "lowest": True, "detrended": profile.detrended}
    yield Paragraph(say.those(found) if profile.evident else say("no_pattern"), "answer" if first else "plain")
    if profile.evident or first:
        slots = np.arange(len(profile.median))
        shown = slots[:: -(-len(slots) // 400)]  # A week of readings has more slots than the chart has pixels.
        marks = [
            Mark("band", shown, profile.high[shown], BAND, label=say("key.half"), base=profile.low[shown]),
            Mark("line", slots, profile.median, size=2 if len(slots) < 100 else 1.2, label=say("key.median")),
        ]
        title = say(f"title.{'chance' if not profile.evident else 'peak' if profile.peak_span else 'peaks'}")
        names = [first_upper(subject.periods.slot(slot, profile.cycle)) for slot in slots.tolist()]
        axis = replace(cycle_axis(subject, profile.cycle, len(slots)), names=names)
        yield Chart(title, say("alt"), axis, [Panel(subject.units.axis, marks, 120, units=subject.units)])


def _decomposition(subject: Subject, split: Decomposition, say: Wording) -> Cluster:
    panels = [
        Panel(name, [Mark("line", subject.series.positions, part, size=1.2 if len(part) < 500 else 0.8)], 58)
        for name, part in zip(say.row("split.panels"), (split.trend, split.seasonal, split.remainder), strict=True)
    ]
    chart = Chart(say("split.title"), say("split.alt"), subject.time_axis(), panels)
    note = say.paragraph({"split.bridged": split.bridged}, "small")
    return Cluster("fold", kept([chart, note]), say("split.heading"))
