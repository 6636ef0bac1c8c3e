"""Folder names for groups: readable, distinct on any file system, and always inside the output folder."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from reportgen.store.manifest import digest_of

RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def make_slugs(groups: Sequence[Sequence[str]]) -> list[str]:
    readable = [_readable(" ".join(values)) for values in groups]
    uses = Counter(readable)
    return [
        slug
        if slug and uses[slug] == 1 and not RESERVED_ON_WINDOWS.fullmatch(slug)
        else f"{slug or 'group'}_{digest_of(*values)[:8]}"
        for slug, values in zip(readable, groups, strict=True)
    ]


def _readable(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", letters))[:60]
