"""A message: the sentences of page one, which are `summary.txt`, and the subject above them."""

from reportgen.report.document import Paragraph, Report
from reportgen.report.numbers import JOINER


def write_text(report: Report) -> str:
    said = [one.text for one in report.front if isinstance(one, Paragraph) and one.role in ("headline", "finding")]
    return "\n\n".join(map(_on_one_line, [report.title, *said])) + "\n"


def write_heading(report: Report) -> dict[str, str | bool]:
    subject = ": ".join(filter(None, [report.status, f"{report.title} · {report.dateline}"]))
    return {"subject": _on_one_line(subject), "alert": report.alert}


def _on_one_line(text: str) -> str:
    return " ".join(text.replace(JOINER, "").split())
