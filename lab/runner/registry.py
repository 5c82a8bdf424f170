# SPDX-License-Identifier: GPL-2.0
"""The list of test cases."""

import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lab.host.cache import CHECKOUT

Function = Callable[..., None]


@dataclass(frozen=True)
class Case:
    function: Function
    arguments: tuple[str, ...]
    in_sample: bool

    @property
    def name(self) -> str:
        module = self.function.__module__
        group = "lint" if module.startswith("lab.lint.") else module.rpartition(".test_")[2]
        return " ".join([f"{group}.{self.function.__name__}", *self.arguments])


_CASES: list[Case] = []


def cases(
    sample: Iterable[str] | None = None, soak: Iterable[str] = ()
) -> Callable[[Function], Function]:
    """Makes a case of each string: the function gets a Context, and then the string's words.

    Those in SAMPLE always run; the rest of SOAK only under --soak. With neither, there is one
    case, without words, that always runs.
    """
    soak = list(soak)
    always = list(sample or ()) if sample or soak else [""]

    def register(function: Function) -> Function:
        for words in dict.fromkeys([*always, *soak]):
            _CASES.append(Case(function, tuple(words.split()), words in always))
        return function

    return register


def load() -> list[Case]:
    for pattern in ("lab/lint/[a-z]*.py", "lab/tests/test_*.py"):
        for path in sorted(CHECKOUT.glob(pattern)):
            importlib.import_module(".".join(path.relative_to(CHECKOUT).with_suffix("").parts))
    return _CASES
