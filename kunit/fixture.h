/* SPDX-License-Identifier: GPL-2.0 */
/* A device without a card, for the suites. Everything ends with the test. */
#ifndef AUXRDMA_KUNIT_FIXTURE_H
#define AUXRDMA_KUNIT_FIXTURE_H

#include <kunit/test.h>
#include <linux/prandom.h>

#include "common/qp.h"

void *fixture_alloc(struct kunit *test, size_t size);
void fixture_dev_init(struct kunit *test, struct auxrdma_dev *dev);
void fixture_cq_init(struct kunit *test, struct auxrdma_dev *dev, struct auxrdma_cq *cq);

/* The same numbers on every run, so that a failure repeats. */
static inline struct rnd_state fixture_random(u64 seed)
{
	struct rnd_state state;

	prandom_seed_state(&state, seed);
	return state;
}

static inline u32 fixture_below(struct rnd_state *state, u32 bound)
{
	return prandom_u32_state(state) % bound;
}

/* Expects little-endian 64-bit words, written out from the hardware's layouts, at @memory. */
#define EXPECT_WORDS(test, memory, ...) do {						\
	const u64 expected[] = { __VA_ARGS__ };						\
	const __le64 *actual = (const void *)(memory);					\
											\
	for (int word = 0; word < ARRAY_SIZE(expected); word++)				\
		KUNIT_EXPECT_EQ_MSG(test, le64_to_cpu(actual[word]), expected[word],	\
				    "word %d", word);					\
} while (0)

#endif
