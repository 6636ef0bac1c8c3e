"""A question about the data, and its answers as `--set` options that can be pasted into a shell."""

import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reportgen.errors import InputError

_YAML_WORDS = {"null", "true", "false", "yes", "no", "on", "off"}


def as_yaml(value: Any) -> str:
    """A value in YAML's one-line form, quoted only where YAML would read it as something else."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_yaml(key)}: {as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    plain = isinstance(value, str) and re.fullmatch(r"[^\W\d][\w .()/-]*|\d+min|\d{4}-\d\d-\d\d", value)
    return value if plain and value.lower() not in _YAML_WORDS else json.dumps(value, ensure_ascii=False)


def setting(key: str, value: Any) -> str:
    # Date formats are not valid YAML, and `--set` takes what is not valid YAML as text.
    text = value if isinstance(value, str) and value.startswith("%") else as_yaml(value)
    return f"--set {shlex.quote(f'{key}={text}')}"


@dataclass(frozen=True)
class Answer:
    meaning: str
    settings: dict[str, Any]
    """By key, as `--set` takes them: `{"series.kind": "amount"}`."""
    gives: str = ""
    """What the latest period would then be."""
    private: bool = False
    """Whether that must not be shown, as it could be one person's number."""
    harmless: bool = False
    """Whether it combines nothing and leaves nothing out, so that a run may take it unasked."""
    whole: bool = False
    """Whether it adds up all the labels, as the figures beside other questions' answers then do."""

    def __str__(self) -> str:
        words = ", giving ".join(filter(None, [self.meaning, self.gives]))
        options = " ".join(setting(key, value) for key, value in self.settings.items())
        return f"{words}: {options}" if words else options


class Question(InputError):
    """The data can be read in several ways. Each answer settles it; the likeliest comes first."""

    def __init__(
        self,
        text: str,
        answers: Iterable[Answer] = (),
        others: Iterable["Question"] = (),
        further: Iterable["Question"] = (),
    ) -> None:
        """`others` are open too, and `further` ones only after some of the answers."""
        self.text, self.answers, self.others, self.further = text, tuple(answers), tuple(others), tuple(further)
        super().__init__(text, self.answers, self.others, self.further)

    def __str__(self) -> str:
        ending = "" if self.text.endswith("\n") else " "
        parts = ["\n  ".join([f"{self.text}{ending}Choose one:", *map(str, self.answers)]), *map(str, self.others)]
        if self.others:
            parts[:0] = [
                f"{len(parts)} questions are open. "
                "Each figure takes the first answer to the other questions, or the one that adds up their labels."
            ]
        if self.further:
            parts += ["Only some of those answers, such as the ones repeated below, leave more to settle."]
        return "\n\n".join([*parts, *map(str, self.further)])
