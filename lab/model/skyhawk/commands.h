/* SPDX-License-Identifier: GPL-2.0 */
/* The bodies of commands, which follow struct command_header. */
#ifndef SKYHAWK_COMMANDS_H
#define SKYHAWK_COMMANDS_H

#include "formats.h"

enum subsystem { COMMON = 1, ETHERNET = 3, RDMA = 10, DCBX = 16 };

enum status {
	DONE, FAILED, ILLEGAL_REQUEST, BAD_FIELD, NOT_OFFERED = 66, NO_ROOM = 100, BAD_PD,
	PD_BUSY, BAD_CQ, BAD_QP, BAD_KEY, BAD_TRANSITION = 113, BAD_SRQ = 129, STILL_BOUND,
	SRQ_LIMIT_TOO_HIGH = 137
};

#define RING_PAGES		8

#define EQ_SIZE_ORDER		GENMASK(28, 26)
#define QUEUE_VALID		BIT(29)
#define SMALLEST_QUEUE		256

struct create_eq {
	u16 page_count;
	u16 reserved;
	u32 flags;
	u32 size;
	u32 delay[2];
	struct address pages[RING_PAGES];
};

#define CQ_SIZE_ORDER		GENMASK(28, 27)
#define CQ_SIZE_GIVEN		3
#define CQ_VERSION_RDMA		3

struct create_cq {
	u16 page_count;
	u8 page_size;		/* in units of 4 KiB */
	u8 for_push;
	u32 flags;
	u16 eq;
	u16 reserved;
	u16 entries;
	u16 pd;
	u32 reserved2;
	struct address pages[RING_PAGES];
};

struct create_mq {
	u16 page_count;
	u16 cq;
	u32 classes;
	u16 event_cq;
	u16 size;		/* 1 + log2 */
	u32 valid[3];
	struct address pages[RING_PAGES];
};

struct create_tx {
	u8 page_count;
	u8 kind[5];
	u8 size;		/* 1 + log2 */
	u8 reserved[5];
	u16 cq;
	u16 reserved2[27];
	struct address pages[RING_PAGES];
};

struct create_rx {
	u16 cq;
	u8 buffer_order;
	u8 page_count;
	struct address pages[2];
};

#define PD_PUSH			BIT(16)
#define PD_PUSH_PAGE		GENMASK(31, 20)

#define AV_PAGE_ORDER		GENMASK(18, 16)
#define AV_PAGE_COUNT		GENMASK(22, 19)
#define AV_ENTRY_SIZE		GENMASK(31, 23)

struct create_av_table {
	u32 shape;
	struct address list;
};

#define QP_SQ_PAGE_ORDER	GENMASK(2, 0)
#define QP_RQ_PAGE_ORDER	GENMASK(5, 3)
#define QP_TYPE			GENMASK(15, 13)

enum qp_type { TYPE_GSI = 1, TYPE_RC = 2, TYPE_UD = 4 };

#define QP_MAY_REGISTER		BIT(0)
#define QP_KEY_ZERO		BIT(1)
#define QP_TAKES_WRITES		BIT(3)
#define QP_TAKES_READS		BIT(4)
#define QP_USES_SRQ		BIT(5)
#define QP_PUSH			BIT(7)

#define INBOUND_PAGES		4

struct create_qp {
	u16 pd, shape;
	u16 rq_order, sq_order;
	u16 write_sges, send_sges;
	u16 flags, receive_sges;
	u16 ird, ord;
	u16 rq_page_count, sq_page_count;
	u16 rqe_size, wqe_size;
	u16 rq_cq, sq_cq;
	struct address sq_pages[RING_PAGES];
	struct address rq_pages[RING_PAGES];	/* or the SRQ's ID */
	u32 push[2];
	struct address inbound[INBOUND_PAGES];
};

CHECK_SIZE(create_qp, 200);

struct qp_created {
	u32 qpn;
	u16 rq_order, sq_order;
	u16 write_sges, send_sges;
	u16 reserved, receive_sges;
	u16 ird, ord;
	u16 rq_bell, sq_bell;
	u16 push_slot;		/* above a bit that grants it */
	u16 push_credits;
};

enum qp_state { QP_RESET, QP_INIT, QP_RTR, QP_RTS, QP_SQE, QP_DRAINING, QP_ERROR, QP_SQD };

#define CONTEXT_STATE		GENMASK(7, 5)
#define CONTEXT_TELL_DRAINED	BIT(8)
#define CONTEXT_L3		GENMASK(13, 11)
#define CONTEXT_NUMBER		GENMASK(23, 0)
#define CONTEXT_TOP_BYTE	GENMASK(31, 24)
#define CONTEXT_RETRIES		GENMASK(26, 24)
#define CONTEXT_TIMER		GENMASK(31, 27)
#define CONTEXT_MTU		GENMASK(31, 18)
#define CONTEXT_FLOW		GENMASK(19, 0)
#define CONTEXT_PRIORITY	GENMASK(23, 20)

struct qp_context {
	u32 qpn;
	u16 rq_order, sq_order;
	u16 write_sges, send_sges;
	u16 flags, receive_sges;
	u16 ird, ord;
	u16 rq_cq, sq_cq;
	u32 inbound;		/* PSN, hop limit */
	u32 outbound;		/* PSN, traffic class */
	u32 peer;		/* QPN, RNR retries, ACK timer */
	u32 mtu;		/* P_Key index, MTU */
	u32 flow;		/* label, priority, retries, RNR timer */
	u8 sgid[16], dgid[16];
	u8 dmac[MAC_SIZE];
	u16 vlan;
	u32 qkey;
};

CHECK_SIZE(qp_context, 88);

#define SET_STATE		BIT(0)
#define SET_PKEY		BIT(2)
#define SET_QKEY		BIT(3)
#define SET_MTU			BIT(4)
#define SET_ACK_TIMER		BIT(5)
#define SET_RETRIES		BIT(6)
#define SET_RNR_RETRIES		BIT(7)
#define SET_RQ_PSN		BIT(8)
#define SET_IRD			BIT(9)
#define SET_ORD			BIT(10)
#define SET_RNR_TIMER		BIT(11)
#define SET_SQ_PSN		BIT(12)
#define SET_PEER		BIT(13)
#define SET_TAKES_READS		BIT(19)
#define SET_TAKES_WRITES	BIT(20)
#define SET_PATH		BIT(21)
#define SET_VLAN		BIT(26)

struct modify_qp {
	struct qp_context context;
	u32 set;
};

struct create_srq {
	u16 pd, page_order;
	u16 order, sges;
	u16 rqe_size, page_count;
	struct address pages[RING_PAGES];
};

#define KEY_CHECKS_ADDRESS	BIT(0)
#define KEY_FAST		BIT(1)
/* Remote write, remote read and local write, here and in struct register_region. */
#define KEY_RIGHTS		GENMASK(5, 3)
#define REGION_LAST		BIT(7)

#define LISTS_PER_COMMAND	22

struct register_region {
	u32 fast;
	u16 pd, list_count;
	u16 page_size;		/* both in units of 4 KiB */
	u8 list_size;
	u8 flags;
	struct address length, offset, start;
	struct address lists[LISTS_PER_COMMAND];
};

struct continue_region {
	u32 key;
	u16 first, list_count;
	u8 reserved[3];
	u8 flags;
	struct address lists[LISTS_PER_COMMAND];
};

/* Words of the statistics block. A wide counter has two, the low one first. */
enum statistic {
	STAT_PUSH_PDS, STAT_PLAIN_PDS, STAT_PUSH_RC_QPS, STAT_PUSH_UD_QPS = 4, STAT_RC_QPS,
	STAT_UD_QPS = 8, STAT_SRQS = 10, STAT_REGIONS = 12, STAT_FAST_KEYS = 22,
	STAT_DMA_KEYS = 25, STAT_PEAKS = 34,
	STAT_SQ_BELL_ERRORS = 68, STAT_CQ_BELL_ERRORS, STAT_RQ_BELL_ERRORS, STAT_CQ_OVERFLOWS,
	STAT_LONG_SENDS = 76, STAT_LONG_WRITES = 78, STAT_READS = 84, STAT_REGISTRATIONS = 86,
	STAT_INVALIDATIONS = 90,
	STAT_SEND_PACKETS = 100, STAT_WRITE_PACKETS = 102, STAT_READ_PACKETS = 104,
	STAT_RESPONSE_PACKETS = 106, STAT_SEND_BYTES = 110, STAT_WRITE_BYTES = 112,
	STAT_READ_BYTES = 114, STAT_RESPONSE_BYTES = 116, STAT_TIMEOUTS = 118,
	STAT_TX_LENGTH = 124, STAT_TX_PROTECTION, STAT_TX_OPERATION, STAT_TX_RETRIES,
	STAT_TX_RNR_RETRIES,
	STAT_RX_BYTES = 132, STAT_BAD_ICRC = 134, STAT_MALFORMED, STAT_DATAGRAM_DROPS,
	STAT_EARLY_REQUESTS = 138, STAT_EARLY_RESPONSES, STAT_RNR_RECEIVED = 141, STAT_REPEATS,
	STAT_SEQUENCE_NAKS, STAT_STRAYS, STAT_RNR_SENT, STAT_RX_FRAMES = 147,
	STAT_RX_INVALID = 150, STAT_RX_FATAL, STAT_RX_ACCESS, STAT_RX_LENGTH, STAT_RX_PROTECTION,
	STAT_RX_OPERATION, STAT_WORDS = 458
};

#endif
