"""Databases on the throw-away PostgreSQL server, reached through psql."""

import csv
import io
import secrets
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Database:
    user: str
    password: str
    port: int
    name: str

    @staticmethod
    def from_url(url: str) -> "Database":
        parts = urlsplit(url)
        return Database(parts.username or "", parts.password or "", parts.port or 5432, parts.path.lstrip("/"))

    @property
    def url(self) -> str:
        return f"postgres://{self.user}:{self.password}@127.0.0.1:{self.port}/{self.name}?sslmode=disable"

    def run(self, sql: str) -> str:
        command = ["psql", "--no-psqlrc", "--quiet", "--csv", "--set", "ON_ERROR_STOP=1", self.url]
        return subprocess.check_output(command, input=sql, text=True)

    def rows(self, sql: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.run(sql))))

    def value(self, sql: str) -> str:
        ((value,),) = (row.values() for row in self.rows(sql))
        return value

    def create(self, name: str) -> "Database":
        self.run(f"CREATE DATABASE {name}")
        return replace(self, name=name)


def load_shop(server: Database, script: Path) -> Database:
    """Makes the shop, and gives a login that can only read it."""
    shop = server.create("shop")
    reader = replace(shop, user="reader", password=secrets.token_hex(16))
    shop.run(script.read_text())
    shop.run(f"CREATE ROLE {reader.user} LOGIN PASSWORD '{reader.password}'")
    shop.run(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {reader.user}")
    # Otherwise PostgreSQL would do both by itself, in the middle of one server's round.
    shop.run("VACUUM; CHECKPOINT")
    return reader
