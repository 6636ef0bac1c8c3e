"""The JSON Schema for editors, and the config reference that is generated from it.

`python -m reportgen.config.reference docs` writes both.
"""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from reportgen.config.schema import Config

INTRODUCTION = """\
# Config reference

A config is a YAML file in which only `source` is required. Paths are relative to the config.
An unknown or repeated key is an error, and all errors are listed at once with their lines. Values mean what was
typed: `007` and `NO` stay text. `--set series.every=month` overrides any key; write a list as `[a, b]`.

For completion in an editor, run `reportgen schema > reportgen.schema.json` and start the config with
`# yaml-language-server: $schema=reportgen.schema.json`.

This page is generated from [the schema](config.schema.json) by `make docs`.
"""
BLOCKS = {
    "SourceConfig": "source",
    "VecdynSearch": "source.vecdyn",
    "SeriesConfig": "series",
    "PerColumn": "series.per",
    "PoolsConfig": "series.pools",
    "Covariate": "series.covariates.NAME",
    "AnalysisConfig": "analysis",
    "IgnoredSpan": "analysis.ignore",
    "ModelConfig": "analysis.models.NAME",
    "MeasureConfig": "measures.NAME",
    "VectorIndexConfig": "measures.NAME.vector_index",
    "ReportConfig": "report",
    "DeliverConfig": "deliver",
}


class _AsTyped(GenerateJsonSchema):
    """Allow the short forms too: one value for a list, and an aggregate for a covariate."""

    def function_before_schema(self, schema: Any) -> dict[str, Any]:
        full = super().function_before_schema(schema)
        short = {"as_list": "integer", "_listed": "string", "_ids_or_search": "integer", "_covariate": "string"}
        kind = short.get(schema["function"]["function"].__name__)
        return {"anyOf": [full, {"type": kind}]} if kind else full


def schema_text() -> str:
    schema = {"$schema": _AsTyped.schema_dialect, **Config.model_json_schema(schema_generator=_AsTyped)}
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


def reference_text() -> str:
    schema = json.loads(schema_text())
    blocks = [_table(f"`{path}`", schema["$defs"][name]) for name, path in BLOCKS.items()]
    return "\n".join([INTRODUCTION, _table("Top level", schema), *blocks])


def _table(heading: str, block: dict[str, Any]) -> str:
    lines = [f"## {heading}", "", "| Key | Meaning | Default |", "|---|---|---|"]
    for key, field in block["properties"].items():
        meaning, _, default = " ".join(field["description"].split()).replace("|", r"\|").partition(" Default: ")
        if choices := _choices(field):
            meaning += f" Values: {', '.join(f'`{choice}`' for choice in choices)}."
        if field.get("default") not in (None, [], {}):
            given = field["default"]
            default = "all" if key == "sections" else f"`{json.dumps(given).replace(chr(34), '')}`"
        lines.append(
            f"| `{key}` | {meaning} | {'required' if key in block.get('required', ()) else default.rstrip('.')} |"
        )
    return "\n".join(lines) + "\n"


def _choices(field: dict[str, Any]) -> list[str]:
    nested = [*field.get("anyOf", ()), *([field["items"]] if "items" in field else ())]
    return [*field.get("enum", ()), *(choice for part in nested for choice in _choices(part))]


if __name__ == "__main__":
    (Path(sys.argv[1]) / "config.schema.json").write_text(schema_text(), "utf-8")
    (Path(sys.argv[1]) / "config.md").write_text(reference_text(), "utf-8")
