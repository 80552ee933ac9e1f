"""What the benchmark needs from a server under test."""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Protocol
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from .process import Process
from .questions import Question

Interface = Literal["REST", "MCP"]
INTERFACES: tuple[Interface, ...] = ("REST", "MCP")
Row = dict[str, Any]

JSON_HEADERS = {"Content-Type": "application/json"}
MCP_HEADERS = JSON_HEADERS | {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}
ARGUMENTS = '{"id":%d}'


@dataclass(frozen=True)
class Endpoint:
    url: str
    headers: dict[str, str]
    body: str
    """Holds `%d` where the id goes."""
    tokens: tuple[str, ...] = ()
    """Bearer tokens, used in turn."""

    def call(self, id: int) -> Any:
        token = self.tokens[id % len(self.tokens)] if self.tokens else None
        return send(self.url, self.body % id, token, self.headers)


class Server(Protocol):
    name: str
    process: Process

    def endpoint(self, question: Question, interface: Interface) -> Endpoint: ...

    def rows(self, response: Any, interface: Interface) -> list[Row]: ...


def mcp_endpoint(process: Process, question: Question, tokens: tuple[str, ...] = ()) -> Endpoint:
    params = f'{{"name":"{question.name}","arguments":{ARGUMENTS}}}'
    body = f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}'
    return Endpoint(f"{process.url}/mcp", MCP_HEADERS, body, tokens)


def read_json(text: str | bytes) -> Any:
    return json.loads(text, parse_float=Decimal)


def send(url: str, body: str | None, token: str | None, headers: dict[str, str] = JSON_HEADERS) -> Any:
    """A POST, or without a body a GET."""
    credential = {"Authorization": f"Bearer {token}"} if token else {}
    request = Request(url, None if body is None else body.encode(), headers | credential)
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return read_json(response.read())
    except HTTPError as error:
        raise SystemExit(f"{url} answered {error.code}: {error.read().decode()}") from None
