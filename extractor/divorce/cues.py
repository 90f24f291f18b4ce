"""The regular expressions and tables of `cues.toml` and `law.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load_table(name: str) -> dict[str, Any]:
    return tomllib.loads(files("extractor.divorce").joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def get_cue(path: str) -> re.Pattern[str]:
    """Compile the expression at the dotted `path` of `cues.toml`. `<name>` in it includes `fragments.name`."""
    table = entry = load_table("cues")
    for key in path.split("."):
        entry = entry[key]
    pattern = re.sub(r"(?<!\?P)<(\w+)>", lambda match: f"(?:{table['fragments'][match[1]]})", str(entry))
    return re.compile(pattern, re.VERBOSE | re.MULTILINE)


def has_cue(path: str, text: str) -> bool:
    return get_cue(path).search(text) is not None
