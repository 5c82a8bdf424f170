/* SPDX-License-Identifier: GPL-2.0 */
/* What the engine's files share. Cards do not include it. */
#ifndef ROCE_INTERNAL_H
#define ROCE_INTERNAL_H

#include "packet.h"

/* How far a is ahead of b, on the circle of 24-bit numbers. */
static inline int32_t psn_distance(uint32_t a, uint32_t b)
{
	return (int32_t)((a - b) << 8) >> 8;
}

static inline void roce_count(struct roce_qp *qp, enum roce_counter counter)
{
	qp->engine->counters[counter]++;
}

static inline uint32_t roce_own_qkey(const struct roce_qp *qp)
{
	return qp->qpn == 1 ? ROCE_GSI_QKEY : qp->attr.qkey;
}

/* The payload of packet number index in a message. */
static inline uint32_t roce_payload_size(const struct roce_qp *qp, uint32_t length, uint32_t index)
{
	uint32_t left = length - index * qp->attr.mtu;

	return left < qp->attr.mtu ? left : qp->attr.mtu;
}

static inline unsigned int roce_position(uint32_t index, uint32_t packets)
{
	return (index ? 0 : PKT_FIRST) | (index == packets - 1 ? PKT_LAST : 0);
}

/* engine.c */
void *roce_alloc(size_t size);
void roce_transmit(struct roce_qp *qp, struct roce_packet *pkt);
void roce_fail(struct roce_qp *qp);

/* sge.c: the caller has checked that the list is long enough. */
uint64_t roce_sge_total(const struct roce_sge *sge, unsigned int count);
bool roce_gather(struct roce_qp *qp, const struct roce_sge *sge, uint32_t offset, uint8_t *to,
		 uint32_t length);
bool roce_scatter(struct roce_qp *qp, const struct roce_sge *sge, uint32_t offset,
		  const void *from, uint32_t length);

/* requester.c. Both clear functions flush what they drop, unless the state is ROCE_RESET. */
struct roce_requester *roce_requester_new(void);
void roce_requester_start(struct roce_qp *qp);
uint64_t roce_requester_run(struct roce_qp *qp, uint64_t now);
void roce_requester_input(struct roce_qp *qp, const struct roce_packet *pkt);
void roce_requester_clear(struct roce_qp *qp);

/* responder.c */
struct roce_responder *roce_responder_new(void);
void roce_responder_input(struct roce_qp *qp, const struct roce_packet *pkt);
void roce_responder_clear(struct roce_qp *qp);

#endif
