"""Time every feature through the command line, the Python API and HTTP, beside one pass of BERT-base.

python -m benchmarks.speed JUDGMENTS [--count 1000] [--large 100000] [--neo4j URI]

JUDGMENTS is any input of `kb ingest`; a seeded sample of it is used. The large knowledge base holds synthetic
records made from the sample. The Neo4j database must be empty, and is left holding the last knowledge base.
"""

import argparse
import cProfile
import pstats
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import psutil

import kb
from extractor.sentences import split_sentences
from kb.training import read_corpus
from ontology.record import Document

BASELINE_MODEL = "google-bert/bert-base-chinese"
BASELINE_CHARACTERS = 30_000
BASELINE_BATCH_TOKENS = 1024
PROFILED_COUNT = 50
FACTS = "2021年3月2日，被告人张某撬窗进入李某家中，盗走手机一部，价值3000元，后自首。"
CYPHER = "MATCH (j:Judgment) WHERE j.amount > 3000 RETURN count(j) AS n"
IMPORTS = "import torch, torch_geometric, transformers.models.modernbert.modeling_modernbert"
# Each stage of an ingest, as the end of a file's path and a function in it.
STAGES = {
    "section tagger": ("section_tagger.py", "forward"),
    "encoder": ("model/pajhee.py", "encode_passages"),
    "parser": ("model/pajhee.py", "parse_passages"),
    "pedal attention": ("pedal_attention.py", "forward"),
    "whole model": ("predictor.py", "predict"),
    "values, parties, features": ("pipeline.py", "_complete_record"),
    "record store": ("ingestion.py", "_write_batch"),
}


def measure_baseline(documents: Sequence[Document]) -> float:
    """Return BERT-base's characters a second: fp32, all cores, the documents' sentences batched by length."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(BASELINE_MODEL), AutoModel.from_pretrained(BASELINE_MODEL).eval()
    sentences: list[str] = []
    for document in documents:
        if sum(map(len, sentences)) < BASELINE_CHARACTERS:
            sentences += [document.text[start:end] for start, end in split_sentences(document.text)]
    remaining, start_time = sorted(sentences, key=len, reverse=True), time.perf_counter()
    with torch.inference_mode():
        while remaining:
            size = max(BASELINE_BATCH_TOKENS // len(remaining[0]), 1)
            model(**tokenizer(remaining[:size], padding=True, truncation=True, return_tensors="pt"))
            del remaining[:size]
    return sum(map(len, sentences)) / (time.perf_counter() - start_time)


def run_python(*arguments: object, watch_memory: bool = False) -> tuple[float, int]:
    """Run Python with `arguments`; return the seconds, and the largest memory of any one process in MB."""
    start_time, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while watch_memory and process.poll() is None:
        try:
            peak_bytes = max(peak_bytes, *(member.memory_info().rss for member in (process, *process.children(True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.2)
    _, message = process.communicate()
    if process.returncode:
        raise SystemExit(f"{arguments} failed: {message.decode()}")
    return time.perf_counter() - start_time, peak_bytes >> 20


def time_call(function: Callable[[], object]) -> float:
    """Return the median seconds of three calls, or the seconds of one call that takes over two."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        start_time = time.perf_counter()
        function()
        times.append(time.perf_counter() - start_time)
    return statistics.median(times)


def measure_features(directory: Path, neo4j: str, output_directory: Path, has_exports: bool = True) -> None:
    """Print each feature's seconds through the command line and through an open knowledge base."""
    with kb.open(directory, neo4j) as cases:
        case_id, out = next(iter(cases.store.iter_ids())), output_directory
        features: dict[str, tuple[Sequence[object], Callable[[], object]]] = {
            "show": (["show", case_id], lambda: cases.get_record(case_id)),
            "query": (["query", CYPHER], lambda: cases.query(CYPHER)),
            "similar, stored case": (["similar", "--case", case_id], lambda: cases.similar(case=case_id)),
            "similar, facts": (["similar", "--text", FACTS], lambda: cases.similar(FACTS)),
            "search": (["search", "正当防卫"], lambda: cases.search("正当防卫")),
            "stats": (["stats"], cases.stats),
        }
        for kind, suffixes in (
            (("graph", "ttl nt jsonld graphml"), ("table", "csv xlsx parquet")) if has_exports else ()
        ):
            for path in (out / f"export.{suffix}" for suffix in suffixes.split()):
                export = getattr(cases, f"export_{kind}")
                features[f"export {path.suffix[1:]}"] = (["export", kind, "--out", path], lambda p=path, e=export: e(p))
        print(f"\n{cases.count()['judgments']:,} judgments, {'Neo4j' if neo4j else 'embedded'}: command, API (seconds)")
        options = ["--kb", directory, *(["--neo4j", neo4j] if neo4j else [])]
        for name, (arguments, call) in features.items():
            call()
            command_seconds = time_call(lambda arguments=arguments: run_python("-m", "kb", *arguments, *options))
            print(f"{name:22} {command_seconds:7.2f} {time_call(call):8.3f}", flush=True)


def measure_stages(documents: Sequence[Document], directory: Path) -> None:
    with kb.open(directory, "", create=True) as cases, cProfile.Profile() as profile:
        cases.ingest_documents(documents)
    rows = pstats.Stats(profile).stats  # type: ignore[attr-defined]
    total_seconds = max(row[3] for row in rows.values())
    print("\nshare of an ingest in one process")
    for name, (path, function) in {**STAGES, "graph": ("graph/embedded.py", "update")}.items():
        seconds = sum(row[3] for key, row in rows.items() if key[0].endswith(path) and key[2] == function)
        print(f"{name:26} {seconds / total_seconds:4.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("judgments", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--large", type=int, default=100_000, help="0 leaves out the large knowledge base")
    parser.add_argument("--neo4j", default="")
    arguments = parser.parse_args()
    documents = read_corpus([arguments.judgments])
    documents = random.Random(0).sample(documents, min(arguments.count, len(documents)))
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        baseline = measure_baseline(documents)
        print(f"baseline: {baseline:,.0f} characters a second")
        print(f"library imports: {time_call(lambda: run_python('-c', IMPORTS)):.1f} s")
        for sample in (documents[:1], documents):
            path, directory = root / "sample.jsonl", root / f"{len(sample)}.kb"
            path.write_bytes(msgspec.json.Encoder().encode_lines({"id": d.id, "text": d.text} for d in sample))
            seconds, megabytes = run_python("-m", "kb", "ingest", path, "--kb", directory, watch_memory=True)
            rate = sum(len(document.text) for document in sample) / seconds
            print(
                f"ingest of {len(sample):,}: {seconds:.1f} s, {rate:,.0f} characters a second, "
                f"{rate / baseline:.1f} times the baseline, {megabytes} MB in the largest process",
                flush=True,
            )
        print(f"extract, command: {run_python('-m', 'kb', 'extract', '--text', FACTS)[0]:.1f} s")
        print(f"export ontology, command: {time_call(lambda: run_python('-m', 'kb', 'export', 'ontology')):.2f} s")
        kb.extract(FACTS)
        times = [time_call(lambda text=document.text: kb.extract(text)) for document in documents[:PROFILED_COUNT]]
        print(f"extract, loaded model: median {1000 * statistics.median(times):.0f} ms", flush=True)
        measure_stages(documents[:PROFILED_COUNT], root / "profile.kb")
        measure_features(root / "1.kb", "", root)
        for uri in dict.fromkeys(("", arguments.neo4j)):
            seconds, _ = run_python("-m", "kb", "rebuild", "--kb", directory, *(["--neo4j", uri] if uri else []))
            print(f"\nrebuild, {'Neo4j' if uri else 'embedded'}: {len(documents) / seconds:.0f} judgments a second")
            measure_features(directory, uri, root, has_exports=not uri)
        with kb.open(directory, "") as cases:
            (root / "records.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(cases.store.iter_records()))
        for pages_directory in (directory, root / "large.kb") if arguments.large else (directory,):
            command = ["benchmarks.pages", root / "records.jsonl", "--kb", pages_directory, "--count", arguments.large]
            print(flush=True)
            subprocess.run([sys.executable, "-m", *map(str, command)], check=True)
        if arguments.large:
            measure_features(root / "large.kb", "", root, has_exports=False)


if __name__ == "__main__":
    main()
