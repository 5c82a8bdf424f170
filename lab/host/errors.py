# SPDX-License-Identifier: GPL-2.0
"""How the lab speaks to its user: standard output belongs to the guest's command."""

import sys

# Exit statuses, as timeout(1) has them.
TIMED_OUT = 124
LAB_FAILED = 125


class LabError(Exception):
    """A failure whose message tells the user all that they need."""


def say(message: str) -> None:
    print(f"lab: {message}", file=sys.stderr, flush=True)
