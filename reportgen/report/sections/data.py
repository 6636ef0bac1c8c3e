"""How the rows became values, and whatever was dropped, guessed or found odd on the way."""

from reportgen.report.document import Bullets, Parts
from reportgen.report.numbers import listing, number
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording
from reportgen.series.record import Choice, Notice


def write(subject: Subject, say: Wording) -> Parts:
    about, extent, measure = subject.series.about, subject.extent, subject.series.measure
    read, used = (about.ledger[0].rows_in, about.ledger[-1].rows_out) if about.ledger else (0, 0)
    conditions = {
        "all_used" if read == used else "some_used": read,
        "recipe.differenced": measure.kind == "running_total",
        "bare_share": measure.kind == "share" and not measure.per,
        f"recipe.{_recipe(subject, used)}": measure.kind != "running_total" or measure.per,
        "collection": measure.per == "collection",
        "interval": subject.series.low is not None and not measure.estimator,
        "imprecise": int(subject.series.imprecise.sum()),
        "zeros": extent.zeros < extent.observed and extent.zeros,
    }
    how = measure.aggregate != "count" and say(f"aggregate.{measure.aggregate}")
    yield say.paragraph(conditions, "answer", used=used, how=how)
    yield Bullets([notice(note, say) for note in about.notices])
    yield from _tables(subject, say)
    yield say.paragraph({"choices": about.choices}, "small", choices="; ".join(map(_choice, about.choices)))


def notice(note: Notice, say: Wording, group: str = "notice") -> str:
    tally = [
        say.about("data")("tally.named" if name else "tally.unnamed", name=name, count=count)
        for name, count in zip(note.names, note.counts, strict=False)
    ]
    return say(f"{group}.{note.code}", **vars(note), tally=listing(tally, most=6))


def zeroed(subject: Subject) -> bool:
    return any(note.code == "filled_zero" for note in subject.series.about.notices)


def _choice(choice: Choice) -> str:
    """A lone comma or point would be lost in the sentence."""
    bare = len(choice.value) > 1 or choice.value.isdigit()
    return f"{choice.key} = {choice.value if bare else f'“{choice.value}”'}"


def _recipe(subject: Subject, rows: int) -> str:
    measure, extent = subject.series.measure, subject.extent
    if measure.estimator:
        return measure.estimator if measure.is_infection_rate else "vector_index"
    if measure.per:
        return "share" if measure.kind == "share" else "rate" if measure.times == 1 else "scaled_rate"
    if measure.aggregate == "count":
        return "count"
    if rows <= extent.observed + extent.partial:
        return "single"
    return "level" if not measure.may_be_counts and measure.aggregate != "sum" else "combined"


def _tables(subject: Subject, say: Wording) -> Parts:
    ledger, extent, short = subject.series.about.ledger, subject.extent, subject.periods.short
    names = [": ".join(filter(None, [say(f"step.{step.code}"), step.detail])) for step in ledger]
    steps = [[name, number(step.rows_in), number(step.rows_out)] for name, step in zip(names, ledger, strict=True)]
    yield say.table("ledger", steps if len(steps) > 1 else [])
    gaps = [[short(gap.first), short(gap.last), number(gap.periods)] for gap in extent.gaps]
    caption = say("longest_gaps" if extent.gap_count > len(gaps) else "gaps.all", count=len(gaps))
    yield say.table("gaps", gaps, caption)
    if changes := subject.changes:
        rows = [[short(one.date), number(one.before, 6), number(one.after, 6)] for one in changes.revisions]
        caption = say("revisions.some" if changes.revised > len(rows) else "revisions.all")
        yield say.table("revisions", rows, caption)
