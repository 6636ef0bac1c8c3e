"""Only a bulletin has groups to compare."""

from reportgen.report.document import Parts
from reportgen.report.subject import Subject
from reportgen.report.wording import Wording


def write(_: Subject, __: Wording) -> Parts:
    yield from ()
