/* SPDX-License-Identifier: GPL-2.0 */
/* Page lists for fast registration. */
#ifndef AUXRDMA_GATHER_H
#define AUXRDMA_GATHER_H

#include <linux/scatterlist.h>
#include <rdma/ib_verbs.h>

/*
 * Does the work of map_mr_sg straight into the card's @list of @capacity
 * entries, with @tag in the low bits of each. ib_sg_to_pages() has the same
 * contract, but costs an indirect call for every page.
 */
static __always_inline int auxrdma_gather(struct ib_mr *mr, struct scatterlist *sg, int nents,
					  unsigned int *offset, __le64 *list, u32 capacity,
					  u64 tag)
{
	const __le64 *list_end = list + capacity;
	u32 skip = offset ? *offset : 0;
	u64 page_size = mr->page_size;
	u64 start, end, page;
	int mapped = 0;

	if (unlikely(nents <= 0 || !capacity || skip > sg_dma_len(sg)))
		return -EINVAL;

	start = sg_dma_address(sg) + skip;
	page = start & -page_size;
	mr->iova = start;
	mr->length = 0;
	skip = 0;

	for (;;) {
		end = sg_dma_address(sg) + sg_dma_len(sg);
		for (; page < end && likely(list != list_end); page += page_size)
			*list++ = cpu_to_le64(page | tag);
		if (unlikely(page < end)) {
			mr->length += page - start;
			skip = page - sg_dma_address(sg);
			break;
		}
		mr->length += end - start;
		if (++mapped == nents)
			break;

		sg = sg_next(sg);
		start = sg_dma_address(sg);
		if (start == end)
			continue;
		/* A region can jump only from the end of one page to the start of another. */
		if ((start | end) & (page_size - 1))
			break;
		page = start;
	}

	if (offset)
		*offset = skip;
	return mapped;
}

#endif
