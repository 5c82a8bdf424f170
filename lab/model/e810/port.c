// SPDX-License-Identifier: GPL-2.0
/* The port: its address, its link, and its DCB settings, which come from the driver. */
#include "../cable.h"
#include "e810.h"

enum {
	MAC_LAN_VALID		= FLAG(0, 4),
	MAC_COUNT		= FIELD(4, 7, 0),

	PHY_TYPES		= WORD(0),
	PHY_ENABLE		= FLAG(16, 3),
	PHY_REPORT_MODE		= FIELD(2, 3, 1),
	RESTART_ENABLE		= FLAG(2, 2),

	LINK_EVENTS_ON		= FLAG(2, 0),
	LINK_EVENTS_CHANGE	= FLAG(2, 1),
	LINK_UP			= FLAG(2, 0),
	LINK_MEDIA		= FLAG(2, 6),
	LINK_MAX_FRAME		= FIELD(6, 15, 0),
	LINK_SPEED		= FIELD(10, 15, 0),
	LINK_PHY_TYPE		= WORD(16),
};

#define MAC_OFFSET		2
#define PHY_100G_CR4		BIT(52)
#define SPEED_100G		BIT(10)
#define REPORT_ACTIVE		2
#define LINK_STATUS_OPCODE	0x0607
#define LINK_STATUS_SIZE	32

/* An LLDP TLV: 7 bits of type and 9 of length, then the organisation and its subtype. */
#define TLV_HEADER		2
#define TLV_ETS			"\x00\x80\xc2\x09"
#define TLV_DSCP_MAP		"\xff\xff\xff\x41"
#define TLV_KIND		4
#define ETS_PRIORITIES		(TLV_KIND + 1)
#define CLASS_BITS		3

bool port_is_up(void)
{
	return cable_link_is_up() && !chip.phy_off && !chip.reset_ends;
}

enum admin_status port_mac(struct admin_call *call)
{
	put(call->params, MAC_LAN_VALID, true);
	put(call->params, MAC_COUNT, 1);
	memcpy(call->buffer + MAC_OFFSET, chip.mac, MAC_SIZE);
	return ADMIN_OK;
}

static void describe_link(u8 *status)
{
	put(status, LINK_MEDIA, true);
	put(status, LINK_MAX_FRAME, MAX_FRAME);
	put(status, LINK_UP, port_is_up());
	put(status, LINK_SPEED, port_is_up() ? SPEED_100G : 0);
	put(status, LINK_PHY_TYPE, port_is_up() ? PHY_100G_CR4 : 0);
}

void port_link_changed(void)
{
	u8 status[LINK_STATUS_SIZE] = {};

	describe_link(status);
	if (pf.link_events)
		admin_event(LINK_STATUS_OPCODE, status, sizeof(status));
}

enum admin_status port_link(struct admin_call *call)
{
	if (get(call->params, LINK_EVENTS_CHANGE))
		pf.link_events = get(call->params, LINK_EVENTS_ON);
	put(call->params, LINK_EVENTS_ON, pf.link_events);
	describe_link(call->buffer);
	return ADMIN_OK;
}

enum admin_status port_phy(struct admin_call *call)
{
	put(call->buffer, PHY_TYPES, PHY_100G_CR4);
	put(call->buffer, PHY_ENABLE,
	    !chip.phy_off || get(call->params, PHY_REPORT_MODE) != REPORT_ACTIVE);
	return ADMIN_OK;
}

static enum admin_status enable_phy(bool enable)
{
	bool changed = chip.phy_off == enable;

	chip.phy_off = !enable;
	if (changed)
		port_link_changed();
	return ADMIN_OK;
}

enum admin_status port_set_phy(struct admin_call *call)
{
	return enable_phy(get(call->buffer, PHY_ENABLE));
}

enum admin_status port_restart(struct admin_call *call)
{
	return enable_phy(get(call->params, RESTART_ENABLE));
}

/* The bitmap of the traffic classes that have a priority. */
u32 port_classes(void)
{
	u32 classes = 0;

	for (int priority = 0; priority < PRIORITIES; priority++)
		classes |= BIT((chip.priority_map >> CLASS_BITS * priority) % BIT(CLASS_BITS));
	return classes;
}

/* In DSCP mode a priority is its own class. */
enum admin_status port_set_mib(struct admin_call *call)
{
	u8 classes[PRIORITIES] = {};
	u32 map = 0;

	for (size_t at = 0, length; at + TLV_HEADER <= call->length; at += TLV_HEADER + length) {
		const u8 *tlv = call->buffer + at + TLV_HEADER;

		length = (call->buffer[at] & 1) << 8 | call->buffer[at + 1];
		if (at + TLV_HEADER + length > call->length)
			return ADMIN_INVALID;
		if (length < ETS_PRIORITIES + PRIORITIES / 2)
			continue;
		for (int i = 0; i < PRIORITIES && !memcmp(tlv, TLV_ETS, TLV_KIND); i++)
			classes[i] = tlv[ETS_PRIORITIES + i / 2] >> (i % 2 ? 0 : 4) & 0xf;
		for (int i = 0; i < TRAFFIC_CLASSES && !memcmp(tlv, TLV_DSCP_MAP, TLV_KIND); i++)
			classes[i] = i;
	}
	for (int i = 0; i < PRIORITIES; i++) {
		if (classes[i] >= TRAFFIC_CLASSES)
			return ADMIN_INVALID;
		map |= classes[i] << CLASS_BITS * i;
	}
	chip.priority_map = map;
	return ADMIN_OK;
}
