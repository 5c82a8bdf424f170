// SPDX-License-Identifier: GPL-2.0
/* Making, moving and ending queue pairs. */
#include <rdma/bnxt_re-abi.h>

#include "bnxt_re.h"

/* The provider uses the same formulas for its rings. Returns the send ring's bytes. */
static size_t bnxt_re_qp_lay_out(struct bnxt_re_qp *qp, const struct bnxt_re_ucontext *user)
{
	struct bnxt_re_dev *dev = bnxt_re_dev(qp->base.ib.device);
	u32 most = dev->base.limits.max_qp_wr + 1;
	struct ib_qp_cap *cap = &qp->base.cap;

	/* Every WQE has full size, whatever was asked for. */
	cap->max_send_sge = BNXT_RE_MAX_SGE;
	if (cap->max_inline_data)
		cap->max_inline_data = BNXT_RE_MAX_INLINE;

	qp->sq_depth = bnxt_re_user_depth(user, cap->max_send_wr + 1 + BNXT_RE_SQ_SPARE,
					  most + BNXT_RE_SQ_SPARE);
	if (!qp->base.ib.srq)
		qp->rq_depth = bnxt_re_user_depth(user, cap->max_recv_wr + 1, most);
	qp->table_offset = qp->sq_depth * sizeof(struct bnxt_re_wqe);
	qp->forced_flags = qp->base.signal_all ? IB_SEND_SIGNALED : 0;

	if (qp->base.ib.qp_type != IB_QPT_RC) {
		qp->transport = BNXT_RE_ON_UD;
		return qp->table_offset;
	}
	qp->transport = BNXT_RE_ON_RC;
	if (!dev->has.msn_table) {
		qp->retry_table = BNXT_RE_PSN_TABLE;
		return qp->table_offset + qp->sq_depth * sizeof(struct bnxt_re_psn_entry);
	}
	qp->retry_table = BNXT_RE_MSN_TABLE;
	qp->msn_mask = roundup_pow_of_two(qp->sq_depth) - 1;
	return qp->table_offset + (qp->msn_mask + 1) * sizeof(__le64);
}

/* Here and below, bnxt_re_qp_free() cleans up after a failure. */
static int bnxt_re_qp_create_rings(struct bnxt_re_qp *qp, const struct bnxt_re_ucontext *user,
				   const struct bnxt_re_qp_req *request)
{
	struct bnxt_re_dev *dev = bnxt_re_dev(qp->base.ib.device);
	u32 reads = dev->base.limits.max_qp_rd_atom;
	size_t sq_size = bnxt_re_qp_lay_out(qp, user);
	int err;

	err = bnxt_re_ring_create(dev, &qp->sq_mem, user ? &request->qpsva : NULL, sq_size);
	if (!err && qp->rq_depth)
		err = bnxt_re_ring_create(dev, &qp->rq_mem, user ? &request->qprva : NULL,
					  qp->rq_depth * sizeof(struct bnxt_re_wqe));
	if (err || qp->transport != BNXT_RE_ON_RC)
		return err;

	return auxrdma_dma_alloc(&dev->base, &qp->outbound_reads,
				 PAGE_ALIGN(BNXT_RE_OUTBOUND_ENTRIES(reads) *
					    BNXT_RE_READ_ENTRY_SIZE)) ?:
	       auxrdma_dma_alloc(&dev->base, &qp->inbound_reads,
				 PAGE_ALIGN(BNXT_RE_INBOUND_ENTRIES(reads) *
					    BNXT_RE_READ_ENTRY_SIZE));
}

/* CQEs name a kernel QP by a small number, which polling checks, and never by its address. */
static int bnxt_re_qp_attach(struct bnxt_re_qp *qp, const struct ib_qp_init_attr *attr)
{
	int handle = ida_alloc_min(&bnxt_re_dev(qp->base.ib.device)->qp_handles, 1, GFP_KERNEL);
	const struct ib_qp_cap *cap = &qp->base.cap;

	if (handle < 0)
		return handle;
	qp->handle = handle;
	return auxrdma_wq_attach(&qp->base.sq, attr->send_cq, handle, qp->sq_depth,
				 cap->max_send_wr) ?:
	       auxrdma_wq_attach(&qp->base.rq, attr->recv_cq, handle, qp->rq_depth,
				 cap->max_recv_wr);
}

static void bnxt_re_qp_free(struct bnxt_re_qp *qp, bool card_has_rings)
{
	struct bnxt_re_dev *dev = bnxt_re_dev(qp->base.ib.device);

	bnxt_re_forget_requests(&qp->base.sq);
	bnxt_re_forget_requests(&qp->base.rq);
	auxrdma_qp_destroy(&qp->base);
	/* The handle stays too, or the QP's CQEs would be taken for its next owner's. */
	if (card_has_rings)
		return;

	if (qp->handle)
		ida_free(&dev->qp_handles, qp->handle);
	auxrdma_dma_free(&dev->base, &qp->inbound_reads);
	auxrdma_dma_free(&dev->base, &qp->outbound_reads);
	bnxt_re_mem_free(dev, &qp->rq_mem);
	bnxt_re_mem_free(dev, &qp->sq_mem);
}

static u32 bnxt_re_qp_flags(const struct bnxt_re_qp *qp, bool is_user)
{
	/* Either privilege would let a process reach any memory that the card can. */
	u32 flags = is_user ? 0 : BNXT_RE_QP_ALLOW_DMA_LKEY | BNXT_RE_QP_ALLOW_FAST_REG;

	if (qp->base.ib.srq)
		flags |= BNXT_RE_QP_USES_SRQ;
	if (qp->base.signal_all)
		flags |= BNXT_RE_QP_SIGNAL_ALL;
	if (bnxt_re_dev(qp->base.ib.device)->has.traffic_stats)
		flags |= BNXT_RE_QP_TRAFFIC_STATS;
	return flags;
}

static int bnxt_re_qp_enter(struct bnxt_re_qp *qp, const struct ib_qp_init_attr *attr,
			    struct bnxt_re_ucontext *user, u64 handle, u32 *qpn)
{
	int page = bnxt_re_doorbell_page(user);
	struct ib_qp *ibqp = &qp->base.ib;
	struct bnxt_re_create_qp request = {
		.cmd = BNXT_RE_CMD(BNXT_RE_CREATE_QP, request),
		.handle = cpu_to_le64(handle),
		.flags = cpu_to_le32(bnxt_re_qp_flags(qp, user)),
		.type = bnxt_re_qp_type(ibqp),
		.sq_levels = qp->sq_mem.levels,
		.rq_levels = qp->rq_mem.levels,
		.doorbell_page = cpu_to_le32(page),
		.sq_depth = cpu_to_le32(qp->sq_depth),
		.rq_depth = cpu_to_le32(qp->rq_depth),
		.sq_sges = cpu_to_le16(BNXT_RE_MAX_SGE),
		.rq_sges = cpu_to_le16(ibqp->srq ? 0 : BNXT_RE_MAX_SGE),
		.send_cq = cpu_to_le32(bnxt_re_cq(attr->send_cq)->id),
		.recv_cq = cpu_to_le32(bnxt_re_cq(attr->recv_cq)->id),
		.srq = cpu_to_le32(ibqp->srq ? bnxt_re_srq(ibqp->srq)->id : 0),
		.pd = cpu_to_le32(bnxt_re_pd(ibqp->pd)->id),
		.sq_pages = cpu_to_le64(qp->sq_mem.addr),
		.rq_pages = cpu_to_le64(qp->rq_mem.addr),
		.inbound_reads = cpu_to_le64(qp->inbound_reads.addr),
		.outbound_reads = cpu_to_le64(qp->outbound_reads.addr),
	};

	return page < 0 ? page : bnxt_re_create(bnxt_re_dev(ibqp->device), &request, qpn);
}

static void bnxt_re_qp_count(const struct ib_qp *qp, void (*step)(struct auxrdma_gauge *))
{
	struct auxrdma_gauge *gauges = bnxt_re_dev(qp->device)->counters.gauges;

	step(&gauges[BNXT_RE_QPS]);
	if (qp->qp_type != IB_QPT_GSI)
		step(&gauges[qp->qp_type == IB_QPT_RC ? BNXT_RE_RC_QPS : BNXT_RE_UD_QPS]);
}

static int bnxt_re_qp_publish(struct bnxt_re_qp *qp, u32 qpn, struct ib_udata *udata)
{
	struct bnxt_re_qp_resp reply = { .qpid = qpn };
	int err;

	if (!FIELD_FIT(BNXT_RE_DB_ID, qpn))
		return -EIO;
	qp->sq_doorbell = bnxt_re_doorbell(bnxt_re_dev(qp->base.ib.device), qpn);
	qp->rq_doorbell = qp->sq_doorbell;

	err = udata ? auxrdma_write_udata(udata, &reply, sizeof(reply), sizeof(reply.qpid)) : 0;
	return err ?: auxrdma_qp_publish(&qp->base, qpn);
}

/* rdma-core 56 leaves the rest of the request uninitialised. It concerns variable WQEs only. */
static int bnxt_re_read_qp_request(struct ib_udata *udata, struct bnxt_re_qp_req *request)
{
	size_t known = offsetofend(struct bnxt_re_qp_req, qp_handle);

	return udata->inlen < known ? -EINVAL : ib_copy_from_udata(request, udata, known);
}

int bnxt_re_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct bnxt_re_ucontext *user = bnxt_re_caller(udata);
	struct bnxt_re_qp *qp = bnxt_re_qp(ibqp);
	struct bnxt_re_qp_req request = {};
	bool card_has_rings = false;
	int err;
	u32 qpn;

	err = user ? bnxt_re_read_qp_request(udata, &request) : 0;
	err = err ?: auxrdma_qp_init(&qp->base, attr);
	if (err)
		return err;

	err = bnxt_re_qp_create_rings(qp, user, &request);
	if (!err && !user)
		err = bnxt_re_qp_attach(qp, attr);
	err = err ?: bnxt_re_qp_enter(qp, attr, user, user ? request.qp_handle : qp->handle, &qpn);
	if (err)
		goto free;
	err = bnxt_re_qp_publish(qp, qpn, udata);
	if (err)
		goto destroy;

	attr->cap = qp->base.cap;
	bnxt_re_qp_count(ibqp, auxrdma_gauge_up);
	return 0;

destroy:
	card_has_rings = bnxt_re_destroy(bnxt_re_dev(ibqp->device), BNXT_RE_DESTROY_QP, qpn);
free:
	bnxt_re_qp_free(qp, card_has_rings);
	return err;
}

int bnxt_re_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct bnxt_re_qp *qp = bnxt_re_qp(ibqp);

	auxrdma_qp_unpublish(&qp->base);
	bnxt_re_qp_free(qp, bnxt_re_destroy(bnxt_re_dev(ibqp->device), BNXT_RE_DESTROY_QP,
					    ibqp->qp_num));
	bnxt_re_qp_count(ibqp, auxrdma_gauge_down);
	return 0;
}

/* The host numbers the packets for the retry table, so it follows the PSN and the MTU. */
static void bnxt_re_qp_follow(struct bnxt_re_qp *qp, const struct auxrdma_qp_change *change)
{
	const struct ib_qp_attr *attr = &change->to.attr;

	guard(spinlock_irqsave)(&qp->base.sq.lock);
	if (change->from == IB_QPS_RESET)
		qp->msn = 0;
	if (attr->qp_state == IB_QPS_RTR)
		qp->mtu_shift = ilog2(ib_mtu_enum_to_int(attr->path_mtu));
	if (change->mask & IB_QP_SQ_PSN)
		qp->psn = attr->sq_psn & BNXT_RE_PSN_MASK;
}

int bnxt_re_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct bnxt_re_dev *dev = bnxt_re_dev(ibqp->device);
	struct bnxt_re_qp *qp = bnxt_re_qp(ibqp);
	struct bnxt_re_modify_qp request;
	struct auxrdma_qp_change change;
	int err;

	guard(mutex)(&qp->base.mutex);
	err = auxrdma_qp_plan(&qp->base, attr, mask, &change);
	if (err)
		return err;

	if (auxrdma_qp_needs_card(&qp->base, &change)) {
		bnxt_re_encode_modify(qp, &change, bnxt_re_first_gid(dev), &request);
		err = bnxt_re_cmd(dev, &request, NULL, true);
		/* Asked again, since the card may have died during the command. */
		if (err && auxrdma_qp_needs_card(&qp->base, &change))
			return err;
	}

	bnxt_re_qp_follow(qp, &change);
	auxrdma_qp_commit(&qp->base, &change);
	if (change.to.attr.qp_state == IB_QPS_RESET) {
		bnxt_re_forget_requests(&qp->base.sq);
		bnxt_re_forget_requests(&qp->base.rq);
	}
	return 0;
}

int bnxt_re_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		     struct ib_qp_init_attr *init_attr)
{
	struct bnxt_re_dev *dev = bnxt_re_dev(ibqp->device);
	struct auxrdma_qp *qp = auxrdma_qp(ibqp);
	struct bnxt_re_id_cmd request = {
		.cmd = BNXT_RE_CMD(BNXT_RE_QUERY_QP, request),
		.id = cpu_to_le32(ibqp->qp_num),
	};
	struct bnxt_re_qp_context context;
	int err;

	guard(mutex)(&qp->mutex);
	err = bnxt_re_query(dev, &request.cmd, &context, sizeof(context));
	auxrdma_qp_query(qp, attr, init_attr);
	if (err)
		return auxrdma_dev_is_dead(&dev->base) ? 0 : err;

	/* A user's QP can stop without the kernel hearing of it. */
	if (attr->qp_state != IB_QPS_ERR)
		attr->qp_state = min_t(u8, FIELD_GET(BNXT_RE_QP_STATE, context.state), IB_QPS_ERR);
	attr->cur_qp_state = attr->qp_state;
	attr->rq_psn = le32_to_cpu(context.rq_psn) & BNXT_RE_PSN_MASK;
	attr->sq_psn = le32_to_cpu(context.sq_psn) & BNXT_RE_PSN_MASK;
	return 0;
}
