"""How the bulletin's figures were made, and from what."""

from reportgen.report.bulletin.members import Bulletin
from reportgen.report.document import Bullets, Paragraph, Parts
from reportgen.report.look import Look
from reportgen.report.sections.methods import credit_words, on_the_values, sampling, source
from reportgen.report.wording import joined


def write(bulletin: Bulletin, _: Look) -> Parts:
    say, rosters = bulletin.say, bulletin.rosters
    series, members = [roster.lead.series for roster in rosters], [member for _, member in bulletin.each()]
    conditions = {
        "methods.total": any(roster.total for roster in rosters),
        "methods.no_total": any(not (one.whole or one.may_add_up) for one in rosters),
        "methods.usual": any(member.card.usual for member in members),
        "methods.corrected": len(members) > 1,
        "methods.own": any(member.card.seat.folder for member in members),
    }
    estimates = [
        say.about("methods")(name, series=one) for one in series for name, met in on_the_values(one).items() if met
    ]
    for roster in (roster for roster in rosters if roster.whole):
        if told := sampling(roster.lead.series, say.about("methods")):
            yield Paragraph(told, "small", f"{roster.label}." if bulletin.several else "")
    yield Paragraph(joined(*dict.fromkeys(estimates), say.those(conditions, rate=100 * bulletin.alpha)), "small")
    origins, say = (
        dict.fromkeys(one.about.origin for one in series if not one.measure.is_vector_index),
        say.about("methods"),
    )
    credits = dict.fromkeys(credit for origin in origins for credit in origin.credits)
    yield Bullets([credit_words(credit, say) for credit in credits], small=True)
    yield Paragraph(
        joined(*dict.fromkeys(source(origin, say) for origin in origins if origin.names), say("made")), "small"
    )
