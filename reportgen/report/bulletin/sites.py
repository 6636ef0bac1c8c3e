"""A map of the sites in the latest period."""

from dataclasses import replace

from reportgen.report.bulletin.members import Bulletin
from reportgen.report.document import Parts
from reportgen.report.look import Look
from reportgen.report.site_map import site_map


def write(bulletin: Bulletin, look: Look) -> Parts:
    for roster in bulletin.rosters:
        if roster.newest and roster.whole:
            series, say = roster.lead.series, roster.say
            at = roster.number - series.first
            if chart := site_map(series, say, at, look.outlines):
                yield replace(chart, title=say("sites.map"))
