/* SPDX-License-Identifier: GPL-2.0 */
/* Page lists for fast registration. */
#ifndef AUXRDMA_GATHER_H
#define AUXRDMA_GATHER_H

#include <linux/scatterlist.h>
#include <rdma/ib_verbs.h>

/* For auxrdma_gather(). */
int auxrdma_gather_pages(struct ib_mr *mr, struct scatterlist *sg, int nents, unsigned int *offset,
			 __le64 *list, u32 capacity, u64 tag);

/*
 * Does the work of map_mr_sg straight into the card's @list of @capacity
 * entries, with @tag in the low bits of each. ib_sg_to_pages() has the same
 * contract, but costs an indirect call for every page.
 */
static __always_inline int auxrdma_gather(struct ib_mr *mr, struct scatterlist *sg, int nents,
					  unsigned int *offset, __le64 *list, u32 capacity,
					  u64 tag)
{
	u64 start, within;

	if (nents != 1 || offset || unlikely(!capacity))
		return auxrdma_gather_pages(mr, sg, nents, offset, list, capacity, tag);

	/* Small I/O lies within one page. */
	start = sg_dma_address(sg);
	within = start & (mr->page_size - 1);
	if (within + sg_dma_len(sg) > mr->page_size)
		return auxrdma_gather_pages(mr, sg, nents, offset, list, capacity, tag);
	mr->iova = start;
	mr->length = sg_dma_len(sg);
	*list = cpu_to_le64((start - within) | tag);
	return 1;
}

#endif
