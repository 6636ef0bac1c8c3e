"""A map of the sites in the latest period."""

from reportgen.report.bulletin.members import Bulletin
from reportgen.report.document import Parts
from reportgen.report.look import Look


def write(bulletin: Bulletin, look: Look) -> Parts:
    yield from ()
