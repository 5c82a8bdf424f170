// SPDX-License-Identifier: GPL-2.0
/*
 * The memory of QPs, CQs and the AEQ. A process first registers its ring as if
 * it were a region, and then names it by address when it creates the queue.
 */
#include "irdma.h"

static void irdma_unpin_ring(struct kref *holders)
{
	struct irdma_mr *mr = container_of(holders, struct irdma_mr, holders);

	auxrdma_buf_free(auxrdma_dev(mr->range.buf.umem->ibdev), &mr->range.buf);
	irdma_mr_free(mr);
}

/* Owns @mr from the call on, also on failure. */
struct ib_mr *irdma_offer_ring(struct irdma_ucontext *user, struct irdma_mr *mr, u64 iova)
{
	const struct ib_umem *umem = mr->range.buf.umem;
	int err = -EINVAL;

	kref_init(&mr->holders);
	mr->ring_of = user;
	mr->range.iova = iova;
	if (umem->writable && IS_ALIGNED(umem->address | iova, SZ_4K))
		err = xa_err(xa_store(&user->rings, iova / SZ_4K, mr, GFP_KERNEL));
	if (!err)
		return &mr->ib;
	kref_put(&mr->holders, irdma_unpin_ring);
	return ERR_PTR(err);
}

/* The pages stay pinned for as long as a queue has them. */
void irdma_withdraw_ring(struct irdma_mr *mr)
{
	xa_cmpxchg(&mr->ring_of->rings, mr->range.iova / SZ_4K, mr, NULL, 0);
	kref_put(&mr->holders, irdma_unpin_ring);
}

static struct irdma_mr *irdma_claim_ring(struct irdma_ucontext *user, u64 address)
{
	struct irdma_mr *mr;

	guard(spinlock)(&user->rings.xa_lock);
	mr = IS_ALIGNED(address, SZ_4K) ? __xa_erase(&user->rings, address / SZ_4K) : NULL;
	if (mr)
		kref_get(&mr->holders);
	return mr;
}

static void irdma_note_page(void *context, size_t block, dma_addr_t addr)
{
	*(dma_addr_t *)context = addr;
}

/* @user is NULL for the kernel's. Undo with irdma_ring_free(), also after a failure. */
int irdma_ring_create(struct irdma_dev *dev, struct irdma_ring *ring, struct irdma_ucontext *user,
		      u64 address, size_t size)
{
	if (user) {
		ring->owner = irdma_claim_ring(user, address);
		if (!ring->owner || ring->owner->range.buf.umem->length < size)
			return -EINVAL;
		ring->buf = ring->owner->range.buf;
	} else if (auxrdma_buf_alloc(&dev->base, &ring->buf, size)) {
		return -ENOMEM;
	}

	if (auxrdma_buf_blocks(&ring->buf, PAGE_SHIFT) == 1) {
		auxrdma_buf_walk(&ring->buf, PAGE_SHIFT, irdma_note_page, &ring->only_page);
		return 0;
	}
	return irdma_list_describe(dev, &ring->list, &ring->buf, PAGE_SHIFT, false);
}

void irdma_ring_free(struct irdma_dev *dev, struct irdma_ring *ring)
{
	irdma_list_free(dev, &ring->list);
	if (ring->owner)
		kref_put(&ring->owner->holders, irdma_unpin_ring);
	else
		auxrdma_buf_free(&dev->base, &ring->buf);
	*ring = (struct irdma_ring){};
}

/* The DMA address of the byte at @offset. */
dma_addr_t irdma_ring_addr(struct irdma_dev *dev, const struct irdma_ring *ring, size_t offset)
{
	if (!ring->list.count)
		return ring->only_page + offset;
	return le64_to_cpup(irdma_pble(dev, ring->list.index + offset / SZ_4K)) + offset % SZ_4K;
}

/* Tells a command for a CQ or the AEQ where the ring is. */
void irdma_ring_place(const struct irdma_ring *ring, struct irdma_ring_cmd *request)
{
	request->addr = cpu_to_le64(ring->only_page);
	request->list = cpu_to_le64(ring->list.index);
	if (ring->list.count)
		request->header |= cpu_to_le64(IRDMA_RING_LISTED |
					       FIELD_PREP(IRDMA_LIST_LEVELS, IRDMA_ONE_LEVEL));
}
