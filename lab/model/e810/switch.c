// SPDX-License-Identifier: GPL-2.0
/* The embedded switch: the function's VSI, the filters that lead to it, and numbered resources. */
#include "../ether.h"
#include "e810.h"

enum {
	SWITCH_ELEMENTS		= FIELD(4, 15, 0),

	RESOURCE_TYPE		= FIELD(0, 6, 0),
	RESOURCE_COUNT		= FIELD(2, 15, 0),

	VSI_ID			= FIELD(0, 9, 0),
	VSI_HAS_VLAN		= FLAG(0, 2),
	VSI_HAS_QUEUES		= FLAG(0, 6),
	VSI_HAS_OPTIONS		= FLAG(0, 7),
	VSI_VLAN_MODE		= FIELD(12, 4, 3),
	VSI_FIRST_QUEUE		= FIELD(30, 15, 0),
	VSI_RDMA_FILTER		= FLAG(80, 0),

	FILTER_COUNT		= FIELD(0, 15, 0),
	FILTER_TYPE		= FIELD(0, 15, 0),
	FILTER_RECIPE		= FIELD(4, 15, 0),
	FILTER_INDEX		= FIELD(12, 15, 0),
};

enum { LOOKUP_RX, LOOKUP_TX };
enum { RECIPE_MAC = 1, RECIPE_PROMISCUOUS = 3, RECIPE_DEFAULT = 5, RECIPE_PROMISCUOUS_VLAN = 9 };

#define RESOURCE_LIST	4
#define VLAN_KEEP	3
#define FILTER_HEADER	16

struct filter {
	u16 recipe;
	bool receive;
	u8 mac[MAC_SIZE];
};

/* One element of zeros: physical port 0, for function 0. */
enum admin_status switch_describe(struct admin_call *call)
{
	put(call->params, SWITCH_ELEMENTS, 1);
	return ADMIN_OK;
}

/* ice indexes its tables with these numbers, so the lowest free one goes first. */
enum admin_status switch_allocate(struct admin_call *call)
{
	bool *used = pf.resources[get(call->buffer, RESOURCE_TYPE)];
	size_t count = get(call->buffer, RESOURCE_COUNT);

	if (RESOURCE_LIST + count * sizeof(u16) > call->length)
		return ADMIN_INVALID;
	for (size_t i = 0; i < count; i++) {
		bool *unused = memchr(used, false, RESOURCES);

		if (!unused)
			return ADMIN_NO_SPACE;
		*unused = true;
		put(call->buffer + RESOURCE_LIST + i * sizeof(u16), FIELD(0, 15, 0), unused - used);
	}
	return ADMIN_OK;
}

enum admin_status switch_free(struct admin_call *call)
{
	bool *used = pf.resources[get(call->buffer, RESOURCE_TYPE)];
	size_t count = get(call->buffer, RESOURCE_COUNT);

	if (RESOURCE_LIST + count * sizeof(u16) > call->length)
		return ADMIN_INVALID;
	for (size_t i = 0; i < count; i++) {
		u16 id = get(call->buffer + RESOURCE_LIST + i * sizeof(u16), FIELD(0, 15, 0));

		if (id >= RESOURCES)
			return ADMIN_NOT_FOUND;
		used[id] = false;
	}
	return ADMIN_OK;
}

static bool names_control_vsi(const struct admin_call *call)
{
	return pf.has_control_vsi && get(call->params, VSI_ID) == CONTROL_VSI;
}

enum admin_status switch_update_vsi(struct admin_call *call)
{
	if (names_control_vsi(call))
		return ADMIN_OK;
	if (!pf.vsi.exists || get(call->params, VSI_ID) != VSI_NUMBER)
		return ADMIN_NOT_FOUND;
	if (get(call->buffer, VSI_HAS_VLAN))
		pf.vsi.strips_vlan = get(call->buffer, VSI_VLAN_MODE) != VLAN_KEEP;
	if (get(call->buffer, VSI_HAS_QUEUES))
		pf.vsi.first_queue = get(call->buffer, VSI_FIRST_QUEUE) % LAN_QUEUES;
	if (get(call->buffer, VSI_HAS_OPTIONS))
		pf.vsi.rdma = get(call->buffer, VSI_RDMA_FILTER);
	return ADMIN_OK;
}

enum admin_status switch_add_vsi(struct admin_call *call)
{
	bool *exists = pf.vsi.exists ? &pf.has_control_vsi : &pf.vsi.exists;

	if (*exists)
		return ADMIN_NO_SPACE;
	put(call->params, VSI_ID, pf.vsi.exists ? CONTROL_VSI : VSI_NUMBER);
	*exists = true;
	return switch_update_vsi(call);
}

enum admin_status switch_free_vsi(struct admin_call *call)
{
	if (names_control_vsi(call)) {
		pf.has_control_vsi = false;
		return ADMIN_OK;
	}
	if (!pf.vsi.exists || get(call->params, VSI_ID) != VSI_NUMBER)
		return ADMIN_NOT_FOUND;
	memset(&pf.vsi, 0, sizeof(pf.vsi));
	return ADMIN_OK;
}

/* ice sends one filter in a command. The other types edit lists of VSIs. */
static bool is_lookup(const struct admin_call *call)
{
	return get(call->buffer, FILTER_TYPE) <= LOOKUP_TX;
}

enum admin_status switch_add_filter(struct admin_call *call)
{
	struct filter *filter;
	u32 index;

	if (get(call->params, FILTER_COUNT) != 1)
		return ADMIN_INVALID;
	if (!is_lookup(call))
		return ADMIN_OK;
	filter = table_add(&pf.filters, sizeof(*filter), &index);
	if (!filter)
		return ADMIN_NO_SPACE;
	filter->recipe = get(call->buffer, FILTER_RECIPE);
	filter->receive = get(call->buffer, FILTER_TYPE) == LOOKUP_RX;
	memcpy(filter->mac, call->buffer + FILTER_HEADER, MAC_SIZE);
	put(call->buffer, FILTER_INDEX, index);
	return ADMIN_OK;
}

enum admin_status switch_remove_filter(struct admin_call *call)
{
	u32 index = get(call->buffer, FILTER_INDEX);

	if (!is_lookup(call))
		return ADMIN_OK;
	if (!table_get(&pf.filters, index))
		return ADMIN_NOT_FOUND;
	table_remove(&pf.filters, index);
	return ADMIN_OK;
}

static bool matches(const struct filter *filter, const u8 *frame)
{
	switch (filter->recipe) {
	case RECIPE_MAC:
		return !memcmp(filter->mac, frame, MAC_SIZE);
	case RECIPE_PROMISCUOUS:
	case RECIPE_PROMISCUOUS_VLAN:
		return filter->receive && ether_cast(filter->mac) == ether_cast(frame);
	case RECIPE_DEFAULT:
		return filter->receive;
	default:
		return false;
	}
}

bool switch_accepts(const u8 *frame)
{
	for (u32 index = 0, seen = 0; pf.vsi.exists && seen < pf.filters.count; index++) {
		const struct filter *filter = table_get(&pf.filters, index);

		if (filter && matches(filter, frame))
			return true;
		seen += !!filter;
	}
	return false;
}
