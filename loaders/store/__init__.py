"""The record store: the SQLite file that holds every record, and from which the graph is projected."""

from loaders.store.records import Change, RecordStore, Revision, StoredJudgment

__all__ = ["Change", "RecordStore", "Revision", "StoredJudgment"]
