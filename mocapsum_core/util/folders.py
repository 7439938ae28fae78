"""The user's own folders. `MOCAPSUM_HOME` moves them all, for a portable install or a test."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    home = os.environ.get("MOCAPSUM_HOME")
    return Path(home, "data") if home else platformdirs.user_data_path("mocapsum", appauthor=False)


def cache_folder() -> Path:
    home = os.environ.get("MOCAPSUM_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path("mocapsum", appauthor=False)
