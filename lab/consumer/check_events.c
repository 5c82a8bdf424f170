// SPDX-License-Identifier: GPL-2.0
/* Completion notifications and asynchronous events. */
#include "consumer.h"

#define ARM_AND_REPORT	(IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS)

static const struct shape usual;

static void notify_once(struct fixture *f)
{
	struct ib_cq *cq = f->b.qp->recv_cq;

	for (u32 i = 0; i < 3; i++) {
		exchange(f, i, 0, 8);
		not_notified(f, cq);
		EXPECT_EQ(f, ib_req_notify_cq(cq, IB_CQ_NEXT_COMP), 0);
		not_notified(f, cq);
		exchange(f, i, 0, 8);
		notified(f, cq);
	}
}

static void notify_solicited(struct fixture *f)
{
	struct ib_cq *cq = f->b.qp->recv_cq;
	struct work work;

	EXPECT_EQ(f, ib_req_notify_cq(cq, IB_CQ_SOLICITED), 0);
	exchange(f, 0, 0, 8);
	not_notified(f, cq);
	post_receive(f, &f->b, 1, 0, 8);
	prepare(f, &work, IB_WR_SEND, 1, 0, 8);
	work.wr.send_flags |= IB_SEND_SOLICITED;
	submit(f, &f->a, &work);
	notified(f, cq);
	received(f, &f->b, 1, 8);
}

/* A completion that was there before the arming is reported, or else it notifies. */
static void expect_not_missed(struct fixture *f, struct ib_cq *cq)
{
	int missed = ib_req_notify_cq(cq, ARM_AND_REPORT);

	if (EXPECT(f, missed >= 0) && !missed)
		notified(f, cq);
}

static void missed_completion(struct fixture *f)
{
	struct ib_cq *cq = f->b.qp->recv_cq;

	post_receive(f, &f->b, 0, 0, 8);
	post(f, IB_WR_SEND, 0, 0, 8);
	sent(f, &f->a, 0, IB_WC_SEND);
	expect_not_missed(f, cq);
	received(f, &f->b, 0, 8);
	EXPECT_EQ(f, ib_req_notify_cq(cq, ARM_AND_REPORT), 0);
}

static void missed_flush(struct fixture *f)
{
	struct ib_cq *cq = f->b.qp->recv_cq;

	post_receive(f, &f->b, 0, 0, 8);
	post_receive(f, &f->b, 1, 0, 8);
	move_to(f, f->b.qp, IB_QPS_ERR);
	completed(f, cq, 0, IB_WC_WR_FLUSH_ERR);
	expect_not_missed(f, cq);
	completed(f, cq, 1, IB_WC_WR_FLUSH_ERR);
}

static void every_vector(struct fixture *f)
{
	for (u32 vector = 0; vector < f->dev->num_comp_vectors; vector++) {
		struct shape shape = { .cq = new_cq(f, CQ_DEPTH, vector) };

		if (!shape.cq || !connect_ends(f, shape, usual))
			return;
		ib_req_notify_cq(shape.cq, IB_CQ_NEXT_COMP);
		exchange(f, vector, 0, 8);
		notified(f, shape.cq);
	}
}

static void refuse_vector(struct fixture *f)
{
	struct ib_cq_init_attr attr = { .cqe = 1, .comp_vector = f->dev->num_comp_vectors };
	struct ib_cq *cq = ib_create_cq(f->dev, NULL, NULL, NULL, &attr);

	if (!IS_ERR(cq))
		ib_destroy_cq(cq);
	EXPECT_EQ(f, PTR_ERR_OR_ZERO(cq), -EINVAL);
}

static void consume(struct fixture *f, u32 first, u32 last)
{
	for (u32 i = first; i <= last; i++) {
		post(f, IB_WR_SEND, i, 0, 8);
		sent(f, &f->a, i, IB_WC_SEND);
		received(f, &f->b, i, 8);
	}
}

/* Twice, because the driver must enable the event again after each. */
static void srq_limit(struct fixture *f)
{
	struct shape shape = { .srq = new_srq(f, 16, 1) };

	if (!shape.srq || !connect_ends(f, usual, shape))
		return;
	for (int round = 0; round < 2; round++) {
		struct ib_srq_attr attr = { .srq_limit = 4 }, now = {};

		for (u32 i = 0; i < 8; i++)
			post_receive(f, &f->b, i, 0, 8);
		EXPECT_EQ(f, ib_modify_srq(shape.srq, &attr, IB_SRQ_LIMIT), 0);
		EXPECT_EQ(f, ib_query_srq(shape.srq, &now), 0);
		EXPECT_EQ(f, now.srq_limit, 4);
		EXPECT(f, now.max_wr >= 16 && now.max_sge >= 1);
		consume(f, 0, 2);
		msleep(50);
		EXPECT_EQ(f, events_from(f, IB_EVENT_SRQ_LIMIT_REACHED, shape.srq), round);
		consume(f, 3, 7);
		event_came(f, IB_EVENT_SRQ_LIMIT_REACHED, shape.srq, round + 1);
	}
}

/* ib_drain_qp() waits for this event on a QP that has an SRQ. */
static void srq_last_wqe(struct fixture *f)
{
	struct shape shape = { .srq = new_srq(f, 16, 1) };

	if (!shape.srq || !connect_ends(f, usual, shape))
		return;
	move_to(f, f->b.qp, IB_QPS_ERR);
	event_came(f, IB_EVENT_QP_LAST_WQE_REACHED, f->b.qp, 1);
}

static void access_event(struct fixture *f)
{
	post_receive(f, &f->b, 1, 0, 8);
	post(f, IB_WR_RDMA_READ, 0, WINDOW_SIZE - 4, 8);
	completed(f, f->a.qp->send_cq, 0, IB_WC_REM_ACCESS_ERR);
	event_came(f, IB_EVENT_QP_ACCESS_ERR, f->b.qp, 1);
	completed(f, f->b.qp->recv_cq, 1, IB_WC_WR_FLUSH_ERR);
}

static void misaligned_atomic(struct fixture *f)
{
	post(f, IB_WR_ATOMIC_FETCH_AND_ADD, 0, 4, 8);
	completed(f, f->a.qp->send_cq, 0, IB_WC_REM_INV_REQ_ERR);
	event_came(f, IB_EVENT_QP_REQ_ERR, f->b.qp, 1);
}

const struct job event_checks[] = {
	{ "notify_once", notify_once, true },
	{ "notify_solicited", notify_solicited, true },
	{ "missed_completion", missed_completion, true },
	{ "missed_flush", missed_flush, true },
	{ "every_vector", every_vector },
	{ "refuse_vector", refuse_vector },
	{ "srq_limit", srq_limit },
	{ "srq_last_wqe", srq_last_wqe },
	{ "access_event", access_event, true },
	{ "misaligned_atomic", misaligned_atomic, true },
	{}
};
