"""A config as commented YAML."""

import io
import re
from typing import Any, get_args

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from reportgen.config.schema import Config

COMMENT_COLUMN = 36
HEADER = "# Check each line: a run uses these settings as they stand. Paths are relative to this file.\n"


def config_text(data: dict[str, Any]) -> str:
    """Each key carries the first sentence of its documentation."""
    document = CommentedMap()
    for name, field in Config.model_fields.items():
        if isinstance(data.get(name), dict) and name != "measures":
            document[name] = _block(data[name], (*get_args(field.annotation), field.annotation)[0])
        elif name in data:
            document[name] = data[name]
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.dump(document, text)
    return HEADER + text.getvalue()


def _block(values: dict[str, Any], block: Any) -> CommentedMap:
    written = CommentedMap()
    for key, field in block.model_fields.items():
        if key in values:
            value = values[key]
            written[key] = _inline(value[0] if isinstance(value, list) and len(value) == 1 else value)
            sentence = re.split(r"[.:]\s", " ".join(field.description.split()))[0].rstrip(".")
            written.yaml_add_eol_comment(sentence.replace("`", ""), key, COMMENT_COLUMN)
    return written


def _inline(value: Any) -> Any:
    if not isinstance(value, dict | list):
        return value
    inline = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
    inline.fa.set_flow_style()
    return inline
