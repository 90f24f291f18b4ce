"""Kill an ingest at random moments, run it again, and compare the graph with that of an unbroken run.

python -m benchmarks.kills --count 50 --engine embedded
"""

import argparse
import os
import tempfile
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from tests.interruptions import iter_kill_results
from tests.neo4j_server import PASSWORD, Neo4jServer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--engine", choices=["embedded", "neo4j"], default="embedded")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = None
        if arguments.engine == "neo4j":
            os.environ["NEO4J_PASSWORD"] = PASSWORD
            server = Neo4jServer(directory / "neo4j")
            stack.callback(server.stop)
            server.start()
        equal_count = 0
        for number, is_equal in enumerate(
            islice(iter_kill_results(directory, server, arguments.seed), arguments.count), 1
        ):
            equal_count += is_equal
            print(f"{arguments.engine}: the graph was equal after {equal_count} of {number} kills", flush=True)
    raise SystemExit(equal_count != arguments.count)


if __name__ == "__main__":
    main()
