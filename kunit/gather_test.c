// SPDX-License-Identifier: GPL-2.0
/* Fast-registration lists: against ib_core's own walk, and against the bytes themselves. */
#include <linux/sizes.h>

#include "common/gather.h"
#include "fixture.h"

#define SEGMENTS	8
#define PAGES		64
#define TAG		1

struct gathering {
	struct ib_mr mr;
	struct scatterlist sg[SEGMENTS];
	int nents;
	unsigned int offset;
	__le64 list[PAGES + 1];
	u32 count;
};

static int note_page(struct ib_mr *mr, u64 addr)
{
	struct gathering *g = container_of(mr, struct gathering, mr);

	g->list[g->count++] = cpu_to_le64(addr | TAG);
	return 0;
}

/* Mostly mappable: segments that continue each other or meet at page boundaries. */
static void invent(struct gathering *g, struct rnd_state *random)
{
	u32 page = SZ_4K << fixture_below(random, 3);
	u64 addr = SZ_4G + fixture_below(random, page);
	int i;

	memset(g, 0, sizeof(*g));
	g->mr.page_size = page;
	g->nents = 1 + fixture_below(random, SEGMENTS);
	sg_init_table(g->sg, g->nents);
	for (i = 0; i < g->nents; i++) {
		u64 end = addr + 1 + fixture_below(random, 3 * page);
		u32 joint = fixture_below(random, 10);

		if (joint < 6)
			end = ALIGN(end, page);
		sg_dma_address(&g->sg[i]) = addr;
		sg_dma_len(&g->sg[i]) = end - addr;
		addr = end;
		if (joint < 4 || joint == 9)
			addr += SZ_1M + (joint ? 0 : 8);
	}
	if (fixture_below(random, 2))
		g->offset = fixture_below(random, sg_dma_len(g->sg));
}

static int gather(struct gathering *g, u32 capacity)
{
	return auxrdma_gather(&g->mr, g->sg, g->nents, &g->offset, g->list, capacity, TAG);
}

/* Around the end of the page, where one segment without an offset leaves the short path. */
static void one_segment_agrees_with_ib_core(struct kunit *test)
{
	struct gathering *ours = fixture_alloc(test, sizeof(*ours));
	struct gathering *core = fixture_alloc(test, sizeof(*core));
	struct rnd_state random = fixture_random(3);
	int round;

	for (round = 0; round < 200; round++) {
		u64 start;

		invent(ours, &random);
		start = sg_dma_address(ours->sg) & (round % 2 ? -1 : -(u64)ours->mr.page_size);
		sg_dma_address(ours->sg) = start;
		sg_dma_len(ours->sg) = ours->mr.page_size - start % ours->mr.page_size + round % 3;
		*core = *ours;
		KUNIT_ASSERT_EQ(
			test, auxrdma_gather(&ours->mr, ours->sg, 1, NULL, ours->list, PAGES, TAG),
			1);
		KUNIT_ASSERT_EQ(test, ib_sg_to_pages(&core->mr, core->sg, 1, NULL, note_page), 1);
		KUNIT_ASSERT_EQ(test, ours->mr.iova, core->mr.iova);
		KUNIT_ASSERT_EQ(test, ours->mr.length, core->mr.length);
		KUNIT_ASSERT_MEMEQ(test, ours->list, core->list, sizeof(ours->list));
	}
}

static void agrees_with_ib_core(struct kunit *test)
{
	struct gathering *ours = fixture_alloc(test, sizeof(*ours));
	struct gathering *core = fixture_alloc(test, sizeof(*core));
	struct rnd_state random = fixture_random(2);
	int round, mapped, gaps = 0;

	for (round = 0; round < 2000; round++) {
		invent(ours, &random);
		*core = *ours;
		mapped = gather(ours, PAGES);
		gaps += mapped < ours->nents;
		KUNIT_ASSERT_EQ(test, mapped, ib_sg_to_pages(&core->mr, core->sg, core->nents,
							     &core->offset, note_page));
		KUNIT_ASSERT_EQ(test, ours->mr.iova, core->mr.iova);
		KUNIT_ASSERT_EQ(test, ours->mr.length, core->mr.length);
		KUNIT_ASSERT_EQ(test, ours->offset, core->offset);
		KUNIT_ASSERT_MEMEQ(test, ours->list, core->list, sizeof(ours->list));
	}
	KUNIT_EXPECT_GT(test, gaps, 100);
}

/* Where the card would find byte @at of the region. */
static u64 translate(const struct gathering *g, u64 at)
{
	u64 from_first_page = g->mr.iova % g->mr.page_size + at;

	return le64_to_cpu(g->list[from_first_page / g->mr.page_size]) - TAG +
	       from_first_page % g->mr.page_size;
}

static void full_list_maps_a_prefix(struct kunit *test)
{
	struct gathering *g = fixture_alloc(test, sizeof(*g));
	struct rnd_state random = fixture_random(3);
	int round, i, mapped, partial = 0;

	for (round = 0; round < 2000; round++) {
		u32 skip, capacity = 1 + fixture_below(&random, 6);
		u64 at = 0;

		invent(g, &random);
		skip = g->offset;
		mapped = gather(g, capacity);
		KUNIT_ASSERT_GE(test, mapped, 0);
		KUNIT_ASSERT_FALSE(test, g->list[capacity]);
		partial += !!g->offset;

		for (i = 0; i < mapped + !!g->offset; i++, skip = 0) {
			u32 stop = i < mapped ? sg_dma_len(&g->sg[i]) : g->offset;

			KUNIT_ASSERT_EQ(test, translate(g, at), sg_dma_address(&g->sg[i]) + skip);
			at += stop - skip;
			KUNIT_ASSERT_EQ(test, translate(g, at - 1),
					sg_dma_address(&g->sg[i]) + stop - 1);
		}
		KUNIT_ASSERT_EQ(test, g->mr.length, at);
	}
	KUNIT_EXPECT_GT(test, partial, 100);
}

static void refuses_nonsense(struct kunit *test)
{
	struct gathering *g = fixture_alloc(test, sizeof(*g));
	struct rnd_state random = fixture_random(4);

	invent(g, &random);
	KUNIT_EXPECT_EQ(test, gather(g, 0), -EINVAL);
	g->offset = sg_dma_len(g->sg) + 1;
	KUNIT_EXPECT_EQ(test, gather(g, PAGES), -EINVAL);
	g->offset = 0;
	g->nents = 0;
	KUNIT_EXPECT_EQ(test, gather(g, PAGES), -EINVAL);
}

static struct kunit_case gather_cases[] = {
	KUNIT_CASE(agrees_with_ib_core),
	KUNIT_CASE(one_segment_agrees_with_ib_core),
	KUNIT_CASE(full_list_maps_a_prefix),
	KUNIT_CASE(refuses_nonsense),
	{}
};

static struct kunit_suite gather_suite = { .name = "auxrdma_gather", .test_cases = gather_cases };
kunit_test_suite(gather_suite);
