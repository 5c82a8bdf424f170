/* SPDX-License-Identifier: GPL-2.0 */
/* RoCE frames to and from their fields. A card with a raw QP1 may use this too. */
#ifndef ROCE_PACKET_H
#define ROCE_PACKET_H

#include "roce.h"

#define ROCE_MAX_PAYLOAD	4096
#define ROCE_MAX_FRAME		(ROCE_MAX_PAYLOAD + 128)

/* What an opcode of the base transport header means: one kind, and details. */
enum roce_traits {
	PKT_SEND	= 1 << 0,
	PKT_WRITE	= 1 << 1,
	PKT_READ	= 1 << 2,
	PKT_SWAP	= 1 << 3,
	PKT_ADD		= 1 << 4,
	PKT_READ_DATA	= 1 << 5,
	PKT_ACK		= 1 << 6,
	PKT_ATOMIC_ACK	= 1 << 7,
	PKT_UNSUPPORTED	= 1 << 8,	/* any other RC opcode */
	PKT_FIRST	= 1 << 9,
	PKT_LAST	= 1 << 10,
	PKT_IMM		= 1 << 11,
	PKT_INV		= 1 << 12,
	PKT_DATAGRAM	= 1 << 13,

	PKT_ONLY	= PKT_FIRST | PKT_LAST,
	PKT_ATOMIC	= PKT_SWAP | PKT_ADD,
	PKT_RESPONSE	= PKT_READ_DATA | PKT_ACK | PKT_ATOMIC_ACK,
};

enum roce_syndrome {
	AETH_KIND		= 0xe0,
	AETH_VALUE		= 0x1f,
	AETH_KIND_ACK		= 0x00,
	AETH_KIND_RNR		= 0x20,
	AETH_ACK		= 0x1f,	/* with no end-to-end credit count */
	AETH_SEQUENCE		= 0x60,
	AETH_INVALID_REQUEST	= 0x61,
	AETH_ACCESS		= 0x62,
	AETH_OPERATION		= 0x63,
};

struct roce_packet {
	struct roce_path path;
	unsigned int traits;
	bool solicited;
	bool ack_request;
	uint16_t pkey;
	uint32_t dest_qpn;
	uint32_t psn;
	uint32_t qkey;
	uint32_t src_qpn;
	struct roce_sge remote;		/* of a write, a read or an atomic */
	uint64_t swap_add;
	uint64_t compare;
	uint8_t syndrome;
	uint32_t msn;
	uint64_t original;
	uint32_t imm;			/* or the key to invalidate */
	const uint8_t *payload;
	uint32_t length;
	const uint8_t *network_header;	/* set by roce_parse() */
};

enum roce_verdict { ROCE_PARSED, ROCE_FOREIGN, ROCE_UNREADABLE, ROCE_CORRUPT };

/* The packet points into the frame. */
enum roce_verdict roce_parse(const uint8_t *frame, size_t length, struct roce_packet *pkt);
/* Returns the length of the frame. */
size_t roce_build(const struct roce_packet *pkt, uint8_t frame[ROCE_MAX_FRAME]);
/* Over the bytes from the network header up to the ICRC, which goes little-endian. */
uint32_t roce_icrc(enum roce_net net, const uint8_t *header, size_t length);

#endif
