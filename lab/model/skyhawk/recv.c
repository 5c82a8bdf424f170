// SPDX-License-Identifier: GPL-2.0
/* Receive queues, shared or not. */
#include "skyhawk.h"

enum status sky_srq_create(struct call *call)
{
	const struct create_srq *in = &call->in.srq;
	struct pd *pd = sky_find(&sky.pds, in->pd, "PD");
	struct ring ring;
	struct srq *srq;

	if (!pd)
		return BAD_PD;
	if (breaks(RULE_PARAMETER, in->order > MAX_RING_ORDER || in->page_order > 7 ||
		   in->sges > MAX_RECV_SGES || in->rqe_size != RQE_SIZE,
		   "an SRQ of order %u, with %u SGEs in %u bytes", in->order, in->sges,
		   in->rqe_size) ||
	    !sky_ring_init(&ring, (struct ring_shape){ in->pages, in->page_count,
						       PAGE_SIZE << in->page_order, BIT(in->order),
						       RQE_SIZE }))
		return BAD_FIELD;
	srq = table_add(&sky.srqs, sizeof(*srq), &call->out.words[0]);
	if (!srq)
		return NO_ROOM;
	*srq = (struct srq){ ring, in->pd, in->sges };
	pd->users++;
	sky_stat_resource(STAT_SRQS, 1);
	call->out.halves[2] = in->order;
	call->out.halves[3] = in->sges;
	return DONE;
}

enum status sky_srq_modify(struct call *call)
{
	struct srq *srq = sky_find(&sky.srqs, call->in.words[0], "SRQ");
	u32 limit = call->in.halves[3];

	if (!srq)
		return BAD_SRQ;
	if (limit >= srq->ring.entries)
		return SRQ_LIMIT_TOO_HIGH;
	srq->limit = limit;
	return DONE;
}

enum status sky_srq_query(struct call *call)
{
	const struct srq *srq = sky_find(&sky.srqs, call->in.words[0], "SRQ");

	if (!srq)
		return BAD_SRQ;
	call->out.words[0] = srq->pd | (srq->ring.entries - 1) << 16;
	call->out.words[1] = srq->sges | srq->limit << 16;
	return DONE;
}

enum status sky_srq_delete(struct call *call)
{
	u32 id = call->in.words[0];
	const struct srq *srq = sky_find(&sky.srqs, id, "SRQ");

	if (!srq)
		return BAD_SRQ;
	if (srq->users) {
		forbid(RULE_IN_USE, !sky.excused, "SRQ %u still has %u QPs", id, srq->users);
		return STILL_BOUND;
	}
	sky_pd_put(srq->pd);
	sky_stat_resource(STAT_SRQS, -1);
	table_remove(&sky.srqs, id);
	return DONE;
}

static bool srq_doorbell(u32 page, u32 id, u32 value)
{
	u32 count = field_get(BELL_RECEIVE_COUNT, value), gap = field_get(BELL_RECEIVE_GAP, value);
	struct srq *srq = sky_find(&sky.srqs, id, "SRQ");

	sky_board.doorbells[COUNT_SRQ]++;
	/* The in-tree driver puts the count eight bits lower than rdma-core does. */
	if (tolerates(gap && !count))
		count = gap;
	else if (breaks(RULE_SRQ_DOORBELL, gap, "SRQ %u is rung with %#x", id, value))
		return false;
	if (!srq || breaks(RULE_DOORBELL_PAGE, page != srq->pd, "SRQ %u in page %u", id, page) ||
	    !sky_ring_accept(&srq->ring, count, "SRQ", id))
		return false;
	sky_wqe_trace(NULL, &srq->ring, count, id);
	return true;
}

bool sky_rq_doorbell(u32 page, u32 value)
{
	u32 id = field_get(BELL_ID, value), count = field_get(BELL_RECEIVE_COUNT, value);
	u32 qpn = id - FIRST_RQ_BELL;
	struct qp *qp;

	if (id < FIRST_RQ_BELL)
		return srq_doorbell(page, id, value);
	sky_board.doorbells[COUNT_RQ]++;
	qp = sky_find(&sky.qps, qpn, "receive queue of QP");
	if (!qp || breaks(RULE_DOORBELL_FORMAT, value & BELL_RECEIVE_GAP || qp->srq,
			  "the RQ of QP %u is rung with %#x", qpn, value) ||
	    !sky_qp_takes_doorbell(qp, page, QP_INIT) ||
	    !sky_ring_accept(&qp->rq, count, "the RQ of QP", qpn))
		return false;
	sky_wqe_trace(qp, &qp->rq, count, qpn);
	return true;
}

static bool take_shared(struct qp *qp, struct wqe *wqe)
{
	struct srq *srq = qp->srq;
	struct ring *ring = &srq->ring;

	if (ring->consumed == ring->produced)
		return false;
	sky_ring_read(ring, ring->consumed++, wqe);
	forbid(RULE_SRQ_TAG, !wqe->tag || wqe->tag > UINT16_MAX, "an SRQ entry has the tag %#x",
	       wqe->tag);
	if (ring->produced - ring->consumed < srq->limit) {
		srq->limit = 0;
		sky_qp_notify(qp, EVENT_SRQ_LOW);
	}
	return true;
}

bool sky_next_recv(struct roce_qp *roce, struct roce_recv *recv)
{
	struct qp *qp = qp_of(roce);
	struct wqe wqe = {};
	u32 size;

	if (qp->srq ? !take_shared(qp, &wqe) : qp->receives_fetched == qp->rq.produced)
		return false;
	if (!qp->srq)
		sky_ring_read(&qp->rq, qp->receives_fetched++, &wqe);
	recv->cookie = wqe.tag;
	size = field_get(WQE_UNITS, wqe.control) * WQE_UNIT;
	/* The engine fails a receive that has too many segments. */
	if (breaks(RULE_WQE_FORMAT, size < 2 * sizeof(struct segment) || size > RQE_SIZE ||
		   size % sizeof(struct segment) || wqe.control & WQE_OPCODE ||
		   !sky_wqe_segments(&wqe, 0, recv->sge, &recv->num_sge),
		   "QP %u: a receive with control word %#x", roce->qpn, wqe.control))
		recv->num_sge = ROCE_MAX_SGE + 1;
	return true;
}

static void describe_message(const struct qp *qp, const struct roce_wc *wc, struct cqe *cqe)
{
	static const u32 marks[] = {
		[ROCE_SEND_IMM] = CQE_IMMEDIATE,
		[ROCE_SEND_INV] = CQE_INVALIDATED,
		[ROCE_WRITE_IMM] = CQE_WRITE_IMMEDIATE,
	};

	cqe->word[0] = marks[wc->opcode] ? wc->imm : 0;
	cqe->word[1] = wc->length;
	cqe->word[3] |= marks[wc->opcode];
	if (qp->roce.type == ROCE_RC)
		return;
	cqe->word[1] = field_prep(CQE_DATAGRAM_LENGTH, wc->length + ROCE_GRH_SIZE) |
		       field_prep(CQE_DATAGRAM_L3, sky_l3_type(&wc->path));
	cqe->word[3] |= wc->src_qpn;
}

void sky_recv_done(struct roce_qp *roce, const struct roce_wc *wc)
{
	struct cqe cqe = { { 0, 0, field_prep(CQE_TAG, wc->cookie), CQE_RECEIVE } };
	struct qp *qp = qp_of(roce);

	/* Only a CQE can give back the tag of an SRQ entry that was in use. */
	if (wc->status == ROCE_FLUSHED && !qp->srq)
		return;
	if (!wc->status)
		describe_message(qp, wc, &cqe);
	else if (wc->status == ROCE_LOCAL_LENGTH)
		sky.stats[STAT_RX_LENGTH]++;
	else if (wc->status == ROCE_LOCAL_PROTECTION)
		sky.stats[STAT_RX_PROTECTION]++;
	else if (wc->status != ROCE_FLUSHED)
		sky.stats[STAT_RX_OPERATION]++;
	qp->rq.consumed += !qp->srq;
	sky_qp_complete(qp, cqe, wc->status, wc->solicited);
}
