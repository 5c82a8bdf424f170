# SPDX-License-Identifier: GPL-2.0
"""The four kernels: Debian's two as they are, and a debug build of each from Debian's source."""

import functools
from dataclasses import dataclass
from pathlib import Path

from . import cache, root
from .errors import LabError

# Each name, and which of Debian's kernels it is or is built from.
SERIES = {"latest": "latest", "lts": "lts", "debug": "latest", "debug-lts": "lts"}
# With KASAN, 6.12 does not survive PVH, the entry point of an unpacked kernel.
BOOTS_PACKED = {"debug-lts"}


@dataclass(frozen=True)
class Kernel:
    name: str
    release: str
    identity: str  # changes whenever what was built for this kernel must be built again
    headers: Path  # these two paths hold inside the root
    modules: Path

    @property
    def debug(self) -> bool:
        return self.name.startswith("debug")


@functools.cache
def get(name: str) -> Kernel:
    lab_root = root.get()
    if name.startswith("debug"):
        return _debug(name, lab_root)
    release = lab_root.fact(f"{name}.release")
    modules = Path("/usr/lib/modules", release)
    headers = Path(f"/usr/src/linux-headers-{release}")
    return Kernel(name, release, cache.digest(release, lab_root.folder.name), headers, modules)


def _debug(name: str, lab_root: root.Root) -> Kernel:
    series = SERIES[name]
    options = sorted(cache.settings(root.IMAGE / "debug.config"))
    script = root.IMAGE / "build-kernel.sh"

    def build(folder: Path) -> None:
        wanted = "".join(f"CONFIG_{option.replace('?', '')}\n" for option in options)
        (folder / "wanted.config").write_text(wanted)
        source = lab_root.fact(f"{series}.source")
        cache.step(folder, lab_root.command(script, "configure", source, folder))
        check_survived(options, (folder / "build/.config").read_text())
        image = "bzImage" if name in BOOTS_PACKED else "vmlinux"
        cache.step(folder, lab_root.command(script, "build", folder, image))

    # The root is left out of the key: one more package in it must not cost a kernel build.
    key = cache.digest(
        lab_root.fact(f"{series}.source-version"), lab_root.fact("gcc-version"), *options
    )
    folder = cache.entry(
        name, key, build, f"the {name} kernel (about 13 minutes on two cores, once)"
    )
    release = (folder / "build/include/config/kernel.release").read_text().strip()
    return Kernel(name, release, key, folder / "build", folder / "lib/modules" / release)


def check_survived(options: list[str], config: str) -> None:
    """Kconfig drops an option whose dependencies are unmet without a word."""
    lines = set(config.splitlines())
    lost = [
        option
        for option in options
        if f"CONFIG_{option.replace('?', '')}" not in lines
        and ("?" not in option or f"# CONFIG_{option.partition('?')[0]} is not set" in lines)
    ]
    if lost:
        raise LabError(f"these options of debug.config did not survive: {' '.join(lost)}")
