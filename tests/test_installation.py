import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("ontology", "extractor", "loaders", "queries", "kb")
MAX_WEIGHT_BYTES = 30_000_000


def test_wheel_holds_every_data_file_and_weights_within_the_limit(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT], check=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        sizes = {entry.filename: entry.file_size for entry in wheel.infolist()}

    files = [path for name in PACKAGES for path in (ROOT / name).rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert {path.relative_to(ROOT).as_posix() for path in files} <= sizes.keys()
    assert 0 < sum(size for name, size in sizes.items() if name.endswith(".safetensors")) <= MAX_WEIGHT_BYTES
