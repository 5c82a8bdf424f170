/* SPDX-License-Identifier: GPL-2.0 */
/* The registers, and the management firmware's (HWRM) messages as far as the model uses them. */
#ifndef BNXT_HWRM_H
#define BNXT_HWRM_H

#include "../nic.h"

#define BAR_REGISTERS		0
#define BAR_DOORBELLS		2
#define BAR_MSIX		4

#define REG_HWRM_WINDOW		0x000
#define HWRM_WINDOW_SIZE	128
#define REG_HWRM_TRIGGER	0x100
#define REG_WINDOW_SELECT	0x400
#define WINDOW_SELECTORS	15
#define REG_FIRMWARE_STATUS	0x520
#define FIRMWARE_HEALTHY	0x8000
#define REG_CMDQ_MAILBOX	0x600
#define REG_CMDQ_PRODUCER	0x60c
#define REG_CMDQ_TRIGGER	0x700
#define REG_WINDOWS		0x1000

enum hwrm_type {
	HWRM_VER_GET		= 0x00,
	HWRM_FUNC_RESET		= 0x11,
	HWRM_FUNC_QCAPS		= 0x15,
	HWRM_FUNC_QCFG		= 0x16,
	HWRM_FUNC_CFG		= 0x17,
	HWRM_DRIVER_UNREGISTER	= 0x1a,
	HWRM_DRIVER_REGISTER	= 0x1d,
	HWRM_PHY_CFG		= 0x20,
	HWRM_PORT_STATS		= 0x23,
	HWRM_PHY_QCFG		= 0x27,
	HWRM_PHY_QCAPS		= 0x2a,
	HWRM_LED_QCAPS		= 0x2f,
	HWRM_PORT_QUEUES	= 0x30,
	HWRM_PRIORITY_QUEUES	= 0x37,
	HWRM_VNIC_ALLOC		= 0x40,
	HWRM_VNIC_FREE		= 0x41,
	HWRM_VNIC_CFG		= 0x42,
	HWRM_VNIC_TPA		= 0x44,
	HWRM_VNIC_RSS		= 0x46,
	HWRM_VNIC_PLACEMENT	= 0x48,
	HWRM_VNIC_QCAPS		= 0x4a,
	HWRM_RING_ALLOC		= 0x50,
	HWRM_RING_FREE		= 0x51,
	HWRM_RING_COALESCE	= 0x53,
	HWRM_RSS_CONTEXT_ALLOC	= 0x70,
	HWRM_RSS_CONTEXT_FREE	= 0x71,
	HWRM_FILTER_ALLOC	= 0x90,
	HWRM_FILTER_FREE	= 0x91,
	HWRM_RX_MASK		= 0x93,
	HWRM_STATS_ALLOC	= 0xb0,
	HWRM_STATS_FREE		= 0xb1,
	HWRM_PORT_STATS_EXT	= 0xb4,
	HWRM_SET_TIME		= 0xc8,
	HWRM_RESOURCE_QCAPS	= 0x190,
	HWRM_NVM_INFO		= 0xfff6,
};

enum hwrm_error {
	HWRM_OK			= 0,
	HWRM_FAILED		= 1,
	HWRM_INVALID		= 2,
	HWRM_NO_RESOURCES	= 4,
	HWRM_UNSUPPORTED	= 0xffff,
};

#define HWRM_NO_RING		0xffff
#define HWRM_SHORT_SIGNATURE	0x4321
#define HWRM_MAX_REQUEST	512

/* What the window holds: where the request is. */
struct hwrm_short {
	u16 type, signature, target, size;
	u64 address;
};

struct hwrm_header {
	u16 type, completion_ring, sequence, target;
	u64 response;
};

enum ring_type { RING_COMPLETION, RING_TX, RING_RX, RING_AGGREGATION = 4, RING_NQ };

#define RING_INTERRUPT_MSIX	2

struct hwrm_ring_alloc {
	struct hwrm_header header;
	u32 enables;
	u8 type, unused_0[3];
	u64 pages;
	u32 first_offset;
	u8 page_shift, level, unused_1[2];
	u32 length;
	u16 vector, completion_ring, unused_2[2], rx_ring, nq, unused_3[4];
	u32 stats, unused_4[2];
	u8 interrupt_mode, unused_5[3];
	u64 handle;
};

CHECK_SIZE(hwrm_ring_alloc, 88);

struct hwrm_ring_free {
	struct hwrm_header header;
	u8 type, flags;
	u16 ring;
};

struct hwrm_stats_alloc {
	struct hwrm_header header;
	u64 address;
	u32 period;
	u8 flags, unused;
	u16 length;
};

/* A request that begins with the ID of what it frees. */
struct hwrm_free {
	struct hwrm_header header;
	u32 id;
};

#define FUNC_CFG_ONLY_ASKS	(GENMASK(20, 13) | BIT(23))
#define FUNC_CFG_RSS_CONTEXTS	BIT(2)
#define FUNC_CFG_COMPLETION	BIT(3)
#define FUNC_CFG_TX		BIT(4)
#define FUNC_CFG_RX		BIT(5)
#define FUNC_CFG_VNICS		BIT(7)
#define FUNC_CFG_STATS		BIT(8)
#define FUNC_CFG_EVENT_RING	BIT(14)
#define FUNC_CFG_VECTORS	BIT(21)

struct hwrm_resources {
	u16 rss_contexts, completion_rings, tx_rings, rx_rings, filters, vnics;
};

struct hwrm_func_cfg {
	struct hwrm_header header;
	u16 function, vectors;
	u32 flags, enables, unused_0;
	struct hwrm_resources resources;
	u16 stats, unused_1[17], event_ring, unused_2[3];
};

CHECK_SIZE(hwrm_func_cfg, 88);

#define VNIC_DEFAULT		BIT(0)
#define VNIC_STRIP_VLAN		BIT(1)

struct hwrm_vnic_cfg {
	struct hwrm_header header;
	u32 flags, enables;
	u16 vnic, unused[4], mru, rx_ring, completion_ring;
};

CHECK_SIZE(hwrm_vnic_cfg, 40);

struct hwrm_filter_alloc {
	struct hwrm_header header;
	u32 flags, enables;
	u8 mac[MAC_SIZE];
};

#define RX_MULTICAST		(BIT(1) | BIT(2))
#define RX_BROADCAST		BIT(3)
#define RX_PROMISCUOUS		BIT(4)

struct hwrm_rx_mask {
	struct hwrm_header header;
	u32 vnic, mask;
};

/* Every response begins with this and ends with a valid byte. The structs below lie between. */
struct hwrm_response_header {
	u16 error, type, sequence, length;
};

#define VERSION_SHORT_COMMANDS	(BIT(2) | BIT(3))	/* supported and required */

struct hwrm_version {
	u8 interface_8[4], firmware_8[4], unused_0[8];
	u32 capabilities;
	u8 roce_firmware_8[4], names[80];
	u16 chip;
	u8 revision, unused_1[3];
	u16 window, max_response, timeout_ms;
	u8 unused_2[3], always_1;
	u16 interface[4], firmware[4], unused_3[8], roce_firmware[4], max_request, max_timeout_s;
};

CHECK_SIZE(hwrm_version, 164);

#define FUNC_ROCE_V1		BIT(3)
#define FUNC_ROCE_V2		BIT(4)

struct hwrm_func_qcaps {
	u16 function, port;
	u32 flags;
	u8 mac[MAC_SIZE];
	struct hwrm_resources max;
	u16 first_vf, max_vfs, max_stats;
};

CHECK_SIZE(hwrm_func_qcaps, 32);

struct hwrm_func_qcfg {
	u16 function, port, vlan, flags;
	u8 mac[MAC_SIZE];
	u16 pci_id;
	struct hwrm_resources reserved;
	u16 unused_0[17], stats, vectors;
};

CHECK_SIZE(hwrm_func_qcfg, 66);

struct hwrm_resource_qcaps {
	u16 max_vfs, max_vectors, strategy;
	/* RSS contexts, completion, TX and RX rings, filters, VNICs, statistics, ring groups */
	struct {
		u16 min, max;
	} ranges[8];
};

#define SPEED_MASK_100G		BIT(11)
#define SPEED_100G		1000
#define PHY_LINK_UP		2

struct hwrm_phy_qcaps {
	u8 flags, ports;
	u16 forced_speeds, auto_speeds;
};

struct hwrm_phy_qcfg {
	u8 link, fec;
	u16 speed;
	u8 duplex_setting, pause;
	u16 speeds, forced_speed, unused[18];
	u8 duplex, options;
};

CHECK_SIZE(hwrm_phy_qcfg, 48);

#define VNIC_CAN_STRIP_VLAN	BIT(1)

struct hwrm_vnic_qcaps {
	u16 mru, unused;
	u32 flags;
};

/* The start of a statistics block; each array is indexed by enum cast. */
struct stats_block {
	u64 rx_packets[3], rx_discards, rx_errors, rx_bytes[3];
	u64 tx_packets[3], tx_errors, tx_discards, tx_bytes[3];
};

#define STATS_BLOCK_SIZE	160

#endif
