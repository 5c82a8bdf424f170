// SPDX-License-Identifier: GPL-2.0
/*
 * Behind a strict IOMMU there are tens of thousands of one-page mappings that
 * change with every I/O, so they are kept as the IOMMU keeps them: in a radix
 * tree with an entry per page.
 */
#include <stdatomic.h>

#include "dma.h"

#define LEVELS		4
#define LEVEL_BITS	13
#define FANOUT		BIT(LEVEL_BITS)
#define WRITABLE	1

union node {
	union node *child[FANOUT];
	uintptr_t page[FANOUT];		/* the host's address and WRITABLE */
};

struct rule dma_rules[DMA_RULES] = {
	[RULE_DMA_UNMAPPED] = { "dma-unmapped" },
	[RULE_DMA_READ_ONLY] = { "dma-read-only" },
};

static union node root;
static bool enabled;

static uintptr_t *find_entry(u64 page, bool create)
{
	union node *node = &root;

	for (int level = LEVELS - 1; level; level--) {
		union node **child = &node->child[(page >> (level * LEVEL_BITS)) % FANOUT];

		if (!*child && !create)
			return NULL;
		if (!*child)
			*child = zalloc(sizeof(**child));
		node = *child;
	}
	return &node->page[page % FANOUT];
}

void dma_map(u64 address, u64 size, void *memory, bool writable)
{
	counters.dma_maps++;
	for (u64 done = 0; done < size; done += PAGE_SIZE)
		*find_entry((address + done) >> PAGE_SHIFT, true) =
			((uintptr_t)memory + done) | (writable ? WRITABLE : 0);
}

/* @first and @last count pages from the start of @node. */
static void clear(union node *node, int level, u64 first, u64 last)
{
	int shift = level * LEVEL_BITS;

	for (u64 i = first >> shift; i <= last >> shift; i++) {
		u64 start = i << shift;

		if (!level)
			node->page[i] = 0;
		else if (node->child[i])
			clear(node->child[i], level - 1, MAX(first, start) - start,
			      MIN(last - start, BIT(shift) - 1));
	}
}

void dma_unmap(u64 address, u64 last)
{
	counters.dma_unmaps++;
	clear(&root, LEVELS - 1, address >> PAGE_SHIFT, last >> PAGE_SHIFT);
}

void dma_enable(bool enable)
{
	enabled = enable;
}

static u8 *translate(u64 address, bool write)
{
	uintptr_t *entry = find_entry(address >> PAGE_SHIFT, false);

	if (!enabled ||
	    breach_if(!entry || !*entry, &dma_rules[RULE_DMA_UNMAPPED], "%s at %#llx",
		      write ? "write" : "read", address) ||
	    breach_if(write && !(*entry & WRITABLE), &dma_rules[RULE_DMA_READ_ONLY],
		      "write at %#llx", address))
		return NULL;
	return (u8 *)(*entry & ~(uintptr_t)WRITABLE) + address % PAGE_SIZE;
}

/* Reads if there is @to, writes if there is @from, and else only checks for writing. */
static bool transfer(u64 address, u8 *to, const u8 *from, size_t length)
{
	for (size_t done = 0, part; done < length; done += part) {
		u8 *guest = translate(address + done, !to);

		if (!guest)
			return false;
		part = MIN(length - done, PAGE_SIZE - (address + done) % PAGE_SIZE);
		if (to)
			memcpy(to + done, guest, part);
		else if (from)
			memcpy(guest, from + done, part);
	}
	return true;
}

bool dma_read(u64 address, void *to, size_t length)
{
	if (transfer(address, to, NULL, length))
		return true;
	memset(to, 0, length);
	return false;
}

bool dma_write(u64 address, const void *from, size_t length)
{
	return transfer(address, NULL, from, length);
}

bool dma_check_writable(u64 address, size_t length)
{
	return transfer(address, NULL, NULL, length);
}

bool dma_publish(u64 address, u8 byte)
{
	/* Pairs with the read barrier that a driver puts after a valid bit. */
	atomic_thread_fence(memory_order_seq_cst);
	return dma_write(address, &byte, 1);
}
