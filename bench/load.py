"""One run of wrk against one server."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .questions import Question
from .server import Interface, Server

# Every question returns it, and no value contains it.
COUNTED_COLUMN = "placed_at"


@dataclass(frozen=True)
class Run:
    right: int
    failed: int
    seconds: float
    median_ms: float
    p99_ms: float
    cpu_seconds: float

    @property
    def calls_per_second(self) -> float:
        return self.right / self.seconds

    @property
    def cpu_us_per_call(self) -> float:
        return self.cpu_seconds * 1e6 / self.right


def run_load(server: Server, question: Question, interface: Interface, callers: int, seconds: int, seed: int) -> Run:
    endpoint = server.endpoint(question, interface)
    command = ["wrk", "-t1", f"-c{callers}", f"-d{seconds}s", "--timeout", "10s"]
    command += [f"--header={name}: {value}" for name, value in endpoint.headers.items()]
    command += ["--script", str(Path(__file__).with_suffix(".lua")), endpoint.url, "--"]
    command += [endpoint.body, str(question.highest_id), str(seed), str(question.rows), COUNTED_COLUMN]
    cpu_before = server.process.cpu_seconds()
    output = subprocess.check_output([*command, *endpoint.tokens], text=True)
    run = Run(**json.loads(output.splitlines()[-1]), cpu_seconds=server.process.cpu_seconds() - cpu_before)
    if not run.right:
        raise SystemExit(f"{server.name} gave no right answer to {question.name} over {interface}:\n{output}")
    return run
