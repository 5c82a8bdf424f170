/* SPDX-License-Identifier: GPL-2.0 */
/* Two minimal cards, a and b, on a faulty cable with a simulated clock. */
#ifndef ROCE_PAIR_H
#define ROCE_PAIR_H

#include <stdlib.h>
#include <string.h>

#include "../packet.h"
#include "tap.h"

#define MEMORY_SIZE	(1 << 21)
#define DEPTH		256
#define GOOD_KEY	0x1234
#define LEASED_KEY	0x5678		/* valid once a local request has granted it */
#define BAD_KEY		0x9abc
#define QKEY		0x1111

struct card {
	struct roce_engine engine;
	struct roce_qp qp;
	struct card *peer;
	uint8_t memory[MEMORY_SIZE];
	bool leased, attached;
	struct roce_wr sq[DEPTH];
	struct roce_recv rq[DEPTH];
	enum roce_status sent[DEPTH];
	struct roce_wc received[DEPTH];
	unsigned int sq_posted, sq_taken, sq_done, rq_posted, rq_taken, rq_done;
	unsigned int locals, done_at_local;
	unsigned int events[ROCE_EVENT_FAILED + 1];
};

struct flight {
	struct flight *next;
	struct card *to;
	size_t length;
	uint8_t data[];
};

static struct card a, b;
static struct {
	struct flight *frames;
	unsigned int loss, duplication, reordering;	/* percent */
	uint64_t now;
} cable;

static inline struct card *card_of(struct roce_engine *engine)
{
	return (struct card *)engine;
}

static inline uint64_t card_now(struct roce_engine *engine)
{
	return cable.now;
}

static inline void card_transmit(struct roce_engine *engine, const uint8_t *data, size_t length)
{
	int copies = below(100) < cable.loss ? 0 : 1 + (below(100) < cable.duplication);

	while (copies--) {
		struct flight *frame = malloc(sizeof(*frame) + length), **link = &cable.frames;

		while (*link)
			link = &(*link)->next;
		*frame = (struct flight) { .to = card_of(engine)->peer, .length = length };
		memcpy(frame->data, data, length);
		*link = frame;
	}
}

static inline bool card_owns_address(struct roce_engine *engine, const struct roce_path *path)
{
	return !memcmp(path->dgid, card_of(engine)->qp.attr.path.sgid, sizeof(path->dgid));
}

static inline struct roce_qp *card_find_qp(struct roce_engine *engine, uint32_t qpn)
{
	return card_of(engine)->qp.qpn == qpn ? &card_of(engine)->qp : NULL;
}

static inline bool card_next_send(struct roce_qp *qp, struct roce_wr *wr)
{
	struct card *card = card_of(qp->engine);

	if (card->sq_taken == card->sq_posted)
		return false;
	*wr = card->sq[card->sq_taken++];
	return true;
}

static inline bool card_next_recv(struct roce_qp *qp, struct roce_recv *recv)
{
	struct card *card = card_of(qp->engine);

	if (card->rq_taken == card->rq_posted)
		return false;
	*recv = card->rq[card->rq_taken++];
	return true;
}

static inline void card_send_done(struct roce_qp *qp, const struct roce_wr *wr,
				  enum roce_status status)
{
	struct card *card = card_of(qp->engine);

	EXPECT(wr->cookie == card->sq_done);
	card->sent[card->sq_done++] = status;
}

static inline void card_recv_done(struct roce_qp *qp, const struct roce_wc *wc)
{
	struct card *card = card_of(qp->engine);

	EXPECT(wc->cookie == card->rq_done);
	card->received[card->rq_done++] = *wc;
}

static inline bool card_check(struct roce_qp *qp, const struct roce_sge *at,
			      enum roce_access access)
{
	EXPECT(at->length);
	return (at->key == GOOD_KEY || (at->key == LEASED_KEY && card_of(qp->engine)->leased)) &&
	       at->addr < MEMORY_SIZE && at->length <= MEMORY_SIZE - at->addr;
}

static inline bool card_read(struct roce_qp *qp, const struct roce_sge *at,
			     enum roce_access access, void *to)
{
	return card_check(qp, at, access) &&
	       memcpy(to, card_of(qp->engine)->memory + at->addr, at->length);
}

static inline bool card_write(struct roce_qp *qp, const struct roce_sge *at,
			      enum roce_access access, const void *from)
{
	return card_check(qp, at, access) &&
	       memcpy(card_of(qp->engine)->memory + at->addr, from, at->length);
}

static inline enum roce_status card_local(struct roce_qp *qp, const struct roce_wr *wr)
{
	struct card *card = card_of(qp->engine);

	card->locals++;
	card->done_at_local = card->sq_done;
	card->leased = wr->rkey == LEASED_KEY;
	return card->leased ? ROCE_OK : ROCE_MEMORY_MANAGEMENT;
}

static inline bool card_invalidate(struct roce_qp *qp, uint32_t rkey)
{
	if (rkey != LEASED_KEY)
		return false;
	card_of(qp->engine)->leased = false;
	return true;
}

static inline void card_event(struct roce_qp *qp, enum roce_event event)
{
	card_of(qp->engine)->events[event]++;
}

static inline struct roce_qp *card_group_member(struct roce_engine *engine,
						const struct roce_path *path, unsigned int index)
{
	return card_of(engine)->attached && !index ? &card_of(engine)->qp : NULL;
}

static const struct roce_ops card_ops = {
	card_now, card_transmit, card_owns_address, card_find_qp, card_next_send, card_next_recv,
	card_send_done, card_recv_done, card_check, card_read, card_write, card_local,
	card_invalidate, card_event, card_group_member,
};

/* A reordered frame overtakes up to three others. */
static inline struct flight *take_frame(void)
{
	struct flight **link = &cable.frames, *frame;

	for (int skip = below(100) < cable.reordering ? 1 + below(3) : 0; skip--;)
		if ((*link)->next)
			link = &(*link)->next;
	frame = *link;
	*link = frame->next;
	return frame;
}

static inline void disconnect(void)
{
	while (cable.frames)
		free(take_frame());
	for (int i = 0; i < 2; i++) {
		struct card *card = i ? &b : &a;

		if (card->peer) {
			roce_qp_destroy(&card->qp);
			roce_cleanup(&card->engine);
		}
		memset(card, 0, sizeof(*card));
	}
	memset(&cable, 0, sizeof(cable));
}

/* The PSNs start just short of their wrap. */
static inline void power_on(struct card *card, enum roce_qp_type type, enum roce_net net,
			    uint8_t self, uint8_t other)
{
	roce_init(&card->engine, &card_ops);
	roce_qp_init(&card->engine, &card->qp, type, self);
	card->peer = card == &a ? &b : &a;
	card->qp.attr = (struct roce_qp_attr) {
		.path = {
			.net = net,
			.smac = { 2, [5] = self },
			.dmac = { 2, [5] = other },
			.sgid = { [10] = 0xff, 0xff, 192, 0, 2, self },
			.dgid = { [10] = 0xff, 0xff, 192, 0, 2, other },
			.hop_limit = 64,
		},
		.dest_qpn = other, .qkey = QKEY, .pkey = 0xffff, .mtu = 256,
		.access = ROCE_REMOTE_READ | ROCE_REMOTE_WRITE | ROCE_REMOTE_ATOMIC,
		.max_rd_atomic = 4, .max_dest_rd_atomic = 4,
		.timeout = 14, .retry_count = 7, .rnr_retry = 7, .min_rnr_timer = 12,
	};
	card->qp.sq_psn = ROCE_PSN_MASK - 2;
	card->qp.rq_psn = ROCE_PSN_MASK - 2;
	roce_qp_set_state(&card->qp, ROCE_RTS);
}

static inline void connect_over(enum roce_qp_type type, enum roce_net net)
{
	disconnect();
	power_on(&a, type, net, 10, 11);
	power_on(&b, type, net, 11, 10);
}

static inline void connect_rc(void)
{
	connect_over(ROCE_RC, ROCE_V2_IPV4);
}

/* Runs until nothing is left to happen within this many milliseconds. */
static inline void run_for(uint64_t milliseconds)
{
	uint64_t end = cable.now + milliseconds * 1000000;

	for (;;) {
		uint64_t due_a = roce_run(&a.engine), due_b = roce_run(&b.engine);
		uint64_t due = due_a < due_b ? due_a : due_b;

		if (cable.frames) {
			struct flight *frame = take_frame();

			EXPECT(roce_input(&frame->to->engine, frame->data, frame->length));
			free(frame);
		} else if (due <= end) {
			cable.now = due;
		} else {
			return;
		}
	}
}

static inline void settle(void)
{
	run_for(3600 * 1000);
}

/* The same address on both cards. The caller may still change the request. */
static inline struct roce_wr *post(struct card *card, enum roce_opcode opcode, uint64_t addr,
				   uint32_t length)
{
	card->sq[card->sq_posted] = (struct roce_wr) {
		.cookie = card->sq_posted, .opcode = opcode,
		.rkey = opcode == ROCE_LOCAL ? LEASED_KEY : GOOD_KEY, .remote_addr = addr,
		.num_sge = 1, .sge = { { addr, length, GOOD_KEY } },
		.ud = { card->qp.attr.path, card->qp.attr.dest_qpn, QKEY },
	};
	roce_qp_kick(&card->qp);
	return &card->sq[card->sq_posted++];
}

static inline struct roce_recv *post_recv(struct card *card, uint64_t addr, uint32_t length)
{
	card->rq[card->rq_posted] = (struct roce_recv) {
		.cookie = card->rq_posted, .num_sge = 1, .sge = { { addr, length, GOOD_KEY } },
	};
	return &card->rq[card->rq_posted++];
}

#endif
