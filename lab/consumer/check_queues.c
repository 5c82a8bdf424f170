// SPDX-License-Identifier: GPL-2.0
/* Rings: wrapping, filling up, sharing, and requests that must be refused. */
#include <linux/prandom.h>

#include "consumer.h"

/* More than any driver's spare entries and rounding leave in a default queue. */
#define OVERFLOW	600
#define SLOT		2048

static const struct shape usual;

/* Bursts of random size and kind, signalled at random and at the end. */
static void one_burst(struct fixture *f, struct rnd_state *random, struct work *chain, u32 count)
{
	static const enum ib_wr_opcode opcodes[] = { IB_WR_SEND, IB_WR_RDMA_WRITE, IB_WR_RDMA_READ };

	for (u32 i = 0; i < count; i++) {
		u32 dice = prandom_u32_state(random);

		prepare(f, &chain[i], opcodes[dice % 3], dice, i * SLOT, (dice >> 8) % (SLOT - 1));
		if (i + 1 < count) {
			chain[i].wr.next = &chain[i + 1].wr;
			chain[i].wr.send_flags = dice >> 31 ? IB_SEND_SIGNALED : 0;
		}
		if (chain[i].wr.opcode == IB_WR_SEND)
			post_receive(f, &f->b, dice, i * SLOT, SLOT);
	}
	submit(f, &f->a, chain);
	for (u32 i = 0; i < count; i++) {
		if (chain[i].wr.send_flags)
			completed(f, f->a.qp->send_cq, chain[i].wr.wr_id, IB_WC_SUCCESS);
		if (chain[i].wr.opcode == IB_WR_SEND)
			received(f, &f->b, chain[i].wr.wr_id, chain[i].sge.length);
	}
	for (u32 i = 0; i < count; i++)
		copied(f, i * SLOT, chain[i].sge.length);
}

/* Depths that are no power of two, and CQs no larger than they must be. */
static void many_laps(struct fixture *f, struct ib_srq *srq)
{
	const u32 depth = 13;
	struct shape a = { .cap = { depth, depth }, .cq = new_cq(f, depth, 0) };
	struct shape b = { .cap = { depth, depth }, .cq = new_cq(f, depth, 0), .srq = srq };
	struct work *chain = new_memory(f, depth, sizeof(*chain));
	struct rnd_state random;

	if (f->failed || !connect_ends(f, a, b))
		return;
	prandom_seed_state(&random, 1);
	for (int i = 0; i < 400 && !f->failed; i++)
		one_burst(f, &random, chain, 1 + prandom_u32_state(&random) % depth);
	stays_empty(f, a.cq);
	stays_empty(f, b.cq);
}

static void wrap_around(struct fixture *f)
{
	many_laps(f, NULL);
}

static void srq_wrap_around(struct fixture *f)
{
	many_laps(f, new_srq(f, 13, 1));
}

static void unsignalled(struct fixture *f)
{
	struct work work;

	for (u32 i = 1; i <= 320; i++) {
		prepare(f, &work, IB_WR_RDMA_WRITE, i, i, 1);
		work.wr.send_flags = i % 16 ? 0 : IB_SEND_SIGNALED;
		submit(f, &f->a, &work);
		if (work.wr.send_flags)
			sent(f, &f->a, i, IB_WC_RDMA_WRITE);
	}
	copied(f, 1, 320);
	stays_empty(f, f->a.qp->send_cq);
}

static void signal_all(struct fixture *f)
{
	struct shape shape = { .signal_all = true };
	struct work work;

	if (!connect_ends(f, shape, usual))
		return;
	for (u32 i = 0; i < 3; i++) {
		prepare(f, &work, IB_WR_RDMA_WRITE, i, 0, 1);
		work.wr.send_flags = 0;
		submit(f, &f->a, &work);
		sent(f, &f->a, i, IB_WC_RDMA_WRITE);
	}
}

/* With no receive posted nothing leaves the queue. All before bad_wr must then go out. */
static void full_send_queue(struct fixture *f)
{
	struct work *chain = new_memory(f, OVERFLOW, sizeof(*chain));
	const struct ib_send_wr *bad = NULL;

	if (!chain)
		return;
	for (u32 i = 0; i < OVERFLOW; i++) {
		prepare(f, &chain[i], IB_WR_SEND, i, i, 1);
		chain[i].wr.next = i + 1 < OVERFLOW ? &chain[i + 1].wr : NULL;
	}
	if (!EXPECT_EQ(f, ib_post_send(f->a.qp, &chain->wr, &bad), -ENOMEM) || !EXPECT(f, bad))
		return;
	EXPECT(f, bad->wr_id >= f->a.cap.max_send_wr);
	for (u32 i = 0; i < bad->wr_id; i++) {
		post_receive(f, &f->b, i, i, 1);
		received(f, &f->b, i, 1);
		sent(f, &f->a, i, IB_WC_SEND);
	}
	copied(f, 0, bad->wr_id);
	exchange(f, OVERFLOW, 0, 10);
}

static int try_receives(struct end *end, struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	*bad = NULL;
	if (end->qp->srq)
		return ib_post_srq_recv(end->qp->srq, wr, bad);
	return ib_post_recv(end->qp, wr, bad);
}

static void overfill_receives(struct fixture *f, u32 promised)
{
	struct ib_recv_wr *chain = new_memory(f, OVERFLOW, sizeof(*chain));
	const struct ib_recv_wr *bad;

	if (!chain)
		return;
	for (u32 i = 0; i < OVERFLOW; i++) {
		chain[i].wr_id = i;
		chain[i].next = i + 1 < OVERFLOW ? &chain[i + 1] : NULL;
	}
	if (!EXPECT_EQ(f, try_receives(&f->b, chain, &bad), -ENOMEM) || !EXPECT(f, bad))
		return;
	EXPECT(f, bad->wr_id >= promised);
	for (u32 i = 0; i < bad->wr_id; i++) {
		post(f, IB_WR_SEND, i, 0, 0);
		sent(f, &f->a, i, IB_WC_SEND);
		received(f, &f->b, i, 0);
	}
	exchange(f, OVERFLOW, 0, 10);
}

static void full_receive_queue(struct fixture *f)
{
	overfill_receives(f, f->b.cap.max_recv_wr);
}

static bool connect_with_srq(struct fixture *f)
{
	struct shape shape = { .srq = new_srq(f, 16, 2) };

	return shape.srq && connect_ends(f, usual, shape);
}

static void full_srq(struct fixture *f)
{
	if (connect_with_srq(f))
		overfill_receives(f, 16);
}

/* Two QPs take turns at one SRQ, and each completion names the right one. */
static void srq_shared(struct fixture *f)
{
	struct end senders[2], takers[2];
	struct shape shape = {};

	if (!connect_with_srq(f))
		return;
	senders[0] = f->a;
	takers[0] = f->b;
	shape.srq = f->b.qp->srq;
	if (!connect_ends(f, usual, shape))
		return;
	senders[1] = f->a;
	takers[1] = f->b;
	for (u32 i = 0; i < 8; i++)
		post_receive(f, &f->b, i, i * SLOT, SLOT);
	for (u32 i = 0; i < 8; i++) {
		f->a = senders[i % 2];
		post(f, IB_WR_SEND, i, i * SLOT, 1500 + i);
		sent(f, &f->a, i, IB_WC_SEND);
		received(f, &takers[i % 2], i, 1500 + i);
		copied(f, i * SLOT, 1500 + i);
	}
}

/* In the middle of a chain: the request before it goes out, the one behind it does not. */
static void refuse_send(struct fixture *f, struct work *wrong)
{
	const struct ib_send_wr *bad = NULL;
	struct work before, behind;

	prepare(f, &before, IB_WR_SEND, 1, 0, 8);
	prepare(f, &behind, IB_WR_SEND, 3, 0, 8);
	before.wr.next = &wrong->wr;
	wrong->wr.next = &behind.wr;
	post_receive(f, &f->b, 1, 0, 100);
	post_receive(f, &f->b, 4, 0, 100);
	if (f->failed || !EXPECT(f, ib_post_send(f->a.qp, &before.wr, &bad) < 0))
		return;
	EXPECT(f, bad == &wrong->wr);
	sent(f, &f->a, 1, IB_WC_SEND);
	post(f, IB_WR_SEND, 4, 0, 8);
	sent(f, &f->a, 4, IB_WC_SEND);
	completed(f, f->b.qp->recv_cq, 1, IB_WC_SUCCESS);
	completed(f, f->b.qp->recv_cq, 4, IB_WC_SUCCESS);
}

static void refuse_opcode(struct fixture *f)
{
	struct work wrong;

	prepare(f, &wrong, IB_WR_LSO, 2, 0, 8);
	refuse_send(f, &wrong);
	prepare(f, &wrong, IB_WR_RESERVED10, 2, 0, 8);
	refuse_send(f, &wrong);
}

static void refuse_datagram_write(struct fixture *f)
{
	struct shape shape = { .datagram = true };
	struct work wrong;

	if (!connect_ends(f, shape, shape))
		return;
	prepare(f, &wrong, IB_WR_RDMA_WRITE, 2, 0, 8);
	refuse_send(f, &wrong);
}

static void refuse_send_sges(struct fixture *f)
{
	u32 count = f->dev->attrs.max_send_sge + 1;
	struct work wrong;

	prepare(f, &wrong, IB_WR_SEND, 2, 0, 8);
	wrong.wr.sg_list = new_memory(f, count, sizeof(struct ib_sge));
	wrong.wr.num_sge = count;
	refuse_send(f, &wrong);
}

static void refuse_long_inline(struct fixture *f)
{
	struct work wrong;

	prepare(f, &wrong, IB_WR_SEND, 2, 0, PAGE_SIZE);
	wrong.sge.addr = (uintptr_t)f->here.data;
	wrong.wr.send_flags |= IB_SEND_INLINE;
	refuse_send(f, &wrong);
}

static void refuse_sges_at_b(struct fixture *f, u32 count)
{
	struct ib_recv_wr wrong = {
		.sg_list = new_memory(f, count, sizeof(struct ib_sge)),
		.num_sge = count,
	};
	struct ib_recv_wr before = { .wr_id = 1, .next = &wrong };
	const struct ib_recv_wr *bad;

	if (f->failed || !EXPECT(f, try_receives(&f->b, &before, &bad) < 0))
		return;
	EXPECT(f, bad == &wrong);
	post(f, IB_WR_SEND, 1, 0, 0);
	sent(f, &f->a, 1, IB_WC_SEND);
	received(f, &f->b, 1, 0);
	exchange(f, 2, 0, 10);
}

static void refuse_receive_sges(struct fixture *f)
{
	refuse_sges_at_b(f, f->dev->attrs.max_recv_sge + 1);
}

static void refuse_srq_sges(struct fixture *f)
{
	if (connect_with_srq(f))
		refuse_sges_at_b(f, f->dev->attrs.max_srq_sge + 1);
}

/* Receives are allowed from INIT on, sends from RTS on. */
static void refuse_early_posts(struct fixture *f)
{
	const struct ib_recv_wr *bad_receive;
	struct ib_recv_wr receive = {};
	struct work work;

	if (!new_end(f, &f->a, usual))
		return;
	prepare(f, &work, IB_WR_SEND, 1, 0, 8);
	EXPECT(f, try_receives(&f->a, &receive, &bad_receive) < 0 && bad_receive == &receive);
	for (enum ib_qp_state next = IB_QPS_INIT; next <= IB_QPS_RTS; next++) {
		const struct ib_send_wr *bad = NULL;

		EXPECT(f, ib_post_send(f->a.qp, &work.wr, &bad) < 0 && bad == &work.wr);
		EXPECT_EQ(f, try_state(f, f->a.qp, next, f->a.qp->qp_num), 0);
		post_receive(f, &f->a, next, 0, 8);
	}
	stays_empty(f, f->a.qp->send_cq);
}

const struct job queue_checks[] = {
	{ "wrap_around", wrap_around },
	{ "srq_wrap_around", srq_wrap_around },
	{ "unsignalled", unsignalled, true },
	{ "signal_all", signal_all },
	{ "full_send_queue", full_send_queue, true },
	{ "full_receive_queue", full_receive_queue, true },
	{ "full_srq", full_srq },
	{ "srq_shared", srq_shared },
	{ "refuse_opcode", refuse_opcode, true },
	{ "refuse_datagram_write", refuse_datagram_write },
	{ "refuse_send_sges", refuse_send_sges, true },
	{ "refuse_long_inline", refuse_long_inline, true },
	{ "refuse_receive_sges", refuse_receive_sges, true },
	{ "refuse_srq_sges", refuse_srq_sges },
	{ "refuse_early_posts", refuse_early_posts },
	{}
};
