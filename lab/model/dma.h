/* SPDX-License-Identifier: GPL-2.0 */
/* The card's view of guest memory. */
#ifndef DMA_H
#define DMA_H

#include "report.h"

enum { RULE_DMA_UNMAPPED, RULE_DMA_READ_ONLY, DMA_RULES };

extern struct rule dma_rules[DMA_RULES];

/* Whole pages. An unmap may span, split or miss mappings. */
void dma_map(u64 address, u64 size, void *memory, bool writable);
void dma_unmap(u64 address, u64 last);

/* With bus mastering off every access fails, and that is no breach. */
void dma_enable(bool enable);

/* An access that the mappings do not allow is a breach. A failed read gives zeros. */
bool dma_read(u64 address, void *to, size_t length);
bool dma_write(u64 address, const void *from, size_t length);
bool dma_check_writable(u64 address, size_t length);

/* Writes one byte, which the guest sees no sooner than every earlier write. */
bool dma_publish(u64 address, u8 byte);

#endif
