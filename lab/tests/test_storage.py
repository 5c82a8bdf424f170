# SPDX-License-Identifier: GPL-2.0
"""NVMe-oF and NFS/RDMA under checksummed fio, with the driver under test on each end."""

from lab.runner import cases

KERNELS = ("latest", "lts")
BOTH_ENDS = [
    f"storage-check {protocol} {part}"
    for protocol in ("nvme", "nfs")
    for part in ("client", "server")
]
# When both guests have the same driver, one direction has it on both ends.
ONE_WAY = ["storage-check nvme client", "storage-check nfs server"]


def against(t, peer):
    """The options and the checks for PEER: rxe, intree or itself."""
    if peer == "rxe":
        return ["--peer", "rxe"], BOTH_ENDS
    if peer == "intree":
        return ["--peer", "bcm57508:intree"], BOTH_ENDS
    return ["--peer", f"bcm57508:{t.driver}"], ONE_WAY


@cases(["lts"], soak=KERNELS)
def calibration(t, kernel):
    """The stock drivers work on the model, or no other result means anything."""
    checks = ["ping -c 3 -i 0.2 peer", "with-peer rping -C 10 -V", "storage-check nvme client"]
    t.boot(["--kernel", kernel, "--driver", "intree", "--peer", "rxe"], checks)


@cases(
    ["latest rxe", "lts intree"],
    soak=[f"{kernel} {peer}" for kernel in KERNELS for peer in ("rxe", "intree", "itself")],
)
def verifies(t, kernel, peer):
    options, checks = against(t, peer)
    t.boot(["--kernel", kernel, *options], [*checks, "unload"])


@cases(["lts"], soak=KERNELS)
def iommu(t, kernel):
    options, checks = against(t, "itself")
    strict = "grep -x DMA /sys/class/net/$LAB_NETDEV/device/iommu_group/type"
    t.boot(["--kernel", kernel, "--iommu", *options], [strict, *checks, "unload"])


@cases(["debug"], soak=["debug-lts"])
def checked_kernel(t, kernel):
    options, checks = against(t, "rxe")
    verbs = [f"verbs {name}" for name in ("atomics", "4k-pages", "dma-buf", "cq-resize")]
    verbs += [f"verbs {name}" for name in ("access-event", "srq-limit-event", "port-events")]
    locks_watched = "grep -E 'debug_locks: +1' /proc/lockdep_stats"
    t.boot(["--kernel", kernel, *options], [*checks, *verbs, "unload", locks_watched])


@cases(["latest itself"], soak=["lts rxe"])
def frame_loss(t, kernel, peer):
    options, _ = against(t, peer)
    resent = "nicctl counters | grep -E '^retransmissions [1-9]'"
    t.boot(["--kernel", kernel, "--loss", "1", *options], [*ONE_WAY, resent])
