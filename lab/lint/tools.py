# SPDX-License-Identifier: GPL-2.0
"""The checkers that the lab's root cannot simply install."""

from pathlib import Path

from lab.host import cache, root

# Trixie has no ruff, and its sparse lacks __typeof_unqual__, so that 7.3's Kbuild skips it.
# Forky's builds of both run with trixie's libraries.
_SUITE = "forky"
_PACKAGES = ("ruff", "sparse")
_KERNEL_SCRIPTS = (
    "scripts/checkpatch.pl",
    "scripts/spelling.txt",
    "scripts/const_structs.checkpatch",
    "tools/testing/kunit",
)


def newer_program(name: str) -> Path:
    tree = root.get().tree

    def build(folder: Path) -> None:
        mirror = (tree / "etc/apt/sources.list.d/backports.list").read_text().split()[1]
        keyring = tree / "usr/share/keyrings/debian-archive-keyring.gpg"
        (folder / "sources.list").write_text(f"deb [signed-by={keyring}] {mirror} {_SUITE} main\n")
        (folder / "lists/partial").mkdir(parents=True)
        apt = [
            *("env", "-C", str(folder), "apt-get", "-o", "Dir::Etc::sourceparts=-"),
            *("-o", f"Dir::Etc::sourcelist={folder}/sources.list", "-o", f"Dir::Cache={folder}"),
            *("-o", f"Dir::State::lists={folder}/lists", "-o", "Dir::State::status=/dev/null"),
        ]
        cache.step(folder, [*apt, "update"])
        cache.step(folder, [*apt, "download", *_PACKAGES])
        for package in folder.glob("*.deb"):
            cache.step(folder, ["dpkg-deb", "-x", package, folder])

    key = cache.digest(_SUITE, *_PACKAGES)
    return cache.entry("linters", key, build, "ruff and sparse") / "usr/bin" / name


def kernel_script(path: str) -> Path:
    """A file of the latest kernel's source that its headers package leaves out."""
    lab_root = root.get()

    def build(folder: Path) -> None:
        members = [f"*/{name}" for name in _KERNEL_SCRIPTS]
        unpack = ("tar", "-xf", lab_root.fact("latest.source"), "--strip-components=1")
        cache.step(folder, lab_root.command(*unpack, "-C", folder, "--wildcards", *members))

    key = cache.digest(lab_root.fact("latest.source-version"), *_KERNEL_SCRIPTS)
    return cache.entry("kernel-scripts", key, build, "checkpatch and kunit.py") / path
