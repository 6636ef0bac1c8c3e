"""Where things are kept between runs that can always be fetched or made again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    chosen = os.environ.get("REPORTGEN_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("reportgen", appauthor=False)
