# SPDX-License-Identifier: GPL-2.0
"""The test runner. A test is a function in lab/tests/test_*.py under @cases: see docs/lab.md."""

from .context import Context, Failure
from .registry import cases

__all__ = ["Context", "Failure", "cases"]
