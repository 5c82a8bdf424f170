// SPDX-License-Identifier: GPL-2.0
/* The completion fast path: CQEs become work completions, in place. */
#include <linux/if_vlan.h>

#include "bnxt_re.h"

/* The two directions number their statuses differently. */
static const u8 bnxt_re_send_status[] = {
	IB_WC_SUCCESS, IB_WC_BAD_RESP_ERR, IB_WC_LOC_LEN_ERR, IB_WC_LOC_QP_OP_ERR,
	IB_WC_LOC_PROT_ERR, IB_WC_GENERAL_ERR, IB_WC_REM_INV_REQ_ERR, IB_WC_REM_ACCESS_ERR,
	IB_WC_REM_OP_ERR, IB_WC_RNR_RETRY_EXC_ERR, IB_WC_RETRY_EXC_ERR, IB_WC_WR_FLUSH_ERR,
};

static const u8 bnxt_re_recv_status[] = {
	IB_WC_SUCCESS, IB_WC_LOC_ACCESS_ERR, IB_WC_LOC_LEN_ERR, IB_WC_LOC_PROT_ERR,
	IB_WC_LOC_QP_OP_ERR, IB_WC_GENERAL_ERR, IB_WC_REM_INV_REQ_ERR, IB_WC_WR_FLUSH_ERR,
	IB_WC_WR_FLUSH_ERR,
};

static enum ib_wc_status bnxt_re_status(const u8 *table, size_t size, u8 status)
{
	return status < size ? table[status] : IB_WC_GENERAL_ERR;
}

/* The CQE at @cursor, or NULL if the card has not written it on this lap. */
static __always_inline struct bnxt_re_cqe *bnxt_re_peek(const struct bnxt_re_cq *cq,
							const struct auxrdma_cursor *cursor)
{
	struct bnxt_re_cqe *cqe = auxrdma_buf_at(&cq->mem.buf, cursor->index * sizeof(*cqe));

	if (!auxrdma_cursor_is_new(cursor, READ_ONCE(cqe->type_phase), BNXT_RE_CQE_PHASE))
		return NULL;
	/* The card writes the phase last. */
	dma_rmb();
	return cqe;
}

static noinline void bnxt_re_report_bad_cqe(const struct bnxt_re_cq *cq,
					    const struct bnxt_re_cqe *cqe)
{
	ibdev_err_ratelimited(cq->base.ib.device, "CQ %u: dropped a CQE that fits no request: %32phN\n",
			      cq->id, cqe);
}

/*
 * A failed send, or a terminal CQE: the successes before it come first. Returns
 * false to see the CQE again when there is more room.
 */
static noinline bool bnxt_re_poll_stop(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe,
				       struct ib_wc **wc, const struct ib_wc *end, bool terminal)
{
	u64 handle = le64_to_cpu(cqe->send.handle);
	struct auxrdma_wq *sq = auxrdma_cq_find(&cq->base, handle, AUXRDMA_SEND);
	struct auxrdma_wq *wq = sq ?: auxrdma_cq_find(&cq->base, handle, AUXRDMA_RECV);
	u32 target = le16_to_cpu(cqe->send.tail);

	if (!wq)
		return true;

	if (sq && target != BNXT_RE_CQE_NO_INDEX && target >= sq->depth)
		target -= sq->depth;
	if (sq && target != sq->tail && auxrdma_wq_can_reach(sq, target)) {
		u32 good = terminal ? target : (target ?: sq->depth) - 1;

		*wc = auxrdma_wq_complete(sq, good, *wc, end);
		if (*wc == end && sq->tail != target)
			return false;
		if (!terminal)
			auxrdma_wq_complete_error(sq, (*wc)++,
						  bnxt_re_status(bnxt_re_send_status,
								 ARRAY_SIZE(bnxt_re_send_status),
								 cqe->status),
						  cqe->status);
	}
	auxrdma_qp_fail(auxrdma_qp(wq->qp));
	return true;
}

/* One CQE covers every send up to its index. Returns false as above. */
static __always_inline bool bnxt_re_poll_send(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe,
					      struct ib_wc **wc, const struct ib_wc *end)
{
	struct auxrdma_wq *sq;
	u32 target;

	sq = auxrdma_cq_find(&cq->base, le64_to_cpu(cqe->send.handle), AUXRDMA_SEND);
	if (unlikely(!sq))
		return true;

	/* Known drivers take the index modulo the depth, so it may reach the depth. */
	target = le16_to_cpu(cqe->send.tail);
	if (unlikely(target >= sq->depth))
		target -= sq->depth;
	if (unlikely(!auxrdma_wq_can_reach(sq, target))) {
		bnxt_re_report_bad_cqe(cq, cqe);
		return true;
	}
	*wc = auxrdma_wq_complete(sq, target, *wc, end);
	return sq->tail == target;
}

static bool bnxt_re_return_srq_tag(struct ib_srq *ibsrq, u32 tag, u64 *wr_id)
{
	guard(spinlock)(&bnxt_re_srq(ibsrq)->lock);
	return auxrdma_tag_return(&bnxt_re_srq(ibsrq)->tags, tag, wr_id);
}

/* A tag that the host has no interface for is the hypervisor's, and replies must not use it. */
static bool bnxt_re_vlan_is_ours(const struct ib_qp *qp, u16 vlan)
{
	guard(rcu)();
	return __vlan_find_dev_deep_rcu(auxrdma_dev(qp->device)->netdev, htons(ETH_P_8021Q), vlan);
}

static noinline void bnxt_re_decode_datagram(const struct bnxt_re_cqe *cqe, struct ib_wc *wc)
{
	static const u8 networks[] = {
		[BNXT_RE_ROCE_V1] = RDMA_NETWORK_ROCE_V1,
		[BNXT_RE_ROCE_V2_IPV4] = RDMA_NETWORK_IPV4,
		[BNXT_RE_ROCE_V2_IPV6] = RDMA_NETWORK_IPV6,
	};
	u16 vlan = le16_to_cpu(cqe->recv.vlan_tci) & VLAN_VID_MASK;
	u16 flags = le16_to_cpu(cqe->flags);

	wc->byte_len = le16_get_bits(cqe->recv.ud_length, BNXT_RE_CQE_UD_LENGTH);
	wc->src_qp = le32_get_bits(cqe->tag_qpn, BNXT_RE_CQE_QPN_HIGH) << 16 |
		     le16_to_cpu(cqe->recv.qpn_low);
	wc->wc_flags |= IB_WC_GRH;
	wc->slid = 0;
	wc->pkey_index = 0;
	wc->sl = 0;
	wc->dlid_path_bits = 0;
	wc->port_num = AUXRDMA_PORT;

	/* The card is known to describe the frame for the GSI QP only. */
	if (wc->qp->qp_type != IB_QPT_GSI)
		return;
	memcpy(wc->smac, cqe->recv.smac, ETH_ALEN);
	wc->network_hdr_type = networks[FIELD_GET(BNXT_RE_CQE_NETWORK, flags)];
	wc->wc_flags |= IB_WC_WITH_SMAC | IB_WC_WITH_NETWORK_HDR_TYPE;
	if (flags & BNXT_RE_CQE_VLAN && vlan && bnxt_re_vlan_is_ours(wc->qp, vlan)) {
		wc->vlan_id = vlan;
		wc->wc_flags |= IB_WC_WITH_VLAN;
	}
}

static noinline void bnxt_re_decode_recv_error(const struct bnxt_re_cqe *cqe, struct ib_wc *wc)
{
	/* The status was read once already, and must not turn into a success. */
	wc->status = bnxt_re_status(bnxt_re_recv_status, ARRAY_SIZE(bnxt_re_recv_status),
				    cqe->status) ?: IB_WC_GENERAL_ERR;
	wc->vendor_err = cqe->status;
	auxrdma_qp_fail(auxrdma_qp(wc->qp));
}

/* Returns whether it filled in @wc. */
static __always_inline bool bnxt_re_poll_recv(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe,
					      struct ib_wc *wc, bool datagram)
{
	u32 tag = le32_get_bits(cqe->tag_qpn, BNXT_RE_CQE_TAG);
	struct auxrdma_wq *rq;
	u16 flags;

	rq = auxrdma_cq_find(&cq->base, le64_to_cpu(cqe->recv.handle), AUXRDMA_RECV);
	if (unlikely(!rq))
		return false;

	/* With an SRQ the queue itself is always empty. */
	if (likely(tag == rq->tail && tag != auxrdma_wq_head(rq))) {
		wc->wr_id = rq->requests[tag].wr_id;
		auxrdma_wq_retire(rq, auxrdma_ring_next(tag, rq->depth));
	} else if (!rq->qp->srq || !bnxt_re_return_srq_tag(rq->qp->srq, tag, &wc->wr_id)) {
		bnxt_re_report_bad_cqe(cq, cqe);
		return false;
	}

	auxrdma_wc_init(wc, rq, wc->wr_id, IB_WC_RECV, le32_to_cpu(cqe->recv.length));
	flags = le16_to_cpu(cqe->flags);
	if (flags & BNXT_RE_CQE_IMM) {
		wc->wc_flags = IB_WC_WITH_IMM;
		wc->ex.imm_data = cpu_to_be32(le32_to_cpu(cqe->recv.key));
		if (!datagram && flags & BNXT_RE_CQE_WRITE)
			wc->opcode = IB_WC_RECV_RDMA_WITH_IMM;
	} else if (!datagram && flags & BNXT_RE_CQE_INV) {
		wc->wc_flags = IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = le32_to_cpu(cqe->recv.key);
	}
	if (datagram)
		bnxt_re_decode_datagram(cqe, wc);
	if (unlikely(cqe->status))
		bnxt_re_decode_recv_error(cqe, wc);
	return true;
}

/* Every CQ doorbell also tells the card how far we have read. */
static __always_inline void bnxt_re_ring_cq(struct bnxt_re_cq *cq, enum bnxt_re_db_type type,
					    u32 toggle)
{
	cq->credit = cq->slack;
	bnxt_re_ring(&cq->doorbell, type, bnxt_re_db_position(&cq->tail) | toggle);
}

static noinline int bnxt_re_poll_flushed(struct bnxt_re_cq *cq, struct ib_wc *wc, int budget)
{
	guard(spinlock)(&cq->base.flush_lock);
	return bnxt_re_peek(cq, &cq->tail) ? 0 : auxrdma_cq_flush(&cq->base, wc, budget);
}

/* The provider polls through the kernel once, to say that it has left a resized CQ's old ring. */
static noinline int bnxt_re_finish_resize(struct bnxt_re_cq *cq)
{
	guard(mutex)(&cq->resize_lock);
	bnxt_re_mem_free(bnxt_re_dev(cq->base.ib.device), &cq->old_mem);
	return 0;
}

/* Returns false to see @cqe again. */
static __always_inline bool bnxt_re_poll_one(struct bnxt_re_cq *cq, const struct bnxt_re_cqe *cqe,
					     struct ib_wc **wc, const struct ib_wc *end)
{
	u8 type = FIELD_GET(BNXT_RE_CQE_TYPE, cqe->type_phase);

	if (type == BNXT_RE_CQE_SEND && likely(!cqe->status))
		return bnxt_re_poll_send(cq, cqe, wc, end);

	if (likely(type == BNXT_RE_CQE_RECV_RC || type == BNXT_RE_CQE_RECV_UD)) {
		*wc += bnxt_re_poll_recv(cq, cqe, *wc, type == BNXT_RE_CQE_RECV_UD);
		return true;
	}

	if (type == BNXT_RE_CQE_SEND || type == BNXT_RE_CQE_TERMINAL) {
		/* A copy, so that the caller's pointer can stay in a register. */
		struct ib_wc *next = *wc;
		bool done = bnxt_re_poll_stop(cq, cqe, &next, end, type == BNXT_RE_CQE_TERMINAL);

		*wc = next;
		return done;
	}
	bnxt_re_report_bad_cqe(cq, cqe);
	return true;
}

int bnxt_re_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *first)
{
	struct bnxt_re_cq *cq = bnxt_re_cq(ibcq);
	const struct ib_wc *end = first + budget;
	struct ib_wc *wc = first;

	if (unlikely(ibcq->uobject))
		return bnxt_re_finish_resize(cq);

	guard(spinlock_irqsave)(&cq->base.lock);
	while (wc < end) {
		const struct bnxt_re_cqe *cqe = bnxt_re_peek(cq, &cq->tail);

		if (!cqe) {
			if (unlikely(auxrdma_cq_has_flush(&cq->base)))
				wc += bnxt_re_poll_flushed(cq, wc, end - wc);
			break;
		}
		if (unlikely(!bnxt_re_poll_one(cq, cqe, &wc, end)))
			break;
		auxrdma_cursor_advance(&cq->tail, cq->depth);
		if (unlikely(!--cq->credit))
			bnxt_re_ring_cq(cq, BNXT_RE_DB_CQ, 0);
	}
	return wc - first;
}

int bnxt_re_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct bnxt_re_cq *cq = bnxt_re_cq(ibcq);
	u32 toggle;

	guard(spinlock_irqsave)(&cq->base.lock);
	/* The card notifies at once if it has written beyond the index in the doorbell. */
	auxrdma_cq_arm(&cq->base);
	toggle = bnxt_re_db_toggle(READ_ONCE(cq->toggle));
	if ((flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED)
		bnxt_re_ring_cq(cq, BNXT_RE_DB_CQ_ARM_SOLICITED, toggle);
	else
		bnxt_re_ring_cq(cq, BNXT_RE_DB_CQ_ARM, toggle);
	return flags & IB_CQ_REPORT_MISSED_EVENTS &&
	       (bnxt_re_peek(cq, &cq->tail) || auxrdma_cq_has_flush(&cq->base));
}

/* No queue has handle 0, so polling passes over a scrubbed CQE. */
static void bnxt_re_scrub(struct bnxt_re_cqe *cqe, const struct auxrdma_wq *wq)
{
	u8 type = FIELD_GET(BNXT_RE_CQE_TYPE, cqe->type_phase);
	bool is_recv = type == BNXT_RE_CQE_RECV_RC || type == BNXT_RE_CQE_RECV_UD;
	__le64 *handle = is_recv ? &cqe->recv.handle : &cqe->send.handle;
	u64 lost_wr_id;

	if (le64_to_cpu(*handle) != wq->handle)
		return;
	*handle = 0;
	if (is_recv && wq->qp->srq)
		bnxt_re_return_srq_tag(wq->qp->srq, le32_get_bits(cqe->tag_qpn, BNXT_RE_CQE_TAG),
				       &lost_wr_id);
}

/* Drops what @wq has outstanding, and its QP's CQEs. The card has reset or destroyed the QP. */
void bnxt_re_forget_requests(struct auxrdma_wq *wq)
{
	struct auxrdma_cursor cursor;
	struct bnxt_re_cqe *cqe;
	struct bnxt_re_cq *cq;
	u32 left;

	if (!wq->cq)
		return;
	cq = bnxt_re_cq(&wq->cq->ib);

	guard(spinlock_irqsave)(&cq->base.lock);
	cursor = cq->tail;
	for (left = cq->depth; left && (cqe = bnxt_re_peek(cq, &cursor)); left--) {
		bnxt_re_scrub(cqe, wq);
		auxrdma_cursor_advance(&cursor, cq->depth);
	}
	auxrdma_wq_reset(wq);
}
