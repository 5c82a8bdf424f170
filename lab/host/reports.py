# SPDX-License-Identifier: GPL-2.0
"""Recognises, in a kernel's console, the reports that fail a run."""

import re

_REPORT = re.compile(
    r"""
    \bWARNING:\  | \bBUG[:\ ] | \bOops\b | Kernel\ panic | general\ protection\ fault
    | \[\ cut\ here\ \] | \bUBSAN: | \bDMA-API:\ (?!preallocated|debugging\ enabled|dma_debug_entry)
    | INFO:\ (task\ .*\ blocked|trying\ to\ register\ non-static\ key|.*detected\ .*stall)
    | DMAR:\ .*fault\ (addr|reason) | irq\ \d+:\ nobody\ cared
    """,
    re.VERBOSE,
)
_STOPPED = re.compile(r"lab: stopped, tainted (\d+)")

# A second witness, for a command that turns the console down.
_TAINTS = {5: "a bad page", 7: "an oops", 9: "a warning", 14: "a soft lock-up"}


def is_report(line: str) -> bool:
    return _REPORT.search(line) is not None


def final_taints(line: str) -> list[str] | None:
    """The faults that the guest's last line admits to, or None for any other line."""
    match = _STOPPED.search(line)
    return match and [name for bit, name in _TAINTS.items() if int(match[1]) >> bit & 1]
