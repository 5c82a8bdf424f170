// SPDX-License-Identifier: GPL-2.0
/* Page lists. The card names their entries (PBLEs) by index into one array in its FPM. */
#include "irdma.h"

/* Lists are made of runs, each one cache line of the card's. */
#define IRDMA_RUN_SIZE		64
#define IRDMA_PBLES_PER_RUN	(IRDMA_RUN_SIZE / sizeof(__le64))
#define IRDMA_SEGMENT_RUNS	(IRDMA_SEGMENT_SIZE / IRDMA_RUN_SIZE)
/* No known driver lets a list cross a segment. */
#define IRDMA_LONGEST_LIST	(IRDMA_SEGMENT_SIZE / sizeof(__le64))

static u64 irdma_pble_place(const struct irdma_hmc *hmc, u32 index)
{
	return hmc->pble_base + (u64)index * sizeof(__le64);
}

/* The entries are contiguous from here to the end of the extent. */
__le64 *irdma_pble(struct irdma_dev *dev, u32 index)
{
	u64 place = irdma_pble_place(&dev->hmc, index);
	const struct irdma_segment *segment = &dev->hmc.segments[place / IRDMA_SEGMENT_SIZE];
	u32 extent = round_down(place % IRDMA_SEGMENT_SIZE, IRDMA_EXTENT_SIZE);

	return segment->pages[extent / SZ_4K].cpu + place % IRDMA_EXTENT_SIZE;
}

/* Offers the whole extents of the segment at @start that lie within the array. */
static int irdma_segment_offer(struct irdma_hmc *hmc, struct irdma_segment *segment, u64 start)
{
	u64 end = round_down(irdma_pble_place(hmc, hmc->counts[IRDMA_FPM_PBLE]), IRDMA_EXTENT_SIZE);
	u64 first = max(start, round_up(hmc->pble_base, IRDMA_EXTENT_SIZE));

	segment->taken = bitmap_alloc(IRDMA_SEGMENT_RUNS, GFP_KERNEL);
	if (!segment->taken)
		return -ENOMEM;
	end = clamp(end, first, start + IRDMA_SEGMENT_SIZE);
	bitmap_fill(segment->taken, IRDMA_SEGMENT_RUNS);
	bitmap_clear(segment->taken, (first - start) / IRDMA_RUN_SIZE,
		     (end - first) / IRDMA_RUN_SIZE);
	return 0;
}

/* The first of @runs free runs, in one extent if they fit in one; or a negative number. */
static int irdma_segment_find(struct irdma_segment *segment, u32 runs)
{
	const u32 extent = IRDMA_EXTENT_SIZE / IRDMA_RUN_SIZE;
	u32 run = 0;

	if (segment->refused && runs >= segment->refused)
		return -ENOSPC;
	for (; run < IRDMA_SEGMENT_RUNS; run = round_up(run, extent)) {
		run = bitmap_find_next_zero_area(segment->taken, IRDMA_SEGMENT_RUNS, run, runs, 0);
		if (run < IRDMA_SEGMENT_RUNS && (runs > extent || run % extent + runs <= extent))
			return run;
	}
	segment->refused = runs;
	return -ENOSPC;
}

static int irdma_pbles_take(struct irdma_dev *dev, u32 count, u32 *index)
{
	struct irdma_hmc *hmc = &dev->hmc;
	u64 start, place, end = irdma_pble_place(hmc, hmc->counts[IRDMA_FPM_PBLE]);
	u32 runs = DIV_ROUND_UP(count, IRDMA_PBLES_PER_RUN);
	int run, err;

	guard(mutex)(&hmc->lock);
	for (start = round_down(hmc->pble_base, IRDMA_SEGMENT_SIZE); start < end;
	     start += IRDMA_SEGMENT_SIZE) {
		struct irdma_segment *segment = &hmc->segments[start / IRDMA_SEGMENT_SIZE];

		if (!segment->taken && irdma_segment_offer(hmc, segment, start))
			break;
		run = irdma_segment_find(segment, runs);
		if (run < 0)
			continue;

		place = start + run * IRDMA_RUN_SIZE;
		err = irdma_hmc_back(dev, place, runs * IRDMA_RUN_SIZE, IRDMA_EXTENT_SIZE) ?:
		      irdma_hmc_announce(dev, place, runs * IRDMA_RUN_SIZE);
		if (err)
			return err;
		bitmap_set(segment->taken, run, runs);
		*index = (place - hmc->pble_base) / sizeof(__le64);
		return 0;
	}
	return -ENOMEM;
}

static void irdma_pbles_return(struct irdma_hmc *hmc, u32 index, u32 count)
{
	u64 place = irdma_pble_place(hmc, index);
	struct irdma_segment *segment = &hmc->segments[place / IRDMA_SEGMENT_SIZE];

	guard(mutex)(&hmc->lock);
	bitmap_clear(segment->taken, place % IRDMA_SEGMENT_SIZE / IRDMA_RUN_SIZE,
		     DIV_ROUND_UP(count, IRDMA_PBLES_PER_RUN));
	segment->refused = 0;
}

/* One level, for the caller to fill in. @count is not 0. */
int irdma_list_alloc(struct irdma_dev *dev, struct irdma_list *list, u32 count)
{
	int err = count > IRDMA_LONGEST_LIST ? -ENOMEM : irdma_pbles_take(dev, count, &list->index);

	if (!err)
		list->count = count;
	return err;
}

/* Accepts a zeroed or already freed list. */
void irdma_list_free(struct irdma_dev *dev, struct irdma_list *list)
{
	u32 leaf;

	for (leaf = 0; list->leaves && leaf < list->count && list->leaves[leaf] != U32_MAX; leaf++)
		irdma_pbles_return(&dev->hmc, list->leaves[leaf], IRDMA_PBLES_PER_PAGE);
	if (list->count)
		irdma_pbles_return(&dev->hmc, list->index, list->count);
	kvfree(list->leaves);
	*list = (struct irdma_list){};
}

static int irdma_list_alloc_nested(struct irdma_dev *dev, struct irdma_list *list, size_t count)
{
	size_t leaf, leaves = DIV_ROUND_UP(count, IRDMA_PBLES_PER_PAGE);
	int err;

	if (count > dev->hmc.counts[IRDMA_FPM_PBLE])
		return -ENOMEM;
	err = irdma_list_alloc(dev, list, leaves);
	if (err)
		return err;
	list->leaves = kvmalloc_array(leaves, sizeof(*list->leaves), GFP_KERNEL);
	if (!list->leaves)
		return -ENOMEM;

	for (leaf = 0; leaf < leaves; leaf++) {
		list->leaves[leaf] = U32_MAX;
		err = irdma_pbles_take(dev, IRDMA_PBLES_PER_PAGE, &list->leaves[leaf]);
		if (err)
			return err;
		*irdma_pble(dev, list->index + leaf) = cpu_to_le64(list->leaves[leaf]);
	}
	return 0;
}

struct irdma_list_writer {
	struct irdma_dev *dev;
	const struct irdma_list *list;
	/* Looked up anew at each leaf, or at each page, since an extent may have ended. */
	__le64 *next;
};

static void irdma_list_write(void *context, size_t block, dma_addr_t addr)
{
	struct irdma_list_writer *writer = context;
	const struct irdma_list *list = writer->list;

	if (list->leaves && !(block % IRDMA_PBLES_PER_PAGE))
		writer->next = irdma_pble(writer->dev, list->leaves[block / IRDMA_PBLES_PER_PAGE]);
	else if (!list->leaves && PAGE_ALIGNED(writer->next))
		writer->next = irdma_pble(writer->dev, list->index + block);
	*writer->next++ = cpu_to_le64(addr);
}

/* Lists @buf's blocks of 2^@shift bytes. Only a region's list can have two levels. */
int irdma_list_describe(struct irdma_dev *dev, struct irdma_list *list,
			const struct auxrdma_buf *buf, unsigned int shift, bool may_nest)
{
	struct irdma_list_writer writer = { dev, list };
	size_t count = auxrdma_buf_blocks(buf, shift);
	int err = irdma_list_alloc(dev, list, min_t(size_t, count, U32_MAX));

	if (err == -ENOMEM && may_nest && count > IRDMA_PBLES_PER_PAGE)
		err = irdma_list_alloc_nested(dev, list, count);
	if (err)
		irdma_list_free(dev, list);
	else
		auxrdma_buf_walk(buf, shift, irdma_list_write, &writer);
	return err;
}
