"""A private DuckDB connection with bounded memory, whose long queries report progress."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

_MOST_THREADS = 4


@dataclass(frozen=True)
class Database:
    """`scratch` is a private folder that is removed with the connection."""

    connection: duckdb.DuckDBPyConnection
    scratch: Path

    @contextmanager
    def in_memory_only(self) -> Iterator[None]:
        """Make a query that would spill to disk raise OutOfMemoryException instead."""
        self.connection.execute("SET max_temp_directory_size='0B'")
        try:
            yield
        finally:
            self.connection.execute("RESET max_temp_directory_size")

    def run(self, query: str, report: Callable[[float], None]) -> None:
        """Run in a thread, so that this one can show progress and take Ctrl-C."""
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(self.connection.execute, query)
            try:
                while not wait([running], timeout=0.2).done:
                    report(max(0.0, self.connection.query_progress()) / 100)
            except BaseException:
                self.connection.interrupt()
                raise
            running.result()


@contextmanager
def open_database(columns: int) -> Iterator[Database]:
    threads = min(_MOST_THREADS, os.cpu_count() or 1)
    with tempfile.TemporaryDirectory(prefix="hypotest-") as scratch:
        config: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "threads": threads,
            # Each thread reserves address space, and local files need no readers of their own.
            "async_threads": 0,
            "enable_external_file_cache": False,
            "preserve_insertion_order": False,
            "memory_limit": f"{threads * (96 + 4 * columns)}MB",
            "temp_directory": scratch,
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar=true; SET enable_progress_bar_print=false")
            yield Database(connection, Path(scratch))
