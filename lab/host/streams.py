# SPDX-License-Identifier: GPL-2.0
"""Threads that read what guests and models write."""

import contextlib
import io
import socket
import threading
from collections.abc import Callable
from typing import IO


def _start(target: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=target, daemon=True)
    thread.start()
    return thread


def each_line(
    source: IO[bytes] | io.BufferedIOBase, take: Callable[[str], None]
) -> threading.Thread:
    def read() -> None:
        with source, contextlib.suppress(ConnectionError):
            for line in source:
                take(line.decode(errors="replace").rstrip("\r\n"))

    return _start(read)


def copy_until(source: socket.socket, mark: bytes, sink: IO[bytes]) -> threading.Thread:
    """Copies to SINK as data arrives. Ends at MARK, which is not copied."""

    def write(data: bytes) -> None:
        # A reader that has gone, such as head, must not stall the guest.
        with contextlib.suppress(BrokenPipeError):
            sink.write(data)
            sink.flush()

    def copy() -> None:
        held = b""
        while data := source.recv(1 << 16):
            before, found, _ = (held + data).partition(mark)
            if found:
                write(before)
                return
            split = next((n for n in range(len(mark), 0, -1) if before.endswith(mark[:n])), 0)
            held = before[len(before) - split :]
            write(before[: len(before) - split])
        write(held)

    def copy_and_drain() -> None:
        copy()
        # Daemons go on writing, and would block on a full socket.
        each_line(source.makefile("rb"), lambda _: None)

    return _start(copy_and_drain)
