# SPDX-License-Identifier: GPL-2.0
"""What each card's trace needs before it is normalised like any other."""

from collections.abc import Callable

Fields = dict[str, str]
# Turns the name and fields of one record, such as "CMD CREATE_QP", into any number of records.
Dialect = Callable[[str, Fields], list[tuple[str, Fields]]]


def _number(text: str) -> int:
    return int(text.rpartition(":")[2], 16)


class Broadcom:
    """An event queue's index counts from the driver's loading, so its steps are compared."""

    def __init__(self) -> None:
        self.indices: dict[str, int] = {}

    def __call__(self, record: str, fields: Fields) -> list[tuple[str, Fields]]:
        if record == "REPLY RING_ALLOC":
            self.indices.pop(fields["xid"], None)
        elif record.startswith("DB NQ"):
            ring, index = fields["xid"], _number(fields["index"])
            fields["index"] = hex(index - self.indices.get(ring, 0))
            self.indices[ring] = index
        return [(record, fields)]


class Intel:
    def __init__(self) -> None:
        self.macs: dict[str, str] = {}
        self.first_variants: dict[int, int] = {}

    def _value(self, record: str, text: str) -> str:
        if text in ("pd:0x0", "arp:0x0"):  # index 0 is reserved, and means none
            return "0x0"
        if text in self.macs:  # an ARP entry is as good as another with the same MAC
            return self.macs[text]
        if text.startswith("key:") and not record.endswith("_STAG"):
            # A key's low byte starts at random, so it counts from its first use.
            index, variant = divmod(_number(text), 256)
            if index:
                variant -= self.first_variants.setdefault(index, variant)
            return f"key:{index * 256 + variant % 256:#x}"
        return text

    @staticmethod
    def _segments(record: str, fields: Fields) -> list[tuple[str, Fields]]:
        """Each segment descriptor as a record, in whichever slot of whichever command it came."""
        if record == "CMD UPDATE_SDS":
            parts = ("command", "flags", "page")
            slots = [[fields.pop(f"sd{slot}_{part}") for part in parts] for slot in range(3)]
            for slot in slots[1:]:  # only these two have a top bit that says "in use"
                if any(map(_number, slot)):
                    slot[0] = hex(_number(slot[0]) ^ 1 << 63)
            kept = [(record, fields)]
        else:
            shifts = {"index": 0, "rsvd12": 12, "partition": 15, "rsvd16": 16, "write": 31}
            shifts |= {"rsvd32": 32, "present": 63}
            command = sum(_number(fields[name]) << shift for name, shift in shifts.items())
            flags = sum(
                _number(fields[name]) << shift
                for shift, name in enumerate(("valid", "direct", "page_count"))
            )
            slots, kept = [[hex(command), hex(flags), fields["page"]]], []
        for word, low_bits, page in slots:
            if _number(word) or _number(low_bits) or _number(page):
                entry = {"queue": hex(_number(word) & 0xFFF), "flags": low_bits, "page": page}
                kept.append(("SD ENTRY", entry | {"command": hex(_number(word) & ~0xFFF)}))
        return kept

    def __call__(self, record: str, fields: Fields) -> list[tuple[str, Fields]]:
        if record == "CMD UPDATE_SDS" or record.startswith("TABLE SD"):
            return self._segments(record, fields)
        if record == "CMD MANAGE_ARP" and _number(fields["entry_valid"]):
            self.macs[fields["index"]] = f"arp@{fields['mac']}"
        if record.startswith("DB CQ_") and fields["xid"] == "cq:0x0":  # the control CQ
            record = record.replace("CQ_", "CCQ_")
        if record.startswith("REPLY "):
            return [(record, fields)]
        return [(record, {name: self._value(record, text) for name, text in fields.items()})]


DIALECTS: dict[str, Callable[[], Dialect]] = {"bcm57508": Broadcom, "e810": Intel}
