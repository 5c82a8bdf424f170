# SPDX-License-Identifier: GPL-2.0
"""The KUnit suites, on the debug kernels, judged by the kernel's own kunit.py."""

import json

from lab.lint import tools
from lab.runner import cases


def parse(t, console):
    """Whether kunit.py accepts CONSOLE, and each test's verdict. No tests at all is a failure."""
    log, report = t.folder / "console", t.folder / "report.json"
    log.write_text(console)
    kunit = tools.kernel_script("tools/testing/kunit/kunit.py")
    done = t.tool("python3", kunit, "parse", f"--json={report}", log, must_succeed=False)
    tests = list(flatten(json.loads(report.read_text()), ""))
    return bool(tests) and not done.returncode, tests, done.stdout


def flatten(group, prefix):
    for test in group["test_cases"]:
        yield prefix + test["name"], test["status"]
    for inner in group["sub_groups"]:
        yield from flatten(inner, f"{prefix}{inner['name']}.")


@cases(["debug"], soak=["debug-lts"])
def suites(t, kernel):
    t.check("a run without tests fails", not parse(t, "KTAP version 1\n1..0\n")[0])

    folder = t.run("scripts/lab", "build", "--kernel", kernel, "--kunit").stdout.strip()
    options = ["--nic", "none", "--kernel", kernel]
    console = t.lab(options, "lab/tests/guest/run-kunit", folder).stdout
    accepted, tests, summary = parse(t, console)
    t.check("kunit.py accepts the run", accepted, summary)
    for name, status in tests:
        t.check(name, status == "PASS", status)
