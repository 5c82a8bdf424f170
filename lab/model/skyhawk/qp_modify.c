// SPDX-License-Identifier: GPL-2.0
/* A queue pair's states and attributes. */
#include "skyhawk.h"

#define SMALLEST_MTU	512
#define LARGEST_MTU	4096

/* Any state may also go to RESET or ERROR. */
static const struct transition {
	enum qp_state from, to;
	u32 needs[2];		/* by enum roce_qp_type */
} transitions[] = {
	{ QP_RESET, QP_INIT, { SET_PKEY, SET_PKEY | SET_QKEY } },
	{ QP_INIT, QP_INIT },
	{ QP_INIT, QP_RTR,
	  { SET_PATH | SET_MTU | SET_PEER | SET_RQ_PSN | SET_IRD | SET_RNR_TIMER } },
	{ QP_RTR, QP_RTS,
	  { SET_SQ_PSN | SET_ACK_TIMER | SET_RETRIES | SET_RNR_RETRIES | SET_ORD, SET_SQ_PSN } },
	{ QP_RTS, QP_RTS },
	{ QP_RTS, QP_SQD },
	{ QP_SQD, QP_SQD },
	{ QP_SQD, QP_RTS },
};

static const enum roce_state engine_states[] = {
	[QP_RESET] = ROCE_RESET, [QP_INIT] = ROCE_INIT, [QP_RTR] = ROCE_RTR, [QP_RTS] = ROCE_RTS,
	[QP_ERROR] = ROCE_ERROR, [QP_SQD] = ROCE_SQD,
};

static bool may_move(const struct qp *qp, enum qp_state to, u32 *needs)
{
	for (size_t i = 0; i < ARRAY_SIZE(transitions); i++) {
		if (transitions[i].from == qp->state && transitions[i].to == to) {
			*needs = transitions[i].needs[qp->roce.type];
			return true;
		}
	}
	return to == QP_RESET || to == QP_ERROR;
}

static bool values_fit(const struct qp_context *in, u32 set)
{
	u32 mtu = field_get(CONTEXT_MTU, in->mtu);

	return (!(set & SET_MTU) || (mtu >= SMALLEST_MTU && mtu <= LARGEST_MTU && powerof2(mtu))) &&
	       (!(set & SET_IRD) || in->ird <= MAX_READS) &&
	       (!(set & SET_ORD) || in->ord <= MAX_READS);
}

static void set_access(struct roce_qp_attr *attr, enum roce_access access, bool allowed)
{
	attr->access = (attr->access & ~access) | (allowed ? access : 0);
}

static void apply(struct roce_qp *roce, const struct qp_context *in, u32 set)
{
	struct roce_qp_attr *attr = &roce->attr;

	if (set & SET_QKEY)
		attr->qkey = in->qkey;
	if (set & SET_MTU)
		attr->mtu = field_get(CONTEXT_MTU, in->mtu);
	if (set & SET_PEER)
		attr->dest_qpn = field_get(CONTEXT_NUMBER, in->peer);
	if (set & SET_ACK_TIMER)
		attr->timeout = field_get(CONTEXT_TIMER, in->peer);
	if (set & SET_RNR_RETRIES)
		attr->rnr_retry = field_get(CONTEXT_RETRIES, in->peer);
	if (set & SET_RETRIES)
		attr->retry_count = field_get(CONTEXT_RETRIES, in->flow);
	if (set & SET_RNR_TIMER)
		attr->min_rnr_timer = field_get(CONTEXT_TIMER, in->flow);
	if (set & SET_IRD)
		attr->max_dest_rd_atomic = in->ird;
	if (set & SET_ORD)
		attr->max_rd_atomic = in->ord;
	if (set & SET_RQ_PSN)
		roce->rq_psn = field_get(CONTEXT_NUMBER, in->inbound);
	if (set & SET_SQ_PSN)
		roce->sq_psn = field_get(CONTEXT_NUMBER, in->outbound);
	if (set & SET_TAKES_READS)
		set_access(attr, ROCE_REMOTE_READ, in->flags & QP_TAKES_READS);
	if (set & SET_TAKES_WRITES)
		set_access(attr, ROCE_REMOTE_WRITE, in->flags & QP_TAKES_WRITES);
}

static void enter(struct qp *qp, enum qp_state state)
{
	qp->state = state;
	roce_qp_set_state(&qp->roce, engine_states[state]);
	if (state == QP_ERROR)
		sky_qp_fail(qp);
	if (state != QP_RESET)
		return;
	qp->failed = false;
	qp->sends_fetched = 0;
	qp->receives_fetched = 0;
	qp->sq.produced = 0;
	qp->sq.consumed = 0;
	qp->rq.produced = 0;
	qp->rq.consumed = 0;
}

enum status sky_qp_modify(struct call *call)
{
	const struct qp_context *in = &call->in.modify.context;
	struct qp *qp = sky_find(&sky.qps, in->qpn, "QP");
	u32 set = call->in.modify.set, needs = 0;
	enum qp_state to;

	if (!qp)
		return BAD_QP;
	to = set & SET_STATE ? field_get(CONTEXT_STATE, in->flags) : qp->state;
	if (!may_move(qp, to, &needs)) {
		forbid(RULE_QP_STATE, !sky.excused, "QP %u from state %u to %u", in->qpn, qp->state,
		       to);
		return BAD_TRANSITION;
	}
	/* The driver may not have heard of the failure yet. */
	if (qp->failed && to != QP_RESET && to != QP_ERROR)
		return BAD_TRANSITION;
	/* The in-tree driver marks the peer's QPN as given when it asks for the drained event. */
	if (tolerates(to == QP_SQD && set & SET_PEER))
		set &= ~SET_PEER;
	if (breaks(RULE_QP_ATTRIBUTES, needs & ~set || (set & SET_PEER && to != QP_RTR),
		   "QP %u goes to state %u with %#x, and needs %#x", in->qpn, to, set, needs) ||
	    breaks(RULE_PARAMETER, !values_fit(in, set), "QP %u: MTU or read depth", in->qpn) ||
	    breaks(RULE_OWN_MAC, qp->roce.type == ROCE_UD &&
		   memcmp(in->dmac, sky_board.mac, MAC_SIZE), "QP %u", in->qpn) ||
	    (set & SET_PATH && !sky_context_path(&call->in.modify, &qp->roce.attr.path)))
		return BAD_FIELD;
	apply(&qp->roce, in, set);
	if (set & SET_PATH)
		qp->priority = field_get(CONTEXT_PRIORITY, in->flow);
	if (to == QP_SQD && qp->state != QP_SQD)
		qp->tell_drained = in->flags & CONTEXT_TELL_DRAINED;
	enter(qp, to);
	call->out.halves[0] = qp->made.rq_order;
	call->out.halves[1] = qp->made.sq_order;
	call->out.halves[2] = qp->roce.attr.max_dest_rd_atomic;
	call->out.halves[3] = qp->roce.attr.max_rd_atomic;
	return DONE;
}

static void report_path(const struct qp *qp, struct qp_context *out)
{
	const struct roce_path *path = &qp->roce.attr.path;

	out->flags |= field_prep(CONTEXT_L3, sky_l3_type(path));
	out->inbound |= field_prep(CONTEXT_TOP_BYTE, path->hop_limit);
	out->outbound |= field_prep(CONTEXT_TOP_BYTE, path->traffic_class);
	out->flow |= path->flow_label | field_prep(CONTEXT_PRIORITY, qp->priority);
	out->vlan = path->has_vlan ? path->vlan_tci & GENMASK(11, 0) : 0;
	memcpy(out->dmac, path->dmac, MAC_SIZE);
	memcpy(out->sgid, path->sgid, sizeof(out->sgid));
	memcpy(out->dgid, path->dgid, sizeof(out->dgid));
	if (path->net == ROCE_V2_IPV4) {
		memcpy(out->sgid, path->sgid + 12, 4);
		memcpy(out->dgid, path->dgid + 12, 4);
	}
}

enum status sky_qp_query(struct call *call)
{
	const struct qp *qp = sky_find(&sky.qps, call->in.words[0], "QP");
	const struct roce_qp_attr *attr;
	const struct create_qp *made;
	enum qp_state state;

	if (!qp)
		return BAD_QP;
	attr = &qp->roce.attr;
	made = &qp->made;
	state = qp->failed ? QP_ERROR : qp->roce.draining ? QP_DRAINING : qp->state;
	call->out.context = (struct qp_context) {
		qp->roce.qpn, made->rq_order, made->sq_order, made->write_sges, made->send_sges,
		.flags = field_prep(CONTEXT_STATE, state) |
			 (made->flags & (QP_MAY_REGISTER | QP_KEY_ZERO)) |
			 (attr->access & ROCE_REMOTE_READ ? QP_TAKES_READS : 0) |
			 (attr->access & ROCE_REMOTE_WRITE ? QP_TAKES_WRITES : 0) |
			 (qp->tell_drained ? CONTEXT_TELL_DRAINED : 0),
		.receive_sges = made->receive_sges,
		.ird = attr->max_dest_rd_atomic, .ord = attr->max_rd_atomic,
		.rq_cq = made->rq_cq, .sq_cq = made->sq_cq,
		.inbound = qp->roce.rq_psn, .outbound = qp->roce.sq_psn,
		.peer = attr->dest_qpn | field_prep(CONTEXT_RETRIES, attr->rnr_retry) |
			field_prep(CONTEXT_TIMER, attr->timeout),
		.mtu = field_prep(CONTEXT_MTU, attr->mtu),
		.flow = field_prep(CONTEXT_RETRIES, attr->retry_count) |
			field_prep(CONTEXT_TIMER, attr->min_rnr_timer),
		.qkey = attr->qkey,
	};
	report_path(qp, &call->out.context);
	return DONE;
}
