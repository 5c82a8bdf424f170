// SPDX-License-Identifier: GPL-2.0
/* The rings that HWRM allocates, and the way from an event to an interrupt. */
#include "../pci.h"
#include "bnxt.h"

#define MAX_RING_ENTRIES	BIT(17)

struct hw_ring *get_ring(u32 id, enum ring_type type)
{
	struct hw_ring *ring = table_get(&card.rings, id);

	return ring && ring->type == type ? ring : NULL;
}

struct hw_ring *find_ring(u32 id, enum ring_type type)
{
	struct hw_ring *ring = get_ring(id, type);

	return breaks(RULE_UNKNOWN_OBJECT, !ring, "there is no ring %u of type %u", id, type) ?
	       NULL : ring;
}

static bool check_links(const struct hwrm_ring_alloc *in)
{
	switch (in->type) {
	case RING_NQ:
		return !breaks(RULE_PARAMETER, in->interrupt_mode != RING_INTERRUPT_MSIX ||
			       in->vector >= card.reserved_vectors,
			       "an NQ with interrupt mode %u on vector %u of %u",
			       in->interrupt_mode, in->vector, card.reserved_vectors);
	case RING_COMPLETION:
		return find_ring(in->nq, RING_NQ);
	case RING_TX:
		return find_ring(in->completion_ring, RING_COMPLETION);
	case RING_AGGREGATION:
		return find_ring(in->rx_ring, RING_RX);
	default:
		return !breaks(RULE_CAPABILITY, in->type != RING_RX, "ring type %u", in->type);
	}
}

enum hwrm_error hwrm_ring_alloc(const void *request, void *response)
{
	const struct hwrm_ring_alloc *in = request;
	struct hw_ring *ring;
	u32 id;

	if (!check_links(in) ||
	    breaks(RULE_PARAMETER, in->length < 2 || in->length > MAX_RING_ENTRIES ||
		   in->first_offset || in->level > 1 || (in->level && in->page_shift != PAGE_SHIFT),
		   "a ring of %u entries from offset %u, level %u, page shift %u", in->length,
		   in->first_offset, in->level, in->page_shift))
		return HWRM_INVALID;
	ring = table_add(&card.rings, sizeof(*ring), &id);
	if (!ring)
		return HWRM_NO_RESOURCES;
	*ring = (struct hw_ring){
		.ring = { queue_pages(in->pages, in->level, 0), in->length, SLOT_SIZE },
		.id = id,
		.type = in->type,
		.vector = in->vector,
		.parent = in->type == RING_TX ? in->completion_ring : in->nq,
		.aggregation = HWRM_NO_RING,
		.stats = in->stats,
		.handle = in->handle,
	};
	if (in->type == RING_AGGREGATION)
		get_ring(in->rx_ring, RING_RX)->aggregation = id;
	*(u16 *)response = id;
	return HWRM_OK;
}

enum hwrm_error hwrm_ring_free(const void *request, void *response)
{
	const struct hwrm_ring_free *in = request;
	struct hw_ring *ring = find_ring(in->ring, in->type);

	if (!ring)
		return HWRM_INVALID;
	if (ring->users || (ring == card.creq && card.initialized)) {
		if (breaks(RULE_IN_USE, !card.faults_injected, "NQ %u still serves %s", ring->id,
			   ring->users ? "CQs or SRQs" : "the firmware") || ring->users)
			return HWRM_FAILED;
	}
	breach_if(ring->roce && ring->armed, &bnxt_rules[RULE_NQ_MASK],
		  "NQ %u is freed while it is armed", ring->id);
	if (ring == card.creq)
		card.creq = NULL;
	if (ring->id == card.event_ring)
		card.event_ring = HWRM_NO_RING;
	card.freed_l2_rings[ring->id] = !ring->roce;
	table_remove(&card.rings, ring->id);
	return HWRM_OK;
}

static struct event notification(enum event_type type, u64 handle)
{
	return (struct event){ .type = type, .low = handle, .high = handle >> 32 };
}

/* An armed ring that is not empty signals, once. */
static void signal_if_due(struct hw_ring *ring)
{
	struct event event = notification(EVENT_CQ, ring->handle);
	struct hw_ring *nq = get_ring(ring->parent, RING_NQ);

	if (!ring->armed || !ring_used(&ring->ring))
		return;
	ring->armed = false;
	if (ring->type == RING_NQ)
		pci_interrupt(ring->vector);
	else if (nq)
		post_event(nq, &event);
}

void post_event(struct hw_ring *ring, const void *event)
{
	if (breaks(ring == card.creq ? RULE_CREQ_OVERFLOW : RULE_NQ_OVERFLOW,
		   !ring_room(&ring->ring), "ring %u of %u entries", ring->id, ring->ring.size))
		return;
	ring_post(&ring->ring, event, offsetof(struct event, valid));
	ring->posted++;
	signal_if_due(ring);
}

/* bnxt_en frees its rings before it stops NAPI, whose last poll may still ring for them. */
static struct hw_ring *rung_ring(const struct doorbell *doorbell, enum ring_type type)
{
	u32 id = doorbell->queue;

	if (doorbell->l2 && id < MAX_RINGS && card.freed_l2_rings[id] &&
	    !table_get(&card.rings, id))
		return NULL;
	return find_ring(id, type);
}

void nq_doorbell(const struct doorbell *doorbell)
{
	struct hw_ring *nq = rung_ring(doorbell, RING_NQ);

	if (!nq || !doorbell_from(doorbell, KERNEL_PAGE))
		return;
	/* The Ethernet driver's lists have no flags, so only now can they be demanded. */
	if (!doorbell->l2 && !nq->roce) {
		nq->roce = true;
		pages_check_queue(&nq->ring.pages, nq->ring.size * SLOT_SIZE, "NQ");
	}
	nq->consumed += ring_consumed(&nq->ring, doorbell);
	nq->armed = doorbell->type == DB_NQ_ARM;
	signal_if_due(nq);
}

void completion_ring_doorbell(const struct doorbell *doorbell)
{
	struct hw_ring *ring = rung_ring(doorbell, RING_COMPLETION);

	if (!ring)
		return;
	ring_consumed(&ring->ring, doorbell);
	ring->armed |= doorbell->type == DB_CQ_ARMALL;
	signal_if_due(ring);
}

/* A consumer may arm again before the driver has seen the notification; then the arm waits. */
void notifier_check_armena(const struct notifier *notifier, const struct doorbell *doorbell)
{
	breach_if(!notifier->enabled && notifier->nq->consumed >= notifier->last_entry,
		  &bnxt_rules[RULE_ARMENA], "%s of queue %u without ARMENA since %s",
		  doorbell_names[doorbell->type], doorbell->queue,
		  notifier->last_entry ? "its last notification" : "its creation");
}

bool notifier_send(struct notifier *notifier, enum event_type type)
{
	struct event event = notification(type, notifier->handle);

	if (!notifier->enabled)
		return false;
	post_event(notifier->nq, &event);
	notifier->enabled = false;
	notifier->last_entry = notifier->nq->posted;
	notifier->sent++;
	board.notifications++;
	return true;
}
