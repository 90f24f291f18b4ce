"""The closed word lists in `data/`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load_word_list(name: str) -> dict[str, Any]:
    """Return the contents of `data/<name>.toml`."""
    return tomllib.loads(files(__package__).joinpath("data", f"{name}.toml").read_text(encoding="utf-8"))
