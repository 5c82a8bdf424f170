# SPDX-License-Identifier: GPL-2.0
"""Pairs the records of two traces, and lists each field in which a pair differs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from .records import COMMANDS, Record, Sections, TraceError

ABSENT = "absent"
# Not fields of any record: how many there are for one queue, and what a command follows.
COUNT = "(count)"
PREDECESSOR = "(after)"

Pair = tuple[Record, Record]


@dataclass(frozen=True)
class Difference:
    section: str
    record: str
    field: str
    intree: str
    ours: str
    place: str

    def __str__(self) -> str:
        values = f"in-tree {self.intree}, ours {self.ours}"
        return f"{self.record} {self.field}: {values} ({self.section}, {self.place})"


def _streams(records: list[Record]) -> dict[tuple[str, str], list[Record]]:
    streams = defaultdict(list)
    for record in records:
        streams[record.name, record.queue].append(record)
    return streams


def _distance(one: Record, other: Record) -> int:
    return len(one.fields.items() ^ other.fields.items())


def _pick(fewer: list[Record], more: list[Record]) -> Iterator[Record]:
    """For each of FEWER the most similar of MORE, keeping the order."""
    start = 0
    for index, record in enumerate(fewer):
        candidates = range(start, len(more) - len(fewer) + index + 1)
        start = min(candidates, key=lambda at: _distance(record, more[at])) + 1
        yield more[start - 1]


def _nearest(intree: list[Record], ours: list[Record]) -> list[Pair]:
    return [(min(intree, key=lambda old: _distance(old, new)), new) for new in ours if intree]


def _pairs(intree: list[Record], ours: list[Record]) -> list[Pair]:
    """Each of our records gets a partner if there is any, so none escapes comparison."""
    if len(ours) <= len(intree):
        return list(zip(_pick(ours, intree), ours, strict=True))
    return _nearest(intree, ours)


def _order(section: str, pairs: list[Pair]) -> Iterator[Difference]:
    """Compares the order of the commands that both drivers send."""
    by_intree = {old.line: (old, new) for old, new in pairs if old.name.startswith(COMMANDS)}
    orders = [sorted(by_intree.values(), key=lambda pair: pair[side].line) for side in (0, 1)]
    before = [
        {now[0].line: then[0].name for then, now in zip(order, order[1:], strict=False)}
        for order in orders
    ]
    for old, new in orders[0]:
        intree, ours = (names.get(old.line, ABSENT) for names in before)
        if intree != ours:
            place = f"lines {old.line} and {new.line}"
            yield Difference(section, old.name, PREDECESSOR, intree, ours, place)


def _section(section: str, intree: Sections, ours: list[Record]) -> Iterator[Difference]:
    old_streams, new_streams = _streams(intree[section]), _streams(ours)
    pairs: list[Pair] = []
    # What in-tree does not send in this step is compared with what it sends in others.
    strays: list[Pair] = []
    for name, queue in dict.fromkeys([*old_streams, *new_streams]):
        olds, news = old_streams[name, queue], new_streams[name, queue]
        if len(olds) != len(news):
            yield Difference(section, name, COUNT, str(len(olds)), str(len(news)), queue or "all")
        pairs += _pairs(olds, news)
        if not olds:
            elsewhere = [old for step in intree.values() for old in step if old.name == name]
            strays += _nearest(elsewhere, news)
    for old, new in pairs + strays:
        for field in {**old.fields, **new.fields}:
            values = old.fields.get(field, ABSENT), new.fields.get(field, ABSENT)
            if values[0] != values[1]:
                old_value, new_value = (text.replace(f"@{section}", "") for text in values)
                place = f"lines {old.line} and {new.line}"
                yield Difference(section, old.name, field, old_value, new_value, place)
    for queue in dict.fromkeys(old.queue for old, _ in pairs):
        yield from _order(section, [pair for pair in pairs if pair[0].queue == queue])


def differences(intree: Sections, ours: Sections) -> list[Difference]:
    if list(intree) != list(ours):
        raise TraceError("the two traces are not of the same workload")
    return [found for name in intree for found in _section(name, intree, ours[name])]
