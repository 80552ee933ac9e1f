"""How much memory Askgate takes for a query that matches a million rows."""

from .askgate import DEFAULT_ROW_LIMIT, Askgate
from .questions import Question
from .server import INTERFACES

MILLION_ROWS = (
    "SELECT o.id, o.customer_id, o.status, o.total, o.placed_at, c.name, c.phone, c.email "
    "FROM orders o CROSS JOIN customers c WHERE c.id <= 5 AND o.id >= $1"
)
HIGHEST_ROW_LIMIT = 10_000
HIGHEST_BYTE_LIMIT = 4 << 20


def measure_growth(askgate: Askgate) -> dict[int, float]:
    """MB of peak RSS over idle, by row limit. Takes a server that has answered nothing, so no freed memory hides it."""
    default = Question("million", "A million rows", MILLION_ROWS, DEFAULT_ROW_LIMIT, 1)
    highest = Question("million_at_highest_limits", "A million rows", MILLION_ROWS, HIGHEST_ROW_LIMIT, 1)
    askgate.approve(default)
    askgate.approve(highest, byte_limit=HIGHEST_BYTE_LIMIT)
    idle = askgate.process.resident_mb()
    growth = {}
    for question in (default, highest):
        for interface in INTERFACES:
            rows = askgate.rows(askgate.endpoint(question, interface).call(1), interface)
            if len(rows) != question.rows:
                raise SystemExit(f"{question.name} gave {len(rows)} rows over {interface}, not {question.rows}.")
        growth[question.rows] = askgate.process.peak_resident_mb() - idle
    return growth
