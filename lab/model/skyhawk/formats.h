/* SPDX-License-Identifier: GPL-2.0 */
/* Registers, and the entries of the card's rings. */
#ifndef SKYHAWK_FORMATS_H
#define SKYHAWK_FORMATS_H

#include "../nic.h"

enum { BAR_CONTROL = 0, BAR_PUSH = 2, BAR_DOORBELLS = 4 };

/* Offsets in a doorbell page. */
#define BELL_TX			0x060
#define BELL_RECEIVE		0x100
#define BELL_EVENTS		0x120
#define BELL_COMMAND		0x140
#define BELL_BOOTSTRAP		0x160
#define BELL_SEND		0x1c0

#define BELL_ID			GENMASK(15, 0)
#define BELL_COUNT		GENMASK(29, 16)
#define BELL_RECEIVE_GAP	GENMASK(23, 16)
#define BELL_RECEIVE_COUNT	GENMASK(31, 24)
#define BELL_EQ_LOW		GENMASK(8, 0)
#define BELL_CQ_LOW		GENMASK(9, 0)
#define BELL_IS_EQ		BIT(10)
#define BELL_ID_HIGH		GENMASK(15, 11)
#define BELL_CREDITS		GENMASK(28, 16)
#define BELL_ARM		BIT(29)
#define BELL_SOLICITED		BIT(31)
#define BOOTSTRAP_READY		BIT(0)
#define BOOTSTRAP_UPPER		BIT(1)
#define BOOTSTRAP_ADDRESS	GENMASK(31, 2)

/* Commands put the low word first; rings and page lists the high one. */
struct address {
	u32 low, high;
};

struct swapped_address {
	u32 high, low;
};

static inline u64 join(u32 high, u32 low)
{
	return (u64)high << 32 | low;
}

struct command_header {
	u8 opcode;
	u8 subsystem;
	u16 domain;
	u32 status;		/* in a request, a time-out */
	u32 length;
	u32 version;		/* in a reply, the length again */
};

#define ENVELOPE_EMBEDDED	BIT(0)
#define ENVELOPE_BUFFERS	GENMASK(7, 3)
#define EMBEDDED_BODY		220

/* What the bootstrap mailbox and each slot of a command queue hold. */
struct envelope {
	u32 flags;
	u32 length;
	u32 tag[2];
	u32 reserved;
	union {
		struct {
			struct command_header header;
			u8 body[EMBEDDED_BODY];
		};
		struct {
			struct address buffer;
			u32 buffer_size;
		};
	};
};

CHECK_SIZE(envelope, 256);

#define EQE_VALID		BIT(0)
#define EQE_CQ			GENMASK(31, 16)

/* Every kind of completion has four words. */
struct cqe {
	u32 word[4];
};

#define CQE_VALID		BIT(31)

/* Word 3, on a command queue's CQ. */
#define NOTICE_CLASS		GENMASK(15, 8)
#define NOTICE_TYPE		GENMASK(23, 16)
#define NOTICE_ANSWER		GENMASK(28, 27)
#define NOTICE_ASYNC		BIT(30)
/* Words 0 and 1 of an RDMA event. */
#define NOTICE_HAS_ID		BIT(31)

enum notice_class { CLASS_LINK = 1, CLASS_PORT = 5, CLASS_RDMA = 0x14 };
enum { PORT_PRIORITY_CHANGED = 2 };
enum rdma_event {
	EVENT_CQ_FAULT, EVENT_CQ_FULL, EVENT_QP_FAULT, EVENT_QP_ACCESS, EVENT_ESTABLISHED,
	EVENT_DRAINED, EVENT_SRQ_LOW = 15, EVENT_LAST_RECEIVE
};

/* A work completion: words 1, 2 and 3. */
#define CQE_DATAGRAM_LENGTH	GENMASK(28, 16)
#define CQE_DATAGRAM_L3		GENMASK(31, 29)
#define CQE_TAG			GENMASK(31, 16)
#define CQE_STATUS		GENMASK(23, 16)
#define CQE_DATAGRAM_STATUS	GENMASK(26, 24)
#define CQE_WRITE_IMMEDIATE	BIT(27)
#define CQE_IMMEDIATE		BIT(28)
#define CQE_RECEIVE		BIT(29)
#define CQE_INVALIDATED		BIT(30)

enum l3_type { L3_GRH, L3_IPV4, L3_IPV6, L3_TYPES };

#define WQE_SIZE		256
#define RQE_SIZE		128
#define WQE_UNIT		8

#define WQE_OPCODE		GENMASK(4, 0)
#define WQE_SIGNALLED		BIT(5)
#define WQE_INVALIDATES		BIT(6)
#define WQE_FENCES		GENMASK(8, 7)
#define WQE_SOLICITED		BIT(9)
#define WQE_IMMEDIATE		BIT(10)
#define WQE_VLAN		BIT(11)
#define WQE_UNUSED_FLAGS	GENMASK(15, 12)
#define WQE_PAYLOAD		GENMASK(17, 16)
#define WQE_UNITS		GENMASK(24, 18)
#define WQE_NEXT_UNITS		GENMASK(31, 25)

enum { PAYLOAD_INLINE, PAYLOAD_SGES };
enum wqe_opcode {
	OP_SEND, OP_INBOUND_READ = 2, OP_WRITE = 6, OP_READ = 12, OP_REGISTER = 17,
	OP_INVALIDATE = 21
};

#define GRANT_LOCAL_WRITE	BIT(0)
#define GRANT_REMOTE_READ	BIT(1)
#define GRANT_REMOTE_WRITE	BIT(2)
#define GRANT_ALL		GENMASK(2, 0)

struct segment {
	u32 high, low;
	u32 key;
	u32 length;
};

struct wqe {
	u32 control;
	u32 tag;		/* of an SRQ entry; a registration's GRANT_* bits */
	u32 key;		/* or the immediate data */
	u32 length;
	union {
		struct segment segments[WQE_SIZE / sizeof(struct segment) - 1];
		struct {
			u32 qpn;
			u32 qkey;
			u32 av;
			u32 l3;
		} datagram;
		struct {
			struct swapped_address start, offset;
			u32 page_order;
			u32 pages;
			u32 reserved[2];
		} region;
	};
};

CHECK_SIZE(wqe, WQE_SIZE);

#define AV_TAGGED		BIT(1)
#define AV_IN_USE		BIT(7)

/* An address vector: a frame's headers, with the PD in the IP ID or the payload length. */
struct av {
	u8 headers[60];
	u32 flags;
};

CHECK_SIZE(av, 64);

#define TX_COMPLETE		BIT(0)
#define TX_CHECKSUMS		GENMASK(8, 6)
#define TX_SEGMENT		BIT(9)
#define TX_TAG			BIT(10)
#define TX_ENTRIES		GENMASK(17, 13)
#define TX_MSS			GENMASK(31, 18)

struct tx_header {
	u32 reserved[2];
	u32 control;
	u16 length;
	u16 tci;
};

#endif
