# SPDX-License-Identifier: GPL-2.0
"""The Debian trixie root: the guests' file system, and the source of every tool that we run."""

import functools
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import cache
from .errors import LabError, say

IMAGE = cache.CHECKOUT / "lab/image"
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_PATH = "/usr/sbin:/usr/bin"
_HOST_ONLY = ("LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONHOME", "PYTHONPATH", "MAKEFLAGS", "MAKELEVEL")


@dataclass(frozen=True)
class Root:
    folder: Path

    @property
    def tree(self) -> Path:
        return self.folder / "tree"

    @property
    def image(self) -> Path:
        return self.folder / "root.erofs"

    def fact(self, name: str) -> str:
        """What customize.sh recorded under NAME."""
        return (self.tree / "usr/share/lab" / name).read_text().strip()

    def command(self, *argv: str | Path) -> list[str]:
        """The command line that runs ARGV with the root's programs and the host's files."""
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        unset = [f"--unset={name}" for name in _HOST_ONLY]
        return [
            *("env", *unset, f"PATH={_PATH}", "LC_ALL=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1"),
            *("unshare", *user, "--mount", "sh", str(IMAGE / "enter.sh"), str(self.tree)),
            *map(str, argv),
        ]


def check_visible(path: Path) -> None:
    if path.resolve().parts[1:2] in (("usr",), ("etc",)):
        raise LabError(f"{path} is under /usr or /etc, which the lab hides: move it elsewhere")


@functools.cache
def get() -> Root:
    check_visible(cache.CHECKOUT)
    check_visible(cache.directory())
    if os.geteuid() != 0 and not _succeeds(["unshare", "--map-root-user", "--mount", "true"]):
        raise LabError("user namespaces are turned off on this machine: run the lab with sudo")
    script = [
        line for line in (IMAGE / "customize.sh").read_text().splitlines() if line[:1] not in "#"
    ]
    key = cache.digest(*sorted(cache.settings(IMAGE / "packages")), *script)
    return Root(cache.entry("root", key, _build, "the Debian root (about 2 minutes, once)"))


def _succeeds(argv: Sequence[str]) -> bool:
    return subprocess.run(argv, capture_output=True, check=False).returncode == 0


def _as_root() -> list[str]:
    if os.geteuid() == 0:
        return []
    if not shutil.which("sudo"):
        raise LabError("ask root to run: apt-get install mmdebstrap uidmap debian-archive-keyring")
    return ["sudo"]


def _install_mmdebstrap() -> None:
    if shutil.which("mmdebstrap") and _KEYRING.exists():
        return
    if not shutil.which("apt-get"):
        raise LabError("the lab needs mmdebstrap and Debian's archive keyring: install them")
    say("installing mmdebstrap on the host")
    apt = [*_as_root(), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    # One unreachable third-party source must not stop us: the install is the real test.
    subprocess.run([*apt, "update"], stdout=2, check=False)
    install = [*apt, "install", "-y", "mmdebstrap", "uidmap", "debian-archive-keyring"]
    if subprocess.run(install, stdout=2, check=False).returncode:
        raise LabError("apt-get could not install mmdebstrap")


def _can_bootstrap_unprivileged() -> bool:
    return _succeeds(["mmdebstrap", "--unshare-helper", "true"])


def _host_mirror() -> list[str]:
    """The Debian mirror that the host uses; without one, mmdebstrap takes its default."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    found = subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()
    return [uri for uri in found if uri.startswith(("http:", "https:"))][:1]


def _build(folder: Path) -> None:
    _install_mmdebstrap()
    prefix = [] if os.geteuid() == 0 or _can_bootstrap_unprivileged() else _as_root()
    if prefix:
        # Asks for the password now, while the terminal is still ours.
        subprocess.run([*prefix, "true"], check=False)
    archive = folder / "root.tar"
    bootstrap = [
        # Guests boot from the lab's own initramfs, so Debian's are not made.
        # /tmp may be RAM, and too small.
        *(*prefix, "env", "INITRD=No", "TMPDIR=/var/tmp"),
        *("mmdebstrap", "--variant=apt", "--format=tar", "--verbose"),
        "--components=main,non-free-firmware",
        "--include=" + ",".join(cache.settings(IMAGE / "packages")),
        "--dpkgopt=path-exclude=/usr/share/man/*",
        "--dpkgopt=path-exclude=/usr/share/locale/*",
        f"--customize-hook=upload {shlex.quote(str(IMAGE / 'customize.sh'))} /customize.sh",
        '--customize-hook=chroot "$1" sh /customize.sh && rm "$1/customize.sh"',
        *("trixie", "-", *_host_mirror()),
    ]
    cache.step(folder, bootstrap, output=archive)

    # The tree belongs to the user; the image, made from the archive, keeps Debian's owners.
    root = Root(folder)
    root.tree.mkdir()
    cache.step(
        folder,
        ["tar", "-xf", archive, "-C", root.tree, "--no-same-owner", "./usr", "./etc", "./boot"],
    )
    cache.step(folder, root.command("mkfs.erofs", "--quiet", "--tar=f", root.image, archive))
    archive.unlink()
