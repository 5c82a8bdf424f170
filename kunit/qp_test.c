// SPDX-License-Identifier: GPL-2.0
/* QP state, path MTU, software flush and events. */
#include "fixture.h"

#define TO_INIT	(IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY)
#define LIMIT	4
#define HANDLE	5

struct rig {
	struct auxrdma_dev dev;
	struct auxrdma_cq cq;
	struct auxrdma_qp qp;
	int notifications;
	int nevents;
	enum ib_event_type events[4];
};

static void count_notification(struct ib_cq *cq, void *context)
{
	((struct rig *)context)->notifications++;
}

static void note_event(struct ib_event *event, void *context)
{
	struct rig *rig = context;

	rig->events[rig->nevents++ % ARRAY_SIZE(rig->events)] = event->event;
}

static void end_qp(void *qp)
{
	auxrdma_qp_unpublish(qp);
	auxrdma_qp_destroy(qp);
}

static int qp_init(struct kunit *test)
{
	struct rig *rig = fixture_alloc(test, sizeof(*rig));
	struct ib_qp_init_attr attr = {
		.send_cq = &rig->cq.ib,
		.recv_cq = &rig->cq.ib,
		.qp_type = IB_QPT_UD,
	};

	test->priv = rig;
	fixture_dev_init(test, &rig->dev);
	fixture_cq_init(test, &rig->dev, &rig->cq);
	rig->cq.ib.comp_handler = count_notification;
	rig->cq.ib.cq_context = rig;
	rig->qp.ib.device = &rig->dev.ib;
	rig->qp.ib.qp_type = attr.qp_type;
	rig->qp.ib.event_handler = note_event;
	rig->qp.ib.qp_context = rig;
	return auxrdma_qp_init(&rig->qp, &attr) ?:
	       kunit_add_action_or_reset(test, end_qp, &rig->qp) ?:
	       auxrdma_qp_publish(&rig->qp, 9) ?:
	       auxrdma_wq_attach(&rig->qp.sq, attr.send_cq, HANDLE, LIMIT + 2, LIMIT) ?:
	       auxrdma_wq_attach(&rig->qp.rq, attr.recv_cq, HANDLE, LIMIT + 1, LIMIT);
}

static int modify(struct rig *rig, struct ib_qp_attr attr, int mask)
{
	struct auxrdma_qp_change change;
	int err;

	guard(mutex)(&rig->qp.mutex);
	err = auxrdma_qp_plan(&rig->qp, &attr, mask, &change);
	if (!err)
		auxrdma_qp_commit(&rig->qp, &change);
	return err;
}

static int move(struct rig *rig, enum ib_qp_state state, int mask)
{
	return modify(rig, (struct ib_qp_attr){ .qp_state = state, .port_num = 1 }, mask);
}

static int post_diverted(struct rig *rig, u64 wr_id)
{
	const struct ib_send_wr *bad, wr = { .wr_id = wr_id };

	guard(spinlock_irqsave)(&rig->qp.sq.lock);
	return auxrdma_wq_divert_send(&rig->qp.sq, &wr, &bad);
}

static int flush(struct rig *rig, struct ib_wc *wc, int budget)
{
	guard(spinlock_irqsave)(&rig->cq.lock);
	guard(spinlock)(&rig->cq.flush_lock);
	return auxrdma_cq_flush(&rig->cq, wc, budget);
}

static void arm(struct rig *rig)
{
	scoped_guard(spinlock_irqsave, &rig->cq.lock)
		auxrdma_cq_arm(&rig->cq);
	flush_work(&rig->cq.wake_work);
}

static void path_mtu_follows_the_netdev(struct kunit *test)
{
	/* The largest RoCE headers take 96 bytes. */
	static const struct { u32 netdev; int active; } steps[] = {
		{ 68, 0 }, { 351, 0 }, { 352, IB_MTU_256 }, { 1119, IB_MTU_512 },
		{ 1500, IB_MTU_1024 }, { 4191, IB_MTU_2048 }, { 9600, IB_MTU_4096 },
	};
	struct auxrdma_dev *dev = &((struct rig *)test->priv)->dev;
	int i, mtu;

	for (i = 0; i < ARRAY_SIZE(steps); i++) {
		dev->netdev->mtu = steps[i].netdev;
		KUNIT_EXPECT_EQ(test, (int)auxrdma_active_mtu(dev), steps[i].active);
		for (mtu = -1; mtu < 9; mtu++)
			KUNIT_EXPECT_EQ(test, auxrdma_path_mtu_fits(dev, mtu),
					mtu >= IB_MTU_256 && mtu <= steps[i].active);
	}
	dev->max_mtu = IB_MTU_1024;
	KUNIT_EXPECT_EQ(test, auxrdma_active_mtu(dev), IB_MTU_1024);
}

static void bad_modify_changes_nothing(struct kunit *test)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_INIT, .port_num = 1, .pkey_index = 1, .qkey = 3
	};
	struct rig *rig = test->priv;

	KUNIT_EXPECT_EQ(test, move(rig, IB_QPS_RTS, IB_QP_STATE | IB_QP_SQ_PSN), -EINVAL);
	KUNIT_EXPECT_EQ(test, move(rig, IB_QPS_ERR + 1, IB_QP_STATE), -EINVAL);
	KUNIT_EXPECT_EQ(test, move(rig, IB_QPS_INIT, IB_QP_STATE), -EINVAL);
	KUNIT_EXPECT_EQ(test, move(rig, IB_QPS_INIT, TO_INIT | IB_QP_RATE_LIMIT), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, modify(rig, attr, TO_INIT), -EINVAL);
	attr.pkey_index = 0;
	attr.port_num = 2;
	KUNIT_EXPECT_EQ(test, modify(rig, attr, TO_INIT), -EINVAL);
	KUNIT_EXPECT_EQ(test, rig->qp.state, IB_QPS_RESET);
	KUNIT_EXPECT_EQ(test, rig->qp.settings.attr.qkey, 0);
}

static void states_open_the_queues(struct kunit *test)
{
	struct rig *rig = test->priv;

	KUNIT_EXPECT_EQ(test, move(rig, IB_QPS_RESET, IB_QP_STATE), 0);
	KUNIT_EXPECT_EQ(test, rig->qp.rq.mode, AUXRDMA_WQ_CLOSED);
	KUNIT_EXPECT_EQ(test, move(rig, IB_QPS_INIT, TO_INIT), 0);
	KUNIT_EXPECT_EQ(test, rig->qp.rq.mode, AUXRDMA_WQ_LIVE);
	KUNIT_EXPECT_EQ(test, move(rig, IB_QPS_RTR, IB_QP_STATE), 0);
	KUNIT_EXPECT_EQ(test, rig->qp.settings.attr.path_mtu, IB_MTU_1024);
	KUNIT_EXPECT_EQ(test, post_diverted(rig, 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, move(rig, IB_QPS_RTS, IB_QP_STATE | IB_QP_SQ_PSN), 0);
	KUNIT_EXPECT_EQ(test, rig->qp.sq.mode, AUXRDMA_WQ_LIVE);
}

static void error_overtakes_a_modify(struct kunit *test)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTR };
	struct auxrdma_qp_change change;
	struct rig *rig = test->priv;

	auxrdma_qp_fail(&rig->qp);
	KUNIT_ASSERT_EQ(test, move(rig, IB_QPS_INIT, TO_INIT), 0);

	guard(mutex)(&rig->qp.mutex);
	KUNIT_EXPECT_EQ(test, auxrdma_qp_plan(&rig->qp, &attr, IB_QP_STATE, &change), 0);
	auxrdma_qp_fail(&rig->qp);
	auxrdma_qp_commit(&rig->qp, &change);
	KUNIT_EXPECT_EQ(test, rig->qp.state, IB_QPS_ERR);

	/* The card is told once, even though it reported the error itself. */
	attr.qp_state = IB_QPS_ERR;
	KUNIT_EXPECT_EQ(test, auxrdma_qp_plan(&rig->qp, &attr, IB_QP_STATE, &change), 0);
	KUNIT_EXPECT_TRUE(test, auxrdma_qp_needs_card(&rig->qp, &change));
	auxrdma_qp_commit(&rig->qp, &change);
	KUNIT_EXPECT_FALSE(test, auxrdma_qp_needs_card(&rig->qp, &change));
}

static void flush_completes_each_request_once(struct kunit *test)
{
	struct rnd_state random = fixture_random(5);
	u64 posted = 0, completed = 0;
	struct rig *rig = test->priv;
	struct ib_wc wc[3];
	int round, i, got;

	KUNIT_ASSERT_EQ(test, move(rig, IB_QPS_INIT, TO_INIT), 0);
	KUNIT_ASSERT_EQ(test, move(rig, IB_QPS_ERR, IB_QP_STATE), 0);
	for (round = 0; round < 500; round++) {
		u32 budget = 1 + fixture_below(&random, ARRAY_SIZE(wc));

		for (i = fixture_below(&random, 5); i; i--) {
			bool full = posted - completed == LIMIT;

			KUNIT_ASSERT_EQ(test, post_diverted(rig, posted), full ? -ENOMEM : 0);
			posted += !full;
		}
		got = flush(rig, wc, budget);
		KUNIT_ASSERT_EQ(test, got, min_t(int, budget, posted - completed));
		for (i = 0; i < got; i++) {
			KUNIT_ASSERT_EQ(test, wc[i].wr_id, completed++);
			KUNIT_ASSERT_EQ(test, wc[i].status, IB_WC_WR_FLUSH_ERR);
			KUNIT_ASSERT_PTR_EQ(test, wc[i].qp, &rig->qp.ib);
		}
		KUNIT_ASSERT_EQ(test, auxrdma_cq_has_flush(&rig->cq), posted != completed);
	}
}

static void flush_wakes_only_an_armed_cq(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_wc wc;

	KUNIT_ASSERT_EQ(test, move(rig, IB_QPS_INIT, TO_INIT), 0);
	auxrdma_qp_fail(&rig->qp);
	KUNIT_EXPECT_EQ(test, post_diverted(rig, 1), 0);
	flush_work(&rig->cq.wake_work);
	KUNIT_EXPECT_EQ(test, rig->notifications, 0);
	arm(rig);
	KUNIT_EXPECT_EQ(test, rig->notifications, 1);

	KUNIT_EXPECT_EQ(test, flush(rig, &wc, 1), 1);
	arm(rig);
	KUNIT_EXPECT_EQ(test, rig->notifications, 1);
	KUNIT_EXPECT_EQ(test, post_diverted(rig, 2), 0);
	flush_work(&rig->cq.wake_work);
	KUNIT_EXPECT_EQ(test, rig->notifications, 2);
}

static void handler_never_runs_twice_at_once(struct kunit *test)
{
	struct rig *rig = test->priv;

	KUNIT_EXPECT_TRUE(test, auxrdma_cq_claim(&rig->cq));
	KUNIT_EXPECT_FALSE(test, auxrdma_cq_claim(&rig->cq));
	auxrdma_cq_notify(&rig->cq);
	KUNIT_EXPECT_EQ(test, rig->notifications, 2);
}

static void silenced_cq_calls_no_handler(struct kunit *test)
{
	struct rig *rig = test->priv;

	auxrdma_cq_silence(&rig->cq.ib);
	KUNIT_ASSERT_TRUE(test, auxrdma_cq_claim(&rig->cq));
	auxrdma_cq_notify(&rig->cq);
	KUNIT_EXPECT_EQ(test, rig->notifications, 0);
}

static void lookup_checks_the_whole_handle(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct auxrdma_wq *found[4];

	scoped_guard(spinlock_irqsave, &rig->cq.lock) {
		found[0] = auxrdma_cq_find(&rig->cq, 0, AUXRDMA_SEND);
		found[1] = auxrdma_cq_find(&rig->cq, HANDLE, AUXRDMA_SEND);
		found[2] = auxrdma_cq_find(&rig->cq, HANDLE | BIT_ULL(32), AUXRDMA_SEND);
		found[3] = auxrdma_cq_find(&rig->cq, HANDLE, AUXRDMA_RECV);
	}
	KUNIT_EXPECT_NULL(test, found[0]);
	KUNIT_EXPECT_PTR_EQ(test, found[1], &rig->qp.sq);
	KUNIT_EXPECT_NULL(test, found[2]);
	KUNIT_EXPECT_PTR_EQ(test, found[3], &rig->qp.rq);
}

static void dead_device_stops_every_qp(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct ib_srq srq;

	rig->qp.ib.srq = &srq;
	KUNIT_ASSERT_EQ(test, move(rig, IB_QPS_INIT, TO_INIT), 0);
	auxrdma_dev_fail(&rig->dev, "as a test expects");
	auxrdma_dev_fail(&rig->dev, "twice");
	flush_work(&rig->qp.async.work);
	KUNIT_EXPECT_EQ(test, rig->nevents, 2);
	KUNIT_EXPECT_EQ(test, rig->events[0], IB_EVENT_QP_FATAL);
	KUNIT_EXPECT_EQ(test, rig->events[1], IB_EVENT_QP_LAST_WQE_REACHED);
	KUNIT_EXPECT_EQ(test, rig->qp.rq.mode, AUXRDMA_WQ_FLUSH);
}

static struct kunit_case qp_cases[] = {
	KUNIT_CASE(path_mtu_follows_the_netdev),
	KUNIT_CASE(bad_modify_changes_nothing),
	KUNIT_CASE(states_open_the_queues),
	KUNIT_CASE(error_overtakes_a_modify),
	KUNIT_CASE(flush_completes_each_request_once),
	KUNIT_CASE(flush_wakes_only_an_armed_cq),
	KUNIT_CASE(handler_never_runs_twice_at_once),
	KUNIT_CASE(silenced_cq_calls_no_handler),
	KUNIT_CASE(lookup_checks_the_whole_handle),
	KUNIT_CASE(dead_device_stops_every_qp),
	{}
};

static struct kunit_suite qp_suite = {
	.name = "auxrdma_qp",
	.init = qp_init,
	.test_cases = qp_cases,
};
kunit_test_suite(qp_suite);
