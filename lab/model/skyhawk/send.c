// SPDX-License-Identifier: GPL-2.0
/* The send queue. */
#include "skyhawk.h"

#define BLOCK	sizeof(struct segment)

bool sky_sq_doorbell(u32 page, u32 value)
{
	u32 qpn = field_get(BELL_ID, value) - FIRST_SQ_BELL, count = value >> 16;
	struct qp *qp = sky_find(&sky.qps, qpn, "send queue of QP");

	sky_board.doorbells[COUNT_SQ]++;
	if (!qp || !sky_qp_takes_doorbell(qp, page, QP_RTS) ||
	    !sky_ring_accept(&qp->sq, count, "the SQ of QP", qpn))
		return false;
	sky_wqe_trace(qp, &qp->sq, count, qpn);
	roce_qp_kick(&qp->roce);
	return true;
}

static u32 size_of(const struct wqe *wqe)
{
	return field_get(WQE_UNITS, wqe->control) * WQE_UNIT;
}

/* @first blocks come between the header and the payload, which only a read may go without. */
static bool decode_payload(const struct qp *qp, const struct wqe *wqe, u32 first,
			   struct roce_wr *wr)
{
	u32 before = (1 + first) * BLOCK;

	if (size_of(wqe) < before + (wr->opcode == ROCE_READ ? 0 : BLOCK))
		return false;
	if (field_get(WQE_PAYLOAD, wqe->control) != PAYLOAD_INLINE)
		return sky_wqe_segments(wqe, first, wr->sge, &wr->num_sge);
	if (wr->opcode == ROCE_READ || field_get(QP_TYPE, qp->made.shape) == TYPE_UD ||
	    size_of(wqe) - before != roundup(MAX(wqe->length, 1ull), BLOCK))
		return false;
	wr->flags |= ROCE_INLINE;
	wr->length = wqe->length;
	memcpy(wr->data, (const u8 *)wqe + before, wqe->length);
	return true;
}

static bool decode_message(const struct qp *qp, const struct wqe *wqe, struct roce_wr *wr)
{
	bool immediate = wqe->control & WQE_IMMEDIATE, invalidates = wqe->control & WQE_INVALIDATES;
	u32 opcode = field_get(WQE_OPCODE, wqe->control);
	const struct segment *remote = &wqe->segments[0];
	bool datagram = qp->roce.type == ROCE_UD;

	wr->imm = wqe->key;
	if (opcode == OP_SEND) {
		wr->opcode = immediate ? ROCE_SEND_IMM : invalidates ? ROCE_SEND_INV : ROCE_SEND;
		return !(invalidates && (immediate || datagram)) &&
		       decode_payload(qp, wqe, datagram, wr);
	}
	if (datagram || invalidates || (opcode != OP_WRITE && (opcode != OP_READ || immediate)))
		return false;
	wr->opcode = opcode == OP_READ ? ROCE_READ : immediate ? ROCE_WRITE_IMM : ROCE_WRITE;
	wr->remote_addr = join(remote->high, remote->low);
	wr->rkey = remote->key;
	return remote->length == wqe->length && decode_payload(qp, wqe, 1, wr);
}

static bool has_stale_words(const struct wqe *wqe)
{
	if (field_get(WQE_OPCODE, wqe->control) != OP_REGISTER)
		return wqe->tag;
	return wqe->tag & ~GRANT_ALL || wqe->region.reserved[0] || wqe->region.reserved[1];
}

static enum roce_status decode(const struct qp *qp, const struct wqe *wqe, struct roce_wr *wr)
{
	u32 opcode = field_get(WQE_OPCODE, wqe->control), qpn = qp->roce.qpn;
	bool sound = size_of(wqe) <= WQE_SIZE && !(size_of(wqe) % BLOCK) &&
		     !(wqe->control & (WQE_UNUSED_FLAGS | WQE_NEXT_UNITS));

	if (opcode == OP_REGISTER || opcode == OP_INVALIDATE) {
		wr->opcode = ROCE_LOCAL;
		memcpy(wr->data, wqe, sizeof(*wqe));
		sound &= size_of(wqe) == (opcode == OP_REGISTER ? 3 : 2) * BLOCK;
	} else {
		sound = sound && decode_message(qp, wqe, wr);
	}
	if (breaks(RULE_WQE_FORMAT, !sound, "QP %u: control word %#x with length %u", qpn,
		   wqe->control, wqe->length))
		return ROCE_LOCAL_OPERATION;
	/* The in-tree driver leaves in these words what the slot's last WQE had there. */
	forbid(RULE_WQE_RESERVED, has_stale_words(wqe) && !tolerates(true),
	       "QP %u: opcode %#x with a reserved word that is not 0", qpn, opcode);
	if (opcode == OP_REGISTER && !(qp->made.flags & QP_MAY_REGISTER)) {
		forbid(RULE_PRIVILEGE, !qp->sq_cq->page, "QP %u may not register", qpn);
		return ROCE_LOCAL_OPERATION;
	}
	if (qp->roce.type == ROCE_RC || wr->opcode == ROCE_LOCAL)
		return ROCE_OK;
	wr->ud.qpn = field_get(CONTEXT_NUMBER, wqe->datagram.qpn);
	wr->ud.qkey = wqe->datagram.qkey;
	return sky_av_path(qp, wqe, &wr->ud.path);
}

bool sky_next_send(struct roce_qp *roce, struct roce_wr *wr)
{
	struct qp *qp = qp_of(roce);
	struct wqe wqe;

	if (qp->failed || qp->sends_fetched == qp->sq.produced)
		return false;
	wr->cookie = qp->sends_fetched++;
	if (!sky_ring_read(&qp->sq, wr->cookie, &wqe)) {
		wr->status = ROCE_LOCAL_OPERATION;
		return true;
	}
	wr->flags = (wqe.control & WQE_SIGNALLED ? ROCE_SIGNALLED : 0) |
		    (wqe.control & WQE_SOLICITED ? ROCE_SOLICITED : 0) |
		    (wqe.control & WQE_FENCES ? ROCE_READ_FENCE : 0);
	wr->status = decode(qp, &wqe, wr);
	return true;
}

void sky_send_done(struct roce_qp *roce, const struct roce_wr *wr, enum roce_status status)
{
	struct qp *qp = qp_of(roce);

	if (status == ROCE_FLUSHED || qp->failed)
		return;
	sky_stat_send(qp, wr, status);
	if (!status && !(wr->flags & ROCE_SIGNALLED))
		return;
	qp->sq.consumed = wr->cookie + 1;
	sky_qp_complete(qp, (struct cqe){ { wr->cookie % qp->sq.entries, wr->length } }, status,
			false);
}
