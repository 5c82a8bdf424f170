# SPDX-License-Identifier: GPL-2.0
"""The command line of scripts/test."""

import argparse
import os
import shutil
import signal
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from lab.host import cache, kernels, root
from lab.host.errors import LabError, say

from . import registry
from .context import Check, Context, Failure
from .registry import Case

_DETAIL_LINES = 60


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/test", description="See docs/lab.md.")
    add = parser.add_argument
    add("filters", nargs="*", metavar="TEXT", help="only the cases whose name has one of these")
    add("--soak", action="store_true", help="every case, apart from those that passed before")
    add("--fresh", action="store_true", help="with --soak: start from the beginning")
    add("--list", action="store_true", help="only print the cases' names")
    add("--driver", choices=("ours", "intree"), default="ours", help="intree tests the tests")
    add("--jobs", "-j", type=int, default=min(len(os.sched_getaffinity(0)), 4))
    add("--verbose", "-v", action="store_true", help="print every check")
    args = parser.parse_args()
    if args.jobs < 1:
        parser.error("--jobs is at least 1")
    return args


def _select(args: argparse.Namespace) -> list[Case]:
    wanted = [text.strip().lower() for text in args.filters] or [""]
    named = [case for case in registry.load() if any(text in case.name for text in wanted)]
    selected = [case for case in named if args.soak or case.in_sample]
    if not selected:
        raise LabError("those cases run only under --soak" if named else "no case has such a name")
    return selected


def _results_folder(args: argparse.Namespace) -> Path:
    """Named by all that decides a result, so that a soak resumes only on the same code."""
    sources = cache.Snapshot(cache.CHECKOUT, ["."])
    sources.files = {name: file for name, file in sources.files.items() if not name.endswith(".md")}
    key = cache.digest(sources.key(), root.get().folder.name, args.driver, str(cache.CHECKOUT))
    return cache.entry("results", key, lambda _: None)


def _run_case(case: Case, folder: Path, driver: str) -> tuple[list[Check], float]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    context = Context(folder, driver)
    started = time.monotonic()
    try:
        case.function(context, *case.arguments)
    except (Failure, LabError) as error:
        context.check("runs to its end", False, str(error))
    except Exception:  # noqa: BLE001 - a broken test must not stop the others
        context.check("runs to its end", False, traceback.format_exc())
    if not context.checks:
        context.check("checks something", False)
    if all(check.passed for check in context.checks):
        (folder / "passed").write_text(str(len(context.checks)))
    return context.checks, time.monotonic() - started


def _report(case: Case, checks: list[Check], seconds: float, folder: Path, verbose: bool) -> None:
    failed = [check for check in checks if not check.passed]
    print(f"{'FAIL' if failed else 'ok  '} {case.name}: {len(checks)} checks, {seconds:.0f} s")
    for check in checks if verbose else failed:
        print(f"     {'ok' if check.passed else 'FAILED'}: {check.name}")
        for line in [] if check.passed else check.detail.splitlines()[-_DETAIL_LINES:]:
            print(f"       | {line}")
    if failed:
        print(f"     log: {folder}/log")
    sys.stdout.flush()


def _run_all(selected: list[Case], args: argparse.Namespace) -> int:
    results = _results_folder(args)
    folders = {case: results / case.name.replace(" ", "_").replace("/", "_") for case in selected}
    passed = failed = 0
    pending = []
    for case in selected:
        record = folders[case] / "passed"
        if args.soak and not args.fresh and record.exists():
            print(f"ok   {case.name}: passed earlier on the same sources")
            passed += int(record.read_text())
        else:
            pending.append(case)

    # Long builds happen here, where their progress shows.
    for name in kernels.SERIES:
        if any(name in case.arguments for case in pending):
            kernels.get(name)

    with ThreadPoolExecutor(args.jobs) as pool:
        running = {pool.submit(_run_case, c, folders[c], args.driver): c for c in pending}
        for future in as_completed(running):
            case, (checks, seconds) = running[future], future.result()
            _report(case, checks, seconds, folders[case], args.verbose)
            passed += sum(check.passed for check in checks)
            failed += sum(not check.passed for check in checks)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


def main() -> int:
    args = _parse()
    # Dying at once is safe: the kernel then signals each command that a case has started.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        selected = _select(args)
        if args.list:
            print(*(case.name for case in selected), sep="\n")
            return 0
        return _run_all(selected, args)
    except LabError as error:
        say(str(error))
        return 2
