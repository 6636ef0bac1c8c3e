"""`summary.txt`: the sentences of page one, for a message."""

from reportgen.report.document import Paragraph, Report
from reportgen.report.numbers import JOINER


def write_text(report: Report) -> str:
    said = [one.text for one in report.front if isinstance(one, Paragraph) and one.role in ("headline", "finding")]
    return "\n\n".join(" ".join(text.replace(JOINER, "").split()) for text in [report.title, *said]) + "\n"
