/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The host's record of a send or receive queue: which requests are outstanding.
 *
 * Posting moves the head under the queue's lock. Polling moves the tail under
 * the CQ's lock. They meet through release and acquire, and share no lock.
 */
#ifndef AUXRDMA_WQ_H
#define AUXRDMA_WQ_H

#include <rdma/ib_verbs.h>

#include "ring.h"

struct auxrdma_cq;

enum auxrdma_side {
	AUXRDMA_SEND,
	AUXRDMA_RECV,
	AUXRDMA_SIDES,
};

enum auxrdma_wq_mode {
	AUXRDMA_WQ_CLOSED,
	AUXRDMA_WQ_LIVE,
	/* The card has stopped. Requests are recorded only, and complete as flushed. */
	AUXRDMA_WQ_FLUSH,
};

/* A receive queue uses wr_id alone. */
struct auxrdma_request {
	u64 wr_id;
	u32 length;
	u8 wc_opcode;
	bool signalled;
	/* Where its WQE starts, for a card whose WQEs vary in size. */
	u16 slot;
};

struct auxrdma_wq {
	/* Protects mode, head and the driver's ring. */
	spinlock_t lock;
	enum auxrdma_wq_mode mode;
	struct auxrdma_cursor head;
	u32 depth;
	/* How many requests may be outstanding; below depth. */
	u32 limit;
	/* NULL for a user's queue and for the receive side of a QP with an SRQ. */
	struct auxrdma_request *requests;
	struct ib_qp *qp;
	u32 tail;

	/* Under the CQ's lock: software has begun to flush, so the card's CQEs are stale. */
	bool flushed;
	enum auxrdma_side side;
	/* What the card calls this queue's QP in a CQE. Never 0. */
	u32 handle;
	/* NULL unless attached. */
	struct auxrdma_cq *cq;
	/* In the CQ's flush list, under its flush_lock. */
	struct list_head flush_entry;
};

void auxrdma_wq_init(struct auxrdma_wq *wq, struct ib_qp *qp, enum auxrdma_side side);
int auxrdma_wq_attach(struct auxrdma_wq *wq, struct ib_cq *cq, u32 handle, u32 depth, u32 limit);
void auxrdma_wq_detach(struct auxrdma_wq *wq);
void auxrdma_wq_reset(struct auxrdma_wq *wq);
void auxrdma_wq_set_mode(struct auxrdma_wq *wq, enum auxrdma_wq_mode mode);

/* post_send and post_recv for a queue that is not live. Call with its lock held. */
int auxrdma_wq_divert_send(struct auxrdma_wq *wq, const struct ib_send_wr *wr,
			   const struct ib_send_wr **bad_wr);
int auxrdma_wq_divert_recv(struct auxrdma_wq *wq, const struct ib_recv_wr *wr,
			   const struct ib_recv_wr **bad_wr);

static __always_inline u32 auxrdma_wq_room(struct auxrdma_wq *wq)
{
	/* Pairs with auxrdma_wq_retire(): the poller has finished with the freed records. */
	u32 tail = smp_load_acquire(&wq->tail);

	lockdep_assert_held(&wq->lock);
	return wq->limit - auxrdma_ring_distance(tail, wq->head.index, wq->depth);
}

/* Makes the record at the head outstanding. Call before the card can complete it. */
static __always_inline void auxrdma_wq_push(struct auxrdma_wq *wq)
{
	u32 index = wq->head.index + 1;

	if (unlikely(index == wq->depth)) {
		index = 0;
		wq->head.lap = ~wq->head.lap;
	}
	/* Pairs with auxrdma_wq_head(). */
	smp_store_release(&wq->head.index, index);
}

static __always_inline u32 auxrdma_wq_head(const struct auxrdma_wq *wq)
{
	/* Pairs with auxrdma_wq_push(): the records before the head are complete. */
	return smp_load_acquire(&wq->head.index);
}

static __always_inline void auxrdma_wq_retire(struct auxrdma_wq *wq, u32 tail)
{
	/* Pairs with auxrdma_wq_room(). */
	smp_store_release(&wq->tail, tail);
}

/* Whether a tail that the card reports lies between ours and the head. */
static __always_inline bool auxrdma_wq_can_reach(const struct auxrdma_wq *wq, u32 target)
{
	u32 head = auxrdma_wq_head(wq);

	if (likely(wq->tail <= head))
		return target >= wq->tail && target <= head;
	return target <= head || (target >= wq->tail && target < wq->depth);
}

/* Fills in the members that every completion has. */
static __always_inline void auxrdma_wc_init(struct ib_wc *wc, const struct auxrdma_wq *wq,
					    u64 wr_id, enum ib_wc_opcode opcode, u32 length)
{
	wc->wr_id = wr_id;
	wc->status = IB_WC_SUCCESS;
	wc->opcode = opcode;
	wc->vendor_err = 0;
	wc->byte_len = length;
	wc->qp = wq->qp;
	wc->wc_flags = 0;
}

/*
 * Retires sends up to @target, which must be reachable, and reports the
 * signalled ones in [@wc, @end), which must not be empty. Returns the next free
 * completion. The tail stops short of @target if they run out.
 */
static __always_inline struct ib_wc *auxrdma_wq_complete(struct auxrdma_wq *wq, u32 target,
							 struct ib_wc *wc, const struct ib_wc *end)
{
	u32 tail = wq->tail;

	while (tail != target) {
		const struct auxrdma_request *request = &wq->requests[tail];

		tail = auxrdma_ring_next(tail, wq->depth);
		if (!request->signalled)
			continue;
		auxrdma_wc_init(wc, wq, request->wr_id, request->wc_opcode, request->length);
		if (++wc == end)
			break;
	}
	auxrdma_wq_retire(wq, tail);
	return wc;
}

/* Retires the oldest request, signalled or not, with an error. There must be one. */
static inline void auxrdma_wq_complete_error(struct auxrdma_wq *wq, struct ib_wc *wc,
					     enum ib_wc_status status, u32 vendor_err)
{
	const struct auxrdma_request *request = &wq->requests[wq->tail];

	auxrdma_wc_init(wc, wq, request->wr_id,
			wq->side == AUXRDMA_RECV ? IB_WC_RECV : request->wc_opcode, 0);
	wc->status = status;
	wc->vendor_err = vendor_err;
	auxrdma_wq_retire(wq, auxrdma_ring_next(wq->tail, wq->depth));
}

#endif
