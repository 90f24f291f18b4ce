"""The files under a path."""

import os
from collections.abc import Iterator
from pathlib import Path

from loaders.readers.decoding import decode_name

_SYSTEM_NAMES = ("__macosx", "thumbs.db", "desktop.ini")
_README_NAMES = ("readme", "readme.md", "readme.txt", "readme.rst")
LOCK_FILE_PREFIX = "~$"


def is_ignored(name: str, is_directory: bool) -> bool:
    """Return whether an entry of a directory or an archive is not input."""
    name = name.lower()
    if name.startswith((".", LOCK_FILE_PREFIX)) or name in _SYSTEM_NAMES:
        return True
    return name.endswith(".kb") if is_directory else name in _README_NAMES


def format_source(path: Path) -> str:
    """Return `path` as valid Unicode. Unpacking a Windows archive on Linux leaves GBK bytes in file names."""
    return str(Path(*(decode_name(os.fsencode(part)) for part in path.parts)))


def make_absolute(path: Path) -> Path:
    """Return the same path for a file from any working directory. A link to a file keeps its own name."""
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises PermissionError
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent)) / path.name


def list_files(path: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[tuple[Path, OSError | None]]:
    """Yield the input files under `path` in name order, and each directory that cannot be listed.

    Each result starts with `path`. `ancestors` are the resolved directories above it, which end a cycle of links.
    """
    try:
        if not path.is_dir():
            yield path, None
            return
        with os.scandir(path) as entries:
            children = {entry.name: entry.is_dir() for entry in entries}
    except OSError as error:
        yield path, error
        return
    ancestors = (*ancestors, make_absolute(path))
    for name, is_directory in sorted(children.items()):
        if is_ignored(name, is_directory):
            continue
        if not is_directory:
            yield path / name, None
            continue
        # A browser saves page.html's scripts and images in page_files.
        is_page_resources = any(name.removesuffix("_files") + suffix in children for suffix in (".html", ".htm"))
        if not (name.endswith("_files") and is_page_resources) and make_absolute(path / name) not in ancestors:
            yield from list_files(path / name, ancestors)
