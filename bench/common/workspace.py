"""Where the benchmarks find gimlet and keep their files."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GIMLET = Path(os.environ.get("GIMLET", ROOT / "build" / "gimlet")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "gimlet-bench"


def folder(*names: str) -> Path:
    """A folder of the cache, made on first use."""
    path = CACHE.joinpath(*names)
    path.mkdir(parents=True, exist_ok=True)
    return path
