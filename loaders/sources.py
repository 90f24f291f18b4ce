"""A judgment's `source` is shown and exported, so it must not name the directories above its input."""

import re

# The patterns accept the paths of every platform, because stores and shards are copied between machines.
_ABSOLUTE_PATH = re.compile(r"(?:[A-Za-z]:)?[/\\]")
_SEPARATOR = re.compile(r"[/\\]")


def is_absolute(source: str) -> bool:
    return _ABSOLUTE_PATH.match(source) is not None


def is_external(source: str) -> bool:
    """Return whether `source` may name directories outside the working directory."""
    return is_absolute(source) or ".." in _SEPARATOR.split(source)


def remove_directories(source: str) -> str:
    return _SEPARATOR.split(source)[-1]
