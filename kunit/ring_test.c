// SPDX-License-Identifier: GPL-2.0
/* Cursors, tags and counters, each against a plain model. */
#include "common/counters.h"
#include "common/tags.h"
#include "fixture.h"

static void cursor_follows_a_counter(struct kunit *test)
{
	u32 depth, step;

	for (depth = 1; depth < 40; depth++) {
		struct auxrdma_cursor cursor = {};

		for (step = 0; step < 5 * depth; step++) {
			bool odd_lap = step / depth % 2;

			KUNIT_ASSERT_EQ(test, cursor.index, step % depth);
			KUNIT_ASSERT_EQ(test, auxrdma_cursor_is_new(&cursor, 0x10, 0x10), !odd_lap);
			KUNIT_ASSERT_EQ(test, auxrdma_cursor_is_new(&cursor, ~0x10, 0x10), odd_lap);
			auxrdma_cursor_advance(&cursor, depth);
			KUNIT_ASSERT_EQ(test, auxrdma_ring_next(step % depth, depth), cursor.index);
		}
	}
}

static void only_outstanding_indices_are_reachable(struct kunit *test)
{
	struct auxrdma_wq wq = { .depth = 7 };
	u32 used, target;

	for (wq.tail = 0; wq.tail < wq.depth; wq.tail++) {
		for (used = 0; used < wq.depth; used++) {
			wq.head.index = (wq.tail + used) % wq.depth;
			KUNIT_ASSERT_EQ(test, auxrdma_ring_distance(wq.tail, wq.head.index, 7),
					used);
			for (target = 0; target < 3 * wq.depth; target++)
				KUNIT_ASSERT_EQ(test, auxrdma_wq_can_reach(&wq, target),
						target < 7 && (target + 7 - wq.tail) % 7 <= used);
		}
	}
}

static void tags_come_back_once_in_any_order(struct kunit *test)
{
	struct rnd_state random = fixture_random(1);
	struct auxrdma_tags pool;
	u32 tag, out = 0;
	u64 owner[9] = {};
	u64 wr_id, got;

	KUNIT_ASSERT_EQ(test, auxrdma_tags_init(&pool, ARRAY_SIZE(owner)), 0);
	for (wr_id = 1; wr_id < 5000; wr_id++) {
		if (fixture_below(&random, 3)) {
			tag = fixture_below(&random, ARRAY_SIZE(owner) + 2);
			if (tag >= ARRAY_SIZE(owner) || !owner[tag]) {
				KUNIT_EXPECT_FALSE(test, auxrdma_tag_return(&pool, tag, &got));
				continue;
			}
			KUNIT_EXPECT_TRUE(test, auxrdma_tag_return(&pool, tag, &got));
			KUNIT_EXPECT_EQ(test, got, owner[tag]);
			owner[tag] = 0;
			out--;
		} else if (auxrdma_tag_take(&pool, wr_id, &tag)) {
			KUNIT_EXPECT_EQ(test, owner[tag], 0);
			KUNIT_EXPECT_LT(test, ++out, ARRAY_SIZE(owner));
			owner[tag] = wr_id;
		} else {
			KUNIT_EXPECT_EQ(test, out, ARRAY_SIZE(owner) - 1);
		}
	}
	auxrdma_tags_destroy(&pool);
}

static void total_survives_wrapping(struct kunit *test)
{
	struct auxrdma_total narrow = {}, wide = {};

	KUNIT_EXPECT_EQ(test, auxrdma_total_update(&narrow, 0xfffff0, 24), 0);
	KUNIT_EXPECT_EQ(test, auxrdma_total_update(&narrow, 0x10, 24), 0x20);
	KUNIT_EXPECT_EQ(test, auxrdma_total_update(&narrow, 0x0f, 24), 0x100001f);
	auxrdma_total_update(&wide, U64_MAX, 64);
	KUNIT_EXPECT_EQ(test, auxrdma_total_update(&wide, BIT_ULL(40), 64), BIT_ULL(40) + 1);
}

static void gauge_keeps_its_peak(struct kunit *test)
{
	struct auxrdma_gauge gauge = {};

	auxrdma_gauge_up(&gauge);
	auxrdma_gauge_up(&gauge);
	auxrdma_gauge_down(&gauge);
	auxrdma_gauge_down(&gauge);
	auxrdma_gauge_up(&gauge);
	KUNIT_EXPECT_EQ(test, atomic_read(&gauge.now), 1);
	KUNIT_EXPECT_EQ(test, atomic_read(&gauge.peak), 2);
}

static struct kunit_case ring_cases[] = {
	KUNIT_CASE(cursor_follows_a_counter),
	KUNIT_CASE(only_outstanding_indices_are_reachable),
	KUNIT_CASE(tags_come_back_once_in_any_order),
	KUNIT_CASE(total_survives_wrapping),
	KUNIT_CASE(gauge_keeps_its_peak),
	{}
};

static struct kunit_suite ring_suite = { .name = "auxrdma_ring", .test_cases = ring_cases };
kunit_test_suite(ring_suite);
