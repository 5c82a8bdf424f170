# SPDX-License-Identifier: GPL-2.0
"""The models' own tests, which run on the host."""

import re

from lab.host.builds import JOBS
from lab.runner import cases


@cases()
def host_tests(t):
    make = ("make", "-s", JOBS, "-C", "lab/model", f"O={t.folder}/objects", "check")
    done = t.tool(*make, must_succeed=False)
    count = t.tap(done.stdout)
    planned = sum(map(int, re.findall(r"^1\.\.(\d+)", done.stdout, re.MULTILINE)))
    t.check("every test ran", done.returncode == 0 and 0 < count == planned, done.stderr)
