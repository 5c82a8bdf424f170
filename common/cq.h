/* SPDX-License-Identifier: GPL-2.0 */
/* The host's side of a completion queue: its work queues, software flush and wake-ups. */
#ifndef AUXRDMA_CQ_H
#define AUXRDMA_CQ_H

#include "device.h"
#include "event.h"
#include "wq.h"

struct auxrdma_cq {
	struct ib_cq ib;
	/* Protects the driver's ring, recent, and the tail of each attached queue. */
	spinlock_t lock;
	/* The consumer asked for a notification and has not had it. */
	bool armed;
	/* The last lookup on each side; completions come in runs from one QP. */
	struct {
		u64 handle;
		struct auxrdma_wq *wq;
	} recent[AUXRDMA_SIDES];
	/* Queues in error with requests outstanding. */
	struct list_head flush_list;
	/* Protects flush_list. Innermost, so that posting and any other CQ can take it. */
	spinlock_t flush_lock;
	/* Handle and side to struct auxrdma_wq. An entry is alive while lock is held. */
	struct xarray queues;
	/* Calls of the completion handler that are running or owed. */
	atomic_t calls;
	struct work_struct wake_work;
	struct auxrdma_async async;
};

static inline struct auxrdma_cq *auxrdma_cq(struct ib_cq *cq)
{
	return container_of(cq, struct auxrdma_cq, ib);
}

int auxrdma_cq_init(struct auxrdma_cq *cq, const struct ib_cq_init_attr *attr);
int auxrdma_cq_silence(struct ib_cq *ibcq);
void auxrdma_cq_destroy(struct auxrdma_cq *cq);

struct auxrdma_wq *auxrdma_cq_lookup(struct auxrdma_cq *cq, u64 handle, enum auxrdma_side side);
int auxrdma_cq_flush(struct auxrdma_cq *cq, struct ib_wc *wc, int budget);
void auxrdma_cq_wake(struct auxrdma_cq *cq);

/* For wq.c. */
int auxrdma_cq_add(struct auxrdma_cq *cq, struct auxrdma_wq *wq);
void auxrdma_cq_remove(struct auxrdma_cq *cq, struct auxrdma_wq *wq);
void auxrdma_cq_request_flush(struct auxrdma_cq *cq, struct auxrdma_wq *wq);
void auxrdma_cq_cancel_flush(struct auxrdma_cq *cq, struct auxrdma_wq *wq);

/* The queue that a CQE names, or NULL if it is not this CQ's or software has taken over. */
static __always_inline struct auxrdma_wq *auxrdma_cq_find(struct auxrdma_cq *cq, u64 handle,
							  enum auxrdma_side side)
{
	lockdep_assert_held(&cq->lock);
	if (likely(cq->recent[side].handle == handle))
		return cq->recent[side].wq;
	return auxrdma_cq_lookup(cq, handle, side);
}

static __always_inline bool auxrdma_cq_has_flush(const struct auxrdma_cq *cq)
{
	return !list_empty(&cq->flush_list);
}

/* Call along with arming the card, which knows nothing of flushed requests. */
static inline void auxrdma_cq_arm(struct auxrdma_cq *cq)
{
	lockdep_assert_held(&cq->lock);
	WRITE_ONCE(cq->armed, true);
	if (unlikely(auxrdma_cq_has_flush(cq)))
		auxrdma_cq_wake(cq);
}

/*
 * Notes that the completion handler is owed a call. On true, the caller drops its
 * locks and calls auxrdma_cq_notify(); the CQ stays alive until that returns.
 * On false the handler is running elsewhere, and will run again there.
 */
static inline bool auxrdma_cq_claim(struct auxrdma_cq *cq)
{
	WRITE_ONCE(cq->armed, false);
	return atomic_inc_return(&cq->calls) == 1;
}

static inline void auxrdma_cq_notify(struct auxrdma_cq *cq)
{
	do {
		ib_comp_handler handler = READ_ONCE(cq->ib.comp_handler);

		if (handler)
			handler(&cq->ib, cq->ib.cq_context);
	} while (atomic_dec_return(&cq->calls));
}

#endif
