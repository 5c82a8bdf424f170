/* SPDX-License-Identifier: GPL-2.0 */
/* Ring arithmetic for any depth, without division. */
#ifndef AUXRDMA_RING_H
#define AUXRDMA_RING_H

#include <linux/compiler.h>
#include <linux/types.h>

struct auxrdma_cursor {
	u32 index;
	/* 0 on the first lap, all ones on the second: AND it with any phase bit. */
	u32 lap;
};

static inline u32 auxrdma_ring_next(u32 index, u32 depth)
{
	return index + 1 == depth ? 0 : index + 1;
}

/* Steps that lead from @from to @to. Both are below @depth. */
static inline u32 auxrdma_ring_distance(u32 from, u32 to, u32 depth)
{
	return to >= from ? to - from : to - from + depth;
}

static inline void auxrdma_cursor_advance(struct auxrdma_cursor *cursor, u32 depth)
{
	if (unlikely(++cursor->index == depth)) {
		cursor->index = 0;
		cursor->lap = ~cursor->lap;
	}
}

/* Whether @word is new, for a card that sets @bit on the first lap and flips it on each. */
static inline bool auxrdma_cursor_is_new(const struct auxrdma_cursor *cursor, u32 word, u32 bit)
{
	return (word ^ cursor->lap) & bit;
}

#endif
