// SPDX-License-Identifier: GPL-2.0
/* Command slots, with a firmware that answers when it is polled, or not at all. */
#include "common/cmd.h"
#include "fixture.h"

#define SLOTS	4

struct firmware {
	struct auxrdma_cmdq queue;
	bool answers;
	/* Answers one command for each poll, from the first on. */
	bool in_order;
	u16 answered;
	bool dies;
	u32 request;
	u16 cookie;
	int silences;
};

static void firmware_submit(struct auxrdma_cmdq *queue, void *request, u16 cookie, bool spinning)
{
	struct firmware *fw = container_of(queue, struct firmware, queue);

	fw->request = *(u32 *)request;
	fw->cookie = cookie;
}

static void firmware_poll(struct auxrdma_cmdq *queue)
{
	struct firmware *fw = container_of(queue, struct firmware, queue);
	u32 reply = ~fw->request;

	if (fw->dies)
		auxrdma_cmdq_kill(queue);
	else if (fw->in_order)
		auxrdma_cmd_complete(queue, fw->answered++, &reply);
	else if (fw->answers)
		auxrdma_cmd_complete(queue, fw->cookie, &reply);
}

static void firmware_silent(struct auxrdma_cmdq *queue)
{
	container_of(queue, struct firmware, queue)->silences++;
	auxrdma_cmdq_kill(queue);
}

static const struct auxrdma_cmd_ops firmware_ops = {
	.submit = firmware_submit,
	.poll = firmware_poll,
	.silent = firmware_silent,
	.slots = SLOTS,
	.cookies = 4 * SLOTS,
	.sleepers = SLOTS / 2,
	.reply_size = sizeof(u32),
	.spin_us = 200,
};

static int cmd_init(struct kunit *test)
{
	struct firmware *fw = fixture_alloc(test, sizeof(*fw));

	test->priv = fw;
	return auxrdma_cmdq_init(&fw->queue, &firmware_ops, msecs_to_jiffies(30));
}

static void cmd_exit(struct kunit *test)
{
	auxrdma_cmdq_destroy(&((struct firmware *)test->priv)->queue);
}

static void replies_arrive_without_an_interrupt(struct kunit *test)
{
	struct firmware *fw = test->priv;
	u32 request, reply;

	fw->answers = true;
	for (request = 0; request < 40; request++) {
		KUNIT_ASSERT_EQ(test, auxrdma_cmd_run(&fw->queue, &request, &reply, request < 2),
				0);
		KUNIT_EXPECT_EQ(test, reply, ~request);
		KUNIT_EXPECT_EQ(test, fw->cookie, request % firmware_ops.cookies);
	}
}

static void late_reply_finds_no_new_owner(struct kunit *test)
{
	struct firmware *fw = test->priv;
	u32 request = 0, reply = 7, late = 8;
	u16 abandoned;
	int i;

	KUNIT_EXPECT_EQ(test, auxrdma_cmd_run(&fw->queue, &request, &reply, false), -ETIMEDOUT);
	abandoned = fw->cookie;
	KUNIT_EXPECT_EQ(test, fw->silences, 0);

	fw->answers = true;
	for (i = 0; i < 3 * SLOTS; i++) {
		KUNIT_EXPECT_EQ(test, auxrdma_cmd_run(&fw->queue, &request, &late, false), 0);
		KUNIT_EXPECT_NE(test, fw->cookie % SLOTS, abandoned % SLOTS);
	}
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_complete(&fw->queue, abandoned + SLOTS, &late),
			AUXRDMA_REPLY_UNKNOWN);
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_complete(&fw->queue, abandoned, &late),
			AUXRDMA_REPLY_ORPHANED);
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_complete(&fw->queue, abandoned, &late),
			AUXRDMA_REPLY_UNKNOWN);
	KUNIT_EXPECT_EQ(test, reply, 7);
}

static void hurried_callers_leave_room_for_sleepers(struct kunit *test)
{
	struct firmware *fw = test->priv;
	u32 request, reply;

	for (request = 0; request < SLOTS - firmware_ops.sleepers; request++)
		KUNIT_EXPECT_EQ(test, auxrdma_cmd_post(&fw->queue, &request), 0);
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_post(&fw->queue, &request), -EBUSY);
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_run(&fw->queue, &request, &reply, false), -EBUSY);

	fw->answers = true;
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_run(&fw->queue, &request, &reply, true), 0);
	auxrdma_cmd_complete(&fw->queue, 0, &reply);
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_post(&fw->queue, &request), 0);
}

/* The time-out is shorter than one poll, so only progress keeps the third command waiting. */
static void slow_firmware_is_not_silent(struct kunit *test)
{
	struct firmware *fw = test->priv;
	u32 request = 0, reply;

	fw->queue.timeout = msecs_to_jiffies(8);
	fw->in_order = true;
	KUNIT_ASSERT_EQ(test, auxrdma_cmd_post(&fw->queue, &request), 0);
	KUNIT_ASSERT_EQ(test, auxrdma_cmd_post(&fw->queue, &request), 0);
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_run(&fw->queue, &request, &reply, true), 0);
}

static void silence_ends_the_queue(struct kunit *test)
{
	struct firmware *fw = test->priv;
	u32 request = 1, reply;

	KUNIT_EXPECT_EQ(test, auxrdma_cmd_run(&fw->queue, &request, &reply, true), -ETIMEDOUT);
	request = 2;
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_run(&fw->queue, &request, &reply, true), -ENODEV);
	KUNIT_EXPECT_EQ(test, fw->silences, 1);
	KUNIT_EXPECT_EQ(test, fw->request, 1);
}

static void death_wakes_a_waiter(struct kunit *test)
{
	struct firmware *fw = test->priv;
	u32 request = 0, reply;

	fw->dies = true;
	KUNIT_EXPECT_EQ(test, auxrdma_cmd_run(&fw->queue, &request, &reply, true), -ENODEV);
	KUNIT_EXPECT_EQ(test, fw->silences, 0);
}

static struct kunit_case cmd_cases[] = {
	KUNIT_CASE(replies_arrive_without_an_interrupt),
	KUNIT_CASE(late_reply_finds_no_new_owner),
	KUNIT_CASE(hurried_callers_leave_room_for_sleepers),
	KUNIT_CASE(slow_firmware_is_not_silent),
	KUNIT_CASE(silence_ends_the_queue),
	KUNIT_CASE(death_wakes_a_waiter),
	{}
};

static struct kunit_suite cmd_suite = {
	.name = "auxrdma_cmd",
	.init = cmd_init,
	.exit = cmd_exit,
	.test_cases = cmd_cases,
};
kunit_test_suite(cmd_suite);
