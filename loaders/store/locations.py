"""Where documents were read, so that a changed document replaces the one from the same source and row.

The old judgment is removed only when an ingest ends, because it may turn up again in a later row or file.
"""

from typing import NamedTuple

from msgspec.structs import replace

from loaders.store.records import PAGE_SIZE, RecordStore

# The row of a source that holds one document. SQLite treats NULL rows as distinct.
_WHOLE_SOURCE = -1


class Location(NamedTuple):
    """`source` is None for a document that did not come from a file; nothing replaces such a document."""

    judgment_id: str
    source: str | None
    row: int | None


def set_location(store: RecordStore, location: Location) -> None:
    execute = store.database.execute
    if location.source is None:
        execute("REPLACE INTO locations VALUES (?, '', NULL)", [location.judgment_id])
        return
    values = [location.judgment_id, location.source, location.row or _WHOLE_SOURCE]
    # An earlier replacement at this location may have failed, or its run may have stopped.
    execute("UPDATE replacements SET replacement_id = ? WHERE source = ? AND row = ?", values)
    execute(
        "REPLACE INTO replacements SELECT judgment_id, source, row, ?1 FROM locations "
        "WHERE source = ?2 AND row = ?3 AND judgment_id <> ?1",
        values,
    )
    execute("REPLACE INTO locations VALUES (?, ?, ?)", values)


def remove_replaced_records(store: RecordStore) -> list[str]:
    """Remove the replaced judgments that no other location holds. Return the id of each one's replacement."""
    execute = store.database.execute
    replacement_ids = []
    while rows := execute(
        "SELECT judgment_id, replacement_id FROM replacements "
        f"WHERE replacement_id IN (SELECT id FROM judgments) ORDER BY 1 LIMIT {PAGE_SIZE}"
    ):
        moved_records, removed_ids = [], []
        with store.database.begin_transaction():
            for judgment_id, replacement_id in rows:
                execute("DELETE FROM replacements WHERE judgment_id = ?", [judgment_id])
                stored = store.get_fingerprint(judgment_id)
                locations = execute(
                    f"SELECT source, nullif(row, {_WHOLE_SOURCE}) FROM locations WHERE judgment_id = ? ORDER BY 1 DESC",
                    [judgment_id],
                )
                if stored is None:
                    continue
                if not locations:
                    removed_ids.append(judgment_id)
                    replacement_ids.append(replacement_id)
                elif locations[0][0] and (stored.source, stored.row) not in locations:
                    source, row = locations[0]
                    moved_records += [replace(r, source=source, row=row) for r in store.iter_records([judgment_id])]
            store.write_records(moved_records, removed_ids)
    return replacement_ids
