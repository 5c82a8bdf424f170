// SPDX-License-Identifier: GPL-2.0
/* Protection domains. Each has the doorbell page and the push page of its ID. */
#include "skyhawk.h"

/* The first of @count free IDs in a row, or 0. */
static u32 find_room(u32 count)
{
	for (u32 id = sky.pds.first, run = 0; id < sky.pds.limit; id++) {
		run = table_get(&sky.pds, id) ? 0 : run + 1;
		if (run == count)
			return id + 1 - count;
	}
	return 0;
}

static enum status allocate(struct call *call, u32 count)
{
	bool push = call->in.words[0] & PD_PUSH;
	u32 first;

	if (breaks(RULE_PARAMETER, !count || count > MAX_PDS, "a range of %u PDs", count))
		return BAD_FIELD;
	first = find_room(count);
	if (!first || (push && sky.stats[STAT_PUSH_PDS] + count > MAX_PUSH_PDS))
		return NO_ROOM;
	for (u32 id = first; id < first + count; id++) {
		struct pd *pd = table_put(&sky.pds, sizeof(*pd), id);

		pd->push = push;
	}
	sky_stat_resource(push ? STAT_PUSH_PDS : STAT_PLAIN_PDS, count);
	call->out.words[0] = first | (push ? PD_PUSH | field_prep(PD_PUSH_PAGE, first) : 0);
	call->out.words[1] = count;
	return DONE;
}

static enum status release(u32 first, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		const struct pd *pd = sky_find(&sky.pds, first + i, "PD");

		if (!pd)
			return BAD_PD;
		if (pd->users) {
			forbid(RULE_IN_USE, !sky.excused, "PD %u has %u users", first + i,
			       pd->users);
			return PD_BUSY;
		}
	}
	for (u32 id = first; id < first + count; id++) {
		const struct pd *pd = table_get(&sky.pds, id);

		sky_stat_resource(pd->push ? STAT_PUSH_PDS : STAT_PLAIN_PDS, -1);
		table_remove(&sky.pds, id);
	}
	return DONE;
}

enum status sky_pd_alloc(struct call *call)
{
	return allocate(call, 1);
}

enum status sky_pd_alloc_range(struct call *call)
{
	return allocate(call, call->in.words[1]);
}

enum status sky_pd_free(struct call *call)
{
	return release(call->in.words[0], 1);
}

enum status sky_pd_free_range(struct call *call)
{
	return release(call->in.words[0], call->in.words[1]);
}

void sky_pd_put(u32 id)
{
	struct pd *pd = table_get(&sky.pds, id);

	pd->users--;
}
