"""The commands and links in the README and docs work."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import kb
from kb.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# These pages' commands train a model or start a cluster, and have tests of their own.
TESTED_ELSEWHERE = ("cluster.md", "new-cause.md")


def list_commands(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    commands = [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]
    return [words[1:] for words in commands if words[:1] == ["kb"] and words[1] != "serve"]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The samples, and `cases.kb` as the README's first command leaves it."""
    directory = tmp_path_factory.mktemp("checkout")
    for name in ("corpus", "examples"):
        shutil.copytree(ROOT / name, directory / name)
    with kb.open(directory / "cases.kb", "") as cases:
        assert not cases.ingest(directory / "corpus").failed
    return directory


@pytest.mark.parametrize(
    "page", [page for page in PAGES if list_commands(page) and page.name not in TESTED_ELSEWHERE], ids=lambda p: p.name
)
def test_commands_run(page, checkout, tmp_path, monkeypatch, run_kb):
    monkeypatch.chdir(shutil.copytree(checkout, tmp_path / "checkout"))
    for arguments in list_commands(page):
        result = run_kb(*arguments)
        assert result.exit_code == 0, (arguments, result.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_is_documented():
    text = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"`kb {name}`" not in text] == []
