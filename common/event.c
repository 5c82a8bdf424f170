// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>

#include "event.h"

struct workqueue_struct *auxrdma_workqueue;
EXPORT_SYMBOL_GPL(auxrdma_workqueue);

int auxrdma_events_init(void)
{
	/* Storage error recovery waits for this queue, also under memory pressure. */
	auxrdma_workqueue = alloc_workqueue("auxrdma", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return auxrdma_workqueue ? 0 : -ENOMEM;
}

void auxrdma_events_exit(void)
{
	destroy_workqueue(auxrdma_workqueue);
}

/* Delivers in the enum's order, which puts a QP's error before its last WQE. */
static void auxrdma_async_deliver(struct work_struct *work)
{
	struct auxrdma_async *async = container_of(work, struct auxrdma_async, work);
	unsigned long type, pending = xchg(&async->pending, 0);

	if (!*async->handler)
		return;
	for_each_set_bit(type, &pending, BITS_PER_LONG) {
		struct ib_event event = async->event;

		event.event = type;
		(*async->handler)(&event, *async->context);
	}
}

static void auxrdma_async_init(struct auxrdma_async *async, struct ib_device *device,
			       void (**handler)(struct ib_event *, void *), void **context)
{
	INIT_WORK(&async->work, auxrdma_async_deliver);
	async->event.device = device;
	async->handler = handler;
	async->context = context;
}

void auxrdma_async_init_qp(struct auxrdma_async *async, struct ib_qp *qp)
{
	auxrdma_async_init(async, qp->device, &qp->event_handler, &qp->qp_context);
	async->event.element.qp = qp;
}

void auxrdma_async_init_cq(struct auxrdma_async *async, struct ib_cq *cq)
{
	auxrdma_async_init(async, cq->device, &cq->event_handler, &cq->cq_context);
	async->event.element.cq = cq;
}

void auxrdma_async_init_srq(struct auxrdma_async *async, struct ib_srq *srq)
{
	auxrdma_async_init(async, srq->device, &srq->event_handler, &srq->srq_context);
	async->event.element.srq = srq;
}
EXPORT_SYMBOL_GPL(auxrdma_async_init_srq);

/* Any context. The caller keeps the object alive, usually by its table's lock. */
void auxrdma_async_raise(struct auxrdma_async *async, enum ib_event_type type)
{
	set_bit(type, &async->pending);
	queue_work(auxrdma_workqueue, &async->work);
}
EXPORT_SYMBOL_GPL(auxrdma_async_raise);

/* Consumers expect completion vector n on the nth CPU. Set the name first. */
int auxrdma_vector_start(struct auxrdma_vector *vector, int irq, irq_handler_t handler,
			 void *context, int comp_vector)
{
	int err = request_irq(irq, handler, 0, vector->name, context);

	if (err)
		return err;
	vector->irq = irq;
	vector->context = context;
	if (comp_vector != AUXRDMA_ANY_CPU) {
		unsigned int cpu = cpumask_local_spread(comp_vector, NUMA_NO_NODE);

		irq_set_affinity_and_hint(irq, cpumask_of(cpu));
	}
	return 0;
}
EXPORT_SYMBOL_GPL(auxrdma_vector_start);

/* Waits for a running handler. Does nothing to a stopped vector. */
void auxrdma_vector_stop(struct auxrdma_vector *vector)
{
	if (!vector->irq)
		return;
	irq_update_affinity_hint(vector->irq, NULL);
	free_irq(vector->irq, vector->context);
	vector->irq = 0;
}
EXPORT_SYMBOL_GPL(auxrdma_vector_stop);
