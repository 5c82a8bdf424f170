// SPDX-License-Identifier: GPL-2.0
/* The completion event queues and the asynchronous event queue. */
#include "pe.h"

#define MAX_CEQ_SIZE	262143
#define MAX_AEQ_SIZE	524287

static bool describe(struct ring *ring, const u8 *command, u32 max, u32 entry_size,
		     const char *what)
{
	u32 size = get(command, EQ_SIZE);

	return !breaks(RULE_PARAMETER, size > max, "%s of %u entries", what, size) &&
	       ring_from_command(ring, command, size, entry_size, what);
}

u32 ceq_create(struct cqp_call *call)
{
	u32 id = get(call->command, CEQ_ID);
	struct event_queue *ceq;
	struct ring ring;

	if (breaks(RULE_PARAMETER, id >= CEQS, "CEQ %u of %u", id, CEQS) ||
	    breaks(RULE_IN_USE, table_get(&pe.ceqs, id), "CEQ %u exists", id) ||
	    !describe(&ring, call->command, MAX_CEQ_SIZE, CEQE_SIZE, "CEQ"))
		return CQP_REFUSED;
	ceq = table_put(&pe.ceqs, sizeof(*ceq), id);
	ceq->ring = ring;
	return CQP_OK;
}

/* The CCQ comes before its CEQ and goes after it. */
u32 ceq_destroy(struct cqp_call *call)
{
	u32 id = get(call->command, CEQ_ID);

	if (!pe_find(&pe.ceqs, id, "CEQ"))
		return CQP_REFUSED;
	for (u32 number = 0; number < pe.cqs.limit; number++) {
		struct cq *cq = table_get(&pe.cqs, number);

		if (!cq || !cq->has_ceq || cq->ceq != id)
			continue;
		if (breaks(RULE_IN_USE, number != CCQ_ID && !pe_excused(),
			   "CEQ %u still serves CQ %u", id, number))
			return CQP_REFUSED;
		cq->unacknowledged = 0;
	}
	table_remove(&pe.ceqs, id);
	return CQP_OK;
}

/* A CEQ has no consumer index: only the acknowledgements show what has been read. */
void ceq_post(struct cq *cq)
{
	struct event_queue *ceq = cq->has_ceq ? table_get(&pe.ceqs, cq->ceq) : NULL;

	if (!ceq || breaks(RULE_CEQ_OVERFLOW, ceq->produced - ceq->returned >= ceq->ring.size,
			   "all %u entries of CEQ %u are unacknowledged", ceq->ring.size, cq->ceq))
		return;
	pe_board.notifications++;
	cq->unacknowledged++;
	ring_produce(&ceq->ring, ceq->produced++, &cq->handle);
	irq_raise(*reg_of(REG_CEQ_CAUSE, cq->ceq));
}

void ceq_acknowledge(struct cq *cq, u32 count)
{
	struct event_queue *ceq = table_get(&pe.ceqs, cq->ceq);

	count = MIN(count, cq->unacknowledged);
	cq->unacknowledged -= count;
	if (ceq)
		ceq->returned += count;
}

u32 aeq_create(struct cqp_call *call)
{
	struct ring ring;

	if (breaks(RULE_IN_USE, pe.aeq.ring.size, "the AEQ exists") ||
	    !describe(&ring, call->command, MAX_AEQ_SIZE, AEQE_SIZE, "AEQ"))
		return CQP_REFUSED;
	pe.aeq = (struct event_queue){ ring };
	return CQP_OK;
}

u32 aeq_destroy(struct cqp_call *call)
{
	if (breaks(RULE_UNKNOWN_OBJECT, !pe.aeq.ring.size && !pe_excused(), "there is no AEQ"))
		return CQP_REFUSED;
	pe.aeq.ring.size = 0;
	return CQP_OK;
}

/* The last free entry says that events are being lost. */
void aeq_post(u8 *entry)
{
	struct event_queue *aeq = &pe.aeq;
	u64 used = aeq->produced - aeq->returned;

	if (used >= aeq->ring.size)
		return;
	if (breaks(RULE_AEQ_OVERFLOW, used == aeq->ring.size - 1,
		   "none of the AEQ's %u entries has been returned", aeq->ring.size))
		put(entry, AEQE_OVERFLOW, true);
	pe_board.events++;
	ring_produce(&aeq->ring, aeq->produced++, entry);
	irq_raise(*reg(REG_AEQ_CAUSE));
}

void aeq_return(u32 count)
{
	if (!breaks(RULE_AEQ_CREDIT, count > pe.aeq.produced - pe.aeq.returned,
		    "%u entries returned, and %llu were out", count,
		    pe.aeq.produced - pe.aeq.returned))
		pe.aeq.returned += count;
}
