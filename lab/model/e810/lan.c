// SPDX-License-Identifier: GPL-2.0
/* The Ethernet queues. Every frame arrives on the VSI's first, with its checksums unchecked. */
#include "../cable.h"
#include "../dma.h"
#include "../ether.h"
#include "e810.h"

enum {
	TX_ADDRESS		= WORD(0),
	TX_TYPE			= FIELD(8, 3, 0),
	TX_LAST			= FLAG(8, 4),
	TX_REPORT		= FLAG(8, 5),
	TX_INSERT_TAG		= FLAG(8, 7),
	TX_DUMMY		= FLAG(8, 8),		/* a flow filter's pattern */
	TX_TRANSPORT		= FIELD(8, 13, 12),
	TX_LENGTH		= FIELD(8, 47, 34),
	TX_TAG			= FIELD(8, 63, 48),
	TX_SEGMENT		= FLAG(8, 4),		/* these two in a context descriptor */
	TX_MSS			= FIELD(8, 63, 50),

	RXQ_BASE		= FIELD(0, 88, 32),
	RXQ_SIZE		= FIELD(0, 101, 89),
	RXQ_BUFFER		= FIELD(0, 108, 102),
	RXQ_MAX_FRAME		= FIELD(0, 187, 174),

	RX_ADDRESS		= WORD(0),
	RX_FORMAT		= FIELD(0, 7, 0),
	RX_LENGTH		= FIELD(4, 13, 0),
	RX_DONE			= FLAG(8, 0),
	RX_LAST			= FLAG(8, 1),
	RX_TAGGED		= FLAG(8, 13),
	RX_TAG			= FIELD(10, 15, 0),
};

enum { TX_DATA, TX_CONTEXT, TX_FLOW_FILTER = 8, TX_DONE = 0xf };

#define TX_SIZE		16
#define RX_SIZE		32
#define STATUS_BYTE	8
#define RX_UNIT		128
#define RX_FLEX_NIC	2
#define FCS_SIZE	4

static void emit(const u8 *frame, size_t length)
{
	if (port_is_up())
		cable_send(frame, length);
}

/* Sends the packet at the head of the queue; false if its end has not been rung yet. */
static bool send_packet(struct tx_queue *queue, u32 tail)
{
	static u8 packet[MAX_PACKET];
	struct offloads offloads = {};
	u8 descriptor[TX_SIZE];
	size_t length = 0;

	for (u32 at = queue->head; at != tail; at = (at + 1) % queue->size) {
		u64 address = queue->base + at * TX_SIZE;
		size_t part;

		if (!dma_read(address, descriptor, TX_SIZE))
			return false;
		if (get(descriptor, TX_TYPE) == TX_FLOW_FILTER)
			continue;
		if (get(descriptor, TX_TYPE) == TX_CONTEXT) {
			offloads.mss = get(descriptor, TX_SEGMENT) ? get(descriptor, TX_MSS) : 0;
			continue;
		}
		part = get(descriptor, TX_LENGTH);
		if (breaks(RULE_LAN_DESCRIPTOR,
			   get(descriptor, TX_TYPE) != TX_DATA || length + part > sizeof(packet),
			   "type %llu, %zu bytes after %zu", get(descriptor, TX_TYPE), part,
			   length))
			return false;
		dma_read(get(descriptor, TX_ADDRESS), packet + length, part);
		length += part;
		if (!get(descriptor, TX_LAST))
			continue;
		offloads.checksum = get(descriptor, TX_TRANSPORT);
		if (get(descriptor, TX_INSERT_TAG))
			offloads.vlan = (struct vlan_tag){ TPID_8021Q, get(descriptor, TX_TAG) };
		if (!get(descriptor, TX_DUMMY))
			chip.lan_drops += !ether_transmit(packet, length, &offloads, emit);
		if (get(descriptor, TX_REPORT))
			dma_publish(address + STATUS_BYTE, TX_DONE);
		queue->head = (at + 1) % queue->size;
		return true;
	}
	return false;
}

void lan_transmit(u32 number, u32 tail)
{
	struct tx_queue *queue = &pf.tx[number];

	chip.lan_doorbells++;
	if (!queue->size || chip.reset_ends ||
	    breaks(RULE_LAN_DESCRIPTOR, tail >= queue->size, "tail %u of %u", tail, queue->size))
		return;
	while (send_packet(queue, tail))
		;
	irq_raise(*reg_of(REG_TX_CAUSE, number));
}

void lan_control_rx(u32 queue, u32 value)
{
	u32 *control = reg_of(REG_RX_CONTROL, queue);

	if (!(*control & RX_ENABLED))
		pf.rx_head[queue] = 0;
	*control = value & RX_ENABLE ? RX_ENABLE | RX_ENABLED : 0;
}

static void fill_buffer(u64 address, const u8 *data, size_t length, bool last, struct vlan_tag tag)
{
	u8 descriptor[RX_SIZE];

	if (!dma_read(address, descriptor, RX_SIZE))
		return;
	dma_write(get(descriptor, RX_ADDRESS), data, length);
	memset(descriptor, 0, RX_SIZE);
	put(descriptor, RX_FORMAT, RX_FLEX_NIC);
	put(descriptor, RX_LENGTH, length);
	put(descriptor, RX_LAST, last);
	put(descriptor, RX_TAGGED, !!tag.tpid);
	put(descriptor, RX_TAG, tag.tci);
	dma_write(address, descriptor, RX_SIZE);
	put(descriptor, RX_DONE, true);
	dma_publish(address + STATUS_BYTE, descriptor[STATUS_BYTE]);
}

void lan_receive(const u8 *wire, size_t length)
{
	u32 queue = pf.vsi.first_queue, *head = &pf.rx_head[queue];
	u32 context[RX_CONTEXT_WORDS], size, buffer;
	struct vlan_tag tag = {};
	u8 frame[MAX_FRAME];

	for (int i = 0; i < RX_CONTEXT_WORDS; i++)
		context[i] = *reg_of(REG_RX_CONTEXT + i * RX_CONTEXT_STRIDE, queue);
	size = get(context, RXQ_SIZE);
	buffer = get(context, RXQ_BUFFER) * RX_UNIT;
	if (!(*reg_of(REG_RX_CONTROL, queue) & RX_ENABLED) || !size || !buffer ||
	    length + FCS_SIZE > MIN(get(context, RXQ_MAX_FRAME), MAX_FRAME) ||
	    (*reg_of(REG_RX_TAIL, queue) + size - *head) % size < howmany(length, buffer)) {
		chip.lan_drops++;
		return;
	}
	memcpy(frame, wire, length);
	if (pf.vsi.strips_vlan)
		tag = ether_strip_vlan(frame, &length);
	for (size_t done = 0; done < length; done += buffer) {
		fill_buffer(get(context, RXQ_BASE) * RX_UNIT + *head * RX_SIZE, frame + done,
			    MIN(buffer, length - done), done + buffer >= length, tag);
		*head = (*head + 1) % size;
	}
	irq_raise(*reg_of(REG_RX_CAUSE, queue));
}
