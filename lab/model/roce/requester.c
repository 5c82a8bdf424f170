// SPDX-License-Identifier: GPL-2.0
/*
 * The send queue: requests out, acknowledgements and read data in, go-back-N.
 * Sequence numbers here are PSNs that never wrap; the wire has their low bits.
 */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define RNR_RETRY_FOREVER	7
#define MAX_BACKOFF		5

struct request {
	struct request *next;
	struct roce_wr wr;
	uint64_t first;
	uint32_t packets;	/* PSNs: none for a local request */
	bool started;
};

struct roce_requester {
	struct request *oldest, *newest;
	struct request *cursor;	/* to transmit from; NULL once all is out */
	uint64_t unacked;	/* the oldest packet that is not acknowledged */
	uint64_t next;		/* to transmit; falls back to unacked on a retry */
	uint64_t unsent;	/* the first that has never been transmitted */
	unsigned int reads;	/* reads and atomics under way */
	unsigned int retries, rnr_retries;	/* since the last progress */
	bool recovering;	/* further signs of the same loss are ignored */
	bool rnr_wait;
	uint64_t deadline;	/* of the RNR wait or the ACK time-out; 0 if none */
};

static const struct {
	unsigned int kind, on_last;
	enum roce_counter counter;
} operations[] = {
	[ROCE_SEND]		= { PKT_SEND, 0, ROCE_TX_SENDS },
	[ROCE_SEND_IMM]		= { PKT_SEND, PKT_IMM, ROCE_TX_SENDS },
	[ROCE_SEND_INV]		= { PKT_SEND, PKT_INV, ROCE_TX_SENDS },
	[ROCE_WRITE]		= { PKT_WRITE, 0, ROCE_TX_WRITES },
	[ROCE_WRITE_IMM]	= { PKT_WRITE, PKT_IMM, ROCE_TX_WRITES },
	[ROCE_READ]		= { PKT_READ, 0, ROCE_TX_READS },
	[ROCE_COMPARE_SWAP]	= { PKT_SWAP, 0, ROCE_TX_ATOMICS },
	[ROCE_FETCH_ADD]	= { PKT_ADD, 0, ROCE_TX_ATOMICS },
};

static bool is_atomic(const struct roce_wr *wr)
{
	return wr->opcode == ROCE_COMPARE_SWAP || wr->opcode == ROCE_FETCH_ADD;
}

static bool returns_data(const struct roce_wr *wr)
{
	return wr->opcode == ROCE_READ || is_atomic(wr);
}

static uint64_t end_of(const struct request *request)
{
	return request->first + request->packets;
}

struct roce_requester *roce_requester_new(void)
{
	return roce_alloc(sizeof(struct roce_requester));
}

void roce_requester_start(struct roce_qp *qp)
{
	qp->sq_psn &= ROCE_PSN_MASK;
	qp->req->unacked = qp->sq_psn;
	qp->req->next = qp->sq_psn;
	qp->req->unsent = qp->sq_psn;
}

static void complete_oldest(struct roce_qp *qp, enum roce_status status)
{
	struct roce_requester *req = qp->req;
	struct request *request = req->oldest;

	req->oldest = request->next;
	if (req->cursor == request)
		req->cursor = request->next;
	if (request->started && returns_data(&request->wr))
		req->reads--;
	if (qp->state != ROCE_RESET)
		qp->engine->ops->send_done(qp, &request->wr, status);
	free(request);
}

void roce_requester_clear(struct roce_qp *qp)
{
	while (qp->req->oldest)
		complete_oldest(qp, ROCE_FLUSHED);
	memset(qp->req, 0, sizeof(*qp->req));
}

static void fail_oldest(struct roce_qp *qp, enum roce_status status)
{
	qp->state = qp->type == ROCE_UD ? ROCE_SQE : ROCE_ERROR;
	complete_oldest(qp, status);
	if (qp->type == ROCE_UD)
		roce_requester_clear(qp);
	else
		roce_fail(qp);
}

/* Completes what is finished. A failed request waits for those before it. */
static void retire(struct roce_qp *qp)
{
	struct roce_requester *req = qp->req;

	while (req->oldest) {
		if (req->oldest->wr.status)
			fail_oldest(qp, req->oldest->wr.status);
		else if (req->oldest->started && req->unacked >= end_of(req->oldest))
			complete_oldest(qp, ROCE_OK);
		else
			break;
	}
}

static enum roce_status measure(const struct roce_qp *qp, struct roce_wr *wr)
{
	uint64_t length = wr->length;

	if (wr->opcode > ROCE_LOCAL || wr->num_sge > ROCE_MAX_SGE)
		return ROCE_LOCAL_OPERATION;
	if (wr->opcode == ROCE_LOCAL)
		return ROCE_OK;
	if (qp->type == ROCE_UD && wr->opcode != ROCE_SEND && wr->opcode != ROCE_SEND_IMM)
		return ROCE_LOCAL_OPERATION;
	if (returns_data(wr) && (!qp->attr.max_rd_atomic || (wr->flags & ROCE_INLINE)))
		return ROCE_LOCAL_OPERATION;
	if (!(wr->flags & ROCE_INLINE))
		length = roce_sge_total(wr->sge, wr->num_sge);
	else if (length > ROCE_MAX_INLINE)
		return ROCE_LOCAL_LENGTH;
	if (length > (qp->type == ROCE_UD ? qp->attr.mtu : ROCE_MAX_MESSAGE) ||
	    (is_atomic(wr) && length != sizeof(uint64_t)))
		return ROCE_LOCAL_LENGTH;
	wr->length = length;
	return ROCE_OK;
}

static bool fetch(struct roce_qp *qp)
{
	struct roce_requester *req = qp->req;
	struct roce_wr wr = {};
	struct request *request;

	if (qp->state != ROCE_RTS || !qp->engine->ops->next_send(qp, &wr))
		return false;
	if (!wr.status)
		wr.status = measure(qp, &wr);
	request = roce_alloc(sizeof(*request));
	request->wr = wr;
	request->first = req->unsent;
	if (!wr.status && wr.opcode != ROCE_LOCAL)
		request->packets = roce_packets(wr.length, qp->attr.mtu);
	qp->sq_psn = end_of(request) & ROCE_PSN_MASK;
	if (req->oldest)
		req->newest->next = request;
	else
		req->oldest = request;
	req->newest = request;
	req->cursor = request;
	return true;
}

static bool must_wait(const struct roce_qp *qp, const struct request *request)
{
	const struct roce_requester *req = qp->req;
	const struct roce_wr *wr = &request->wr;

	return ((wr->flags & ROCE_FULL_FENCE) && request != req->oldest) ||
	       ((wr->flags & ROCE_READ_FENCE) && req->reads) ||
	       (returns_data(wr) && req->reads >= qp->attr.max_rd_atomic);
}

/* Keys are checked up front, so that no part of a doomed message goes out. */
static enum roce_status start(struct roce_qp *qp, struct request *request)
{
	const struct roce_wr *wr = &request->wr;
	enum roce_access access = returns_data(wr) ? ROCE_LOCAL_WRITE : ROCE_LOCAL_READ;

	request->started = true;
	if (wr->opcode == ROCE_LOCAL)
		return qp->engine->ops->local(qp, wr);
	qp->req->reads += returns_data(wr);
	for (unsigned int i = 0; i < wr->num_sge && !(wr->flags & ROCE_INLINE); i++)
		if (wr->sge[i].length && !qp->engine->ops->check(qp, &wr->sge[i], access))
			return ROCE_LOCAL_PROTECTION;
	roce_count(qp, operations[wr->opcode].counter);
	return ROCE_OK;
}

static void address_datagram(const struct roce_qp *qp, const struct roce_wr *wr,
			     struct roce_packet *pkt)
{
	pkt->traits |= PKT_DATAGRAM;
	pkt->ack_request = false;
	pkt->path = wr->ud.path;
	pkt->dest_qpn = wr->ud.qpn;
	pkt->src_qpn = qp->qpn;
	pkt->qkey = wr->ud.qkey >> 31 ? roce_own_qkey(qp) : wr->ud.qkey;
}

/* Transmits the packet of this request that has the number req->next. */
static enum roce_status transmit_next(struct roce_qp *qp, const struct request *request)
{
	struct roce_requester *req = qp->req;
	const struct roce_wr *wr = &request->wr;
	uint32_t index = req->next - request->first, offset = index * qp->attr.mtu;
	uint8_t payload[ROCE_MAX_PAYLOAD];
	struct roce_packet pkt = {
		.traits = operations[wr->opcode].kind,
		.psn = req->next & ROCE_PSN_MASK,
		.remote = { wr->remote_addr + offset, wr->length - offset, wr->rkey },
		.swap_add = wr->swap_add,
		.compare = wr->compare,
		.imm = wr->imm,
		.payload = payload,
	};

	if (returns_data(wr)) {
		pkt.traits |= PKT_ONLY;
	} else {
		pkt.traits |= roce_position(index, request->packets);
		pkt.length = roce_payload_size(qp, wr->length, index);
		if (wr->flags & ROCE_INLINE)
			pkt.payload = wr->data + offset;
		else if (!roce_gather(qp, wr->sge, offset, payload, pkt.length))
			return ROCE_LOCAL_PROTECTION;
	}
	if (pkt.traits & PKT_LAST) {
		pkt.traits |= operations[wr->opcode].on_last;
		pkt.solicited = (wr->flags & ROCE_SOLICITED) && (pkt.traits & (PKT_SEND | PKT_IMM));
	}
	pkt.ack_request = (pkt.traits & PKT_LAST) || !((index + 1) % (qp->engine->window / 4 + 1));
	if (qp->type == ROCE_UD)
		address_datagram(qp, wr, &pkt);
	roce_transmit(qp, &pkt);

	if (req->next < req->unsent)
		roce_count(qp, ROCE_RETRANSMISSIONS);
	req->next = returns_data(wr) ? end_of(request) : req->next + 1;
	if (req->unsent < req->next)
		req->unsent = req->next;
	if (qp->type == ROCE_UD)
		req->unacked = req->next;
	return ROCE_OK;
}

/* One step along the send queue; false if there is none to take. */
static bool step(struct roce_qp *qp)
{
	struct roce_requester *req = qp->req;
	struct request *request;

	if (req->rnr_wait || (!req->cursor && !fetch(qp)))
		return false;
	request = req->cursor;
	if (request->wr.status)
		return false;
	if (!request->started) {
		if (must_wait(qp, request))
			return false;
		request->wr.status = start(qp, request);
	} else if (req->next >= end_of(request)) {
		req->cursor = request->next;
	} else {
		if (req->next - req->unacked >= qp->engine->window)
			return false;
		request->wr.status = transmit_next(qp, request);
	}
	return true;
}

static void rewind_to_unacked(struct roce_requester *req)
{
	req->cursor = req->oldest;
	req->next = req->unacked;
	req->deadline = 0;
}

static void retry(struct roce_qp *qp)
{
	struct roce_requester *req = qp->req;

	if (req->retries++ >= qp->attr.retry_count) {
		roce_count(qp, ROCE_RETRIES_EXCEEDED);
		fail_oldest(qp, ROCE_RETRY_EXCEEDED);
		return;
	}
	req->recovering = true;
	rewind_to_unacked(req);
}

/* The floor doubles with each retry: quick after a loss, patient with a stalled guest. */
static uint64_t ack_timeout(const struct roce_qp *qp)
{
	unsigned int backoff = qp->req->retries < MAX_BACKOFF ? qp->req->retries : MAX_BACKOFF;
	uint64_t asked = 4096ull << (qp->attr.timeout & 31);
	uint64_t least = qp->engine->min_timeout << backoff;

	return asked > least ? asked : least;
}

uint64_t roce_requester_run(struct roce_qp *qp, uint64_t now)
{
	struct roce_requester *req = qp->req;
	struct roce_engine *engine = qp->engine;
	bool moved;

	if (req->deadline && now >= req->deadline) {
		req->deadline = 0;
		if (!req->rnr_wait) {
			roce_count(qp, ROCE_TIMEOUTS);
			retry(qp);
		}
		req->rnr_wait = false;
	}
	do {
		moved = step(qp);
		retire(qp);
	} while (moved);
	if (qp->draining && !req->oldest) {
		qp->draining = false;
		engine->ops->event(qp, ROCE_EVENT_SQ_DRAINED);
	}
	if (!req->deadline && req->unacked < req->unsent && qp->attr.timeout)
		req->deadline = engine->ops->now(engine) + ack_timeout(qp);
	return req->deadline ? req->deadline : ROCE_NEVER;
}

static void progress(struct roce_qp *qp, uint64_t unacked)
{
	struct roce_requester *req = qp->req;

	req->unacked = unacked;
	if (req->next < unacked)
		req->next = unacked;
	req->retries = 0;
	req->rnr_retries = 0;
	req->recovering = false;
	req->rnr_wait = false;
	req->deadline = 0;
	retire(qp);
}

/*
 * A response acknowledges all before it, but only its own data completes a
 * read or an atomic. False if some is missing, or if the QP has failed.
 */
static bool acknowledge_before(struct roce_qp *qp, uint64_t sequence)
{
	struct roce_requester *req = qp->req;

	while (req->oldest && req->unacked < sequence && !returns_data(&req->oldest->wr))
		progress(qp, end_of(req->oldest) < sequence ? end_of(req->oldest) : sequence);
	if (!req->oldest)
		return false;
	if (req->unacked == sequence)
		return true;
	if (!req->recovering && !req->rnr_wait) {
		roce_count(qp, ROCE_MISSING_RESPONSES);
		retry(qp);
	}
	return false;
}

/* Codes 1 to 31 run 0.01, 0.02, 0.03, 0.04, 0.06, 0.08 ... 491.52 ms; 0 comes next. */
static uint64_t rnr_delay(const struct roce_qp *qp, unsigned int code)
{
	unsigned int rank = code ? code : 32;
	uint64_t asked = rank == 1 ? 10000 : (rank % 2 ? 15000ull : 10000ull) << rank / 2;
	uint64_t least = qp->engine->min_timeout / 16;

	return asked > least ? asked : least;
}

static void receiver_not_ready(struct roce_qp *qp, unsigned int code)
{
	struct roce_requester *req = qp->req;

	roce_count(qp, ROCE_RNR_NAKS_RECEIVED);
	if (req->rnr_wait)
		return;
	if (qp->attr.rnr_retry != RNR_RETRY_FOREVER && req->rnr_retries++ >= qp->attr.rnr_retry) {
		fail_oldest(qp, ROCE_RNR_RETRY_EXCEEDED);
		return;
	}
	rewind_to_unacked(req);
	req->retries = 0;
	/* rxe follows an RNR NAK with a sequence NAK for the packet behind. */
	req->recovering = true;
	req->rnr_wait = true;
	req->deadline = qp->engine->ops->now(qp->engine) + rnr_delay(qp, code);
}

static void take_nak(struct roce_qp *qp, uint8_t syndrome)
{
	if ((syndrome & AETH_KIND) == AETH_KIND_RNR) {
		receiver_not_ready(qp, syndrome & AETH_VALUE);
	} else if (syndrome == AETH_SEQUENCE) {
		roce_count(qp, ROCE_SEQUENCE_NAKS_RECEIVED);
		if (!qp->req->recovering)
			retry(qp);
	} else if (syndrome == AETH_INVALID_REQUEST) {
		fail_oldest(qp, ROCE_REMOTE_INVALID_REQUEST);
	} else if (syndrome == AETH_ACCESS) {
		fail_oldest(qp, ROCE_REMOTE_ACCESS);
	} else if (syndrome == AETH_OPERATION) {
		fail_oldest(qp, ROCE_REMOTE_OPERATION);
	} else {
		fail_oldest(qp, ROCE_BAD_RESPONSE);
	}
}

/* "First" is not checked: rxe resumes a retried read with "middle", others with "first". */
static enum roce_status take_data(struct roce_qp *qp, const struct roce_packet *pkt)
{
	const struct request *request = qp->req->oldest;
	const struct roce_wr *wr = &request->wr;
	uint32_t index = qp->req->unacked - request->first;
	bool stored;

	if (pkt->traits & PKT_ATOMIC_ACK) {
		if (!is_atomic(wr))
			return ROCE_BAD_RESPONSE;
		stored = roce_scatter(qp, wr->sge, 0, &pkt->original, sizeof(pkt->original));
	} else {
		if (wr->opcode != ROCE_READ ||
		    ((pkt->traits ^ roce_position(index, request->packets)) & PKT_LAST))
			return ROCE_BAD_RESPONSE;
		if (pkt->length != roce_payload_size(qp, wr->length, index))
			return ROCE_LOCAL_LENGTH;
		stored = roce_scatter(qp, wr->sge, index * qp->attr.mtu, pkt->payload, pkt->length);
	}
	return stored ? ROCE_OK : ROCE_LOCAL_PROTECTION;
}

void roce_requester_input(struct roce_qp *qp, const struct roce_packet *pkt)
{
	struct roce_requester *req = qp->req;
	uint64_t sequence = req->unacked + ((pkt->psn - req->unacked) & ROCE_PSN_MASK);
	bool nak = (pkt->syndrome & AETH_KIND) != AETH_KIND_ACK;
	enum roce_status status;

	if (sequence >= req->unsent)
		return;		/* stale, or for something never sent */
	roce_qp_kick(qp);
	if ((pkt->traits & PKT_ACK) && !nak) {
		acknowledge_before(qp, sequence + 1);
		return;
	}
	if (!acknowledge_before(qp, sequence))
		return;
	if (nak) {
		take_nak(qp, pkt->syndrome);
		return;
	}
	status = take_data(qp, pkt);
	if (status)
		fail_oldest(qp, status);
	else
		progress(qp, sequence + 1);
}
