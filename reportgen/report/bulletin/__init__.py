"""Several series as one document. A section is a module with `write(bulletin, look)`, named in `ORDER`."""

from importlib import import_module

from reportgen.report.bulletin import front
from reportgen.report.bulletin.members import Bulletin
from reportgen.report.document import OwnText, Report, Section, kept
from reportgen.report.look import Look
from reportgen.report.numbers import column_words, first_upper
from reportgen.report.sections import OWN_TEXTS

ORDER = (
    "background",
    "season",
    "history",
    "species",
    "sites",
    "ratios",
    "trend",
    "conclusions",
    "notes",
    "data",
    "methods",
)


def compose(bulletin: Bulletin, look: Look) -> Report:
    names = [name for name in ORDER if name in look.settings.sections and look.has_pages]
    sections = [_section(name, bulletin, look) for name in names]
    badges = list(front.badges(bulletin))
    return Report(
        look.title or _title(bulletin),
        _dateline(bulletin),
        kept(front.write(bulletin)),
        [section for section in sections if section.blocks],
        date=bulletin.newest.newest,
        status=", ".join(badge.text for badge in badges),
        alert=any(badge.tone.startswith("far") for badge in badges),
    )


def _title(bulletin: Bulletin) -> str:
    first, say = bulletin.rosters[0], bulletin.say
    titles = {member.series.about.title for member in first.groups}
    own = titles.pop() if len(titles) == 1 else ""
    labels = [roster.label for roster in bulletin.rosters] if bulletin.several else [own or first.label]
    return say(
        "title.by" if bulletin.by else "title.plain", labels=labels, columns=[*map(column_words, bulletin.by)]
    )


def _dateline(bulletin: Bulletin) -> str:
    say, newest, periods = bulletin.say, bulletin.newest.newest, bulletin.newest.periods
    groups = sum(line.rung == "group" for line in bulletin.lines)
    parts = [first_upper(periods.name(newest))] if newest else []
    if newest and periods.week_system:
        parts.append(
            say.about("summary")("dateline.week", system=periods.week_system, week=periods.week_number(newest))
        )
    return " · ".join(filter(None, [*parts, say.those({"groups": bulletin.by and groups})]))


def _section(name: str, bulletin: Bulletin, look: Look) -> Section:
    if name in OWN_TEXTS:
        text = getattr(look.settings, name)
        return Section(
            name, bulletin.say.about(name)("heading"), [OwnText(f"report.{name}", text)] if text else []
        )
    blocks = import_module(f"{__name__}.{name}").write(bulletin, look)
    return Section(name, bulletin.say(f"{name}.heading"), kept(blocks))
