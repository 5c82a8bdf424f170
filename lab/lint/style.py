# SPDX-License-Identifier: GPL-2.0
"""checkpatch, shellcheck, ruff and mypy."""

import re
from pathlib import Path

from lab.host import cache
from lab.runner import Context, cases

from . import tools


def _sources(suffixes: tuple[str, ...], interpreter: str | None = None) -> list[str]:
    files = cache.Snapshot(cache.CHECKOUT, ["."]).files
    shebang = re.compile(rf"#!.*\b({interpreter})\b".encode())
    return [
        name
        for name, (data, _) in files.items()
        if not name.startswith("compat/generated/")
        and (name.endswith(suffixes) or (interpreter and shebang.match(data)))
    ]


def _lint(t: Context, argv: list[str | Path], files: list[str], name: str, planted: str) -> None:
    """PLANTED is the text of a file called NAME, whose one fault the checker must point at."""
    (t.folder / name).write_text(planted)
    done = t.tool(*argv, t.folder / name, must_succeed=False)
    t.check("finds a planted fault", done.returncode and name in done.stdout, done.stderr)
    done = t.tool(*argv, *files, must_succeed=False)
    t.check(f"{len(files)} files", files and not done.returncode, done.stdout + done.stderr)


@cases()
def checkpatch(t: Context) -> None:
    argv: list[str | Path] = ["perl", tools.kernel_script("scripts/checkpatch.pl")]
    argv += ["--no-tree", "--terse", "--no-summary", "--show-types", "--file"]
    planted = "// SPDX-License-Identifier: GPL-2.0\nstatic int spaced ;\n"
    _lint(t, argv, _sources((".c", ".h")), "planted.c", planted)


@cases()
def shellcheck(t: Context) -> None:
    argv: list[str | Path] = ["shellcheck", "--external-sources", "--format=gcc"]
    files = [*_sources((".sh",), "sh|bash"), ".ci/run"]
    _lint(t, argv, files, "planted.sh", "#!/bin/sh\nrm $1\n")


@cases()
def ruff(t: Context) -> None:
    files = _sources((".py",), "python3")
    program, options = tools.newer_program("ruff"), ["--no-cache", "--config=ruff.toml"]
    _lint(t, [program, "check", *options], files, "unused.py", "import os\n")
    _lint(t, [program, "format", "--check", *options], files, "cramped.py", "a=1\n")


@cases()
def mypy(t: Context) -> None:
    files = [name for name in _sources((".py",), "python3") if not name.startswith("lab/tests/")]
    argv: list[str | Path] = ["mypy", "--strict", "--python-version=3.11"]
    argv += ["--explicit-package-bases", f"--cache-dir={t.folder}/mypy"]
    # As a module, scripts/lab would clash with the package of that name.
    for name in [name for name in files if not name.endswith(".py")]:
        copy = t.folder / f"{name.replace('/', '_').replace('-', '_')}.py"
        copy.write_bytes((cache.CHECKOUT / name).read_bytes())
        files[files.index(name)] = str(copy)
    _lint(t, argv, files, "planted.py", 'number: int = "one"\n')
