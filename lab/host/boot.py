# SPDX-License-Identifier: GPL-2.0
"""What QEMU boots: the kernel unpacked, which saves seconds under emulation, and an initramfs."""

import stat
import struct
import subprocess
from pathlib import Path

from . import cache, root
from .kernels import BOOTS_PACKED, Kernel

# Modules on Debian's kernels, built into the debug ones.
_MOUNT_MODULES = ("virtio_blk", "erofs", "overlay", "9pnet_virtio", "9p")

# Fields of the bzImage header, from the x86 boot protocol.
_SETUP_SECTORS = 0x1F1
_PAYLOAD_OFFSET_AND_LENGTH = 0x248
_SECTOR = 512


def _unpacked(kernel: Kernel) -> Path:
    """A folder with vmlinux and modules/, whose names sort in the order of loading."""
    lab_root = root.get()

    def build(folder: Path) -> None:
        (folder / "modules").mkdir()
        if kernel.debug:
            strip = lab_root.command("strip", kernel.headers / "vmlinux", "-o", folder / "vmlinux")
            cache.step(folder, strip)
            return
        packed = folder / "vmlinux.zst"
        packed.write_bytes(
            _payload((lab_root.tree / f"boot/vmlinuz-{kernel.release}").read_bytes())
        )
        cache.step(folder, lab_root.command("zstd", "-qd", "--rm", packed))
        for index, module in enumerate(_load_order(kernel)):
            target = folder / f"modules/{index:02}-{Path(module).stem}"
            cache.step(folder, lab_root.command("xz", "-dc", module), output=target)

    return cache.entry("boot", cache.digest(kernel.identity, *_MOUNT_MODULES), build)


def image(kernel: Kernel) -> Path:
    if kernel.name in BOOTS_PACKED:
        return kernel.headers / "arch/x86/boot/bzImage"
    return _unpacked(kernel) / "vmlinux"


def _payload(packed: bytes) -> bytes:
    offset, length = struct.unpack_from("<II", packed, _PAYLOAD_OFFSET_AND_LENGTH)
    start = (packed[_SETUP_SECTORS] + 1) * _SECTOR + offset
    # Kbuild appends the unpacked size, as four bytes.
    return packed[start : start + length - 4]


def _load_order(kernel: Kernel) -> list[str]:
    query = root.get().command("modprobe", "-S", kernel.release, "-aD", *_MOUNT_MODULES)
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    return list(dict.fromkeys(line.split()[1] for line in lines if line.startswith("insmod")))


def initramfs(kernel: Kernel, lab_files: dict[str, bytes]) -> bytes:
    """The initramfs of one guest, with LAB_FILES, which the guest finds in /run/lab."""
    contents = {
        "init": (cache.CHECKOUT / "lab/guest/early-init").read_bytes(),
        "busybox": (root.get().tree / "usr/bin/busybox").read_bytes(),
        **{f"modules/{p.name}": p.read_bytes() for p in (_unpacked(kernel) / "modules").iterdir()},
        **{f"lab/{name}": data for name, data in lab_files.items()},
    }
    members = [_cpio_member(name, stat.S_IFDIR, b"") for name in ("modules", "lab")]
    members += [_cpio_member(name, stat.S_IFREG, data) for name, data in contents.items()]
    return b"".join([*members, _cpio_member("TRAILER!!!", 0, b"")])


def _cpio_member(name: str, kind: int, data: bytes) -> bytes:
    """The "newc" format: inode, mode, owner, group, links, time, size, devices, name size, sum."""
    fields = (0, kind | 0o755, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name) + 1, 0)
    head = ("070701" + "".join(f"{field:08x}" for field in fields) + name + "\0").encode()
    return head + bytes(-len(head) % 4) + data + bytes(-len(data) % 4)
