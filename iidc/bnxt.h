/* SPDX-License-Identifier: GPL-2.0 */
/* The bnxt_en backend: its port, and the firmware services that go through bnxt_en. */
#ifndef IIDC_BNXT_H
#define IIDC_BNXT_H

#include "port.h"

struct bnxt_en_dev;

struct iidc_bnxt {
	struct iidc_port port;
	struct bnxt_en_dev *edev;
	u16 chip;
	bool is_vf;
	/* bnxt_en divides RoCE resources among the VFs, and firmware must be told so. */
	bool l2_manages_vfs;
	/* Bytes that the card writes for a statistics context. */
	u16 stats_size;
	/* Where the kernel's doorbell page lies in BAR 2. */
	u32 doorbell_offset;

	/* From iidc_bnxt_query_firmware(). */
	u64 interface_version;
	u32 timeout_ms;
};

static inline struct iidc_bnxt *iidc_bnxt(struct iidc_port *port)
{
	return container_of(port, struct iidc_bnxt, port);
}

#define IIDC_BNXT_VERSION(major, minor, build, patch) \
	((u64)(major) << 48 | (u64)(minor) << 32 | (u64)(build) << 16 | (patch))

int iidc_bnxt_register(const struct iidc_port_ops *ops);
void iidc_bnxt_unregister(void);

/* All of these sleep. */
int iidc_bnxt_query_firmware(struct iidc_bnxt *bnxt);
int iidc_bnxt_alloc_nq(struct iidc_bnxt *bnxt, dma_addr_t page_list, u32 depth, u32 msix_index,
		       u16 *id);
int iidc_bnxt_free_nq(struct iidc_bnxt *bnxt, u16 id);
int iidc_bnxt_alloc_stats(struct iidc_bnxt *bnxt, dma_addr_t block, u32 *id);
int iidc_bnxt_free_stats(struct iidc_bnxt *bnxt, u32 id);

#endif
