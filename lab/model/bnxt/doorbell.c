// SPDX-License-Identifier: GPL-2.0
/* Decodes the 64-bit doorbells, which Ethernet and RoCE share. */
#include "bnxt.h"

const char *const doorbell_names[DB_TYPES] = {
	"SQ", "RQ", "SRQ", "SRQ_ARM", "CQ", "CQ_ARMSE", "CQ_ARMALL", "CQ_ARMENA", "SRQ_ARMENA",
	"CUTOFF_ACK", "NQ", "NQ_ARM", [DB_NQ_MASK] = "NQ_MASK",
};

static const struct target {
	const char *id_type;
	void (*roce)(const struct doorbell *doorbell);
	void (*l2)(const struct doorbell *doorbell);
} targets[DB_TYPES] = {
	[DB_SQ] = { "qp", sq_doorbell, l2_tx_doorbell },
	[DB_RQ] = { "qp", rq_doorbell },
	[DB_SRQ] = { "srq", srq_doorbell, l2_rx_doorbell },
	[DB_SRQ_ARM] = { "srq", srq_doorbell },
	[DB_SRQ_ARMENA] = { "srq", srq_doorbell },
	[DB_CQ] = { "cq", cq_doorbell, completion_ring_doorbell },
	[DB_CQ_ARMSE] = { "cq", cq_doorbell },
	[DB_CQ_ARMALL] = { "cq", cq_doorbell, completion_ring_doorbell },
	[DB_CQ_ARMENA] = { "cq", cq_doorbell },
	[DB_CUTOFF_ACK] = { "cq", cq_doorbell },
	[DB_NQ] = { "ring", nq_doorbell, nq_doorbell },
	[DB_NQ_ARM] = { "ring", nq_doorbell, nq_doorbell },
	[DB_NQ_MASK] = { "ring", nq_doorbell, nq_doorbell },
};

/* The kernel's page may ring any queue. */
bool doorbell_from(const struct doorbell *doorbell, u32 page)
{
	return !breaks(RULE_DOORBELL_PAGE, doorbell->page != page && doorbell->page != KERNEL_PAGE,
		       "%s of queue %u on page %u instead of %u", doorbell_names[doorbell->type],
		       doorbell->queue, doorbell->page, page);
}

static void trace_doorbell(const struct doorbell *doorbell, u64 offset, u64 value)
{
	trace_begin("DB", doorbell_names[doorbell->type]);
	trace_value("page", "dpi", doorbell->page);
	trace_value("offset", NULL, offset % PAGE_SIZE);
	trace_fields("index:24 epoch:1 toggle:2 rsvd0:5", &value);
	trace_value("xid", targets[doorbell->type].id_type, doorbell->queue);
	value >>= 52;
	trace_fields("rsvd1:4 path:2 valid:1 rsvd2:1 type:4", &value);
	trace_end();
}

void doorbell_write(u64 offset, unsigned int size, u64 value)
{
	struct doorbell doorbell = {
		.type = field_get(DB_TYPE, value),
		.queue = field_get(DB_QUEUE, value),
		.index = field_get(DB_INDEX, value),
		.page = (offset - DOORBELL_BASE) / PAGE_SIZE,
		.epoch = value & DB_EPOCH,
		.l2 = value & DB_PATH_L2,
	};
	const struct target *target = &targets[doorbell.type];

	if (breaks(RULE_DOORBELL_FORMAT, size != sizeof(value) || offset < DOORBELL_BASE ||
		   offset % PAGE_SIZE || !(doorbell.l2 ? target->l2 : target->roce),
		   "write of %u bytes (%#llx) at %#llx", size, value, offset))
		return;
	if (doorbell.l2) {
		board.l2_doorbells++;
		if (doorbell_from(&doorbell, KERNEL_PAGE))
			target->l2(&doorbell);
		return;
	}
	board.doorbells[doorbell.type]++;
	if (trace_file)
		trace_doorbell(&doorbell, offset, value);
	/* An arm echoes the toggle of the latest notification, and on P5 that is always 0. */
	if (!breaks(RULE_DOORBELL_FORMAT, !(value & DB_VALID) || value & DB_RESERVED,
		    "%#llx lacks the valid bit or has reserved ones", value) &&
	    !breaks(RULE_DOORBELL_TOGGLE, value & DB_TOGGLE, "%#llx", value))
		target->roce(&doorbell);
}
