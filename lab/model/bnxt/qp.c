// SPDX-License-Identifier: GPL-2.0
/* A QP's life, and its way into the error state. */
#include "bnxt.h"

#define GSI_QPN		1

static u32 power_of_two_above(u32 value)
{
	u32 power = 1;

	while (power < value)
		power *= 2;
	return power;
}

static struct ring work_queue(u64 root, u8 format, u32 size)
{
	return (struct ring){
		queue_pages(root, field_get(QP_LEVEL, format), field_get(QP_PAGE_SIZE, format)),
		size, WQE_SIZE,
	};
}

static bool check_parameters(const struct cmd_create_qp *in)
{
	u32 offered = QP_USES_SRQ | QP_SIGNAL_ALL | QP_DMA_LKEY | QP_FAST_REGISTER |
		      (card.features.extended_stats ? QP_EXTENDED_STATS : 0);
	bool has_rq = !(in->flags & QP_USES_SRQ);

	return !breaks(RULE_CAPABILITY, in->flags & ~offered ||
		       (in->type != QP_RC && in->type != QP_UD && in->type != QP_GSI),
		       "a QP of type %u with flags %#x", in->type, in->flags) &&
	       !breaks(RULE_SQ_SPARE, in->sq_size <= SQ_SPARE, "an SQ of %u entries",
		       in->sq_size) &&
	       !breaks(RULE_PARAMETER, in->page >= MAX_DOORBELL_PAGES || in->pd >= MAX_PDS,
		       "a QP on doorbell page %u in PD %u", in->page, in->pd) &&
	       !breaks(RULE_PARAMETER, in->sq_size > MAX_QP_WRS + SQ_SPARE + 1 ||
		       in->sq_sges > WQE_SGES, "an SQ of %u entries with SGE word %#x",
		       in->sq_size, in->sq_sges) &&
	       /* The count of SGEs gives the RQ's stride. */
	       !breaks(RULE_PARAMETER, has_rq && (!in->rq_size || in->rq_size > MAX_QP_WRS + 1 ||
						  in->rq_sges != WQE_SGES),
		       "an RQ of %u entries with SGE word %#x", in->rq_size, in->rq_sges) &&
	       !breaks(RULE_PARAMETER, in->type == QP_RC && (!in->irrq || !in->orrq),
		       "an RC QP without IRRQ and ORRQ") &&
	       !breaks(RULE_ALIGNMENT, (in->irrq | in->orrq) % PAGE_SIZE,
		       "IRRQ at %#llx, ORRQ at %#llx", in->irrq, in->orrq);
}

static bool decode_qp(const struct cmd_create_qp *in, struct qp *qp)
{
	*qp = (struct qp){
		.type = in->type,
		.handle = in->handle,
		.flags = in->flags,
		.page = in->page,
		.pd = in->pd,
		.sq_sges = in->sq_sges,
		.rq_sges = in->rq_sges,
		.orrq = in->orrq,
		.irrq = in->irrq,
		.send_cq = find_object(&card.cqs, in->send_cq, "CQ"),
		.recv_cq = find_object(&card.cqs, in->recv_cq, "CQ"),
		.sq = work_queue(in->sq_pages, in->sq_format, in->sq_size),
		.msn_size = card.features.msn_table ? power_of_two_above(in->sq_size) : 0,
	};
	if (!qp->send_cq || !qp->recv_cq || !pages_check_queue(&qp->sq.pages, sq_bytes(qp), "SQ"))
		return false;
	if (in->flags & QP_USES_SRQ) {
		qp->srq = find_object(&card.srqs, in->srq, "SRQ");
		return qp->srq;
	}
	qp->rq = work_queue(in->rq_pages, in->rq_format, in->rq_size);
	return pages_check_queue(&qp->rq.pages, in->rq_size * WQE_SIZE, "RQ");
}

static void count_users(struct qp *qp, int change)
{
	qp->send_cq->users += change;
	qp->recv_cq->users += change;
	if (qp->srq)
		qp->srq->users += change;
}

enum status create_qp(struct call *call)
{
	const struct cmd_create_qp *in = call->request;
	struct qp decoded, *qp;

	if (!check_parameters(in) || !decode_qp(in, &decoded))
		return STATUS_INVALID;
	call->reply.id = GSI_QPN;
	qp = in->type == QP_GSI ? table_put(&card.qps, sizeof(*qp), GSI_QPN) :
				  table_add(&card.qps, sizeof(*qp), &call->reply.id);
	if (!qp)
		return STATUS_NO_RESOURCES;
	*qp = decoded;
	roce_qp_init(&board.engine, &qp->roce, in->type == QP_RC ? ROCE_RC : ROCE_UD,
		     call->reply.id);
	count_users(qp, 1);
	return STATUS_OK;
}

enum status destroy_qp(struct call *call)
{
	const struct cmd_object *in = call->request;
	struct qp *qp = find_object(&card.qps, in->id, "QP");

	if (!qp)
		return STATUS_INVALID;
	roce_qp_destroy(&qp->roce);
	count_users(qp, -1);
	table_remove(&card.qps, in->id);
	return STATUS_OK;
}

enum status query_qp(struct call *call)
{
	struct qp *qp = find_object(&card.qps, named_id(call), "QP");
	struct side_qp *out = call->side;
	const struct roce_qp_attr *attr;

	if (!qp)
		return STATUS_INVALID;
	attr = &qp->roce.attr;
	*out = (struct side_qp){
		.id = qp->roce.qpn,
		.state = qp->roce.state,
		.access = qp->access,
		.pkey = attr->pkey,
		.qkey = attr->qkey,
		.flow_label = attr->path.flow_label,
		.sgid = qp->sgid,
		.hop_limit = attr->path.hop_limit,
		.dscp = qp->dscp,
		.mtu_vlan = field_prep(QUERY_MTU, __builtin_ctz(attr->mtu / 256)) |
			    (qp->vlan & VLAN_ID),
		.timeout = attr->timeout,
		.retry_count = attr->retry_count,
		.rnr_retry = attr->rnr_retry,
		.min_rnr_timer = attr->min_rnr_timer,
		.rq_psn = qp->roce.rq_psn,
		.sq_psn = qp->roce.sq_psn,
		.orrq_entries = attr->max_rd_atomic + 1,
		.irrq_entries = 2 * attr->max_dest_rd_atomic + 2,
		.sq_size = qp->sq.size,
		.rq_size = qp->rq.size,
		.sq_sges = qp->sq_sges,
		.rq_sges = qp->rq_sges,
		.max_inline = WQE_SGES * SLOT_SIZE,
		.dest_qp = attr->dest_qpn,
		.vlan = qp->vlan,
	};
	memcpy(out->dgid, attr->path.dgid, sizeof(out->dgid));
	memcpy(out->dest_mac, attr->path.dmac, MAC_SIZE);
	memcpy(out->source_mac, attr->path.smac, MAC_SIZE);
	return STATUS_OK;
}

void qp_defer(struct qp *qp)
{
	struct qp **last = &card.deferred;

	if (qp->deferred)
		return;
	while (*last)
		last = &(*last)->next_deferred;
	*last = qp;
	qp->next_deferred = NULL;
	qp->deferred = true;
}

/* A user sizes and polls its own CQ: its overflow fails the QP and is not the driver's fault. */
void qp_complete(struct qp *qp, struct cq *cq, enum cqe_type type, struct cqe *cqe, bool solicited)
{
	if (cq_post(cq, type, cqe, solicited))
		return;
	breach_if(cq->page == KERNEL_PAGE, &bnxt_rules[RULE_CQ_OVERFLOW],
		  "CQ %u of %u entries, by QP %u", cq->id, cq->ring.size, qp->roce.qpn);
	qp->reason = REASON_COMPLETION;
	qp->must_fail = true;
	qp_defer(qp);
}

/*
 * The card flushes nothing. It tells each CQ how far its queue got, and the
 * driver makes up the rest. A CQ that is full does without.
 */
static void announce_failure(struct qp *qp)
{
	u16 sq_index = qp->sq.consumer % qp->sq.size;
	u16 rq_index = qp->srq ? CQE_NO_INDEX : qp->rq_completed;
	bool shared = qp->send_cq == qp->recv_cq;
	struct cqe send = { .send = { qp->handle, sq_index, shared ? rq_index : CQE_NO_INDEX } };
	struct cqe recv = { .send = { qp->handle, CQE_NO_INDEX, rq_index } };
	struct creq_entry event = {
		.id = qp->roce.qpn, .opcode = OP_QP_ERROR, .first = sq_index, .second = rq_index,
	};

	sq_post_owed_cqe(qp);
	cq_post(qp->send_cq, CQE_TERMINAL, &send, true);
	if (!shared)
		cq_post(qp->recv_cq, CQE_TERMINAL, &recv, true);
	if (qp->reason) {
		card.responder_errors[qp->reason]++;
		event.responder_reason = qp->reason;
		creq_post(event);
	}
	/* Without a reason the event means that the QP takes no more from its SRQ. */
	event.responder_reason = REASON_NONE;
	if (qp->srq)
		creq_post(event);
}

void qp_fail(struct qp *qp)
{
	if (qp->roce.state == ROCE_ERROR)
		return;
	roce_qp_set_state(&qp->roce, ROCE_ERROR);
	announce_failure(qp);
}

/* Returns whether there was any work. */
bool qp_run_deferred(void)
{
	bool any = card.deferred;

	while (card.deferred) {
		struct qp *qp = card.deferred;

		sq_post_owed_cqe(qp);
		if (qp->must_fail)
			qp_fail(qp);
		qp->must_fail = false;
		qp->deferred = false;
		card.deferred = qp->next_deferred;
	}
	return any;
}

/* The chip has no event for the first packet or for a drained SQ. */
void qp_event(struct roce_qp *roce, enum roce_event event)
{
	struct qp *qp = to_qp(roce);

	switch (event) {
	case ROCE_EVENT_ACCESS_ERROR:
		qp->reason = qp->key_fault ?: REASON_WRITE_KEY + KEY_ACCESS;
		break;
	case ROCE_EVENT_REQUEST_ERROR:
		qp->reason = REASON_OPCODE;
		break;
	case ROCE_EVENT_FATAL:
		qp->reason = REASON_MEMORY;
		break;
	case ROCE_EVENT_FAILED:
		announce_failure(qp);
		break;
	default:
		break;
	}
}
