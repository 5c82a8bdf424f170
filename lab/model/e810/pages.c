// SPDX-License-Identifier: GPL-2.0
/* Page lists, which are read at each access, and the rings that lie on them. */
#include "../dma.h"
#include "pe.h"

#define LEAF_PAGES		512
#define QUEUE_ALIGNMENT		256

static bool find_page(const struct pages *pages, u64 number, u64 *page)
{
	u64 leaf;

	switch (pages->level) {
	case LIST_NONE:
		*page = pages->base + (number << pages->shift);
		return true;
	case LIST_FLAT:
		return hmc_read_pble(pages->base + number, page);
	default:
		return hmc_read_pble(pages->base + number / LEAF_PAGES, &leaf) &&
		       hmc_read_pble(leaf + number % LEAF_PAGES, page);
	}
}

bool pages_address(const struct pages *pages, u64 offset, u64 *address)
{
	if (!find_page(pages, offset >> pages->shift, address))
		return false;
	*address += offset % BIT(pages->shift);
	return true;
}

static void trace_pages(const struct pages *pages, u64 count, const char *what)
{
	u64 page;

	trace_begin("PAGES", what);
	trace_value("level", NULL, pages->level);
	trace_value("count", NULL, count);
	for (u64 i = 0; i < count && find_page(pages, i, &page); i++)
		fprintf(trace_file, "%saddr:0x%llx", i ? "," : " pages=", page);
	trace_end();
}

bool pages_check(const struct pages *pages, u64 count, const char *what)
{
	u64 page;

	if (pages->level == LIST_NONE)
		return pe_aligned(pages->base, BIT(pages->shift), what);
	for (u64 i = 0; i < count; i++)
		if (!find_page(pages, i, &page) || !pe_aligned(page, BIT(pages->shift), what))
			return false;
	if (trace_file)
		trace_pages(pages, count, what);
	return true;
}

static struct pages pages_of(const struct ring *ring)
{
	return (struct pages){ ring->paged ? LIST_FLAT : LIST_NONE, PAGE_SHIFT, ring->base };
}

bool ring_check(const struct ring *ring, u32 alignment, const char *what)
{
	struct pages pages = pages_of(ring);

	if (!ring->paged)
		return pe_aligned(ring->base, alignment, what);
	return pages_check(&pages, howmany((u64)ring->size * ring->entry_size, PAGE_SIZE), what);
}

/* CQs, CEQs and the AEQ are described alike. */
bool ring_from_command(struct ring *ring, const u8 *command, u32 size, u32 entry_size,
		       const char *what)
{
	bool paged = get(command, CMD_VIRTUAL);

	*ring = (struct ring){ get(command, paged ? CMD_FIRST_PBLE : CMD_BUFFER), paged, size,
			       entry_size };
	return !breaks(RULE_PARAMETER, !size || get(command, CMD_LIST_LEVEL) != paged,
		       "%s of %u entries with a list of level %llu", what, size,
		       get(command, CMD_LIST_LEVEL)) &&
	       ring_check(ring, QUEUE_ALIGNMENT, what);
}

static bool entry_address(const struct ring *ring, u64 position, u64 *address)
{
	struct pages pages = pages_of(ring);

	return pages_address(&pages, position % ring->size * ring->entry_size, address);
}

/* What is read does not leave the entry's page. */
bool ring_load(const struct ring *ring, u64 position, u32 offset, void *to, size_t length)
{
	u64 address;

	return entry_address(ring, position, &address) && dma_read(address + offset, to, length);
}

/* Every entry that the card writes ends with its valid bit. */
void ring_produce(const struct ring *ring, u64 position, const void *entry)
{
	u32 last = ring->entry_size - 1;
	u64 address;

	if (entry_address(ring, position, &address) && dma_write(address, entry, last))
		dma_publish(address + last,
			    (((const u8 *)entry)[last] & 0x7f) |
			    ring_polarity(ring, position) << 7);
}
