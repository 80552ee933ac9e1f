"""The results as Markdown."""

from collections.abc import Iterable
from statistics import median

from .comparison import Case, Comparison
from .load import Run


def speed_table(results: dict[Case, Comparison]) -> str:
    headings = ["Question", "Over", "Calls/s", "Ratio (range)", "p99, ms", "CPU a call, µs", "CPU ratio"]
    rows = []
    for case, comparison in results.items():
        ours, peer = comparison["Askgate"], comparison["Toolbox"]
        ratios = _ratios(ours.crowded, peer.crowded, "calls_per_second")
        rows.append(
            [
                f"{case.question.rows} row{'s' * (case.question.rows > 1)}",
                case.interface,
                _medians(ours.crowded, peer.crowded, "calls_per_second", ",.0f"),
                f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
                _medians(ours.crowded, peer.crowded, "p99_ms", ".1f"),
                _medians(ours.crowded, peer.crowded, "cpu_us_per_call", ",.0f"),
                f"{median(_ratios(ours.crowded, peer.crowded, 'cpu_us_per_call')):.2f}",
                _medians(ours.lone, peer.lone, "median_ms", ".2f"),
                " / ".join(f"{sum(run.failed for run in runs.all):,}" for runs in (ours, peer)),
            ]
        )
    return "Each pair is Askgate / Toolbox.\n\n" + _table([*headings, "Lone caller, ms", "Failed"], rows)


def memory_table(idle: dict[str, float], peak: dict[str, float], growth: dict[int, float]) -> str:
    rows = [
        [moment, f"{mb['Askgate']:.0f}", f"{mb['Toolbox']:.0f}", f"{mb['Askgate'] / mb['Toolbox']:.2f}"]
        for moment, mb in (("Idle", idle), ("Peak", peak))
    ]
    rows += [[f"Growth on a million rows, cut to {limit:,}", f"{mb:.1f}", "", ""] for limit, mb in growth.items()]
    return _table(["Resident memory, MB", "Askgate", "Toolbox", "Ratio"], rows)


def _medians(ours: list[Run], peer: list[Run], measure: str, style: str) -> str:
    return " / ".join(format(median(getattr(run, measure) for run in runs), style) for runs in (ours, peer))


def _ratios(ours: list[Run], peer: list[Run], measure: str) -> list[float]:
    return [getattr(one, measure) / getattr(other, measure) for one, other in zip(ours, peer, strict=True)]


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [headings, ["---"] * len(headings), *rows])
