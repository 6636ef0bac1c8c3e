"""Each group over the reference that `analysis.compare` names, through the whole record."""

from collections.abc import Sequence

from reportgen.analysis.findings.common import Skipped
from reportgen.analysis.findings.ratios import Ratio
from reportgen.report.bulletin.members import Bulletin, Member, Roster
from reportgen.report.bulletin.naming import naming
from reportgen.report.bulletin.table import abridged, first_column
from reportgen.report.document import Paragraph, Parts
from reportgen.report.look import Look
from reportgen.report.numbers import MISSING, Formatted, number, p_value
from reportgen.report.wording import Wording, joined

VAGUE = 10_000
"""Limits so many times apart say nothing."""


def write(bulletin: Bulletin, _: Look) -> Parts:
    designs: dict[str, bool] = {}
    for roster in (roster for roster in bulletin.rosters if roster.reference is not None):
        say = roster.say.about("ratios", reference=roster.reference, level=number(100 - 100 * bulletin.alpha))
        ratios = [(member, member.ratio) for member in roster.groups if isinstance(member.ratio, Ratio)]
        ratios.sort(key=lambda pair: (-pair[1].estimate, pair[0].name))
        told = joined(_verdicts(ratios, say), _not_compared(roster, say))
        yield Paragraph(told, "answer", f"{roster.label}." if bulletin.several else "")
        rows = [_row(member, ratio, say) for member, ratio in ratios]
        yield abridged(bulletin, say("caption"), [first_column(bulletin), *say.row("columns")], rows)
        designs |= {f"design.{ratio.design}": True for _, ratio in ratios}
    notes = {"method": designs} | dict(sorted(designs.items())) | {"corrected": designs}
    yield bulletin.say.about("ratios").paragraph(notes, "small")


def _verdicts(ratios: Sequence[tuple[Member, Ratio]], say: Wording) -> str:
    def named(verdict: str) -> list[str]:
        return [
            say("times", name=one.name, ratio=number(own.estimate, 2))
            for one, own in ratios
            if own.verdict == verdict
        ]

    unclear = [one.name for one, own in ratios if own.verdict == "no clear difference" and own.estimate]
    return joined(
        naming("higher", named("higher"), say),
        naming("lower", named("lower")[::-1], say),
        naming("nothing", [one.name for one, own in ratios if not own.estimate], say),
        naming("unclear", unclear, say),
    )


def _not_compared(roster: Roster, say: Wording) -> str:
    if not any(member.ratio for member in roster.groups):
        return say("alone" if len(roster.groups) == 1 and roster.groups[0].name == roster.reference else "absent")
    names: dict[str, list[str]] = {}
    for member in sorted(roster.groups, key=lambda member: member.name):
        if isinstance(member.ratio, Skipped):
            names.setdefault(member.ratio.skipped, []).append(member.name)
    return joined(*(naming(f"skipped.{why}", some, say) for why, some in names.items()))


def _row(member: Member, ratio: Ratio, say: Wording) -> list[str]:
    ends = {"low": ratio.low, "high": ratio.high}
    interval = " to ".join(number(end, 2) for end in ends.values()) if ratio.low else MISSING
    if ratio.low and ratio.high and ratio.high > VAGUE * ratio.low:
        interval = say("vague")
    replicates = say(f"replicates.{ratio.design}", number=ratio.replicates)
    figures = [number(ratio.estimate, 2), Formatted(interval, ends), p_value(ratio.p_value)]
    return [member.name, *figures, number(ratio.periods), replicates]
