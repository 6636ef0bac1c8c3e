"""How the latest period was judged. It closes the section on the season or, without one, that on the trend."""

from reportgen.report.document import Paragraph, Parts
from reportgen.report.numbers import share
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording


def write(subject: Subject, say: Wording) -> Parts:
    latest, usual, periods, value = subject.findings.latest, subject.usual, subject.periods, subject.units.value
    if not latest or not usual:
        return
    unit = "weekday" if periods.every == "day" else "time" if periods.calendar.subdaily else "period"
    same = "weekdays" if (unit, usual.cycle) == ("weekday", "year") else "near" if usual.neighbours else "alone"
    basis = "recent" if not usual.cycle else "in_years" if usual.cycle == "year" else "in_turns"
    text = say.those(
        {basis: True, "no_alarm": True, "alert": True, "fired" if usual.fired else "never_fired": usual.checked},
        same=say(f"same.{same}", unit=say(f"unit.{unit}"), count=2 * usual.neighbours + 1),
        years=[periods.season(year) for year in usual.seasons],
        turns=say("earlier", count=len(usual.seasons), turn=usual.cycle),
    )
    yield from (Paragraph(say("heading"), "heading"), Paragraph(text))
    for part, drivers in latest.drivers.items() if latest.value > 0 else ():
        rows = [[one.name, value(one.value), value(one.usual), share(one.share)] for one in drivers]
        yield say.about(part=part).table("table", rows, say(f"drivers.{part}"))
