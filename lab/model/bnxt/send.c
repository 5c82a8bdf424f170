// SPDX-License-Identifier: GPL-2.0
/* The send queue, with the table that the host keeps for retransmission. */
#include "bnxt.h"

static const char psn_layout[] =
	"start_psn:24:psn opcode:8 next_psn:24:psn flags:8 start_idx:16 rsvd:48";
static const char msn_layout[] = "start_psn:24:psn next_psn:24:psn start_idx:16";

static u64 table_offset(const struct qp *qp)
{
	return (u64)qp->sq.size * WQE_SIZE;
}

u64 sq_bytes(const struct qp *qp)
{
	if (qp->type != QP_RC)
		return table_offset(qp);
	return table_offset(qp) + (qp->msn_size ? qp->msn_size * sizeof(u64) :
						  qp->sq.size * sizeof(struct psn_entry));
}

/* In the error state the stock driver rings for entries that it never wrote. */
void sq_doorbell(const struct doorbell *doorbell)
{
	struct qp *qp = find_object(&card.qps, doorbell->queue, "QP");
	u32 count;

	if (!qp || !doorbell_from(doorbell, qp->page) || qp->roce.state == ROCE_ERROR)
		return;
	count = ring_produced(&qp->sq, doorbell);
	if (breaks(RULE_SQ_SPARE, count > ring_room(&qp->sq) - SQ_SPARE,
		   "QP %u has %u requests in a ring of %u", qp->roce.qpn,
		   ring_used(&qp->sq) + count, qp->sq.size))
		return;
	qp->sq.producer = ring_advance(&qp->sq, qp->sq.producer, count);
	qp->psns_unknown |= count && qp->roce.state < ROCE_RTS;
	roce_qp_kick(&qp->roce);
}

/* What is wrong with a WQE whatever the consumer asked for, or NULL. */
static const char *malformation(const struct wqe *wqe)
{
	const struct wqe_format *format = wqe_format(wqe->type);
	u32 length = 0;

	if (!format || wqe->type == WQE_RECV || wqe->flags & WQE_UNKNOWN_FLAGS)
		return "an unknown type or flag";
	if (wqe->type > WQE_READ)
		return NULL;
	if (wqe->slots < WQE_HEADER_SLOTS || wqe->slots > WQE_SLOTS)
		return "an impossible size";
	if (wqe->flags & WQE_INLINE)
		return wqe->slots == WQE_HEADER_SLOTS + howmany((u64)wqe->send.length, SLOT_SIZE) ?
		       NULL : "a size that does not fit its inline data";
	for (unsigned int i = 0; i < wqe_sges(wqe); i++)
		length += wqe->sges[i].length;
	return length == wqe->send.length ? NULL : "a length that is not the sum of its SGEs";
}

static enum roce_status decode_datagram(const struct qp *qp, const struct wqe *wqe,
					struct roce_wr *wr)
{
	const struct ah *ah = table_get(&card.ahs, wqe->send.ah & WQE_AH);

	if (wqe->type > WQE_SEND_IMM || !ah || ah->pd != qp->pd)
		return ROCE_LOCAL_OPERATION;
	wr->ud.path = ah->path;
	wr->ud.qpn = wqe->send.dest_qp & WQE_DEST_QP;
	wr->ud.qkey = wqe->send.qkey;
	return ROCE_OK;
}

static enum roce_status decode(const struct qp *qp, const struct wqe *wqe, struct roce_wr *wr)
{
	wr->opcode = wqe_format(wqe->type)->opcode;
	wr->flags = (wqe->flags & WQE_SIGNAL || qp->flags & QP_SIGNAL_ALL ? ROCE_SIGNALLED : 0) |
		    (wqe->flags & WQE_SOLICIT ? ROCE_SOLICITED : 0) |
		    (wqe->flags & WQE_READ_FENCE ? ROCE_READ_FENCE : 0) |
		    (wqe->flags & WQE_FULL_FENCE ? ROCE_FULL_FENCE : 0);
	wr->num_sge = wqe_copy_sges(wqe, wr->sge);
	if (wr->opcode == ROCE_LOCAL) {
		memcpy(wr->data, wqe, sizeof(*wqe));
	} else if (wqe->type > WQE_READ) {
		wr->rkey = wqe->key;
		wr->remote_addr = wqe->atomic.address;
		wr->swap_add = wqe->atomic.swap_add;
		wr->compare = wqe->type == WQE_COMPARE_SWAP ? wqe->atomic.compare : 0;
	} else {
		wr->imm = wqe->key;
		wr->rkey = wqe->rdma.key;
		wr->remote_addr = wqe->rdma.address;
	}
	if (wqe->flags & WQE_INLINE) {
		if (wqe->type >= WQE_READ)
			return ROCE_LOCAL_OPERATION;
		wr->flags |= ROCE_INLINE;
		wr->length = wqe->send.length;
		memcpy(wr->data, wqe->data, wr->length);
	}
	return qp->type == QP_RC ? ROCE_OK : decode_datagram(qp, wqe, wr);
}

/* What a table entry has to say of one WQE. */
struct expectation {
	u32 index;
	u32 first;
	u32 next;
};

/* The kernel counts the start in slots and the stock provider in WQEs, so either must do. */
static bool matches(const struct expectation *want, u32 first, u32 next, u16 start)
{
	return first == want->first && next == want->next &&
	       (start == want->index || start == (u16)(want->index * WQE_SLOTS));
}

static void trace_entry(const char *name, const struct qp *qp, u32 index, const char *layout,
			const void *entry)
{
	trace_begin("TABLE", name);
	trace_value("queue", "qp", qp->roce.qpn);
	trace_value("slot", NULL, index);
	trace_fields(layout, entry);
	trace_end();
}

/* The stock provider puts the verbs' opcode where the kernel puts the WQE's type. */
static void check_psn_entry(struct qp *qp, const struct expectation *want, u8 type)
{
	struct psn_entry entry;

	if (!pages_copy(&qp->sq.pages, table_offset(qp) + want->index * sizeof(entry), &entry,
			NULL, sizeof(entry)))
		return;
	if (trace_file)
		trace_entry("PSN", qp, want->index, psn_layout, &entry);
	breach_if(!matches(want, entry.first & PSN_NUMBER, entry.next, entry.start) ||
		  (qp->page == KERNEL_PAGE && field_get(PSN_WQE_TYPE, entry.first) != type),
		  &bnxt_rules[RULE_PSN_TABLE],
		  "QP %u, WQE %u of type %u runs from PSN %#x to %#x, but its entry is %#x %#x %#x",
		  qp->roce.qpn, want->index, type, want->first, want->next, entry.first, entry.next,
		  entry.start);
}

static bool msn_entry_matches(struct qp *qp, const struct expectation *want, u64 *entry)
{
	return pages_copy(&qp->sq.pages, table_offset(qp) + qp->msn * sizeof(*entry), entry, NULL,
			  sizeof(*entry)) &&
	       matches(want, field_get(MSN_FIRST, *entry), field_get(MSN_NEXT, *entry),
		       field_get(MSN_START, *entry));
}

/* After a reset the table starts again at 0, or goes on where the poster had got to. */
static void find_msn(struct qp *qp, const struct expectation *want)
{
	u32 last = qp->msn;
	u64 entry;

	for (u32 ahead = 0; ahead <= qp->msn_size; ahead++) {
		qp->msn = ahead ? (last + ahead - 1) % qp->msn_size : 0;
		if (msn_entry_matches(qp, want, &entry))
			return;
	}
}

static void check_msn_entry(struct qp *qp, const struct expectation *want)
{
	u64 entry = 0;
	bool good = msn_entry_matches(qp, want, &entry);

	if (qp->msn_unknown && !good) {
		find_msn(qp, want);
		good = msn_entry_matches(qp, want, &entry);
	}
	if (trace_file)
		trace_entry("MSN", qp, qp->msn, msn_layout, &entry);
	breach_if(!good, &bnxt_rules[RULE_MSN_TABLE],
		  "QP %u, WQE %u runs from PSN %#x to %#x, but entry %u is %#llx", qp->roce.qpn,
		  want->index, want->first, want->next, qp->msn, entry);
	qp->msn = (qp->msn + 1) % qp->msn_size;
	qp->msn_unknown = false;
}

/* A local operation uses no PSN. It has a PSN entry, but no MSN entry. */
static void check_table(struct qp *qp, const struct wqe *wqe, u32 index, bool local)
{
	u32 length = wqe->type > WQE_READ ? 0 : wqe->send.length;
	u32 packets = local ? 0 : roce_packets(length, qp->roce.attr.mtu);
	struct expectation want = {
		index, qp->roce.sq_psn, (qp->roce.sq_psn + packets) & ROCE_PSN_MASK,
	};

	if (!qp->msn_size)
		check_psn_entry(qp, &want, wqe->type);
	else if (!local)
		check_msn_entry(qp, &want);
}

static bool has_bad_length(const struct wqe *wqe)
{
	if (wqe->type <= WQE_READ)
		return wqe->send.length > ROCE_MAX_MESSAGE;
	return wqe_sges(wqe) && wqe->sges[0].length != sizeof(u64);
}

bool sq_next(struct roce_qp *roce, struct roce_wr *wr)
{
	struct qp *qp = to_qp(roce);
	u32 index = qp->fetched % qp->sq.size;
	const char *fault;
	struct wqe wqe;

	if (qp->fetched == qp->sq.producer || qp->must_fail)
		return false;
	qp->fetched = ring_advance(&qp->sq, qp->fetched, 1);
	wr->status = ROCE_LOCAL_OPERATION;
	if (!ring_read(&qp->sq, index, &wqe))
		return true;
	if (trace_file)
		trace_wqe(&wqe, "qp", roce->qpn, index);
	/* A user can write anything to its ring. */
	fault = malformation(&wqe);
	if (fault)
		breach_if(qp->page == KERNEL_PAGE, &bnxt_rules[RULE_WQE_FORMAT],
			  "QP %u, WQE %u of type %u has %s", roce->qpn, index, wqe.type, fault);
	else
		wr->status = decode(qp, &wqe, wr);
	/* The QP is bound to fail now, and the PSNs of what follows no longer matter. */
	qp->psns_unknown |= wr->status || has_bad_length(&wqe);
	if (qp->type == QP_RC && !qp->psns_unknown)
		check_table(qp, &wqe, index, wr->opcode == ROCE_LOCAL);
	return true;
}

static void post_cqe(struct qp *qp, u32 position, u8 status)
{
	struct cqe cqe = { .send = { qp->handle, position % qp->sq.size }, .status = status };

	qp_complete(qp, qp->send_cq, CQE_SEND, &cqe, false);
}

void sq_post_owed_cqe(struct qp *qp)
{
	if (!qp->owes_cqe)
		return;
	qp->owes_cqe = false;
	post_cqe(qp, qp->owed_position, 0);
}

/* A CQE gives the index after its WQE, and stands for all the WQEs before it. */
void sq_done(struct roce_qp *roce, const struct roce_wr *wr, enum roce_status status)
{
	static const u8 codes[] = {
		[ROCE_BAD_RESPONSE] = 1, [ROCE_LOCAL_LENGTH] = 2, [ROCE_LOCAL_OPERATION] = 3,
		[ROCE_LOCAL_PROTECTION] = 4, [ROCE_LOCAL_ACCESS] = 4, [ROCE_MEMORY_MANAGEMENT] = 5,
		[ROCE_REMOTE_INVALID_REQUEST] = 6, [ROCE_REMOTE_ACCESS] = 7,
		[ROCE_REMOTE_OPERATION] = 8, [ROCE_RNR_RETRY_EXCEEDED] = 9,
		[ROCE_RETRY_EXCEEDED] = 10,
	};
	struct qp *qp = to_qp(roce);

	if (status == ROCE_FLUSHED)
		return;
	qp->sq.consumer = ring_advance(&qp->sq, qp->sq.consumer, 1);
	if (status) {
		card.send_errors[status]++;
		sq_post_owed_cqe(qp);
		post_cqe(qp, qp->sq.consumer, codes[status]);
		/* The drivers know no SQE state: to them a failed datagram fails the QP. */
		qp->must_fail = true;
		qp_defer(qp);
	} else if (wr->flags & ROCE_SIGNALLED) {
		qp->owes_cqe = true;
		qp->owed_position = qp->sq.consumer;
		if (board.coalesce)
			qp_defer(qp);
		else
			sq_post_owed_cqe(qp);
	}
}
