"""The embedded engine: Ladybug files that never change once they are published.

A writer fills a new snapshot file and then replaces the manifest that names it. So a reader needs no lock, and a
kill or a full disk leaves the previous snapshot intact.
"""

import errno
import os
import platform
import shutil
import threading
import zlib
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import ladybug
import msgspec

from loaders.graph.engine import ProgressCallback, compute_signature, get_public_properties
from loaders.store import RecordStore, Revision
from ontology.errors import KnowledgeBaseError

MINIMUM_QUERY_BUFFER_BYTES = 512 << 20
MAXIMUM_THREAD_COUNT = 4
# Above this share of the graph, deleting judgments takes longer than building the graph again.
REBUILD_SHARE = 0.25


class Manifest(msgspec.Struct, frozen=True):
    file_name: str
    signature: str
    revision: Revision
    checksum: int
    size: int


def compute_size_limit(expected_bytes: int) -> int:
    """Return `max_db_size` for a file of `expected_bytes`. Ladybug's default reserves 8 TB of address space."""
    return 1 << max(28, (4 * expected_bytes).bit_length())


def _open_snapshot(path: Path, size: int) -> ladybug.Database:
    return ladybug.Database(
        path,
        read_only=True,
        buffer_pool_size=max(MINIMUM_QUERY_BUFFER_BYTES, size // 3),
        max_db_size=compute_size_limit(size),
        max_num_threads=min(MAXIMUM_THREAD_COUNT, os.cpu_count() or 1),
    )


class EmbeddedGraph:
    def __init__(self, directory: Path, store: RecordStore) -> None:
        self._directory = directory
        self._manifest_path = directory / "manifest.json"
        self._store = store
        self._lock = threading.Lock()
        self._open_manifest: Manifest | None = None
        self._database: ladybug.Database | None = None

    def get_revision(self) -> Revision | None:
        manifest = self._read_manifest()
        return manifest.revision if manifest else None

    def update(self, *, rebuild: bool = False, on_progress: ProgressCallback | None = None) -> None:
        manifest = None if rebuild else self._read_manifest()
        revision = self._store.get_revision()
        if manifest and manifest.revision == revision:
            return
        # Only a write pays for importing pyarrow.
        from loaders.graph.embedded_writer import write_snapshot

        self._directory.mkdir(exist_ok=True)
        self._delete_unpublished_files()
        path = self._directory / f"snapshot-{os.urandom(8).hex()}.lbug"
        try:
            changed_ids = self._copy_snapshot(manifest, path) if manifest else None
            write_snapshot(path, self._store, changed_ids, on_progress)
            with path.open("r+b") as stream:
                os.fsync(stream.fileno())
            checksum = _compute_checksum(path)
            _mark_verified(path, _get_file_status(path))
            self._write_manifest(
                Manifest(path.name, self._compute_signature(), revision, checksum, path.stat().st_size)
            )
        except (OSError, RuntimeError) as error:
            # Ladybug reports a failed write inside several sentences about its own transaction.
            reason = os.strerror(errno.ENOSPC)
            if reason not in str(error):
                reason = _describe_error(error)
            raise KnowledgeBaseError(
                f"{self._directory}: cannot write the graph ({reason}). The records are intact. "
                "Check the free disk space and memory, then run the command again."
            ) from error
        finally:
            self._delete_unpublished_files()

    def run_query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> list[dict[str, Any]]:
        with ladybug.Connection(self._get_database()) as connection:
            connection.set_query_timeout(max(1, round(timeout * 1000)))
            try:
                result: Any = connection.execute(cypher, dict(parameters))
                columns = result.get_column_names()
                return [dict(zip(columns, map(_convert_value, row), strict=True)) for row in result]
            except RuntimeError as error:
                if str(error).startswith("Interrupted"):
                    raise KnowledgeBaseError(f"The query exceeded its timeout of {timeout:g} s.") from error
                raise KnowledgeBaseError(f"The query failed: {_describe_error(error)}") from error

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = self._open_manifest = None

    def _compute_signature(self) -> str:
        # Ladybug cannot open another version's file if its primary keys are not ASCII.
        return f"{compute_signature(self._store)}/{ladybug.__version__}/{platform.machine()}"

    def _get_database(self) -> ladybug.Database:
        with self._lock:
            while (manifest := self._read_manifest()) and manifest != self._open_manifest:
                try:
                    # The previous database closes when its last running query releases it.
                    self._database = _open_snapshot(self._directory / manifest.file_name, manifest.size)
                    self._open_manifest = manifest
                except RuntimeError as error:
                    # A writer may have deleted the snapshot after publishing a newer one.
                    if self._read_manifest() == manifest:
                        raise KnowledgeBaseError(
                            f"{self._directory}: cannot open the graph ({_describe_error(error)}). Run `kb rebuild`."
                        ) from error
            if self._database is None:
                raise KnowledgeBaseError(f"{self._directory}: the graph is missing. Run the command again.")
            return self._database

    def _load_manifest(self) -> Manifest | None:
        try:
            return msgspec.json.decode(self._manifest_path.read_bytes(), type=Manifest)
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def _read_manifest(self) -> Manifest | None:
        """Return the manifest if its snapshot is undamaged and belongs to the store's history."""
        manifest = self._load_manifest()
        if (
            manifest is None
            or manifest.signature != self._compute_signature()
            or manifest.revision != self._store.get_revision(manifest.revision.sequence)
        ):
            return None
        try:
            return manifest if _verify_snapshot(self._directory / manifest.file_name, manifest.checksum) else None
        except OSError:
            return None if self._load_manifest() == manifest else self._read_manifest()

    def _write_manifest(self, manifest: Manifest) -> None:
        partial_path = self._directory / "snapshot-manifest.partial"
        partial_path.write_bytes(msgspec.json.encode(manifest))
        partial_path.replace(self._manifest_path)

    def _copy_snapshot(self, manifest: Manifest, path: Path) -> list[str] | None:
        """Copy the snapshot to `path` and return the ids that changed since, or return None to build from nothing."""
        changed_ids = [change.judgment_id for change in self._store.iter_changes(manifest.revision.sequence)]
        if len(changed_ids) > REBUILD_SHARE * self._store.count_records():
            return None
        shutil.copyfile(self._directory / manifest.file_name, path)
        if _compute_checksum(path) != manifest.checksum:
            path.unlink()
            return None
        return changed_ids

    def _delete_unpublished_files(self) -> None:
        manifest = self._load_manifest()
        for path in self._directory.glob("snapshot-*"):
            if manifest is None or path.name not in (manifest.file_name, f"{Path(manifest.file_name).stem}.verified"):
                # Windows refuses to delete a snapshot that a reader has open; a later update deletes it.
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _get_file_status(path: Path) -> bytes:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()


def _mark_verified(path: Path, file_status: bytes) -> None:
    with suppress(OSError):
        path.with_suffix(".verified").write_bytes(file_status)


def _verify_snapshot(path: Path, checksum: int) -> bool:
    """Compare `path` with `checksum`, unless its size and timestamps are those of the last comparison."""
    file_status = _get_file_status(path)
    with suppress(OSError):
        if path.with_suffix(".verified").read_bytes() == file_status:
            return True
    if _compute_checksum(path) != checksum:
        return False
    _mark_verified(path, file_status)
    return True


def _compute_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _describe_error(error: Exception) -> str:
    """Return the message of `error` as one line, without the quoted query that follows a syntax error."""
    return " ".join(str(error).split('\n"')[0].split())


def _convert_value(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, list):
        # A list has one type, and may hold an id for every judgment.
        return value if value and isinstance(value[0], str | float) else [_convert_value(item) for item in value]
    if isinstance(value, dict):
        if "_NODES" in value:
            return {"nodes": _convert_value(value["_NODES"]), "relationships": _convert_value(value["_RELS"])}
        if "_LABEL" in value:
            return get_public_properties(value)
        return {name: _convert_value(item) for name, item in value.items()}
    return value
