// SPDX-License-Identifier: GPL-2.0
/* The admin queues. A command is done when the write to the tail returns. */
#include "../dma.h"
#include "e810.h"

#define FLAG_DONE	(BIT(0) | BIT(1))
#define FLAG_ERROR	BIT(2)
#define FLAG_TO_CARD	BIT(10)
#define FLAG_BUFFER	BIT(12)

struct descriptor {
	u16 flags;
	u16 opcode;
	u16 length;
	u16 status;
	u64 cookie;
	u8 params[8];
	u32 address_high;	/* or more parameters */
	u32 address_low;
};

CHECK_SIZE(descriptor, 32);

/* For settings that change nothing that the lab can see. */
static enum admin_status accept_setting(struct admin_call *call)
{
	return ADMIN_OK;
}

/* Firmware refuses the rest, and ice does without: logging, the netlist, double VLAN mode. */
static const struct {
	u16 opcode;
	admin_handler *run;
} handlers[] = {
	{ 0x0001, fw_version },
	{ 0x0002, accept_setting },	/* the driver's version */
	{ 0x0003, accept_setting },	/* queue shutdown */
	{ 0x0008, fw_lock },
	{ 0x0009, accept_setting },	/* unlock */
	{ 0x000a, fw_capabilities },	/* of the function */
	{ 0x000b, fw_capabilities },	/* of the device */
	{ 0x0107, port_mac },
	{ 0x0108, accept_setting },	/* the address for wake-on-LAN */
	{ 0x0110, accept_setting },	/* leave PXE mode */
	{ 0x0200, switch_describe },
	{ 0x0203, accept_setting },	/* port parameters */
	{ 0x0208, switch_allocate },
	{ 0x0209, switch_free },
	{ 0x0210, switch_add_vsi },
	{ 0x0211, switch_update_vsi },
	{ 0x0213, switch_free_vsi },
	{ 0x02a0, switch_add_filter },
	{ 0x02a1, accept_setting },	/* a filter's new action: one VSI takes frames */
	{ 0x02a2, switch_remove_filter },
	{ 0x02a4, accept_setting },	/* clear what the reset before it has cleared */
	{ 0x0303, accept_setting },	/* the PFC mode, which the answer repeats */
	{ 0x0400, tree_default },
	{ 0x0401, tree_add },
	{ 0x0403, tree_configure },
	{ 0x0404, tree_get },
	{ 0x0408, tree_move },
	{ 0x0409, tree_suspend },
	{ 0x040a, tree_suspend },	/* resume */
	{ 0x040e, tree_classes },
	{ 0x040f, tree_delete },
	{ 0x0412, tree_limits },
	{ 0x0600, port_phy },
	{ 0x0601, port_set_phy },
	{ 0x0603, accept_setting },	/* the largest frame, always the card's own */
	{ 0x0605, port_restart },
	{ 0x0607, port_link },
	{ 0x0613, accept_setting },	/* which link events */
	{ 0x0701, fw_read_nvm },
	{ 0x0a08, port_set_mib },
	{ 0x0b02, accept_setting },	/* the RSS key */
	{ 0x0b03, accept_setting },	/* the RSS table */
	{ 0x0c30, tree_add_queue },
	{ 0x0c31, tree_remove_leaf },
	{ 0x0c33, tree_add_qset },
	{ 0x0c40, fw_download },
	{ 0x0c42, accept_setting },	/* changes to the package's tables */
	{ 0x0c43, fw_list_packages },
};

static u64 buffer_address(const struct descriptor *descriptor)
{
	return (u64)descriptor->address_high << 32 | descriptor->address_low;
}

static enum admin_status execute(struct descriptor *descriptor)
{
	struct admin_call call = {
		.params = (u8 *)descriptor + offsetof(struct descriptor, params),
		.length = descriptor->flags & FLAG_BUFFER ? descriptor->length : 0,
	};
	u64 address = buffer_address(descriptor);
	enum admin_status status = ADMIN_UNKNOWN;

	if (breaks(RULE_ADMIN_FORMAT, call.length > ADMIN_BUFFER,
		   "command %#x with a buffer of %zu bytes", descriptor->opcode, call.length) ||
	    (descriptor->flags & FLAG_TO_CARD && !dma_read(address, call.buffer, call.length)))
		return ADMIN_INVALID;
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
		if (handlers[i].opcode == descriptor->opcode)
			status = handlers[i].run(&call);
	if (!status)
		dma_write(address, call.buffer, call.length);
	return status;
}

/* Reads the descriptor at the head of @queue; false if the driver has given none. */
static bool take(u32 queue, struct descriptor *descriptor, u64 *address)
{
	u32 head = *reg(queue + ADMIN_HEAD), tail = *reg(queue + ADMIN_TAIL);
	u32 size = *reg(queue + ADMIN_SIZE), entries = size & ADMIN_ENTRIES;

	if (!(size & ADMIN_ENABLE) || head == tail || chip.reset_ends ||
	    breaks(RULE_ADMIN_FORMAT, head >= entries || tail >= entries,
		   "head %u and tail %u in a queue of %u", head, tail, entries))
		return false;
	*address = ((u64)*reg(queue + ADMIN_HIGH) << 32 | *reg(queue + ADMIN_LOW)) +
		   head * sizeof(*descriptor);
	*reg(queue + ADMIN_HEAD) = (head + 1) % entries;
	return dma_read(*address, descriptor, sizeof(*descriptor));
}

void admin_run(void)
{
	struct descriptor descriptor;
	u64 address;

	while (take(REG_ADMIN_SEND, &descriptor, &address)) {
		chip.admin_commands++;
		descriptor.status = execute(&descriptor);
		descriptor.flags |= FLAG_DONE | (descriptor.status ? FLAG_ERROR : 0);
		dma_write(address, &descriptor, sizeof(descriptor));
	}
}

void admin_event(u16 opcode, const void *data, size_t length)
{
	struct descriptor descriptor;
	u64 address;

	if (!take(REG_ADMIN_EVENTS, &descriptor, &address))
		return;
	descriptor.flags |= FLAG_DONE;
	descriptor.opcode = opcode;
	descriptor.length = MIN(descriptor.length, length);
	dma_write(buffer_address(&descriptor), data, descriptor.length);
	dma_write(address, &descriptor, sizeof(descriptor));
	irq_raise(*reg(REG_ADMIN_CAUSE));
}
