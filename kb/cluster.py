"""Extraction on a Ray cluster. The driver reads the documents and writes the record shards."""

import gzip
import logging
import os
import socket
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest import mock

import msgspec

from extractor.processes import iter_chunks
from kb import extraction
from kb.extraction import PathLike, RecordExtractor
from ontology.errors import KnowledgeBaseError
from ontology.record import Document, Failure, Record

if TYPE_CHECKING:
    from ontology.schema import Ontology

LOCAL_ADDRESS = "local"
SHARD_SIZE = 100
# The driver holds this many shards' documents for each worker, so its memory does not grow with the input.
SHARDS_PER_WORKER = 8
MAX_TASK_RETRIES = 3
CONNECTION_TIMEOUT_SECONDS = 5

_PRIVATE_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_USAGE_DISABLED": "1",
    # Despite its name, this applies on Linux too. Without it, Ray finds its own IP by connecting a socket to 8.8.8.8.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


@contextmanager
def connect_cluster(address: str) -> Iterator[Any]:
    """Yield the `ray` module, connected to `address`: HOST:PORT, or "local" for a new cluster on loopback."""
    if address != LOCAL_ADDRESS:
        _check_address(address)
    with mock.patch.dict(os.environ, _PRIVATE_ENVIRONMENT):
        try:
            import ray.data
        except ImportError:
            raise KnowledgeBaseError("--ray needs Ray. Install it with: pip install 'dhe-kb[ray]'") from None
        if ray.is_initialized():
            raise KnowledgeBaseError("this process is already connected to Ray. Call ray.shutdown() first.")
        # A node that detects TPUs asks the cloud's metadata service about them.
        options: dict[str, Any] = (
            {"include_dashboard": False, "resources": {"TPU": 0}} if address == LOCAL_ADDRESS else {}
        )
        with (
            # Ray reads the variable once, and the caller may have imported it already.
            mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
            # Ray prints a lost worker's log on standard output, which is for results.
            mock.patch("ray._private.worker.print_to_stdstream"),
        ):
            try:
                # Even with the dashboard and usage statistics off, Ray's API server probes three clouds' metadata
                # addresses. No option disables it. If a release renames the method, the patch raises before the start.
                with mock.patch("ray._private.node.Node.start_api_server"):
                    ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
            except (ConnectionError, RuntimeError) as error:
                raise KnowledgeBaseError(
                    f"cannot join the Ray cluster at {address} ({_summarise_error(error)}). "
                    "Run this command on one of its nodes, with the same versions of Ray and Python."
                ) from None
            try:
                yield ray
            finally:
                ray.shutdown()


def _check_address(address: str) -> None:
    """Fail at once for an address that Ray would retry for minutes."""
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise KnowledgeBaseError(f"--ray {address!r} is not an address. Give HOST:PORT, or {LOCAL_ADDRESS}.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECTION_TIMEOUT_SECONDS).close()
    except OSError as error:
        raise KnowledgeBaseError(f"no Ray cluster at {address} ({error}). Start it, or correct --ray.") from None


class ClusterExtractor:
    """A RecordExtractor that runs on the cluster at `address`, and also writes its records under `shard_directory`.

    `model` and `parser` must exist at the same paths on every node. With `device` "cuda", each task takes one GPU.
    """

    def __init__(
        self,
        address: str,
        shard_directory: PathLike,
        model: PathLike | None = None,
        parser: str | None = None,
        device: str = "auto",
        shard_size: int = SHARD_SIZE,
    ) -> None:
        self._address = address
        self._shard_directory = Path(shard_directory)
        self._model = None if model is None else Path(model).absolute()
        self._resource = "GPU" if device.startswith("cuda") else "CPU"
        self._shard_size = shard_size
        if parser and Path(parser).exists():
            parser = str(Path(parser).absolute())
        # A worker process keeps the model between tasks, because load_extractor caches it.
        self._load_extractor = partial(extraction.load_extractor, self._model, parser, device)
        self.model_version = extraction.read_model_version(self._model)

    @property
    def ontology(self) -> "Ontology":
        from extractor.model.config import load_model_ontology

        return load_model_ontology(self._model)

    def extract(self, documents: Iterable[Document]) -> Iterator[Record | Failure]:
        """Yield one result for each document, in order. A record's shard is written before the record is yielded."""
        batches = iter_chunks(documents, self._shard_size)
        run_directory = self._shard_directory / f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{os.urandom(3).hex()}"
        shard_paths = (run_directory / f"{number:07}.records.jsonl.gz" for number in count(1))
        with connect_cluster(self._address) as ray:
            while window := list(islice(batches, SHARDS_PER_WORKER * self._count_workers(ray))):
                for shard, failures in self._extract_window(ray, window):
                    _write_shard(next(shard_paths), shard)
                    yield from _merge_results(shard, failures)

    def _count_workers(self, ray: Any) -> int:
        worker_count = int(ray.cluster_resources().get(self._resource, 0))
        if not worker_count:
            raise KnowledgeBaseError(f"the Ray cluster at {self._address} has no {self._resource}. Add a worker node.")
        return worker_count

    def _extract_window(self, ray: Any, batches: list[list[Document]]) -> Iterator[tuple[bytes, bytes]]:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        rows = [{"documents": msgspec.json.encode(batch)} for batch in batches]
        # max_retries is deprecated, but without it a document that kills its worker is retried forever.
        with warnings.catch_warnings(action="ignore"):
            dataset = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
                partial(_extract_batch, self._load_extractor, self.model_version),
                num_cpus=1,
                num_gpus=int(self._resource == "GPU"),
                max_calls=0,
                max_retries=MAX_TASK_RETRIES,
            )
        try:
            for batch in dataset.iter_batches(batch_size=1, batch_format="pyarrow", prefetch_batches=0):
                if error_message := batch["error"][0].as_py():
                    raise KnowledgeBaseError(f"a Ray worker cannot use the model: {error_message.decode()}")
                yield batch["shard"][0].as_py(), batch["failures"][0].as_py()
        except ray.exceptions.RayError as error:
            raise KnowledgeBaseError(
                f"extraction on the Ray cluster failed ({_summarise_error(error)}). "
                "Check the workers' memory and installation, then run the command again to continue."
            ) from None


def _extract_batch(
    load_extractor: Callable[[], RecordExtractor], model_version: str, row: dict[str, bytes]
) -> dict[str, bytes]:
    """Run on a worker. Return the compressed shard, and the failures by their index in the batch, or an error."""
    # Ray gives each task one core, so the extractor must not start processes of its own.
    os.environ["KB_PROCESSES"] = "1"
    try:
        extractor = load_extractor()
        if extractor.model_version != model_version:
            raise KnowledgeBaseError(
                f"its version is {extractor.model_version}, not {model_version}. Install the same model on every node."
            )
        results = list(extractor.extract(msgspec.json.decode(row["documents"], type=list[Document])))
    except KnowledgeBaseError as error:  # Ray Data replaces the message of a raised error.
        return {"shard": b"", "failures": b"", "error": str(error).encode()}
    lines = msgspec.json.Encoder().encode_lines(result for result in results if isinstance(result, Record))
    failures = {index: result for index, result in enumerate(results) if isinstance(result, Failure)}
    return {"shard": gzip.compress(lines, mtime=0), "failures": msgspec.json.encode(failures), "error": b""}


def _merge_results(shard: bytes, failures: bytes) -> list[Record | Failure]:
    results: list[Record | Failure] = list(msgspec.json.Decoder(Record).decode_lines(gzip.decompress(shard)))
    for index, failure in msgspec.json.decode(failures, type=dict[int, Failure]).items():
        results.insert(index, failure)
    return results


def _write_shard(path: Path, shard: bytes) -> None:
    if not gzip.decompress(shard):
        return
    # Readers ignore hidden files, so a shard that a kill interrupts is never ingested.
    partial_path = path.with_name(f".{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial_path.write_bytes(shard)
        partial_path.replace(path)
    except OSError as error:
        raise KnowledgeBaseError(f"{path}: cannot write ({error.strerror}). Check the free disk space.") from None


def _summarise_error(error: BaseException) -> str:
    lines = str(getattr(error, "cause", None) or error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__
