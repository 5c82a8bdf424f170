/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the requests of a shared receive queue, which complete in any order. */
#ifndef AUXRDMA_TAGS_H
#define AUXRDMA_TAGS_H

#include <linux/slab.h>

#define AUXRDMA_TAG_TAKEN	U32_MAX

struct auxrdma_tag {
	u64 wr_id;
	/* The free tag after this one, or AUXRDMA_TAG_TAKEN. */
	u32 next;
};

/* The caller serialises. One tag always stays free, so the list needs no empty case. */
struct auxrdma_tags {
	struct auxrdma_tag *tags;
	u32 count;
	u32 oldest;
	u32 newest;
};

/* Tags are below @count, and @count - 1 of them can be out at once. */
static inline int auxrdma_tags_init(struct auxrdma_tags *pool, u32 count)
{
	u32 tag;

	pool->tags = kvcalloc(count, sizeof(*pool->tags), GFP_KERNEL);
	if (!pool->tags)
		return -ENOMEM;
	pool->count = count;
	pool->oldest = 0;
	pool->newest = count - 1;
	for (tag = 0; tag < pool->newest; tag++)
		pool->tags[tag].next = tag + 1;
	return 0;
}

static inline void auxrdma_tags_destroy(struct auxrdma_tags *pool)
{
	kvfree(pool->tags);
}

static inline bool auxrdma_tag_take(struct auxrdma_tags *pool, u64 wr_id, u32 *tag)
{
	struct auxrdma_tag *entry = &pool->tags[pool->oldest];

	if (unlikely(pool->oldest == pool->newest))
		return false;
	*tag = pool->oldest;
	pool->oldest = entry->next;
	entry->next = AUXRDMA_TAG_TAKEN;
	entry->wr_id = wr_id;
	return true;
}

/* @tag comes from the card: false unless it is really out. */
static inline bool auxrdma_tag_return(struct auxrdma_tags *pool, u32 tag, u64 *wr_id)
{
	if (unlikely(tag >= pool->count || pool->tags[tag].next != AUXRDMA_TAG_TAKEN))
		return false;
	*wr_id = pool->tags[tag].wr_id;
	pool->tags[tag].next = 0;
	pool->tags[pool->newest].next = tag;
	pool->newest = tag;
	return true;
}

#endif
