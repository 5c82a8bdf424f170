// SPDX-License-Identifier: GPL-2.0
/* STags, the card's memory keys: their commands, and access through them. */
#include "../dma.h"
#include "pe.h"

/* The bits of the index above those that the table needs are the driver's, and must match. */
#define MIN_INDEX_BITS	14

static const u8 page_shifts[] = { 12, 21, 30 };

static u32 slot_of(u32 key)
{
	u32 slots = BIT(MIN_INDEX_BITS);

	while (slots < pe.stags.limit)
		slots *= 2;
	return (key >> KEY_INDEX_SHIFT) % slots;
}

struct stag *stag_slot(u32 key)
{
	return table_get(&pe.stags, slot_of(key));
}

static u32 install(const struct stag *wanted)
{
	u32 slot = slot_of(wanted->key);
	struct stag *stag;

	if (breaks(RULE_RESERVED_INDEX, !slot || !wanted->pd, "STag %#x in PD %u", wanted->key,
		   wanted->pd))
		return CQP_REFUSED;
	stag = pe_make(&pe.stags, HMC_STAG, slot, sizeof(*stag), "STag");
	if (!stag)
		return CQP_REFUSED;
	*stag = *wanted;
	return CQP_OK;
}

u32 stag_allocate(struct cqp_call *call)
{
	const u8 *command = call->command;
	struct stag stag = { get(command, STAG_KEY), get(command, STAG_PD) };

	if (get(command, STAG_IS_REGION)) {
		stag.remote = get(command, STAG_REMOTE);
		stag.capacity = howmany(get(command, STAG_LENGTH), PAGE_SIZE);
		if (breaks(RULE_ZERO_LENGTH_STAG, !stag.capacity, "STag %#x", stag.key))
			return CQP_REFUSED;
	} else {
		stag.kind = get(command, STAG_WINDOW_TYPE_1) ? WINDOW_TYPE_1 : WINDOW_TYPE_2;
		stag.remote = true;
	}
	return install(&stag);
}

/* @descriptor is a REGISTER_MR command or a fast-register WQE. */
bool stag_map(struct stag *stag, const u8 *descriptor, u64 length, u64 page, u64 pble,
	      bool by_address)
{
	u32 size_code = get(descriptor, STAG_PAGE_SIZE), level = get(descriptor, CMD_LIST_LEVEL);
	u64 start = get(descriptor, STAG_START);

	if (breaks(RULE_PARAMETER, size_code >= ARRAY_SIZE(page_shifts) ||
		   (level > LIST_FLAT && level != LIST_TWO_LEVELS),
		   "page size code %u with a list of level %u", size_code, level))
		return false;
	stag->pages = (struct pages){ level, page_shifts[size_code], level ? pble : page };
	stag->rights = get(descriptor, STAG_RIGHTS);
	stag->start = by_address ? start : 0;
	stag->offset = start % BIT(stag->pages.shift);
	stag->length = length;
	return true;
}

u32 stag_register(struct cqp_call *call)
{
	const u8 *command = call->command;
	struct stag stag = {
		.key = get(command, STAG_KEY),
		.pd = get(command, STAG_PD),
		.valid = true,
		.remote = get(command, STAG_REMOTE),
		.all_memory = !get(command, STAG_LENGTH),
	};

	if (breaks(RULE_PARAMETER, !get(command, STAG_IS_REGION), "REGISTER_MR of a window") ||
	    !stag_map(&stag, command, get(command, STAG_LENGTH), get(command, CMD_BUFFER),
		      get(command, CMD_FIRST_PBLE), get(command, STAG_BY_ADDRESS)) ||
	    breaks(RULE_ZERO_LENGTH_STAG, stag.all_memory &&
		   (stag.pages.level || stag.pages.base || get(command, STAG_START)),
		   "STag %#x would open all memory", stag.key) ||
	    !pages_check(&stag.pages, howmany(stag.offset + stag.length, BIT(stag.pages.shift)),
			 "MR"))
		return CQP_REFUSED;
	return install(&stag);
}

void stag_unbind(struct stag *window)
{
	if (window->region)
		window->region->windows--;
	window->region = NULL;
	window->valid = false;
}

u32 stag_deallocate(struct cqp_call *call)
{
	const u8 *command = call->command;
	u32 key = get(command, STAG_KEY);
	struct stag *stag = pe_find(&pe.stags, slot_of(key), "STag");

	if (!stag || breaks(RULE_PARAMETER, (stag->key ^ key) >> KEY_INDEX_SHIFT ||
			    stag->pd != get(command, STAG_PD) ||
			    (stag->kind == REGION) != get(command, STAG_IS_REGION),
			    "STag %#x is freed with another index, PD or kind", stag->key) ||
	    !hmc_touch(HMC_STAG, slot_of(key)))
		return CQP_REFUSED;
	if (stag->windows)
		return CQP_WRONG_STATE;
	stag_unbind(stag);
	table_remove(&pe.stags, slot_of(key));
	return CQP_OK;
}

static enum right right_for(enum roce_access access)
{
	switch (access) {
	case ROCE_LOCAL_READ:
		return RIGHT_LOCAL_READ;
	case ROCE_LOCAL_WRITE:
		return RIGHT_LOCAL_WRITE;
	case ROCE_REMOTE_READ:
		return RIGHT_REMOTE_READ;
	default:
		return RIGHT_REMOTE_WRITE;
	}
}

static enum ae_code refusal(const struct qp *qp, const struct roce_sge *at, enum roce_access access)
{
	bool remote = access != ROCE_LOCAL_READ && access != ROCE_LOCAL_WRITE;
	const struct stag *stag = stag_slot(at->key);

	if (!at->key)
		return !remote && get(qp->context, QPC_PRIVILEGED) ? AE_NONE : AE_KEY_ZERO;
	if (!stag)
		return AE_KEY_UNALLOCATED;
	if (!stag->valid)
		return AE_KEY_INVALID;
	if (stag->key != at->key)
		return AE_KEY_MISMATCH;
	if (stag->pd != qp->pd)
		return AE_KEY_WRONG_PD;
	if (stag->kind == WINDOW_TYPE_2 && stag->qpn != qp->roce.qpn)
		return AE_KEY_WRONG_QP;
	if (!(stag->rights & right_for(access)) || (remote && !stag->remote))
		return AE_KEY_RIGHTS;
	if (!stag->all_memory && (at->addr < stag->start || at->length > stag->length ||
				  at->addr - stag->start > stag->length - at->length))
		return AE_KEY_BOUNDS;
	return AE_NONE;
}

bool stag_check(struct roce_qp *roce, const struct roce_sge *at, enum roce_access access)
{
	struct qp *qp = qp_of(roce);
	enum ae_code code = refusal(qp, at, access);

	if (code) {
		qp->key_fault = code;
		qp->refused_read = access == ROCE_REMOTE_READ;
	}
	return !code;
}

static bool move(u64 address, u8 *to, const u8 *from, size_t done, size_t length)
{
	return to ? dma_read(address, to + done, length) : dma_write(address, from + done, length);
}

static bool copy(const struct roce_sge *at, u8 *to, const u8 *from)
{
	const struct stag *stag = at->key ? stag_slot(at->key) : NULL;
	u64 offset, address;

	if (!stag)
		return move(at->addr, to, from, 0, at->length);
	offset = at->addr - stag->start + stag->offset;
	if (stag->region) {
		stag = stag->region;
		offset += stag->offset;
	}
	for (size_t done = 0, part; done < at->length; done += part) {
		u64 page_size = BIT(stag->pages.shift);

		part = MIN(at->length - done, page_size - (offset + done) % page_size);
		if (!pages_address(&stag->pages, offset + done, &address) ||
		    !move(address, to, from, done, part))
			return false;
	}
	return true;
}

static bool transfer(struct roce_qp *roce, const struct roce_sge *at, enum roce_access access,
		     u8 *to, const u8 *from)
{
	if (!stag_check(roce, at, access))
		return false;
	if (copy(at, to, from))
		return true;
	qp_of(roce)->key_fault = AE_QP_CATASTROPHIC;
	return false;
}

bool stag_read(struct roce_qp *roce, const struct roce_sge *at, enum roce_access access, void *to)
{
	return transfer(roce, at, access, to, NULL);
}

bool stag_write(struct roce_qp *roce, const struct roce_sge *at, enum roce_access access,
		const void *from)
{
	return transfer(roce, at, access, NULL, from);
}
