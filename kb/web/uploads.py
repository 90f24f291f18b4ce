"""Uploaded files: read under their own names, and ingested in the background. No copy of a file is kept."""

import logging
import re
import secrets
import shutil
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import UploadFile
from msgspec import Struct
from msgspec.structs import replace

from kb.manifest import IngestReport
from kb.web.collection import warm_caches
from kb.web.errors import RequestError
from kb.web.workspace import Workspace
from loaders.readers import Outcome, ReadProgress, Skipped, read_documents
from loaders.readers.listing import format_source, make_absolute
from ontology.errors import KnowledgeBaseError
from ontology.masking import mask_text
from ontology.record import Document, Failure, Record

MAX_PENDING_JOB_COUNT = 8
MAX_JOB_COUNT = 100
MAX_NAME_LENGTH = 255

_SUFFIXES = re.compile(r"(?:\.[A-Za-z0-9]{1,8}){0,3}\Z")


class Job(Struct, kw_only=True, rename="camel"):
    """`stage` is "waiting", a stage of the ingest, "done" or "failed". `progress` runs from 0 to 1."""

    id: str
    stage: str = "waiting"
    progress: float = 0.0
    input_count: int = 0
    report: IngestReport | None = None
    error: str | None = None


class SavedFiles:
    """`files` in a temporary directory. Of a client's file name, only the suffixes reach the file system."""

    def __init__(self, files: Sequence[UploadFile]) -> None:
        self._directory = TemporaryDirectory(prefix="kb-upload-")
        self._names: dict[Path, str] = {}
        for index, file in enumerate(files):
            name = (file.filename or "file")[-MAX_NAME_LENGTH:]
            path = make_absolute(Path(self._directory.name)) / f"{index}{_SUFFIXES.findall(name)[0]}"
            with path.open("wb") as stream:
                shutil.copyfileobj(file.file, stream)
            self._names[path] = mask_text(name)
        self._sizes = {path: path.stat().st_size for path in self._names}
        self._finished_bytes = 0
        self._outcome_count = 0
        self._read_progress = ReadProgress()

    def close(self) -> None:
        self._directory.cleanup()

    def get_progress(self, finished_count: int) -> float:
        """Return the share of the work done after `finished_count` outcomes. Reading runs ahead of extraction."""
        read_share = (self._finished_bytes + self._read_progress.consumed_bytes) / max(1, sum(self._sizes.values()))
        return read_share * finished_count / max(1, self._outcome_count)

    def read_outcomes(self) -> Iterator[Outcome]:
        """Yield what `read_documents` yields, with the client's file name in each `source`."""
        for path, name in self._names.items():
            for outcome in read_documents([path], progress=self._read_progress):
                self._outcome_count += 1
                yield replace(outcome, source=outcome.source.replace(format_source(path), name))
            self._read_progress = ReadProgress()
            self._finished_bytes += self._sizes[path]


def read_single_document(file: UploadFile) -> Document | Record:
    with closing(SavedFiles([file])) as files:
        outcomes = list(islice(files.read_outcomes(), 2))
    if len(outcomes) != 1:
        raise RequestError(400, "not_one_document")
    if isinstance(outcomes[0], Failure | Skipped):
        raise KnowledgeBaseError(outcomes[0].reason)
    return outcomes[0]


class JobQueue:
    """Ingests uploads one after another."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._executor = ThreadPoolExecutor(1, "kb-ingest")
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._is_closing = False

    def close(self) -> None:
        """Stop after the current document. What has been extracted is stored."""
        self._is_closing = True
        self._executor.shutdown()

    def get_job(self, job_id: str) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise RequestError(404, "unknown_job")

    def submit_files(self, files: Sequence[UploadFile]) -> Job:
        with self._lock:
            if sum(job.stage not in ("done", "failed") for job in self._jobs.values()) >= MAX_PENDING_JOB_COUNT:
                raise RequestError(429, "too_many_jobs")
            job, saved_files = Job(id=secrets.token_urlsafe(16)), SavedFiles(files)
            self._jobs = dict([*self._jobs.items(), (job.id, job)][-MAX_JOB_COUNT:])
            self._executor.submit(self._run_job, job, saved_files)
        return job

    def _run_job(self, job: Job, files: SavedFiles) -> None:
        knowledge_base = self._workspace.knowledge_base

        def update_job(progress: Any) -> None:
            job.stage, job.input_count = progress.stage, progress.input_count
            job.progress = max(job.progress, files.get_progress(progress.input_count))

        try:
            with closing(files):
                job.stage = "loading the model"
                self._workspace.load_extractor()
                outcomes = takewhile(lambda _: not self._is_closing, files.read_outcomes())
                # Unlike `ingest`, this replaces no judgment for having come from a file of the same name.
                job.report = knowledge_base.ingest_documents(
                    outcomes, model=self._workspace.settings.model, on_progress=update_job
                )
            warm_caches(knowledge_base)
            job.stage, job.progress = "done", 1.0
        except Exception as error:  # Nothing else would observe an error in this thread.
            if not isinstance(error, KnowledgeBaseError):
                logging.getLogger("kb").exception("An upload failed.")
            job.error, job.stage = str(error), "failed"
