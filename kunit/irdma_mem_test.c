// SPDX-License-Identifier: GPL-2.0
/* The division of the FPM, and page lists. */
#include "irdma_fixture.h"

static void shrinks_to_fit_the_segments(struct kunit *test)
{
	struct e810 *e810 = test->priv;
	const u32 *counts = e810->dev.hmc.counts;

	e810->limits.qp.count = cpu_to_le32(SZ_256K);
	e810->limits.cq.count = cpu_to_le32(SZ_512K);
	e810->limits.mr.count = cpu_to_le32(SZ_1M);
	e810->limits.arp.count = cpu_to_le32(SZ_4K);
	e810->limits.ah.count = cpu_to_le32(SZ_4K);
	e810->limits.group.count = cpu_to_le32(SZ_4K);
	KUNIT_ASSERT_EQ(test, irdma_fpm_create(&e810->dev), 0);

	KUNIT_EXPECT_LE(test, e810->fpm_size, SZ_8M);
	KUNIT_EXPECT_EQ(test, counts[IRDMA_FPM_QP], 64);
	KUNIT_EXPECT_EQ(test, counts[IRDMA_FPM_CQ], 128);
	KUNIT_EXPECT_GE(test, counts[IRDMA_FPM_PBLE], SZ_2M / 8);
}

static void refuses_a_block_size_of_zero(struct kunit *test)
{
	struct e810 *e810 = test->priv;

	e810->limits.read_blocks.size = 0;
	KUNIT_EXPECT_EQ(test, irdma_fpm_create(&e810->dev), -EIO);
}

static void refuses_a_layout_past_the_last_segment(struct kunit *test)
{
	struct e810 *e810 = test->priv;

	/* The card's layout then takes 64 bytes for what it said were 8. */
	e810->limits.reads.size = cpu_to_le32(3);
	KUNIT_EXPECT_EQ(test, irdma_fpm_create(&e810->dev), -EIO);
	KUNIT_EXPECT_NULL(test, e810->dev.hmc.segments);
}

static void lists_never_overlap(struct kunit *test)
{
	struct rnd_state random = fixture_random(8100);
	struct irdma_dev *dev = &((struct e810 *)test->priv)->dev;
	struct irdma_list lists[32] = {};

	KUNIT_ASSERT_EQ(test, irdma_fpm_create(dev), 0);
	for (int step = 0; step < 600 + ARRAY_SIZE(lists); step++) {
		u32 which = step < 600 ? fixture_below(&random, 32) : step - 600;
		u32 i, count = 1 + fixture_below(&random, 2 << fixture_below(&random, 13));
		struct irdma_list *list = &lists[which];

		for (i = 0; i < list->count; i++)
			if (le64_to_cpup(irdma_pble(dev, list->index + i)) != which)
				break;
		KUNIT_ASSERT_EQ(test, i, list->count);
		irdma_list_free(dev, list);
		if (step >= 600)
			continue;

		KUNIT_ASSERT_EQ(test, irdma_list_alloc(dev, list, count), 0);
		KUNIT_ASSERT_LE(test, list->index + count, dev->hmc.counts[IRDMA_FPM_PBLE]);
		if (count <= 4096)
			KUNIT_ASSERT_PTR_EQ(test, irdma_pble(dev, list->index + count - 1),
					    irdma_pble(dev, list->index) + count - 1);
		for (i = 0; i < count; i++)
			*irdma_pble(dev, list->index + i) = cpu_to_le64(which);
	}
}

/* No segment has 2,000 entries in a row left, so only two levels can list them. */
static void nests_when_the_pool_is_fragmented(struct kunit *test)
{
	struct irdma_list *pages = fixture_alloc(test, 64 * sizeof(*pages));
	struct auxrdma_buf buf = { .size = 2000 * SZ_4K };
	struct e810 *e810 = test->priv;
	struct irdma_dev *dev = &e810->dev;
	struct irdma_list list = {};
	u32 i, taken = 0;

	buf.pages = fixture_alloc(test, 2000 * sizeof(*buf.pages));
	for (i = 0; i < 2000; i++)
		buf.pages[i].addr = (u64)(7 * i + 1) << 12;
	e810->limits.pble.count = cpu_to_le32(24 * 512);
	KUNIT_ASSERT_EQ(test, irdma_fpm_create(dev), 0);
	while (taken < 64 && !irdma_list_alloc(dev, &pages[taken], 512))
		taken++;
	KUNIT_ASSERT_TRUE(test, taken == 16 || taken == 24);

	/* Room for the root and three leaves is too little, and a failure keeps none of it. */
	for (i = 0; i < 8; i += 2)
		irdma_list_free(dev, &pages[i]);
	KUNIT_EXPECT_EQ(test, irdma_list_describe(dev, &list, &buf, 12, true), -ENOMEM);
	irdma_list_free(dev, &pages[8]);
	KUNIT_EXPECT_EQ(test, irdma_list_describe(dev, &list, &buf, 12, false), -ENOMEM);
	KUNIT_ASSERT_EQ(test, irdma_list_describe(dev, &list, &buf, 12, true), 0);

	for (i = 0; i < 2000; i++) {
		u32 leaf = le64_to_cpup(irdma_pble(dev, list.index + i / 512));

		if (le64_to_cpup(irdma_pble(dev, leaf + i % 512)) != buf.pages[i].addr)
			break;
	}
	KUNIT_EXPECT_EQ(test, i, 2000);
	irdma_list_free(dev, &list);
}

static void lists_across_extents(struct kunit *test)
{
	struct irdma_dev *dev = &((struct e810 *)test->priv)->dev;
	struct auxrdma_buf buf = { .size = 9000 * SZ_4K };
	struct irdma_list before = {}, list = {};
	u32 i;

	buf.pages = fixture_alloc(test, 9000 * sizeof(*buf.pages));
	for (i = 0; i < 9000; i++)
		buf.pages[i].addr = (u64)(7 * i + 1) << 12;
	KUNIT_ASSERT_EQ(test, irdma_fpm_create(dev), 0);
	KUNIT_ASSERT_EQ(test, irdma_list_alloc(dev, &before, 20), 0);
	KUNIT_ASSERT_EQ(test, irdma_list_describe(dev, &list, &buf, 12, true), 0);

	KUNIT_EXPECT_EQ(test, list.index, before.index + 24);
	for (i = 0; i < 9000; i++)
		if (le64_to_cpup(irdma_pble(dev, list.index + i)) != buf.pages[i].addr)
			break;
	KUNIT_EXPECT_EQ(test, i, 9000);
}

static struct kunit_case mem_cases[] = {
	KUNIT_CASE(shrinks_to_fit_the_segments),
	KUNIT_CASE(refuses_a_block_size_of_zero),
	KUNIT_CASE(refuses_a_layout_past_the_last_segment),
	KUNIT_CASE(lists_never_overlap),
	KUNIT_CASE(nests_when_the_pool_is_fragmented),
	KUNIT_CASE(lists_across_extents),
	{}
};

static struct kunit_suite mem_suite = {
	.name = "irdma_mem",
	.init = e810_init_bare,
	.test_cases = mem_cases,
};
kunit_test_suite(mem_suite);
