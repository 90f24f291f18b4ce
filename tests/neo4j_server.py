"""A real Neo4j server for tests, fetched from Maven Central and bound to a free loopback port."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import filelock
import neo4j

VERSION = "5.26.30"
PASSWORD = "test-password"
START_TIMEOUT_SECONDS = 300
CACHE_DIRECTORY = Path(os.environ.get("KB_TEST_CACHE", Path(__file__).parents[1] / ".cache")) / f"neo4j-{VERSION}"

_POM = f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>test</groupId><artifactId>neo4j-test-server</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version></dependency>
  </dependencies>
</project>
"""


class Neo4jUnavailableError(Exception):
    pass


def fetch_jars():
    """Return the directory with Neo4j's jars, which Maven downloads once."""
    library_directory = CACHE_DIRECTORY / "lib"
    if not shutil.which("java") or not (library_directory.is_dir() or shutil.which("mvn")):
        raise Neo4jUnavailableError("the Neo4j tests need Java 17 or later, and Maven")
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(CACHE_DIRECTORY / "download.lock"):
        if not library_directory.is_dir():
            (CACHE_DIRECTORY / "pom.xml").write_text(_POM)
            command = ["mvn", "-q", "-B", "dependency:copy-dependencies", "-DincludeScope=runtime"]
            result = subprocess.run(
                [*command, "-DoutputDirectory=partial"], cwd=CACHE_DIRECTORY, capture_output=True, text=True
            )
            if result.returncode:
                raise Neo4jUnavailableError(f"Maven could not fetch Neo4j {VERSION}: {result.stdout[-500:]}")
            (CACHE_DIRECTORY / "partial").rename(library_directory)
    return library_directory


def find_free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Neo4jServer:
    """A server whose files are in `home`. `settings` are added to its neo4j.conf."""

    def __init__(self, home, settings=None):
        self.home = Path(home)
        self.port = find_free_port()
        self.uri = f"bolt://127.0.0.1:{self.port}"
        self._process = None
        self._java_command = [
            *("java", "-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
            *("-cp", str(fetch_jars() / "*")),
        ]
        settings = {
            "server.default_listen_address": "127.0.0.1",
            "server.default_advertised_address": "127.0.0.1",
            "server.bolt.enabled": "true",
            "server.bolt.listen_address": f"127.0.0.1:{self.port}",
            "server.bolt.advertised_address": f"127.0.0.1:{self.port}",
            "server.http.enabled": "false",
            "server.memory.pagecache.size": "128m",
            "db.tx_log.preallocate": "false",
            "dbms.usage_report.enabled": "false",
            "dbms.security.auth_enabled": "true",
            **(settings or {}),
        }
        (self.home / "conf").mkdir(parents=True, exist_ok=True)
        (self.home / "conf/neo4j.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        self.run_admin("dbms", "set-initial-password", PASSWORD)

    def run_admin(self, *arguments, cwd=None):
        """Run `neo4j-admin` with `arguments` on this server's files, and return its output."""
        result = subprocess.run(
            [*self._java_command, "org.neo4j.cli.AdminTool", *map(str, arguments)],
            env=os.environ | {"NEO4J_HOME": str(self.home), "NEO4J_CONF": str(self.home / "conf")},
            cwd=cwd or self.home,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def start(self):
        """Start the server and wait until it answers a query."""
        log_path = self.home / "console.log"
        with log_path.open("ab") as log:
            self._process = subprocess.Popen(
                [
                    *self._java_command,
                    "org.neo4j.server.CommunityEntryPoint",
                    f"--home-dir={self.home}",
                    f"--config-dir={self.home / 'conf'}",
                ],
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self.run_cypher("RETURN 1")
                return
            except (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError):
                time.sleep(0.3)
        self.stop()
        raise AssertionError(f"Neo4j did not start:\n{log_path.read_text()[-2000:]}")

    def stop(self):
        """Kill the server, as a crash would."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def limit_file_size(self, byte_count):
        """Make every write past `byte_count` fail until the server restarts, as on a full disk. Linux only."""
        import resource

        resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, (byte_count, byte_count))

    def run_cypher(self, cypher, **parameters):
        """Run any statement, as another user of the database would."""
        driver = neo4j.GraphDatabase.driver(self.uri, auth=("neo4j", PASSWORD), telemetry_disabled=True)
        with driver, driver.session() as session:
            return session.run(cypher, parameters).data()

    def clear(self):
        self.run_cypher("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 1000 ROWS")
