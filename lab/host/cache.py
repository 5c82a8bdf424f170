# SPDX-License-Identifier: GPL-2.0
"""The one cache outside the checkout: folders named by a digest of what they were built from."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from .errors import LabError, say

CHECKOUT = Path(__file__).resolve().parents[2]
LOG = "build.log"
_DONE = ".complete"
_UNUSED_SECONDS = 24 * 3600
_SPARE_ENTRIES = 8


def directory() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    path = Path(os.environ.get("AUXRDMA_CACHE") or Path(base, "auxrdma")).resolve()
    path.mkdir(parents=True, exist_ok=True)
    return path


def digest(*inputs: str | bytes) -> str:
    state = hashlib.sha256()
    for item in inputs:
        state.update(hashlib.sha256(item.encode() if isinstance(item, str) else item).digest())
    return state.hexdigest()[:12]


def settings(path: Path) -> list[str]:
    """The words of a list file. Comments and layout are not part of any cache key."""
    lines = path.read_text().splitlines()
    return [word for line in lines for word in line.partition("#")[0].split()]


def entry(kind: str, key: str, build: Callable[[Path], None], announce: str = "") -> Path:
    """Returns the folder for KEY, filled by BUILD if need be. Other runs wait for that build."""
    path = directory() / kind / key
    if not (path / _DONE).exists():
        path.parent.mkdir(exist_ok=True)
        with open(path.parent / f"{key}.lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say(f"waiting for another run that is building {path}")
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not (path / _DONE).exists():
                if announce:
                    say(f"building {announce}")
                shutil.rmtree(path, ignore_errors=True)
                path.mkdir()
                build(path)
                (path / _DONE).touch()
                _prune(path.parent)
    os.utime(path)
    return path


def _prune(kind: Path) -> None:
    entries = sorted((p for p in kind.iterdir() if p.is_dir()), key=lambda p: -p.stat().st_mtime)
    for path in entries[_SPARE_ENTRIES:]:
        if time.time() - path.stat().st_mtime > _UNUSED_SECONDS:
            (path / _DONE).unlink(missing_ok=True)
            shutil.rmtree(path, ignore_errors=True)
            (kind / f"{path.name}.lock").unlink(missing_ok=True)


def step(folder: Path, argv: Sequence[str | Path], output: Path | None = None) -> None:
    """Runs one step of a build into FOLDER's log, and shows that a long one is alive."""
    log = folder / LOG
    with open(log, "ab") as errors, open(output or log, "ab") as out:
        process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=out, stderr=errors)
    started = time.monotonic()
    try:
        while True:
            try:
                status = process.wait(timeout=30)
                break
            except subprocess.TimeoutExpired:
                say(f"  {time.monotonic() - started:4.0f} s  {_tail(log, 1).strip()[:90]}")
    finally:
        if process.poll() is None:
            process.terminate()
            process.wait()
    if status:
        raise LabError(f"the build failed; this is the end of {log}:\n{_tail(log, 40)}")


def _tail(log: Path, count: int) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-count:])


class Snapshot:
    """Files read once, so that a build and its key agree even while they are being edited."""

    def __init__(self, base: Path, names: Iterable[str]) -> None:
        self.files: dict[str, tuple[bytes, int]] = {}
        for top in (base / name for name in names):
            for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
                relative = path.relative_to(base)
                if path.is_file() and not _is_build_output(relative):
                    self.files[str(relative)] = (path.read_bytes(), path.stat().st_mode & 0o755)

    def key(self) -> str:
        return digest(*(digest(name, data, str(mode)) for name, (data, mode) in self.files.items()))

    def write(self, folder: Path) -> None:
        """Files that are already right keep their times, so that make can skip them."""
        for name, (data, mode) in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists() or path.read_bytes() != data:
                path.write_bytes(data)
            path.chmod(mode)


def _is_build_output(path: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.parts)
    return hidden or path.name.endswith(
        (".o", ".ko", ".mod", ".mod.c", ".pyc", ".order", ".symvers", "~")
    )
