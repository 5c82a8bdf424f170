// SPDX-License-Identifier: GPL-2.0
/* Framing: InfiniBand volume 1, chapter 9, with annexes A16 (RoCE) and A17 (RoCE v2). */
#include <assert.h>
#include <string.h>
#include <zlib.h>

#include "packet.h"

enum {
	TYPE_IPV4	= 0x0800,
	TYPE_VLAN	= 0x8100,
	TYPE_IPV6	= 0x86dd,
	TYPE_ROCE	= 0x8915,
	NEXT_UDP	= 17,
	NEXT_BTH	= 0x1b,
	UDP_PORT_ROCE	= 4791,
	IPV4_PLAIN	= 0x45,		/* version 4, no options */
	IPV4_DF		= 0x4000,
	IPV4_FRAGMENT	= 0x3fff,
	IPV4_SIZE	= 20,
	UDP_SIZE	= 8,
	BTH_SIZE	= 12,
	ICRC_SIZE	= 4,
	LRH_SIZE	= 8,
	MIN_FRAME	= 60,
	BTH_SOLICITED	= 0x80,
	BTH_MIGRATED	= 0x40,
	BTH_VERSION	= 0x0f,
	BTH_ACK_REQUEST	= 0x80,
	RC_OPCODES	= 0x20,
	OPCODES		= 0x100,
};

static const unsigned int opcode_traits[OPCODES] = {
	[0x00] = PKT_SEND | PKT_FIRST,
	[0x01] = PKT_SEND,
	[0x02] = PKT_SEND | PKT_LAST,
	[0x03] = PKT_SEND | PKT_LAST | PKT_IMM,
	[0x04] = PKT_SEND | PKT_ONLY,
	[0x05] = PKT_SEND | PKT_ONLY | PKT_IMM,
	[0x06] = PKT_WRITE | PKT_FIRST,
	[0x07] = PKT_WRITE,
	[0x08] = PKT_WRITE | PKT_LAST,
	[0x09] = PKT_WRITE | PKT_LAST | PKT_IMM,
	[0x0a] = PKT_WRITE | PKT_ONLY,
	[0x0b] = PKT_WRITE | PKT_ONLY | PKT_IMM,
	[0x0c] = PKT_READ | PKT_ONLY,
	[0x0d] = PKT_READ_DATA | PKT_FIRST,
	[0x0e] = PKT_READ_DATA,
	[0x0f] = PKT_READ_DATA | PKT_LAST,
	[0x10] = PKT_READ_DATA | PKT_ONLY,
	[0x11] = PKT_ACK | PKT_ONLY,
	[0x12] = PKT_ATOMIC_ACK | PKT_ONLY,
	[0x13] = PKT_SWAP | PKT_ONLY,
	[0x14] = PKT_ADD | PKT_ONLY,
	[0x16] = PKT_SEND | PKT_LAST | PKT_INV,
	[0x17] = PKT_SEND | PKT_ONLY | PKT_INV,
	[0x1f] = PKT_UNSUPPORTED,
	[0x64] = PKT_DATAGRAM | PKT_SEND | PKT_ONLY,
	[0x65] = PKT_DATAGRAM | PKT_SEND | PKT_ONLY | PKT_IMM,
};

static bool has_reth(unsigned int traits)
{
	return (traits & (PKT_WRITE | PKT_READ)) && (traits & PKT_FIRST);
}

static bool has_aeth(unsigned int traits)
{
	return (traits & PKT_RESPONSE) && (traits & PKT_ONLY);
}

/* Reading past the end yields zeroes and sets overrun. */
struct reader {
	const uint8_t *at;
	size_t left;
	bool overrun;
};

static void take_bytes(struct reader *r, uint8_t *to, size_t size)
{
	if (size > r->left) {
		memset(to, 0, size);
		r->overrun = true;
		return;
	}
	memcpy(to, r->at, size);
	r->at += size;
	r->left -= size;
}

static uint64_t take(struct reader *r, size_t size)
{
	uint8_t bytes[8];
	uint64_t value = 0;

	take_bytes(r, bytes, size);
	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[i];
	return value;
}

static void put(uint8_t **at, uint64_t value, size_t size)
{
	while (size--)
		*(*at)++ = value >> (8 * size);
}

static void put_bytes(uint8_t **at, const uint8_t *from, size_t size)
{
	if (size)
		memcpy(*at, from, size);
	*at += size;
}

static size_t network_size(enum roce_net net)
{
	if (net == ROCE_V1)
		return ROCE_GRH_SIZE;
	return (net == ROCE_V2_IPV4 ? IPV4_SIZE : ROCE_GRH_SIZE) + UDP_SIZE;
}

/* What a router may change counts as all ones, and so does the absent LRH. */
uint32_t roce_icrc(enum roce_net net, const uint8_t *header, size_t length)
{
	uint8_t masked[LRH_SIZE + ROCE_GRH_SIZE + UDP_SIZE + BTH_SIZE];
	size_t size = network_size(net) + BTH_SIZE;
	uint8_t *ip = masked + LRH_SIZE;
	uint8_t *bth = ip + network_size(net);

	memset(masked, 0xff, LRH_SIZE);
	memcpy(ip, header, size);
	if (net == ROCE_V2_IPV4) {
		ip[1] = 0xff;			/* type of service */
		ip[8] = 0xff;			/* time to live */
		memset(ip + 10, 0xff, 2);	/* checksum */
	} else {
		ip[0] |= 0x0f;			/* traffic class and flow label */
		memset(ip + 1, 0xff, 3);
		ip[7] = 0xff;			/* hop limit */
	}
	if (net != ROCE_V1)
		memset(bth - 2, 0xff, 2);	/* UDP checksum */
	bth[4] = 0xff;				/* congestion marks */
	return crc32(crc32(0, masked, LRH_SIZE + size), header + size, length - size);
}

static uint16_t ipv4_checksum(const uint8_t *header)
{
	uint32_t sum = 0;

	for (int i = 0; i < IPV4_SIZE; i += 2)
		sum += header[i] << 8 | header[i + 1];
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}

static void take_ipv4_gid(struct reader *r, uint8_t *gid)
{
	memset(gid + 10, 0xff, 2);
	take_bytes(r, gid + 12, 4);
}

/* These two return whether RoCE may follow, and the size of what follows. */
static bool take_ipv4(struct reader *r, struct roce_path *path, size_t *size)
{
	bool plain = take(r, 1) == IPV4_PLAIN;
	bool whole, udp;

	path->traffic_class = take(r, 1);
	*size = take(r, 2) - IPV4_SIZE;
	whole = !(take(r, 4) & IPV4_FRAGMENT);
	path->hop_limit = take(r, 1);
	udp = take(r, 1) == NEXT_UDP;
	take(r, 2);
	take_ipv4_gid(r, path->sgid);
	take_ipv4_gid(r, path->dgid);
	return plain && whole && udp;
}

static bool take_grh(struct reader *r, struct roce_path *path, size_t *size)
{
	uint32_t word = take(r, 4);
	uint8_t next;

	path->traffic_class = word >> 20;
	path->flow_label = word & 0xfffff;
	*size = take(r, 2);
	next = take(r, 1);
	path->hop_limit = take(r, 1);
	take_bytes(r, path->sgid, 16);
	take_bytes(r, path->dgid, 16);
	return word >> 28 == 6 && next == (path->net == ROCE_V1 ? NEXT_BTH : NEXT_UDP);
}

/* Leaves the reader holding the transport headers, the payload and the ICRC. */
static enum roce_verdict take_network(struct reader *r, struct roce_packet *pkt)
{
	struct roce_path *path = &pkt->path;
	uint16_t type;
	size_t size;

	take_bytes(r, path->dmac, 6);
	take_bytes(r, path->smac, 6);
	type = take(r, 2);
	if (type == TYPE_VLAN) {
		path->has_vlan = true;
		path->vlan_tci = take(r, 2);
		type = take(r, 2);
	}
	pkt->network_header = r->at;
	if (type == TYPE_ROCE) {
		path->net = ROCE_V1;
		if (!take_grh(r, path, &size))
			return ROCE_UNREADABLE;
	} else if (type == TYPE_IPV4 || type == TYPE_IPV6) {
		path->net = type == TYPE_IPV4 ? ROCE_V2_IPV4 : ROCE_V2_IPV6;
		if (!(type == TYPE_IPV4 ? take_ipv4(r, path, &size) : take_grh(r, path, &size)))
			return ROCE_FOREIGN;
		path->udp_port = take(r, 2);
		if (take(r, 2) != UDP_PORT_ROCE || r->overrun)
			return ROCE_FOREIGN;
		if (take(r, 2) != size || (type == TYPE_IPV4 && ipv4_checksum(pkt->network_header)))
			return ROCE_UNREADABLE;
		take(r, 2);
		size -= UDP_SIZE;
	} else {
		return ROCE_FOREIGN;
	}
	if (r->overrun || size > r->left || size < BTH_SIZE + ICRC_SIZE || size % 4)
		return ROCE_UNREADABLE;
	r->left = size;
	return ROCE_PARSED;
}

static void take_extensions(struct reader *r, struct roce_packet *pkt)
{
	if (pkt->traits & PKT_DATAGRAM) {
		pkt->qkey = take(r, 4);
		pkt->src_qpn = take(r, 4) & ROCE_PSN_MASK;
	}
	if (has_reth(pkt->traits) || (pkt->traits & PKT_ATOMIC)) {
		pkt->remote.addr = take(r, 8);
		pkt->remote.key = take(r, 4);
		pkt->remote.length = has_reth(pkt->traits) ? take(r, 4) : sizeof(uint64_t);
	}
	if (pkt->traits & PKT_ATOMIC) {
		pkt->swap_add = take(r, 8);
		pkt->compare = take(r, 8);
	}
	if (has_aeth(pkt->traits)) {
		pkt->syndrome = take(r, 1);
		pkt->msn = take(r, 3);
	}
	if (pkt->traits & PKT_ATOMIC_ACK)
		pkt->original = take(r, 8);
	if (pkt->traits & (PKT_IMM | PKT_INV))
		pkt->imm = take(r, 4);
}

enum roce_verdict roce_parse(const uint8_t *frame, size_t length, struct roce_packet *pkt)
{
	struct reader r = { .at = frame, .left = length };
	enum roce_verdict verdict;
	uint8_t opcode, flags, pad;
	const uint8_t *end;
	uint32_t icrc;

	memset(pkt, 0, sizeof(*pkt));
	verdict = take_network(&r, pkt);
	if (verdict != ROCE_PARSED)
		return verdict;
	r.left -= ICRC_SIZE;
	end = r.at + r.left;
	icrc = roce_icrc(pkt->path.net, pkt->network_header, end - pkt->network_header);
	for (int i = 0; i < ICRC_SIZE; i++)
		if (end[i] != (uint8_t)(icrc >> 8 * i))
			return ROCE_CORRUPT;

	opcode = take(&r, 1);
	flags = take(&r, 1);
	pad = flags >> 4 & 3;
	pkt->traits = opcode_traits[opcode];
	if (!pkt->traits && opcode < RC_OPCODES)
		pkt->traits = PKT_UNSUPPORTED;
	pkt->solicited = flags & BTH_SOLICITED;
	pkt->pkey = take(&r, 2);
	pkt->dest_qpn = take(&r, 4) & ROCE_PSN_MASK;
	pkt->ack_request = take(&r, 1) & BTH_ACK_REQUEST;
	pkt->psn = take(&r, 3);
	take_extensions(&r, pkt);
	if (!pkt->traits || (flags & BTH_VERSION) || r.overrun || pad > r.left ||
	    r.left > ROCE_MAX_PAYLOAD)
		return ROCE_UNREADABLE;
	pkt->payload = r.at;
	pkt->length = r.left - pad;
	return ROCE_PARSED;
}

static void put_ipv4(uint8_t **at, const struct roce_path *path, size_t size)
{
	uint8_t *header = *at, *checksum;

	put(at, IPV4_PLAIN, 1);
	put(at, path->traffic_class, 1);
	put(at, IPV4_SIZE + size, 2);
	put(at, IPV4_DF, 4);
	put(at, path->hop_limit, 1);
	put(at, NEXT_UDP, 1);
	checksum = *at;
	put(at, 0, 2);
	put_bytes(at, path->sgid + 12, 4);
	put_bytes(at, path->dgid + 12, 4);
	put(&checksum, ipv4_checksum(header), 2);
}

static void put_grh(uint8_t **at, const struct roce_path *path, size_t size)
{
	put(at, 6 << 28 | path->traffic_class << 20 | (path->flow_label & 0xfffff), 4);
	put(at, size, 2);
	put(at, path->net == ROCE_V1 ? NEXT_BTH : NEXT_UDP, 1);
	put(at, path->hop_limit, 1);
	put_bytes(at, path->sgid, 16);
	put_bytes(at, path->dgid, 16);
}

/* size is that of the transport headers, the padded payload and the ICRC. */
static void put_network(uint8_t *at, const struct roce_path *path, size_t size)
{
	if (path->net == ROCE_V1) {
		put_grh(&at, path, size);
		return;
	}
	size += UDP_SIZE;
	if (path->net == ROCE_V2_IPV4)
		put_ipv4(&at, path, size);
	else
		put_grh(&at, path, size);
	put(&at, path->udp_port, 2);
	put(&at, UDP_PORT_ROCE, 2);
	put(&at, size, 2);
	put(&at, 0, 2);
}

static void put_transport(uint8_t **at, const struct roce_packet *pkt)
{
	unsigned int opcode = 0, pad = -pkt->length & 3;

	while (opcode < OPCODES && opcode_traits[opcode] != pkt->traits)
		opcode++;
	assert(opcode < OPCODES && pkt->length <= ROCE_MAX_PAYLOAD);
	put(at, opcode, 1);
	put(at, (pkt->solicited ? BTH_SOLICITED : 0) | BTH_MIGRATED | pad << 4, 1);
	put(at, pkt->pkey, 2);
	put(at, pkt->dest_qpn & ROCE_PSN_MASK, 4);
	put(at, pkt->ack_request ? BTH_ACK_REQUEST : 0, 1);
	put(at, pkt->psn, 3);
	if (pkt->traits & PKT_DATAGRAM) {
		put(at, pkt->qkey, 4);
		put(at, pkt->src_qpn, 4);
	}
	if (has_reth(pkt->traits) || (pkt->traits & PKT_ATOMIC)) {
		put(at, pkt->remote.addr, 8);
		put(at, pkt->remote.key, 4);
	}
	if (has_reth(pkt->traits))
		put(at, pkt->remote.length, 4);
	if (pkt->traits & PKT_ATOMIC) {
		put(at, pkt->swap_add, 8);
		put(at, pkt->compare, 8);
	}
	if (has_aeth(pkt->traits)) {
		put(at, pkt->syndrome, 1);
		put(at, pkt->msn, 3);
	}
	if (pkt->traits & PKT_ATOMIC_ACK)
		put(at, pkt->original, 8);
	if (pkt->traits & (PKT_IMM | PKT_INV))
		put(at, pkt->imm, 4);
	put_bytes(at, pkt->payload, pkt->length);
	put(at, 0, pad);
}

size_t roce_build(const struct roce_packet *pkt, uint8_t frame[ROCE_MAX_FRAME])
{
	static const uint16_t types[] = {
		[ROCE_V1] = TYPE_ROCE, [ROCE_V2_IPV4] = TYPE_IPV4, [ROCE_V2_IPV6] = TYPE_IPV6,
	};
	const struct roce_path *path = &pkt->path;
	uint8_t *at = frame, *network, *transport;
	uint32_t icrc;

	put_bytes(&at, path->dmac, 6);
	put_bytes(&at, path->smac, 6);
	if (path->has_vlan) {
		put(&at, TYPE_VLAN, 2);
		put(&at, path->vlan_tci, 2);
	}
	put(&at, types[path->net], 2);
	network = at;
	transport = network + network_size(path->net);
	at = transport;
	put_transport(&at, pkt);
	put_network(network, path, at - transport + ICRC_SIZE);
	icrc = roce_icrc(path->net, network, at - network);
	for (int i = 0; i < ICRC_SIZE; i++)
		put(&at, icrc >> 8 * i, 1);
	while (at - frame < MIN_FRAME)
		put(&at, 0, 1);
	return at - frame;
}
