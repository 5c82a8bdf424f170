// SPDX-License-Identifier: GPL-2.0
/* The host memory behind the card's FPM. It comes in small pieces, and stays until removal. */
#include "irdma.h"

#define IRDMA_SEGMENTS_IN_CMD	3

struct irdma_segment_batch {
	struct irdma_segment_entry entries[IRDMA_SEGMENTS_IN_CMD + IRDMA_SEGMENTS_IN_BUFFER];
	u32 count;
};

static int irdma_segment_open(struct irdma_dev *dev, struct irdma_segment *segment)
{
	if (!segment->pages)
		segment->pages = kvcalloc(IRDMA_SEGMENT_PAGES, sizeof(*segment->pages), GFP_KERNEL);
	if (!segment->pages)
		return -ENOMEM;
	if (segment->directory.cpu)
		return 0;
	return auxrdma_dma_alloc(&dev->base, &segment->directory, SZ_4K);
}

static int irdma_hmc_back_unit(struct irdma_dev *dev, u64 start, u32 unit)
{
	u32 i, index = start / IRDMA_SEGMENT_SIZE, page = start % IRDMA_SEGMENT_SIZE / SZ_4K;
	struct irdma_segment *segment = &dev->hmc.segments[index];
	int err = irdma_segment_open(dev, segment);

	if (err || segment->pages[page].cpu)
		return err;
	err = auxrdma_dma_alloc(&dev->base, &segment->pages[page], unit);

	for (i = 0; !err && i < unit / SZ_4K; i++) {
		__le64 *entry = (__le64 *)segment->directory.cpu + page + i;

		WRITE_ONCE(*entry, cpu_to_le64((segment->pages[page].addr + i * SZ_4K) |
					       IRDMA_PAGE_PRESENT));
		/* The card caches directory entries, also those of an earlier driver. */
		writel(FIELD_PREP(IRDMA_FORGET_SEGMENT, index) | IRDMA_FORGET_RDMA |
			       FIELD_PREP(IRDMA_FORGET_PAGE, page + i),
		       dev->registers + IRDMA_REG_HMC_FORGET);
	}
	return err;
}

/*
 * Backs a range of the FPM with pages or with extents, as @unit says.
 * A new segment is usable once it has been announced.
 */
int irdma_hmc_back(struct irdma_dev *dev, u64 start, u64 size, u32 unit)
{
	u64 place;
	int err = 0;

	lockdep_assert_held(&dev->hmc.lock);
	for (place = round_down(start, (u64)unit); !err && place < start + size; place += unit) {
		err = irdma_hmc_back_unit(dev, place, unit);
		cond_resched();
	}
	return err;
}

static int irdma_send_batch(struct irdma_dev *dev, struct irdma_segment_batch *batch, bool present)
{
	u32 i, in_cmd = min_t(u32, batch->count, IRDMA_SEGMENTS_IN_CMD);
	u32 in_buffer = batch->count - in_cmd;
	struct irdma_segments_cmd request = {
		.first = batch->entries[0],
		.buffer_function = cpu_to_le64((in_buffer ? dev->hmc.scratch.addr : 0) |
					       dev->parent->function),
		.header = IRDMA_HEADER(IRDMA_SET_SEGMENTS, in_buffer),
	};
	int err;

	if (!batch->count)
		return 0;
	for (i = 1; i < in_cmd; i++) {
		request.more[i - 1] = batch->entries[i];
		request.more[i - 1].which |= cpu_to_le64(IRDMA_VALID);
	}
	memcpy(dev->hmc.scratch.cpu, &batch->entries[in_cmd], in_buffer * sizeof(*batch->entries));

	err = irdma_cmd(dev, &request, NULL, true);
	for (i = 0; !err && i < batch->count; i++) {
		u32 index = le64_to_cpu(batch->entries[i].which) % IRDMA_MAX_SEGMENTS;

		dev->hmc.segments[index].announced = present;
	}
	batch->count = 0;
	return err;
}

/* Gives the card the segments from @index to below @end that have memory, or takes them back. */
static int irdma_set_segments(struct irdma_dev *dev, u32 index, u32 end, bool present)
{
	struct irdma_segment_batch batch = {};
	int err = 0;

	lockdep_assert_held(&dev->hmc.lock);
	for (; !err && index < end; index++) {
		const struct irdma_segment *segment = &dev->hmc.segments[index];
		u64 directory = present ? segment->directory.addr | IRDMA_DIRECTORY_PRESENT : 0;

		if (!segment->directory.cpu || segment->announced == present)
			continue;
		batch.entries[batch.count++] = (struct irdma_segment_entry){
			cpu_to_le64(index | IRDMA_SEGMENT_RDMA | IRDMA_SEGMENT_WRITE),
			cpu_to_le64(directory |
				    FIELD_PREP(IRDMA_DIRECTORY_PAGES, IRDMA_SEGMENT_PAGES)),
		};
		if (batch.count == ARRAY_SIZE(batch.entries))
			err = irdma_send_batch(dev, &batch, present);
	}
	return err ?: irdma_send_batch(dev, &batch, present);
}

int irdma_hmc_announce(struct irdma_dev *dev, u64 start, u64 size)
{
	return irdma_set_segments(dev, start / IRDMA_SEGMENT_SIZE,
				  DIV_ROUND_UP(start + size, IRDMA_SEGMENT_SIZE), true);
}

static void irdma_segment_free(struct irdma_dev *dev, struct irdma_segment *segment)
{
	u32 page;

	for (page = 0; segment->pages && page < IRDMA_SEGMENT_PAGES; page++)
		auxrdma_dma_free(&dev->base, &segment->pages[page]);
	auxrdma_dma_free(&dev->base, &segment->directory);
	kvfree(segment->pages);
	bitmap_free(segment->taken);
	cond_resched();
}

void irdma_hmc_destroy(struct irdma_dev *dev)
{
	struct irdma_hmc *hmc = &dev->hmc;
	u32 index;

	if (!hmc->segments)
		return;

	guard(mutex)(&hmc->lock);
	if (irdma_set_segments(dev, 0, hmc->nsegments, false))
		irdma_fail(dev, "firmware keeps its memory");
	for (index = 0; index < hmc->nsegments; index++)
		irdma_segment_free(dev, &hmc->segments[index]);
	kvfree(hmc->segments);
}
