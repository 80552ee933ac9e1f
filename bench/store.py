"""Askgate's own store: where it is, what its audit holds, and how fast its disk commits."""

import os
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from .postgres import Database


@dataclass(frozen=True)
class Store:
    data_dir: Path
    postgres: Database | None
    """None for the default, SQLite in the data folder."""

    @staticmethod
    def create(data_dir: Path, server: Database | None) -> "Store":
        return Store(data_dir, server.create(data_dir.name) if server else None)

    @property
    def flags(self) -> list[str]:
        return ["--data-dir", str(self.data_dir), *(["--store-url", self.postgres.url] if self.postgres else [])]

    def audited_answers(self) -> int:
        """Read from the store itself: that shows what was committed, and a run leaves millions of records."""
        sql = "SELECT coalesce(sum(call_count), 0) FROM audit_batches WHERE outcome = 'ok'"
        if self.postgres:
            return int(self.postgres.value(sql))
        with closing(sqlite3.connect(f"{(self.data_dir / 'askgate.db').as_uri()}?mode=ro", uri=True)) as database:
            return int(database.execute(sql).fetchone()[0])

    def commit_latency_ms(self) -> float:
        """The median time to overwrite one page and flush it, as a write-ahead log does."""
        folder = Path(self.postgres.value("SHOW data_directory")).parent if self.postgres else self.data_dir
        page, pages, times = os.urandom(4096), 200, []
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(page * pages)
            os.fsync(file.fileno())
            file.seek(0)
            for _ in range(pages):
                start = time.perf_counter()
                file.write(page)
                os.fdatasync(file.fileno())
                times.append(time.perf_counter() - start)
        return statistics.median(times) * 1000
