"""Readers that turn files, directories and archives into documents.

inputs (paths) -> formats (bytes) -> one reader for each format -> splitting or rows -> cleaning -> documents
"""

from loaders.readers.documents import Outcome, Skipped, create_document
from loaders.readers.inputs import ReadProgress, read_documents

__all__ = ["Outcome", "ReadProgress", "Skipped", "create_document", "read_documents"]
