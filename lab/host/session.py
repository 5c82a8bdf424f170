# SPDX-License-Identifier: GPL-2.0
"""One run from boot to verdict."""

import math
import queue
import socket
import sys
import tempfile
import threading
import time
from pathlib import Path

from .errors import LAB_FAILED, TIMED_OUT, LabError, say
from .guest import Event, Guest
from .spec import Spec

_REPORT_LINES = 150
_TAIL_LINES = 60
_STOP_SECONDS = 60


class Session:
    def __init__(self, specs: list[Spec], folder: Path) -> None:
        """SPECS are in the order in which their commands run: the peer's first."""
        self._events: queue.Queue[Event] = queue.Queue()
        self._guests = [Guest(spec, folder, self._events) for spec in specs]
        self._deadline = math.inf
        self._awaited = ""

    def run(self, timeout: float) -> int:
        self._deadline = time.monotonic() + timeout
        orderly = False
        try:
            self._boot()
            status = self._run_commands()
            self._deadline = time.monotonic() + _STOP_SECONDS
            for guest in self._guests:
                guest.order("stop")
            self._await(self._guests, "stopped", "the guests to stop")
            orderly = True
        except TimeoutError:
            say(f"timed out waiting for {self._awaited}")
            for guest in self._guests:
                guest.order("stuck")
            time.sleep(2)
            status = TIMED_OUT
        except LabError as error:
            say(str(error))
            status = LAB_FAILED
        finally:
            for guest in self._guests:
                guest.stop()
        faulty = [_explain(guest, orderly) for guest in self._guests]
        return LAB_FAILED if any(faulty) and status != TIMED_OUT else status

    def _boot(self) -> None:
        link = socket.socketpair()
        for guest, end in zip(self._guests, link, strict=False):
            guest.start(end if guest.spec.linked else None)
        self._await(self._guests, "ready", "the guests to boot")

    def _run_commands(self) -> int:
        status = 0
        for guest in self._guests:
            if guest.spec.script == "":
                continue
            guest.order("shell" if guest.spec.script is None else "run")
            status = int(self._await([guest], "exit", f"the {guest.spec.role}'s command"))
            if guest.spec.script is not None:
                guest.await_output(self._deadline)
            if status and guest.spec.role == "peer":
                say(f"--peer-cmd ended with status {status}")
                break
        return status

    def _await(self, guests: list[Guest], wanted: str, description: str) -> str:
        """Waits until each of GUESTS has said WANTED, and returns the last detail."""
        self._awaited = description
        waiting, detail = set(guests), ""
        while waiting:
            remaining = min(self._deadline - time.monotonic(), threading.TIMEOUT_MAX)
            try:
                guest, what, detail = self._events.get(timeout=max(remaining, 0))
            except queue.Empty:
                raise TimeoutError from None
            if what == "died":
                raise LabError(f"the {guest.spec.role}'s {detail} ended early")
            if what == "failed":
                raise LabError(f"the {guest.spec.role} did not come up: {detail}")
            if what == wanted:
                waiting.discard(guest)
        return detail


def _explain(guest: Guest, orderly: bool) -> bool:
    """Shows what went wrong in GUEST, and returns whether anything did."""
    if guest.first_report is not None:
        excerpt = guest.console[max(guest.first_report - 10, 0) :][:_REPORT_LINES]
    else:
        excerpt = [] if orderly else guest.console[-_TAIL_LINES:]
    if not guest.spec.verbose:
        for line in excerpt:
            print(f"{guest.spec.role}: {line}", file=sys.stderr)
    for fault in guest.faults:
        say(f"the {guest.spec.role}'s {fault}")
    return bool(guest.faults)


def run(specs: list[Spec], timeout: float) -> int:
    # Not TMPDIR: a socket's path must fit in 108 bytes.
    with tempfile.TemporaryDirectory(prefix="auxrdma-", dir="/tmp") as folder:
        return Session(specs, Path(folder)).run(timeout)
