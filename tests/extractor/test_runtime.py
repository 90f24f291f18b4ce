import subprocess
import sys

import pytest

SCRIPT = """
import importlib.util, sys
from extractor.runtime import configure_process, hide_modules
if sys.argv[1] == "command":
    configure_process()
with hide_modules("colorsys", "os"):
    print(*(importlib.util.find_spec(name) is not None for name in ("colorsys", "os")))
print(importlib.util.find_spec("colorsys") is not None)
"""


@pytest.mark.parametrize(("caller", "expected"), [("command", "False True True"), ("library", "True True True")])
def test_modules_are_hidden_temporarily_and_only_in_an_owned_process(caller, expected):
    result = subprocess.run([sys.executable, "-c", SCRIPT, caller], capture_output=True, text=True, check=True)
    assert result.stdout.split() == expected.split()
