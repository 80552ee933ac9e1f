"""One question over one interface, measured on each server in turn."""

import sys
from dataclasses import dataclass

from .load import Run, run_load
from .questions import Question
from .server import Interface, Server

CALLERS = 32
WARM_UP_SECONDS = 2
LONE_CALLER_SECONDS = 1


@dataclass(frozen=True)
class Case:
    question: Question
    interface: Interface

    @property
    def name(self) -> str:
        return f"{self.question.name}/{self.interface.lower()}"


@dataclass(frozen=True)
class Runs:
    warm_up: Run
    crowded: list[Run]
    lone: list[Run]

    @property
    def all(self) -> list[Run]:
        return [self.warm_up, *self.crowded, *self.lone]


Comparison = dict[str, Runs]
"""By server name."""


def compare(servers: list[Server], case: Case, rounds: int, seconds: int) -> Comparison:
    def load(server: Server, callers: int, duration: int, seed: int) -> Run:
        return run_load(server, case.question, case.interface, callers, duration, seed)

    comparison = {server.name: Runs(load(server, CALLERS, WARM_UP_SECONDS, 0), [], []) for server in servers}
    for number in range(1, rounds + 1):
        # Taking turns to go first spreads the machine's drift over both.
        for server in servers if number % 2 else reversed(servers):
            runs = comparison[server.name]
            runs.crowded.append(load(server, CALLERS, seconds, number))
            runs.lone.append(load(server, 1, LONE_CALLER_SECONDS, number))
            rate = runs.crowded[-1].calls_per_second
            print(f"{case.name}, round {number}: {server.name} {rate:,.0f} calls/s", file=sys.stderr)
    return comparison
