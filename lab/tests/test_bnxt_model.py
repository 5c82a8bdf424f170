# SPDX-License-Identifier: GPL-2.0
"""The Broadcom model's Ethernet side, and the firmware that it can pretend to be."""

from lab.runner import cases

from .cards import KERNELS, guest

CAPABILITIES = "mr_register_alloc msn_table optimize_modify_qp ext_stats relaxed_ordering"


@cases(soak=KERNELS)
def ethernet_offloads(t, kernel):
    echoes = [f"tcp-echo {address}" for address in ("192.0.2.2", "2001:db8::2", "198.51.100.2")]
    checks = [
        "ethtool -k $LAB_NETDEV | grep -x 'tcp-segmentation-offload: on'",
        "both add-networks",
        *echoes,
        "both set-mtu 9000",
        "ping -c 2 -M do -s 8972 peer",
        echoes[0],
    ]
    t.boot([*guest("bcm57508", kernel), "--driver", "intree", "--peer", "rxe"], checks)


@cases(["latest"], soak=KERNELS)
def older_firmware(t, kernel):
    """Without these capabilities the driver takes its other paths, such as the PSN table."""
    checks = [
        f"for capability in {CAPABILITIES}; do nicctl set $capability off; done",
        "rmmod bnxt_re; modprobe bnxt_re; . lab/guest/lib.sh; await_port",
        "with-peer rping -C 10 -V",
        "nicctl counters | grep -E '^commands_allocate_mrw [1-9]'",
        "rdma statistic show",
        "storage-check nvme client",
    ]
    t.boot([*guest("bcm57508", kernel), "--peer", "rxe"], checks)
