"""Readers that turn files, directories and archives into documents."""

from loaders.readers.documents import Skipped, create_document
from loaders.readers.inputs import RECORD_SHARD_SUFFIXES, ReadProgress, read_documents

__all__ = ["RECORD_SHARD_SUFFIXES", "ReadProgress", "Skipped", "create_document", "read_documents"]
