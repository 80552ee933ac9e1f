"""Sets up the shop and both servers, measures them, and prints the report."""

import os
import sys
import tempfile
from pathlib import Path

from .askgate import build_release, run_askgate
from .comparison import Case, compare
from .large_result import measure_growth
from .options import Options, read_options
from .postgres import Database, load_shop
from .questions import read_questions
from .report import memory_table, speed_table
from .sample import SAMPLE_SIZE, check_sample
from .server import INTERFACES, Server
from .store import Store
from .toolbox import run_toolbox

ROOT = Path(__file__).resolve().parent.parent


def measure(options: Options, folder: Path) -> None:
    questions = read_questions(options.toolbox_config)
    cases = options.choose([Case(question, interface) for question in questions for interface in INTERFACES])
    binary = options.binary or build_release(ROOT)

    print("Loading the shop", file=sys.stderr)
    postgres = Database.from_url(os.environ["TEST_POSTGRES_URL"])
    shop = load_shop(postgres, options.shop_script)
    store_server = postgres if options.store == "postgres" else None

    with run_askgate(binary, Store.create(folder / "large_result", store_server), shop, conversations=1) as askgate:
        growth = measure_growth(askgate)

    store = Store.create(folder / "speed", store_server)
    with (
        run_askgate(binary, store, shop, options.conversations) as askgate,
        run_toolbox(Path(os.environ["BENCH_TOOLBOX"]), options.toolbox_config, shop, folder) as toolbox,
    ):
        servers: list[Server] = [askgate, toolbox]
        for question in questions:
            askgate.approve(question)
        commit_ms = store.commit_latency_ms()
        idle = {server.name: server.process.resident_mb() for server in servers}
        results = {}
        for case in cases:
            results[case] = compare(servers, case, options.rounds, options.seconds)
            check_sample(servers, case.question, case.interface, shop)
        peak = {server.name: server.process.peak_resident_mb() for server in servers}

    # Askgate has been killed by now, so a record that it had only buffered is not counted.
    audited = store.audited_answers()
    answered = sum(SAMPLE_SIZE + sum(run.right for run in result[askgate.name].all) for result in results.values())
    if audited < answered:
        raise SystemExit(f"Askgate answered {answered:,} calls, but its audit holds {audited:,}.")

    print(speed_table(results), memory_table(idle, peak, growth), sep="\n\n", end="\n\n")
    print(f"- Cores: {len(os.sched_getaffinity(0))}. PostgreSQL {shop.value('SHOW server_version').split()[0]}.")
    print(f"- Rounds: {options.rounds} of {options.seconds} s. Conversations: {options.conversations}.")
    print(f"- Store: {options.store}, on a disk that commits in {commit_ms:.2f} ms.")
    print(f"- Askgate answered {answered:,} calls, and its audit holds {audited:,}.")


def main() -> None:
    options = read_options()
    # Not in /tmp, which is often held in memory and would make the audit's commits free.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "target") as folder:
        measure(options, Path(folder))


if __name__ == "__main__":
    main()
