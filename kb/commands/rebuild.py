"""`kb rebuild`."""

import typer

import kb
from kb import options
from kb.output import print_text
from kb.progress import show_progress

app = typer.Typer()


@app.command(epilog="Example: kb rebuild --neo4j neo4j://localhost:7687")
def rebuild_graph(
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY, neo4j: options.Neo4jOption = None
) -> None:
    """Build the graph again from the stored records. No model runs."""
    with kb.open(directory, neo4j) as knowledge_base, show_progress() as update_progress:
        total_count, written_count = knowledge_base.store.count_records(), 0

        def count_batch(judgment_count: int) -> None:
            nonlocal written_count
            written_count += judgment_count
            update_progress("writing the graph", written_count, total_count)

        judgment_count = knowledge_base.rebuild(count_batch)
    print_text(f"{judgment_count:,} judgments in the graph")
