"""Compares a sample of answers with psql's, cell by cell."""

import random
from contextlib import suppress
from datetime import datetime
from decimal import Decimal, InvalidOperation

from .postgres import Database
from .questions import Question
from .server import Interface, Row, Server

SAMPLE_SIZE = 20


def check_sample(servers: list[Server], question: Question, interface: Interface, shop: Database) -> None:
    ids = [1, question.highest_id, *random.sample(range(2, question.highest_id), SAMPLE_SIZE - 2)]
    expected = {id: _values(shop.rows(question.sql(str(id)))) for id in ids}
    for server in servers:
        endpoint = server.endpoint(question, interface)
        for id in ids:
            response = endpoint.call(id)
            if _values(server.rows(response, interface)) != expected[id]:
                raise SystemExit(f"{server.name} and psql differ on {question.name}({id}) over {interface}: {response}")


def _values(rows: list[Row]) -> list[Row]:
    return [{column: _value(str(cell)) for column, cell in row.items()} for row in rows]


def _value(text: str) -> Decimal | datetime | str:
    """The servers and psql each spell numbers and times in their own way."""
    with suppress(InvalidOperation):
        return Decimal(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return text
