# SPDX-License-Identifier: GPL-2.0
"""The benchmark's target. Instruction counts do not depend on the host's speed."""

from lab.runner import cases
from lab.tests import cards


@cases(cards.each(cards.CARDS, ["latest"]), soak=cards.each(cards.CARDS, cards.KERNELS))
def half_the_instructions(t, nic, kernel):
    done = t.run("scripts/bench", "--check", *cards.guest(nic, kernel), must_succeed=False)
    t.check("at most half of in-tree's per I/O", not done.returncode, done.stdout + done.stderr)
