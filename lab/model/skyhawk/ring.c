// SPDX-License-Identifier: GPL-2.0
/* Rings in host memory, each in at most eight equal chunks. */
#include "skyhawk.h"

#define LARGEST_CHUNK	(512 * 1024)

bool sky_ring_init(struct ring *ring, struct ring_shape shape)
{
	struct ring made = {
		.page_size = shape.page_size,
		.entry_size = shape.entry_size,
		.entries = shape.entries,
	};

	if (breaks(RULE_RING_SHAPE, shape.page_count > RING_PAGES || !shape.entries ||
		   !shape.page_size || !powerof2(shape.page_size) ||
		   shape.page_size > LARGEST_CHUNK ||
		   howmany((u64)shape.entries * shape.entry_size, shape.page_size) !=
		   shape.page_count, "%u entries of %u bytes in %u chunks of %u", shape.entries,
		   shape.entry_size, shape.page_count, shape.page_size))
		return false;
	for (u32 i = 0; i < shape.page_count; i++) {
		made.pages[i] = join(shape.pages[i].high, shape.pages[i].low);
		if (breaks(RULE_ALIGNMENT, made.pages[i] % PAGE_SIZE, "a ring at %#llx",
			   made.pages[i]))
			return false;
	}
	*ring = made;
	return true;
}

u64 sky_ring_address(const struct ring *ring, u64 position)
{
	u64 offset = position % ring->entries * ring->entry_size;

	return ring->pages[offset / ring->page_size] + offset % ring->page_size;
}

bool sky_ring_read(const struct ring *ring, u64 position, void *entry)
{
	return dma_read(sky_ring_address(ring, position), entry, ring->entry_size);
}

/* A work queue's doorbell announces @count more entries. */
bool sky_ring_accept(struct ring *ring, u32 count, const char *kind, u32 id)
{
	if (breaks(RULE_DOORBELL_FORMAT, !count, "no entries for %s %u", kind, id) ||
	    breaks(RULE_RING_SPARE, ring->produced + count - ring->consumed >= ring->entries,
		   "%s %u has no free slot left", kind, id))
		return false;
	ring->produced += count;
	return true;
}

/* Writes an entry so that the byte with its valid bit arrives last. */
void sky_publish(u64 address, const void *entry, size_t size, size_t valid_byte)
{
	const u8 *bytes = entry;
	size_t rest = valid_byte + 1;

	if (dma_write(address, bytes, valid_byte) &&
	    dma_write(address + rest, bytes + rest, size - rest))
		dma_publish(address + valid_byte, bytes[valid_byte]);
}
