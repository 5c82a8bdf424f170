// SPDX-License-Identifier: GPL-2.0
/* The receive side. Each request is carried out and answered as it arrives. */
#include <string.h>

#include "internal.h"

#define IPV4_HEADER_SIZE	20

/* A read or an atomic that may be asked for again. */
struct answer {
	uint32_t psn;
	uint32_t packets;
	uint64_t original;
	bool atomic;
};

struct roce_responder {
	unsigned int message;		/* PKT_SEND or PKT_WRITE, between first and last */
	uint32_t received;		/* its bytes so far */
	struct roce_sge target;		/* what is left of a write */
	struct roce_recv recv;
	bool has_recv;
	bool nak_sent;			/* silent until the expected PSN comes */
	bool established;
	uint32_t msn;
	uint64_t answered;
	struct answer answers[ROCE_MAX_RD_ATOMIC];
};

enum fault {
	NO_FAULT,
	NOT_READY,
	BAD_REQUEST,
	BAD_RKEY,
	BAD_INVALIDATE,
	BAD_RECEIVE,
	SHORT_RECEIVE,
};

/* The status is for the receive in use; the event is raised if there is none. */
static const struct {
	uint8_t syndrome;
	enum roce_status status;
	enum roce_event event;
} faults[] = {
	[BAD_REQUEST] = { AETH_INVALID_REQUEST, ROCE_REMOTE_INVALID_REQUEST,
			  ROCE_EVENT_REQUEST_ERROR },
	[BAD_RKEY] = { AETH_ACCESS, ROCE_LOCAL_ACCESS, ROCE_EVENT_ACCESS_ERROR },
	[BAD_INVALIDATE] = { AETH_ACCESS, ROCE_MEMORY_MANAGEMENT, ROCE_EVENT_ACCESS_ERROR },
	[BAD_RECEIVE] = { AETH_OPERATION, ROCE_LOCAL_PROTECTION, ROCE_EVENT_FATAL },
	[SHORT_RECEIVE] = { AETH_INVALID_REQUEST, ROCE_LOCAL_LENGTH, ROCE_EVENT_REQUEST_ERROR },
};

struct roce_responder *roce_responder_new(void)
{
	return roce_alloc(sizeof(struct roce_responder));
}

static void finish_recv(struct roce_qp *qp, struct roce_wc *wc)
{
	wc->cookie = qp->resp->recv.cookie;
	qp->resp->has_recv = false;
	qp->engine->ops->recv_done(qp, wc);
}

void roce_responder_clear(struct roce_qp *qp)
{
	if (qp->resp->has_recv && qp->state != ROCE_RESET)
		finish_recv(qp, &(struct roce_wc) { .status = ROCE_FLUSHED });
	memset(qp->resp, 0, sizeof(*qp->resp));
}

static bool take_recv(struct roce_qp *qp)
{
	struct roce_responder *resp = qp->resp;

	memset(&resp->recv, 0, sizeof(resp->recv));
	resp->has_recv = qp->engine->ops->next_recv(qp, &resp->recv);
	return resp->has_recv;
}

static enum fault fill_recv(struct roce_qp *qp, uint64_t offset, const void *data, uint32_t length)
{
	const struct roce_recv *recv = &qp->resp->recv;

	if (recv->num_sge > ROCE_MAX_SGE)
		return BAD_RECEIVE;
	if (offset + length > roce_sge_total(recv->sge, recv->num_sge) ||
	    offset + length > ROCE_MAX_MESSAGE)
		return SHORT_RECEIVE;
	return roce_scatter(qp, recv->sge, offset, data, length) ? NO_FAULT : BAD_RECEIVE;
}

static void deliver(struct roce_qp *qp, const struct roce_packet *pkt, uint32_t length)
{
	struct roce_wc wc = {
		.opcode = ROCE_SEND,
		.length = length,
		.imm = pkt->imm,
		.solicited = pkt->solicited,
		.src_qpn = pkt->src_qpn,
		.path = pkt->path,
	};

	if (pkt->traits & PKT_IMM)
		wc.opcode = pkt->traits & PKT_WRITE ? ROCE_WRITE_IMM : ROCE_SEND_IMM;
	else if (pkt->traits & PKT_INV)
		wc.opcode = ROCE_SEND_INV;
	finish_recv(qp, &wc);
}

static void report(struct roce_qp *qp, enum fault fault)
{
	qp->state = ROCE_ERROR;
	if (qp->resp->has_recv)
		finish_recv(qp, &(struct roce_wc) { .status = faults[fault].status });
	else
		qp->engine->ops->event(qp, faults[fault].event);
	roce_fail(qp);
}

/* An IPv4 header goes in the second half of the GRH's place (annex A17.4.5.2). */
static void receive_datagram(struct roce_qp *qp, const struct roce_packet *pkt)
{
	size_t size = pkt->path.net == ROCE_V2_IPV4 ? IPV4_HEADER_SIZE : ROCE_GRH_SIZE;
	uint8_t grh[ROCE_GRH_SIZE] = {};
	enum fault fault;

	if (pkt->qkey != roce_own_qkey(qp)) {
		roce_count(qp, ROCE_BAD_QKEY);
		return;
	}
	if (!take_recv(qp)) {
		roce_count(qp, ROCE_NO_BUFFER);
		return;
	}
	memcpy(grh + sizeof(grh) - size, pkt->network_header, size);
	fault = fill_recv(qp, sizeof(grh), pkt->payload, pkt->length);
	if (!fault)
		fault = fill_recv(qp, 0, grh, sizeof(grh));
	if (fault) {
		report(qp, fault);
		return;
	}
	roce_count(qp, ROCE_RX_SENDS);
	deliver(qp, pkt, pkt->length);
}

static void respond(struct roce_qp *qp, unsigned int kind, uint32_t psn, uint8_t syndrome,
		    uint64_t original)
{
	struct roce_packet pkt = {
		.traits = kind | PKT_ONLY,
		.psn = psn,
		.syndrome = syndrome,
		.msn = qp->resp->msn,
		.original = original,
	};

	roce_transmit(qp, &pkt);
}

static void acknowledge(struct roce_qp *qp, uint32_t psn, uint8_t syndrome)
{
	respond(qp, PKT_ACK, psn, syndrome, 0);
}

static enum fault receive_send(struct roce_qp *qp, const struct roce_packet *pkt)
{
	struct roce_responder *resp = qp->resp;
	enum fault fault;

	if ((pkt->traits & PKT_FIRST) && !take_recv(qp))
		return NOT_READY;
	fault = fill_recv(qp, resp->received, pkt->payload, pkt->length);
	if (fault)
		return fault;
	if ((pkt->traits & PKT_INV) && !qp->engine->ops->invalidate(qp, pkt->imm))
		return BAD_INVALIDATE;
	return NO_FAULT;
}

/* The key and address of an empty access mean nothing, and are not checked. */
static enum fault authorise(struct roce_qp *qp, const struct roce_sge *at, enum roce_access access)
{
	if (!(qp->attr.access & access) || at->length > ROCE_MAX_MESSAGE)
		return BAD_REQUEST;
	if (access != ROCE_REMOTE_WRITE && !qp->attr.max_dest_rd_atomic)
		return BAD_REQUEST;
	return !at->length || qp->engine->ops->check(qp, at, access) ? NO_FAULT : BAD_RKEY;
}

static enum fault receive_write(struct roce_qp *qp, const struct roce_packet *pkt)
{
	struct roce_sge *target = &qp->resp->target, piece;

	if ((pkt->traits & PKT_IMM) && !take_recv(qp))
		return NOT_READY;
	if (pkt->traits & PKT_FIRST) {
		enum fault fault = authorise(qp, &pkt->remote, ROCE_REMOTE_WRITE);

		if (fault)
			return fault;
		*target = pkt->remote;
	}
	if (pkt->traits & PKT_LAST ? pkt->length != target->length : pkt->length >= target->length)
		return BAD_REQUEST;
	piece = (struct roce_sge) { target->addr, pkt->length, target->key };
	if (piece.length && !qp->engine->ops->write(qp, &piece, ROCE_REMOTE_WRITE, pkt->payload))
		return BAD_RKEY;
	target->addr += pkt->length;
	target->length -= pkt->length;
	return NO_FAULT;
}

static enum fault receive_data(struct roce_qp *qp, const struct roce_packet *pkt)
{
	struct roce_responder *resp = qp->resp;
	bool last = pkt->traits & PKT_LAST;
	enum fault fault;

	if (last ? pkt->length > qp->attr.mtu : pkt->length != qp->attr.mtu)
		return BAD_REQUEST;
	if (pkt->traits & PKT_FIRST)
		resp->received = 0;
	else if (!pkt->length)
		return BAD_REQUEST;
	fault = pkt->traits & PKT_SEND ? receive_send(qp, pkt) : receive_write(qp, pkt);
	if (fault)
		return fault;
	resp->received += pkt->length;
	resp->message = last ? 0 : pkt->traits & (PKT_SEND | PKT_WRITE);
	qp->rq_psn = (pkt->psn + 1) & ROCE_PSN_MASK;
	if (last) {
		resp->msn++;
		roce_count(qp, pkt->traits & PKT_SEND ? ROCE_RX_SENDS : ROCE_RX_WRITES);
		if (resp->has_recv)
			deliver(qp, pkt, resp->received);
	}
	if (last || pkt->ack_request)
		acknowledge(qp, pkt->psn, AETH_ACK);
	return NO_FAULT;
}

static enum fault send_read_data(struct roce_qp *qp, const struct roce_packet *request)
{
	uint32_t packets = roce_packets(request->remote.length, qp->attr.mtu);
	struct roce_sge piece = request->remote;
	uint8_t payload[ROCE_MAX_PAYLOAD];

	for (uint32_t i = 0; i < packets; i++, piece.addr += piece.length) {
		struct roce_packet pkt = {
			.traits = PKT_READ_DATA | roce_position(i, packets),
			.psn = (request->psn + i) & ROCE_PSN_MASK,
			.syndrome = AETH_ACK,
			.msn = qp->resp->msn,
			.payload = payload,
			.length = roce_payload_size(qp, request->remote.length, i),
		};

		piece.length = pkt.length;
		if (piece.length && !qp->engine->ops->read(qp, &piece, ROCE_REMOTE_READ, payload))
			return BAD_RKEY;
		roce_transmit(qp, &pkt);
	}
	return NO_FAULT;
}

static void remember(struct roce_qp *qp, const struct answer *answer)
{
	struct roce_responder *resp = qp->resp;

	resp->answers[resp->answered++ % ROCE_MAX_RD_ATOMIC] = *answer;
	resp->msn++;
	qp->rq_psn = (answer->psn + answer->packets) & ROCE_PSN_MASK;
	roce_count(qp, answer->atomic ? ROCE_RX_ATOMICS : ROCE_RX_READS);
}

static enum fault receive_read(struct roce_qp *qp, const struct roce_packet *pkt)
{
	struct answer answer = { pkt->psn, roce_packets(pkt->remote.length, qp->attr.mtu) };
	enum fault fault = authorise(qp, &pkt->remote, ROCE_REMOTE_READ);

	if (fault)
		return fault;
	remember(qp, &answer);
	return send_read_data(qp, pkt);
}

static enum fault receive_atomic(struct roce_qp *qp, const struct roce_packet *pkt)
{
	struct answer answer = { .psn = pkt->psn, .packets = 1, .atomic = true };
	const struct roce_ops *ops = qp->engine->ops;
	uint64_t value = pkt->swap_add;
	enum fault fault;

	if (pkt->remote.addr % sizeof(value))
		return BAD_REQUEST;
	fault = authorise(qp, &pkt->remote, ROCE_REMOTE_ATOMIC);
	if (fault)
		return fault;
	if (!ops->read(qp, &pkt->remote, ROCE_REMOTE_ATOMIC, &answer.original))
		return BAD_RKEY;
	if (pkt->traits & PKT_ADD)
		value += answer.original;
	if (((pkt->traits & PKT_ADD) || answer.original == pkt->compare) &&
	    !ops->write(qp, &pkt->remote, ROCE_REMOTE_ATOMIC, &value))
		return BAD_RKEY;
	remember(qp, &answer);
	respond(qp, PKT_ATOMIC_ACK, pkt->psn, AETH_ACK, answer.original);
	return NO_FAULT;
}

static enum fault execute(struct roce_qp *qp, const struct roce_packet *pkt)
{
	unsigned int message = qp->resp->message;

	if (pkt->traits & PKT_FIRST ? message : !(pkt->traits & message))
		return BAD_REQUEST;
	if (pkt->traits & (PKT_SEND | PKT_WRITE))
		return receive_data(qp, pkt);
	if (pkt->length)
		return BAD_REQUEST;
	return pkt->traits & PKT_READ ? receive_read(qp, pkt) : receive_atomic(qp, pkt);
}

/* Only as many as the IRD are kept: a requester that exceeds it gets no replay. */
static const struct answer *recall(const struct roce_qp *qp, uint32_t psn)
{
	const struct roce_responder *resp = qp->resp;

	for (uint64_t age = 1; age <= qp->attr.max_dest_rd_atomic && age <= resp->answered; age++) {
		const struct answer *answer =
			&resp->answers[(resp->answered - age) % ROCE_MAX_RD_ATOMIC];

		if (((psn - answer->psn) & ROCE_PSN_MASK) < answer->packets)
			return answer;
	}
	return NULL;
}

/*
 * A duplicate is acknowledged with its own PSN, not the latest: rxe would take
 * an ACK with the PSN of a read as that read's completion. One that can no
 * longer be answered is a straggler, and no reason to fail the QP.
 */
static void repeat(struct roce_qp *qp, const struct roce_packet *pkt)
{
	const struct answer *answer = recall(qp, pkt->psn);

	roce_count(qp, ROCE_DUPLICATES);
	if (pkt->traits & (PKT_SEND | PKT_WRITE)) {
		if (pkt->ack_request || (pkt->traits & PKT_LAST))
			acknowledge(qp, pkt->psn, AETH_ACK);
	} else if (answer && answer->atomic && (pkt->traits & PKT_ATOMIC)) {
		respond(qp, PKT_ATOMIC_ACK, pkt->psn, AETH_ACK, answer->original);
	} else if (answer && !answer->atomic && (pkt->traits & PKT_READ)) {
		uint32_t left = (answer->psn + answer->packets - pkt->psn) & ROCE_PSN_MASK;

		if (roce_packets(pkt->remote.length, qp->attr.mtu) <= left &&
		    !authorise(qp, &pkt->remote, ROCE_REMOTE_READ))
			send_read_data(qp, pkt);
	}
}

static void receive_expected(struct roce_qp *qp, const struct roce_packet *pkt)
{
	enum fault fault = execute(qp, pkt);

	qp->resp->nak_sent = fault == NOT_READY;
	if (fault == NOT_READY) {
		roce_count(qp, ROCE_RNR_NAKS_SENT);
		acknowledge(qp, pkt->psn, AETH_KIND_RNR | (qp->attr.min_rnr_timer & AETH_VALUE));
	} else if (fault) {
		acknowledge(qp, pkt->psn, faults[fault].syndrome);
		report(qp, fault);
	}
}

void roce_responder_input(struct roce_qp *qp, const struct roce_packet *pkt)
{
	struct roce_responder *resp = qp->resp;
	int32_t ahead = psn_distance(pkt->psn, qp->rq_psn);

	if (qp->type == ROCE_UD) {
		receive_datagram(qp, pkt);
		return;
	}
	if (qp->state == ROCE_RTR && !resp->established) {
		resp->established = true;
		qp->engine->ops->event(qp, ROCE_EVENT_ESTABLISHED);
	}
	if (ahead < 0) {
		repeat(qp, pkt);
	} else if (!ahead) {
		receive_expected(qp, pkt);
	} else if (!resp->nak_sent) {
		resp->nak_sent = true;
		roce_count(qp, ROCE_SEQUENCE_NAKS_SENT);
		acknowledge(qp, qp->rq_psn, AETH_SEQUENCE);
	}
}
