/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers that the host picks for a card's objects. */
#ifndef AUXRDMA_IDS_H
#define AUXRDMA_IDS_H

#include <linux/idr.h>

/* They go round, so that a late packet or event is unlikely to meet a number's next owner. */
struct auxrdma_ids {
	struct ida ida;
	u32 first;
	u32 end;
	/* Only a hint, so it needs no lock. */
	u32 next;
};

/* From @first to below @end, which must be greater. */
static inline void auxrdma_ids_init(struct auxrdma_ids *ids, u32 first, u32 end)
{
	ida_init(&ids->ida);
	ids->first = first;
	ids->end = end;
	ids->next = first;
}

/* Also frees the numbers of objects that the card would not destroy. */
static inline void auxrdma_ids_destroy(struct auxrdma_ids *ids)
{
	ida_destroy(&ids->ida);
}

static inline int auxrdma_id_take(struct auxrdma_ids *ids, u32 *id, gfp_t gfp)
{
	int found = ida_alloc_range(&ids->ida, READ_ONCE(ids->next), ids->end - 1, gfp);

	if (found == -ENOSPC)
		found = ida_alloc_range(&ids->ida, ids->first, ids->end - 1, gfp);
	if (found < 0)
		return -ENOMEM;
	WRITE_ONCE(ids->next, found + 1 < ids->end ? found + 1 : ids->first);
	*id = found;
	return 0;
}

static inline void auxrdma_id_return(struct auxrdma_ids *ids, u32 id)
{
	ida_free(&ids->ida, id);
}

#endif
