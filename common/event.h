/* SPDX-License-Identifier: GPL-2.0 */
/* Interrupt vectors, and asynchronous events on their way to a consumer. */
#ifndef AUXRDMA_EVENT_H
#define AUXRDMA_EVENT_H

#include <linux/interrupt.h>
#include <linux/workqueue.h>
#include <rdma/ib_verbs.h>

/*
 * The events of one QP, CQ or SRQ. They are raised wherever the card's report
 * is read, which can be under a consumer's lock, and delivered from a work item.
 */
struct auxrdma_async {
	void (**handler)(struct ib_event *event, void *context);
	void **context;
	struct work_struct work;
	/* One bit for each enum ib_event_type. */
	unsigned long pending;
	struct ib_event event;
};

void auxrdma_async_init_qp(struct auxrdma_async *async, struct ib_qp *qp);
void auxrdma_async_init_cq(struct auxrdma_async *async, struct ib_cq *cq);
void auxrdma_async_init_srq(struct auxrdma_async *async, struct ib_srq *srq);
void auxrdma_async_raise(struct auxrdma_async *async, enum ib_event_type type);

/* Call once nothing can raise an event any more. */
static inline void auxrdma_async_stop(struct auxrdma_async *async)
{
	cancel_work_sync(&async->work);
}

/* An event queue outlives its vector: Ethernet drivers withdraw and return them. */
struct auxrdma_vector {
	char name[48];
	/* 0 while stopped. */
	int irq;
	void *context;
};

#define AUXRDMA_ANY_CPU	(-1)

int auxrdma_vector_start(struct auxrdma_vector *vector, int irq, irq_handler_t handler,
			 void *context, int comp_vector);
void auxrdma_vector_stop(struct auxrdma_vector *vector);

extern struct workqueue_struct *auxrdma_workqueue;

int auxrdma_events_init(void);
void auxrdma_events_exit(void);

#endif
