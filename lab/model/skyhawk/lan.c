// SPDX-License-Identifier: GPL-2.0
/* The Ethernet data path: one queue each way. */
#include <arpa/inet.h>

#include "../cable.h"
#include "../ether.h"
#include "skyhawk.h"

#define RX_ENTRIES		1024
#define MAX_BUFFERS		7

#define ACCEPT_EVERYTHING	BIT(3)
#define ACCEPT_BROADCAST	BIT(4)
#define ACCEPT_MULTICAST	(BIT(9) | BIT(12))

#define TX_PARSE_ERROR		(2 << 28)

/* A receive completion: words 0, 1 and 2. The last has the valid bit. */
#define RX_LENGTH		GENMASK(29, 16)
#define RX_TAGGED		BIT(30)
#define RX_TCP			BIT(3)
#define RX_UDP			BIT(4)
#define RX_CHECKSUMS_GOOD	GENMASK(6, 5)
#define RX_IPV6			BIT(7)
#define RX_BUFFERS		GENMASK(31, 29)
#define RX_CAST			GENMASK(2, 1)
#define RX_VALID_WORD		2

static enum status attach(struct ring *ring, struct cq **cq, u32 cq_id, struct ring_shape shape)
{
	struct cq *found = sky_find(&sky.cqs, cq_id, "CQ");

	if (ring->entries)
		return NO_ROOM;
	if (!found || !sky_ring_init(ring, shape))
		return BAD_FIELD;
	*cq = found;
	found->users++;
	return DONE;
}

static bool exists(const struct ring *ring, u32 id)
{
	return !breaks(RULE_UNKNOWN_OBJECT, !ring->entries || id != LAN_QUEUE_ID,
		       "there is no Ethernet queue %u", id);
}

static void detach(struct ring *ring, struct cq **cq)
{
	(*cq)->users--;
	*cq = NULL;
	*ring = (struct ring){};
}

enum status sky_tx_create(struct call *call)
{
	const struct create_tx *in = &call->in.tx;

	call->out.words[0] = LAN_QUEUE_ID;
	call->out.words[1] = BELL_TX;
	return attach(&sky.lan.tx, &sky.lan.tx_cq, in->cq,
		      (struct ring_shape){ in->pages, in->page_count, PAGE_SIZE,
					   BIT(in->size % 16) / 2, sizeof(struct segment) });
}

enum status sky_tx_delete(struct call *call)
{
	if (!exists(&sky.lan.tx, call->in.halves[0]))
		return BAD_FIELD;
	detach(&sky.lan.tx, &sky.lan.tx_cq);
	return DONE;
}

enum status sky_rx_create(struct call *call)
{
	const struct create_rx *in = &call->in.rx;
	struct ring_shape shape = {
		in->pages, in->page_count, PAGE_SIZE, RX_ENTRIES, sizeof(struct swapped_address)
	};
	enum status status = attach(&sky.lan.rx, &sky.lan.rx_cq, in->cq, shape);

	if (status)
		return status;
	sky.lan.rx_cq->valid_word = RX_VALID_WORD;
	sky.lan.buffer_size = BIT(in->buffer_order % 16);
	call->out.words[0] = LAN_QUEUE_ID;
	return DONE;
}

/* A completion without buffers tells the driver that no more will come. */
enum status sky_rx_delete(struct call *call)
{
	if (!exists(&sky.lan.rx, call->in.halves[0]))
		return BAD_FIELD;
	sky_cq_post(sky.lan.rx_cq, (struct cqe){}, false);
	detach(&sky.lan.rx, &sky.lan.rx_cq);
	return DONE;
}

enum status sky_filter_add(struct call *call)
{
	u8 *mac = table_add(&sky.filters, MAC_SIZE, &call->out.words[0]);

	if (!mac)
		return NO_ROOM;
	memcpy(mac, &call->in.words[1], MAC_SIZE);
	return DONE;
}

enum status sky_filter_delete(struct call *call)
{
	if (!table_get(&sky.filters, call->in.words[1]))
		return BAD_FIELD;
	table_remove(&sky.filters, call->in.words[1]);
	return DONE;
}

enum status sky_filter_modes(struct call *call)
{
	u32 changed = call->in.words[2], wanted = call->in.words[3];

	sky.lan.accepts = (sky.lan.accepts & ~changed) | (wanted & changed);
	return DONE;
}

/* Joins the buffers that follow a header. An empty one pads an odd batch. */
static bool gather(const struct ring *ring, u32 entries, u8 *packet, size_t *length)
{
	struct segment buffer;

	for (u32 i = 1; i < entries; i++) {
		if (!sky_ring_read(ring, ring->consumed + i, &buffer) ||
		    breaks(RULE_LAN_DESCRIPTOR, *length + buffer.length > MAX_PACKET,
			   "a buffer of %u bytes", buffer.length) ||
		    !dma_read(join(buffer.high, buffer.low), packet + *length, buffer.length))
			return false;
		*length += buffer.length;
	}
	return true;
}

static bool transmit_packet(struct ring *ring)
{
	static u8 packet[MAX_PACKET];
	struct offloads offloads;
	struct tx_header header;
	struct cqe cqe = {};
	size_t length = 0;
	u32 entries;

	sky_ring_read(ring, ring->consumed, &header);
	entries = field_get(TX_ENTRIES, header.control);
	if (breaks(RULE_LAN_DESCRIPTOR, entries < 2 || entries > ring->produced - ring->consumed,
		   "a packet of %u entries", entries))
		return false;
	offloads = (struct offloads) {
		.checksum = header.control & (TX_CHECKSUMS | TX_SEGMENT),
		.mss = header.control & TX_SEGMENT ? field_get(TX_MSS, header.control) : 0,
		.vlan = { header.control & TX_TAG ? TPID_8021Q : 0, header.tci },
	};
	if (!gather(ring, entries, packet, &length) ||
	    !ether_transmit(packet, length, &offloads, cable_send))
		cqe.word[0] = TX_PARSE_ERROR;
	ring->consumed += entries;
	cqe.word[0] |= (ring->consumed - 1) % ring->entries;
	if (header.control & TX_COMPLETE)
		sky_cq_post(sky.lan.tx_cq, cqe, false);
	return true;
}

void sky_tx_doorbell(u32 value)
{
	u32 count = field_get(BELL_COUNT, value);
	struct ring *ring = &sky.lan.tx;

	sky_board.doorbells[COUNT_LAN]++;
	if (!exists(ring, field_get(BELL_ID, value)) ||
	    breaks(RULE_LAN_DESCRIPTOR, count % 2 || count > ring->entries,
		   "a batch of %u entries", count))
		return;
	ring->produced += count;
	while (ring->consumed < ring->produced)
		if (!transmit_packet(ring))
			ring->consumed = ring->produced;
}

void sky_rx_doorbell(u32 count)
{
	struct ring *ring = &sky.lan.rx;

	sky_board.doorbells[COUNT_LAN]++;
	if (exists(ring, LAN_QUEUE_ID) &&
	    !breaks(RULE_LAN_DESCRIPTOR, ring->produced + count - ring->consumed > ring->entries,
		    "the receive ring overflows"))
		ring->produced += count;
}

static bool passes_filters(const u8 *frame)
{
	if (sky.lan.accepts & ACCEPT_EVERYTHING)
		return true;
	if (ether_cast(frame) != UNICAST)
		return sky.lan.accepts &
		       (ether_cast(frame) == BROADCAST ? ACCEPT_BROADCAST : ACCEPT_MULTICAST);
	for (u32 id = 0; id < sky.filters.limit; id++) {
		const u8 *mac = table_get(&sky.filters, id);

		if (mac && !memcmp(mac, frame, MAC_SIZE))
			return true;
	}
	return false;
}

static u32 describe_checksums(const u8 *frame, size_t length)
{
	const u8 *ip = frame + ETHER_HEADER;
	bool ipv6;

	if (!ether_checksum_ok(frame, length))
		return 0;
	ipv6 = *ip >> 4 == 6;
	return RX_CHECKSUMS_GOOD | (ipv6 ? RX_IPV6 : 0) |
	       (ip[ipv6 ? 6 : 9] == IPPROTO_TCP ? RX_TCP : RX_UDP);
}

void sky_lan_receive(const u8 *wire, size_t length)
{
	u32 size = sky.lan.buffer_size, buffers;
	struct ring *ring = &sky.lan.rx;
	struct swapped_address buffer;
	struct vlan_tag tag;
	u8 frame[MAX_FRAME];
	struct cqe cqe = {};

	if (!ring->entries || length > sizeof(frame) || !passes_filters(wire))
		return;
	memcpy(frame, wire, length);
	tag = ether_strip_vlan(frame, &length);
	buffers = howmany(length, size);
	if (buffers > MIN(MAX_BUFFERS, ring->produced - ring->consumed)) {
		sky_board.lan_drops++;
		return;
	}
	for (size_t done = 0; done < length; done += size)
		if (sky_ring_read(ring, ring->consumed++, &buffer))
			dma_write(join(buffer.high, buffer.low), frame + done,
				  MIN(size, length - done));
	cqe.word[0] = field_prep(RX_LENGTH, length) | (tag.tpid ? RX_TAGGED | htons(tag.tci) : 0);
	cqe.word[1] = field_prep(RX_BUFFERS, buffers) | describe_checksums(frame, length);
	cqe.word[2] = field_prep(RX_CAST, ether_cast(frame));
	sky_cq_post(sky.lan.rx_cq, cqe, false);
}
