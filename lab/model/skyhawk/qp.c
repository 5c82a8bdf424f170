// SPDX-License-Identifier: GPL-2.0
/* The life of a queue pair, and how it fails. */
#include "skyhawk.h"

#define PUSH_SLOTS	(PAGE_SIZE / WQE_SIZE)
#define INBOUND_UNITS	8

static const u8 cqe_statuses[] = {
	[ROCE_LOCAL_LENGTH] = 1,
	[ROCE_LOCAL_OPERATION] = 2,
	[ROCE_LOCAL_PROTECTION] = 4,
	[ROCE_FLUSHED] = 5,
	[ROCE_MEMORY_MANAGEMENT] = 6,
	[ROCE_BAD_RESPONSE] = 7,
	[ROCE_LOCAL_ACCESS] = 8,
	[ROCE_REMOTE_INVALID_REQUEST] = 9,
	[ROCE_REMOTE_ACCESS] = 10,
	[ROCE_REMOTE_OPERATION] = 11,
	[ROCE_RETRY_EXCEEDED] = 12,
	[ROCE_RNR_RETRY_EXCEEDED] = 13,
};

/* The model never writes this queue, so it must stay as it was preset for the QP's whole life. */
static bool inbound_queue_is_preset(const struct create_qp *made)
{
	u32 control, preset = OP_INBOUND_READ | field_prep(WQE_PAYLOAD, PAYLOAD_SGES) |
			      field_prep(WQE_UNITS, INBOUND_UNITS) |
			      field_prep(WQE_NEXT_UNITS, INBOUND_UNITS);

	for (u32 at = 0; at < INBOUND_PAGES * PAGE_SIZE; at += RQE_SIZE) {
		const struct address *page = &made->inbound[at / PAGE_SIZE];

		if (!dma_read(join(page->high, page->low) + at % PAGE_SIZE, &control,
			      sizeof(control)) ||
		    breaks(RULE_INBOUND_READ_QUEUE, control != preset, "%#x at byte %u", control,
			   at))
			return false;
	}
	return true;
}

static bool parameters_fit(const struct create_qp *in)
{
	u32 type = field_get(QP_TYPE, in->shape);

	return (type == TYPE_GSI || type == TYPE_RC || type == TYPE_UD) &&
	       in->sq_order <= MAX_RING_ORDER && in->wqe_size == WQE_SIZE &&
	       MAX(in->send_sges, in->write_sges) <= MAX_SEND_SGES &&
	       MAX(in->ird, in->ord) <= MAX_READS &&
	       (in->flags & QP_USES_SRQ || (in->rq_order <= MAX_RING_ORDER &&
					    in->rqe_size == RQE_SIZE &&
					    in->receive_sges <= MAX_RECV_SGES));
}

static bool make_rings(struct qp *qp)
{
	const struct create_qp *in = &qp->made;
	struct ring_shape sq = {
		in->sq_pages, in->sq_page_count,
		PAGE_SIZE << field_get(QP_SQ_PAGE_ORDER, in->shape), BIT(in->sq_order), WQE_SIZE
	};
	struct ring_shape rq = {
		in->rq_pages, in->rq_page_count,
		PAGE_SIZE << field_get(QP_RQ_PAGE_ORDER, in->shape), 0, RQE_SIZE
	};

	if (in->flags & QP_USES_SRQ) {
		qp->srq = sky_find(&sky.srqs, in->rq_pages[0].low, "SRQ");
		return qp->srq && sky_ring_init(&qp->sq, sq);
	}
	rq.entries = BIT(in->rq_order);
	return sky_ring_init(&qp->sq, sq) && sky_ring_init(&qp->rq, rq);
}

static bool cqs_suit(const struct qp *qp)
{
	const struct qp *gsi = table_get(&sky.qps, GSI_QPN);
	const struct cq *cqs[] = { qp->sq_cq, qp->rq_cq };

	for (size_t i = 0; i < ARRAY_SIZE(cqs); i++)
		if (!cqs[i] ||
		    breaks(RULE_PARAMETER, !cqs[i]->rdma, "CQ %u is not for QPs", cqs[i]->id) ||
		    breaks(RULE_GSI_CQ, gsi && (cqs[i] == gsi->sq_cq || cqs[i] == gsi->rq_cq),
			   "CQ %u is the GSI QP's", cqs[i]->id) ||
		    breaks(RULE_USER_PRIVILEGE,
			   cqs[i]->page && qp->made.flags & (QP_KEY_ZERO | QP_MAY_REGISTER),
			   "a QP on the user CQ %u has flags %#x", cqs[i]->id, qp->made.flags))
			return false;
	return true;
}

static void account(struct qp *qp, int change)
{
	struct pd *pd = table_get(&sky.pds, qp->made.pd);

	pd->users += change;
	pd->push_slots ^= qp->push_slot;
	qp->sq_cq->users += change;
	qp->rq_cq->users += change;
	if (qp->srq)
		qp->srq->users += change;
	if (qp->roce.type == ROCE_RC)
		sky_stat_resource(qp->push_slot ? STAT_PUSH_RC_QPS : STAT_RC_QPS, change);
	else
		sky_stat_resource(qp->push_slot ? STAT_PUSH_UD_QPS : STAT_UD_QPS, change);
}

enum status sky_qp_create(struct call *call)
{
	const struct create_qp *in = &call->in.qp;
	const struct pd *pd = sky_find(&sky.pds, in->pd, "PD");
	u32 type = field_get(QP_TYPE, in->shape), qpn = GSI_QPN, slot;
	struct qp *qp, wanted = {
		.made = *in,
		.sq_cq = sky_find(&sky.cqs, in->sq_cq, "CQ"),
		.rq_cq = sky_find(&sky.cqs, in->rq_cq, "CQ"),
	};

	if (!pd)
		return BAD_PD;
	if (!cqs_suit(&wanted))
		return BAD_CQ;
	if (breaks(RULE_PARAMETER, !parameters_fit(in), "a QP of type %u beyond the limits", type) ||
	    !make_rings(&wanted) || !inbound_queue_is_preset(in))
		return BAD_FIELD;
	qp = type == TYPE_GSI ? table_put(&sky.qps, sizeof(*qp), qpn) :
				table_add(&sky.qps, sizeof(*qp), &qpn);
	if (!qp)
		return NO_ROOM;
	*qp = wanted;
	roce_qp_init(&sky_board.engine, &qp->roce, type == TYPE_RC ? ROCE_RC : ROCE_UD, qpn);
	qp->roce.attr.access = (in->flags & QP_TAKES_READS ? ROCE_REMOTE_READ : 0) |
			       (in->flags & QP_TAKES_WRITES ? ROCE_REMOTE_WRITE : 0);
	call->out.qp = (struct qp_created) {
		qpn, in->rq_order, in->sq_order, in->write_sges, in->send_sges, 0, in->receive_sges,
		in->ird, in->ord, FIRST_RQ_BELL + qpn, FIRST_SQ_BELL + qpn
	};
	slot = __builtin_ctz(~(u32)pd->push_slots);
	if (in->flags & QP_PUSH && pd->push && slot < PUSH_SLOTS) {
		qp->push_slot = BIT(slot);
		call->out.qp.push_slot = slot << 1 | 1;
		call->out.qp.push_credits = 1;
	}
	account(qp, 1);
	return DONE;
}

enum status sky_qp_delete(struct call *call)
{
	u32 qpn = call->in.words[0];
	struct qp *qp = sky_find(&sky.qps, qpn, "QP");

	if (!qp)
		return BAD_QP;
	forbid(RULE_QP_STATE, qp->state != QP_RESET && !qp->failed && !sky.excused,
	       "QP %u is deleted in state %u", qpn, qp->state);
	inbound_queue_is_preset(&qp->made);
	account(qp, -1);
	roce_qp_destroy(&qp->roce);
	table_remove(&sky.qps, qpn);
	return DONE;
}

static void post_cqe(struct qp *qp, struct cqe entry, enum roce_status status, bool solicited)
{
	bool receive = entry.word[3] & CQE_RECEIVE;
	u32 code = cqe_statuses[status];

	entry.word[2] |= qp->roce.qpn;
	if (!receive || qp->roce.type == ROCE_RC)
		entry.word[3] |= field_prep(CQE_STATUS, code);
	else if (code <= field_get(CQE_DATAGRAM_STATUS, ~0ull))
		entry.word[3] |= field_prep(CQE_DATAGRAM_STATUS, code);
	else
		entry.word[3] |= field_prep(CQE_DATAGRAM_STATUS, cqe_statuses[ROCE_LOCAL_OPERATION]);
	sky_cq_post(receive ? qp->rq_cq : qp->sq_cq, entry, solicited || status);
}

static void mark_failed(struct qp *qp)
{
	qp->failed = true;
	if (qp->srq)
		sky_qp_notify(qp, EVENT_LAST_RECEIVE);
}

/* A QP's first error is its last CQE. Software flushes all the rest. */
void sky_qp_complete(struct qp *qp, struct cqe entry, enum roce_status status, bool solicited)
{
	if (qp->failed)
		return;
	post_cqe(qp, entry, status, solicited);
	if (status)
		mark_failed(qp);
}

/* When no request is to blame, the one error CQE flushes the oldest send, or else receive. */
void sky_qp_fail(struct qp *qp)
{
	if (qp->failed)
		return;
	if (qp->sq.consumed < qp->sq.produced)
		post_cqe(qp, (struct cqe){ { qp->sq.consumed % qp->sq.entries } }, ROCE_FLUSHED,
			 false);
	else if (qp->rq.consumed < qp->rq.produced)
		post_cqe(qp, (struct cqe){ .word[3] = CQE_RECEIVE }, ROCE_FLUSHED, false);
	mark_failed(qp);
}

void sky_qp_notify(const struct qp *qp, enum rdma_event event)
{
	sky_notify(CLASS_RDMA, event, NOTICE_HAS_ID | qp->roce.qpn, 0);
}

void sky_qp_event(struct roce_qp *roce, enum roce_event event)
{
	struct qp *qp = qp_of(roce);

	switch (event) {
	case ROCE_EVENT_ESTABLISHED:
		sky_qp_notify(qp, EVENT_ESTABLISHED);
		break;
	case ROCE_EVENT_SQ_DRAINED:
		if (qp->tell_drained)
			sky_qp_notify(qp, EVENT_DRAINED);
		break;
	case ROCE_EVENT_ACCESS_ERROR:
		sky.stats[STAT_RX_ACCESS]++;
		sky_qp_notify(qp, EVENT_QP_ACCESS);
		break;
	case ROCE_EVENT_REQUEST_ERROR:
	case ROCE_EVENT_FATAL:
		sky.stats[event == ROCE_EVENT_FATAL ? STAT_RX_FATAL : STAT_RX_INVALID]++;
		sky_qp_notify(qp, EVENT_QP_FAULT);
		break;
	case ROCE_EVENT_FAILED:
		sky_qp_fail(qp);
	}
}

/* A process can ring while the kernel changes the state, so only a kernel QP is held to it. */
bool sky_qp_takes_doorbell(const struct qp *qp, u32 page, enum qp_state earliest)
{
	bool untimely = qp->state < earliest || qp->state == QP_ERROR;

	if (breaks(RULE_DOORBELL_PAGE, page != qp->made.pd, "QP %u of PD %u in page %u",
		   qp->roce.qpn, qp->made.pd, page))
		return false;
	forbid(RULE_POST_STATE, untimely && !qp->sq_cq->page, "a doorbell for QP %u in state %u",
	       qp->roce.qpn, qp->state);
	return !untimely;
}
