"""A message: the sentences of page one, which are `summary.txt`, and the subject above them."""

import re

from reportgen.report.document import Paragraph, Report
from reportgen.report.numbers import JOINER


def write_text(report: Report) -> str:
    said = [one.text for one in report.front if isinstance(one, Paragraph) and one.role in ("headline", "finding")]
    return "\n\n".join(map(_on_one_line, [report.title, *said])) + "\n"


def write_heading(report: Report) -> dict[str, str | bool]:
    subject = ": ".join(filter(None, [report.status, f"{report.title} · {report.dateline}"]))
    return {"subject": _on_one_line(subject), "alert": report.alert}


def printable(text: str) -> str:
    """Without what XML forbids, and without the joiner, which only a page needs and some fonts show as a box."""
    return re.sub(f"[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff{JOINER}]", "", re.sub("[\v\f]", " ", text))


def _on_one_line(text: str) -> str:
    return " ".join(printable(text).split())
