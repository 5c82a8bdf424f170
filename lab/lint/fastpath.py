# SPDX-License-Identifier: GPL-2.0
"""Finds divisions and indirect branches in a function, and in all that it calls in our modules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lab.runner import Failure

# --wide puts a relocation on its instruction's line.
OBJDUMP = ("objdump", "--disassemble", "--reloc", "--wide", "--no-show-raw-insn")

_MODULE = re.compile(r"(\S+): +file format")
_SECTION = re.compile(r"Disassembly of section (\S+):")
_FUNCTION = re.compile(r"([0-9a-f]+) <(\S+)>:")
_INSTRUCTION = re.compile(r" *[0-9a-f]+:\t([^\t]*)(?:\t *[0-9a-f]+: R_\w+\t(\S+))?")
_BRANCH = re.compile(r"\b(?:call|j[a-z]+) +(\*?)([0-9a-f]*)")
_DIVISION = re.compile(r"\bi?div[bwlq]?\b")
_RELOCATION = re.compile(r"(.*?)([-+]0x[0-9a-f]+)?")

# A branch's operand counts from the end of its four bytes; the relocation, from their start.
_OPERAND_BYTES = 4


@dataclass(eq=False)
class Function:
    name: str
    module: str
    section: str
    start: int
    instructions: list[tuple[str, str | None]] = field(default_factory=list)  # with relocations


class Program:
    def __init__(self, disassembly: str) -> None:
        self._functions: list[Function] = []
        module = section = ""
        for line in disassembly.splitlines():
            if match := _INSTRUCTION.match(line):
                self._functions[-1].instructions.append((match[1], match[2]))
            elif match := _FUNCTION.match(line):
                self._functions.append(Function(match[2], module, section, int(match[1], 16)))
            elif match := _SECTION.match(line):
                section = match[1]
            elif match := _MODULE.match(line):
                module = match[1]

    def slow_instructions(self, name: str) -> Iterator[str]:
        reached = self._named(name)
        if not reached:
            raise Failure(f"no module has a function {name}")
        for function in reached:
            for text, relocation in function.instructions:
                branch = _BRANCH.search(text)
                if _DIVISION.search(text):
                    yield f"division in {function.name}: {text}"
                elif not branch:
                    continue
                elif branch[1] or (relocation or "").startswith("__x86_indirect_"):
                    # A retpoline looks like a direct call, but for its relocation.
                    if not _is_paravirt_site(branch[1], relocation):
                        yield f"indirect branch in {function.name}: {text} {relocation or ''}"
                else:
                    callees = self._targets(function, int(branch[2], 16), relocation)
                    reached += [callee for callee in callees if callee not in reached]

    def _named(self, name: str) -> list[Function]:
        return [function for function in self._functions if function.name == name]

    def _targets(self, caller: Function, address: int, relocation: str | None) -> list[Function]:
        """Nothing, for a branch into the kernel."""
        section = caller.section
        if relocation:
            match = _RELOCATION.fullmatch(relocation)
            assert match
            if not match[1].startswith("."):
                return self._named(match[1])
            section, address = match[1], int(match[2] or "0", 16) + _OPERAND_BYTES
        place = (caller.module, section)
        before = [
            f for f in self._functions if (f.module, f.section) == place and f.start <= address
        ]
        return before[-1:]


def _is_paravirt_site(star: str, relocation: str | None) -> bool:
    """The kernel turns a call through pv_ops into a direct one, or inline code, at load time."""
    return bool(star) and (relocation or "").startswith("pv_ops")
