"""Write the `--set` that settles a question, so that it can be pasted into a shell."""

import json
import re
import shlex
from typing import Any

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
