"""The benchmark's questions. Their SQL comes from Toolbox's configuration, so that both servers run the same."""

from dataclasses import dataclass
from pathlib import Path

import yaml

# For each question: the rows in a right answer, and the highest id that gives that many.
SIZES = {"order_by_id": (1, 200_000), "customer_orders": (10, 20_000), "orders_from": (200, 199_801)}


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    statement: str
    rows: int
    highest_id: int

    def sql(self, value: str) -> str:
        """The statement, with `value` in place of its one parameter."""
        return self.statement.replace("$1", value)


def read_questions(toolbox_config: Path) -> list[Question]:
    return [
        Question(tool["name"], tool["description"], tool["statement"].strip(), *SIZES[tool["name"]])
        for tool in yaml.safe_load_all(toolbox_config.read_text())
        if tool["kind"] == "tool"
    ]
