// SPDX-License-Identifier: GPL-2.0
/* The work requests that change keys: fast registration, bind and invalidation. */
#include "pe.h"

#define REMOTE_RIGHTS	(RIGHT_REMOTE_READ | RIGHT_REMOTE_WRITE)

/* The low byte of @key is not compared: the request may be about to change it. */
static enum ae_code find(const struct qp *qp, u32 key, struct stag **stag)
{
	*stag = stag_slot(key);
	if (!*stag)
		return key ? AE_KEY_UNALLOCATED : AE_KEY_ZERO;
	if (((*stag)->key ^ key) >> KEY_INDEX_SHIFT)
		return AE_KEY_MISMATCH;
	return (*stag)->pd == qp->pd ? AE_NONE : AE_KEY_WRONG_PD;
}

static bool check_fast_pages(const u8 *wqe, const struct stag *stag, u64 count)
{
	u64 given = get(wqe, FAST_FIRST_PAGE) << PAGE_SHIFT, first;

	return !count ||
	       (!breaks(RULE_FAST_REGISTER,
			stag->pages.level != (count > 1 ? LIST_FLAT : LIST_NONE),
			"%llu pages with a list of level %u", count, stag->pages.level) &&
		pages_check(&stag->pages, count, "FAST_REG") &&
		pages_address(&stag->pages, 0, &first) &&
		!breaks(RULE_FAST_REGISTER, given != first,
			"the first page is %#llx in the WQE and %#llx in the list", given, first));
}

static enum ae_code fast_register(struct qp *qp, const u8 *wqe)
{
	struct stag *stag, wanted;
	enum ae_code code = find(qp, get(wqe, WQE_KEY), &stag);
	u64 count;

	if (breaks(RULE_FAST_REGISTER, !get(wqe, WQE_LOCAL_FENCE), "no local fence"))
		return AE_WQE_PARAMETER;
	if (!get(qp->context, QPC_FAST_REGISTERS))
		return AE_NOT_PRIVILEGED;
	if (code)
		return code;
	if (stag->kind != REGION)
		return AE_FAST_OF_WINDOW;
	if (stag->valid)
		return AE_FAST_STILL_VALID;
	wanted = *stag;
	if (!stag_map(&wanted, wqe, get(wqe, FAST_LENGTH), get(wqe, FAST_FIRST_PAGE) << PAGE_SHIFT,
		      get(wqe, FAST_PBLE_HIGH) << 16 | get(wqe, FAST_PBLE_LOW),
		      get(wqe, WQE_BY_ADDRESS)))
		return AE_FAST_PAGES;
	if (wanted.rights & REMOTE_RIGHTS && !stag->remote)
		return AE_FAST_RIGHTS;
	count = wanted.length ? howmany(wanted.offset + wanted.length, BIT(wanted.pages.shift)) : 0;
	if (count > stag->capacity)
		return AE_FAST_LENGTH;
	if (!check_fast_pages(wqe, &wanted, count))
		return AE_FAST_PAGES;
	*stag = wanted;
	stag->key = get(wqe, WQE_KEY);
	stag->valid = true;
	return AE_NONE;
}

static enum ae_code check_window(const struct stag *window, const u8 *wqe)
{
	if (window->kind == REGION)
		return AE_BIND_OF_REGION;
	if ((window->kind == WINDOW_TYPE_1) != get(wqe, BIND_TYPE_1))
		return AE_BIND_WRONG_TYPE;
	if (window->kind == WINDOW_TYPE_1)
		return get(wqe, WQE_BY_ADDRESS) ? AE_NONE : AE_BIND_TYPE_1_FROM_0;
	return window->valid ? AE_BIND_STILL_VALID : AE_NONE;
}

static enum ae_code check_region(const struct stag *region, const u8 *wqe)
{
	u64 start = get(wqe, WQE_START), length = get(wqe, BIND_LENGTH);

	if (region->kind != REGION)
		return AE_BIND_TO_WINDOW;
	if (!region->valid || region->key != get(wqe, BIND_REGION))
		return AE_BIND_TO_INVALID;
	if (!(region->rights & RIGHT_BIND))
		return AE_BIND_DISABLED;
	if (get(wqe, STAG_RIGHTS) & RIGHT_REMOTE_WRITE && !(region->rights & RIGHT_LOCAL_WRITE))
		return AE_BIND_RIGHTS;
	if (start < region->start || length > region->length ||
	    start - region->start > region->length - length)
		return AE_BIND_BOUNDS;
	return AE_NONE;
}

/* A bind of no bytes leaves a window unbound. */
static enum ae_code bind_window(struct qp *qp, const u8 *wqe)
{
	u64 start = get(wqe, WQE_START), length = get(wqe, BIND_LENGTH);
	struct stag *window, *region = NULL;
	enum ae_code code;

	if (!get(qp->context, QPC_BINDS))
		return AE_BIND_DISABLED;
	code = find(qp, get(wqe, BIND_WINDOW), &window) ?: check_window(window, wqe);
	if (!code && length)
		code = find(qp, get(wqe, BIND_REGION), &region) ?: check_region(region, wqe);
	if (code)
		return code;
	pe.binds++;
	stag_unbind(window);
	window->key = get(wqe, BIND_WINDOW);
	if (!region)
		return AE_NONE;
	region->windows++;
	window->region = region;
	window->valid = true;
	window->qpn = qp->roce.qpn;
	window->rights = get(wqe, STAG_RIGHTS) & REMOTE_RIGHTS;
	window->start = get(wqe, WQE_BY_ADDRESS) ? start : 0;
	window->offset = start - region->start;
	window->length = length;
	return AE_NONE;
}

enum ae_code local_invalidate(struct qp *qp, u32 key, bool remote)
{
	struct stag *stag;
	enum ae_code code = find(qp, key, &stag);

	if (code)
		return code;
	if (stag->valid && stag->key != key)
		return AE_KEY_MISMATCH;
	if (stag->kind == WINDOW_TYPE_1)
		return AE_INVALIDATE_TYPE_1;
	if (stag->all_memory)
		return AE_INVALIDATE_SHARED;
	if (stag->windows)
		return AE_INVALIDATE_HAS_WINDOWS;
	if (remote && !stag->remote)
		return AE_INVALIDATE_NOT_REMOTE;
	if (stag->region && stag->qpn != qp->roce.qpn)
		return AE_KEY_WRONG_QP;
	pe.invalidations++;
	stag_unbind(stag);
	return AE_NONE;
}

static bool succeeds(struct qp *qp, enum ae_code code)
{
	if (code)
		qp->key_fault = code;
	return !code;
}

bool local_invalidate_for_peer(struct roce_qp *roce, u32 key)
{
	return succeeds(qp_of(roce), local_invalidate(qp_of(roce), key, true));
}

enum roce_status local_run(struct roce_qp *roce, const struct roce_wr *wr)
{
	enum wqe_opcode opcode = get(wr->data, OPCODE);
	struct qp *qp = qp_of(roce);
	enum ae_code code = AE_NONE;

	if (opcode != WQE_NOP && roce->type == ROCE_UD)
		code = AE_WQE_OPCODE;
	else if (opcode == WQE_FAST_REGISTER)
		code = fast_register(qp, wr->data);
	else if (opcode == WQE_BIND)
		code = bind_window(qp, wr->data);
	else if (opcode == WQE_INVALIDATE)
		code = local_invalidate(qp, get(wr->data, FRAGMENT_KEY), false);
	return succeeds(qp, code) ? ROCE_OK : ROCE_MEMORY_MANAGEMENT;
}
