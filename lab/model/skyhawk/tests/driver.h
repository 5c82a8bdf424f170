/* SPDX-License-Identifier: GPL-2.0 */
/* A lawful little driver that works the card in-process, through its BARs and a fake memory. */
#ifndef SKYHAWK_TEST_DRIVER_H
#define SKYHAWK_TEST_DRIVER_H

#include <linux/pci_regs.h>

#include "../../control.h"
#include "../../pci.h"
#include "../../roce/tests/tap.h"
#include "../skyhawk.h"

#define MEMORY_BASE	0x440000000ull
#define MEMORY_BYTES	(8 << 20)
#define DEPTH		16
#define QKEY		0x1234
#define KERNEL_FLAGS	(QP_MAY_REGISTER | QP_KEY_ZERO | QP_TAKES_READS | QP_TAKES_WRITES)
#define SIZED(bytes)	field_prep(WQE_UNITS, (bytes) / WQE_UNIT)
#define WITH_SGES	field_prep(WQE_PAYLOAD, PAYLOAD_SGES)

/* Each returns the status. The reply's body is in driver.reply. */
#define SEND(name, body)	command(name, &(body), sizeof(body))
#define WORDS(name, ...)	SEND(name, ((u32[]){ __VA_ARGS__ }))

struct queue {
	u32 id;
	u32 page;
	u64 base;
	u32 count;
};

struct test_qp {
	u32 qpn;
	u32 type;
	struct queue sq, rq;
	u64 inbound;
};

static const u8 own_mac[MAC_SIZE] = { 2, 0, 0, 0, 0, 1 };
static const u8 own_ip[] = { 192, 0, 2, 1 };

static _Alignas(PAGE_SIZE) u8 memory[MEMORY_BYTES];
static struct driver {
	u64 used;
	u64 mailbox, buffer, scratch, avs;
	struct queue eq, mq, answers, cq;
	bool on_queue;		/* commands go to mq, not to the bootstrap mailbox */
	u32 pd;
	u32 events;		/* a bit for each RDMA event seen */
	u32 *reply;
} driver;

static inline void *at(u64 address)
{
	return memory + (address - MEMORY_BASE);
}

static inline u64 allocate(size_t bytes)
{
	u64 address = MEMORY_BASE + driver.used;

	driver.used += roundup(bytes, PAGE_SIZE);
	memset(at(address), 0, roundup(bytes, PAGE_SIZE));
	return address;
}

static inline struct address split(u64 address)
{
	return (struct address){ address, address >> 32 };
}

static inline u64 allocate_pages(struct address *pages, u32 count)
{
	u64 base = allocate(count * PAGE_SIZE);

	for (u32 i = 0; i < count; i++)
		pages[i] = split(base + i * PAGE_SIZE);
	return base;
}

/* A page list for the @count pages from @base, in the given direction. */
static inline u64 make_list(u64 base, u32 count, bool backwards)
{
	u64 list = allocate(PAGE_SIZE);
	struct swapped_address *entries = at(list);

	for (u32 i = 0; i < count; i++) {
		u64 page = base + (backwards ? count - 1 - i : i) * PAGE_SIZE;

		entries[i] = (struct swapped_address){ page >> 32, page };
	}
	return list;
}

static inline void ring(u32 page, u32 bell, u32 value)
{
	pci_bar_write(BAR_DOORBELLS, page * PAGE_SIZE + bell, sizeof(u32), value);
}

static inline void ring_cq(const struct queue *cq, u32 credits, u32 flags)
{
	ring(cq->page, BELL_EVENTS, cq->id | credits << 16 | flags);
}

static inline bool nicctl(const char *request)
{
	char line[100], text[8192] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");

	snprintf(line, sizeof(line), "%s", request);
	control_execute(&skyhawk, line, out);
	fclose(out);
	return !strstr(text, "error: ");
}

/* Clears and credits the next entry. Without one, the result is all zeros. */
static inline struct cqe take(struct queue *cq)
{
	struct cqe *slot = (struct cqe *)at(cq->base) + cq->count % SMALLEST_QUEUE, cqe = *slot;

	if (!(cqe.word[3] & CQE_VALID))
		return (struct cqe){};
	slot->word[3] = 0;
	cq->count++;
	ring_cq(cq, 1, 0);
	return cqe;
}

/* The status of the next work completion, or -1. */
static inline int completion(struct queue *cq)
{
	struct cqe cqe = take(cq);

	return cqe.word[3] ? (int)field_get(CQE_STATUS, cqe.word[3]) : -1;
}

/* Notes the events up to the next answer; false if there is no answer. */
static inline bool take_answer(void)
{
	u32 trailer;

	while ((trailer = take(&driver.answers).word[3]) & NOTICE_ASYNC)
		driver.events |= BIT(field_get(NOTICE_TYPE, trailer));
	return trailer;
}

static inline void post_envelope(struct envelope envelope)
{
	if (driver.on_queue) {
		((struct envelope *)at(driver.mq.base))[driver.mq.count++ % DEPTH] = envelope;
		ring(0, BELL_COMMAND, driver.mq.id | 1 << 16);
	} else {
		*(struct envelope *)at(driver.mailbox) = envelope;
		ring(0, BELL_BOOTSTRAP, driver.mailbox >> 34 << 2 | BOOTSTRAP_UPPER);
		ring(0, BELL_BOOTSTRAP, driver.mailbox >> 4 << 2);
	}
}

static inline int raw_command(u8 subsystem, u8 opcode, u8 version, const void *body, size_t size)
{
	struct command_header *header = memset(at(driver.buffer), 0, PAGE_SIZE);

	*header = (struct command_header){ opcode, subsystem, 0, 20, size, version };
	driver.reply = memcpy(header + 1, body, size);
	post_envelope((struct envelope){ field_prep(ENVELOPE_BUFFERS, 1),
					 .buffer = split(driver.buffer),
					 .buffer_size = PAGE_SIZE });
	return !driver.on_queue || take_answer() ? (int)header->status : -1;
}

static inline int command(const char *name, const void *body, size_t size)
{
	const struct command *known = sky_commands;
	u8 version;

	while (strcmp(known->name, name))
		known++;
	version = known->run == sky_mq_create ? 1 :
		  known->run == sky_cq_create && driver.on_queue ? CQ_VERSION_RDMA : 2;
	return raw_command(known->subsystem, known->opcode, version, body, size);
}

static inline struct create_cq cq_request(u32 page)
{
	struct create_cq in = {
		1, 1, .flags = QUEUE_VALID, .eq = driver.eq.id, .entries = SMALLEST_QUEUE,
		.pd = page
	};

	allocate_pages(in.pages, 1);
	return in;
}

static inline struct queue make_cq(u32 page)
{
	struct create_cq in = cq_request(page);

	EXPECT(!SEND("CQ_CREATE", in));
	return (struct queue){ driver.reply[0], page, join(in.pages[0].high, in.pages[0].low) };
}

static inline void power_on(void)
{
	struct create_eq eq = { 1, .flags = QUEUE_VALID };
	u16 master = PCI_COMMAND_MASTER;

	pci_power_on(&skyhawk, own_mac);
	pci_config_write(PCI_COMMAND, &master, sizeof(master));
	dma_map(MEMORY_BASE, MEMORY_BYTES, memory, true);
	driver = (struct driver){};
	driver.mailbox = allocate(PAGE_SIZE);
	driver.buffer = allocate(PAGE_SIZE);
	driver.scratch = allocate(4 * PAGE_SIZE);
	driver.eq.base = allocate_pages(eq.pages, 1);
	EXPECT(!SEND("EQ_CREATE", eq));
	driver.eq.id = (u16)driver.reply[0];
}

/* Up to a PD, a CQ and a table of address vectors. */
static inline void start(void)
{
	struct create_mq mq = { 1, .classes = BIT(CLASS_RDMA), .size = 5 };
	struct create_av_table table = {
		field_prep(AV_PAGE_COUNT, 1) | field_prep(AV_ENTRY_SIZE, sizeof(struct av))
	};

	power_on();
	driver.answers = make_cq(0);
	mq.cq = driver.answers.id;
	mq.event_cq = mq.cq;
	driver.mq.base = allocate_pages(mq.pages, 1);
	EXPECT(!SEND("MQ_CREATE", mq));
	driver.mq.id = driver.reply[0];
	driver.on_queue = true;
	EXPECT(!WORDS("PD_ALLOC", 0));
	driver.pd = driver.reply[0];
	driver.cq = make_cq(0);
	driver.avs = allocate(PAGE_SIZE);
	table.list = split(make_list(driver.avs, 1, false));
	EXPECT(!SEND("AV_TABLE_CREATE", table));
}

static inline struct create_qp qp_request(u32 type, const struct queue *cq)
{
	struct create_qp in = {
		driver.pd, field_prep(QP_TYPE, type), 4, 4, 1, 1, KERNEL_FLAGS, 1, 1, 1, 1, 1,
		RQE_SIZE, WQE_SIZE, cq->id, cq->id
	};
	u64 inbound = allocate_pages(in.inbound, INBOUND_PAGES);

	allocate_pages(in.sq_pages, 1);
	allocate_pages(in.rq_pages, 1);
	for (u32 offset = 0; offset < INBOUND_PAGES * PAGE_SIZE; offset += RQE_SIZE)
		*(u32 *)at(inbound + offset) = 0x10210002;
	return in;
}

static inline struct test_qp make_qp(struct create_qp in)
{
	struct qp_created out;

	EXPECT(!SEND("QP_CREATE", in));
	memcpy(&out, driver.reply, sizeof(out));
	return (struct test_qp) {
		out.qpn, field_get(QP_TYPE, in.shape),
		{ out.sq_bell, in.pd, join(in.sq_pages[0].high, in.sq_pages[0].low) },
		{ out.rq_bell, in.pd, join(in.rq_pages[0].high, in.rq_pages[0].low) },
		join(in.inbound[0].high, in.inbound[0].low),
	};
}

/* An RC QP is connected to itself. */
static inline struct modify_qp transition(const struct test_qp *qp, enum qp_state to)
{
	static const u32 rc_needs[QP_SQD + 1] = {
		[QP_RTR] = SET_PATH | SET_MTU | SET_PEER | SET_RQ_PSN | SET_IRD | SET_RNR_TIMER,
		[QP_RTS] = SET_ACK_TIMER | SET_RETRIES | SET_RNR_RETRIES | SET_ORD,
	};
	struct modify_qp in = {
		{ qp->qpn, .flags = field_prep(CONTEXT_STATE, to) | field_prep(CONTEXT_L3, L3_IPV4),
		  .ird = 1, .ord = 1, .peer = qp->qpn | field_prep(CONTEXT_RETRIES, 7),
		  .mtu = field_prep(CONTEXT_MTU, 1024), .qkey = QKEY },
		SET_STATE | SET_PKEY | SET_QKEY | (to == QP_RTS ? SET_SQ_PSN : 0) |
		(qp->type == TYPE_RC ? rc_needs[to] : 0)
	};

	memcpy(in.context.dmac, own_mac, MAC_SIZE);
	memcpy(in.context.sgid, own_ip, sizeof(own_ip));
	memcpy(in.context.dgid, own_ip, sizeof(own_ip));
	return in;
}

static inline int move_to(const struct test_qp *qp, enum qp_state to)
{
	struct modify_qp in = transition(qp, to);

	return SEND("QP_MODIFY", in);
}

static inline struct test_qp bring_up(struct create_qp in)
{
	struct test_qp qp = make_qp(in);

	EXPECT(!move_to(&qp, QP_INIT) && !move_to(&qp, QP_RTR) && !move_to(&qp, QP_RTS));
	return qp;
}

static inline struct test_qp ready_qp(u32 type)
{
	return bring_up(qp_request(type, &driver.cq));
}

static inline struct segment segment(u64 address, u32 length, u32 key)
{
	return (struct segment){ address >> 32, address, key, length };
}

/* As a receive entry, or a send. */
static inline struct wqe message(u64 address, u32 length)
{
	return (struct wqe){ WQE_SIGNALLED | WITH_SGES | SIZED(32), .length = length,
			     .segments = { segment(address, length, 0) } };
}

static inline struct wqe transfer(enum wqe_opcode opcode, u64 local, struct segment remote)
{
	return (struct wqe){ opcode | WQE_SIGNALLED | WITH_SGES | SIZED(48),
			     .length = remote.length,
			     .segments = { remote, segment(local, remote.length, 0) } };
}

/* Goes to @qp itself by AV 0, which it writes. */
static inline struct wqe datagram(const struct test_qp *qp)
{
	struct wqe wqe = transfer(OP_SEND, driver.scratch, segment(0, 8, 0));
	struct av av = { { [12] = 0x08, 0, 0x45, [19] = driver.pd, [22] = 64 }, AV_IN_USE };

	memcpy(av.headers, own_mac, MAC_SIZE);
	memcpy(av.headers + MAC_SIZE, own_mac, MAC_SIZE);
	memcpy(av.headers + 26, own_ip, sizeof(own_ip));
	memcpy(av.headers + 30, own_ip, sizeof(own_ip));
	*(struct av *)at(driver.avs) = av;
	wqe.segments[0] = (struct segment){ qp->qpn, QKEY, 0, L3_IPV4 };
	return wqe;
}

static inline void post(struct test_qp *qp, struct wqe wqe)
{
	((struct wqe *)at(qp->sq.base))[qp->sq.count++ % DEPTH] = wqe;
	ring(qp->sq.page, BELL_SEND, qp->sq.id | 1 << 16);
}

static inline void post_receive(struct queue *rq, struct wqe wqe)
{
	memcpy(at(rq->base + rq->count++ % DEPTH * RQE_SIZE), &wqe, RQE_SIZE);
	ring(rq->page, BELL_RECEIVE, rq->id | 1 << 24);
}

static inline struct queue make_srq(void)
{
	struct create_srq in = { driver.pd, 0, 4, 1, RQE_SIZE, 1 };
	u64 base = allocate_pages(in.pages, 1);

	EXPECT(!SEND("SRQ_CREATE", in));
	return (struct queue){ driver.reply[0], driver.pd, base };
}

static inline struct test_qp ready_qp_on(const struct queue *srq)
{
	struct create_qp in = qp_request(TYPE_RC, &driver.cq);

	in.flags |= QP_USES_SRQ;
	in.rq_pages[0].low = srq->id;
	return bring_up(in);
}

/* A key whose list has the two pages from @base, the second one first. */
static inline u32 make_fast_key(u64 base)
{
	struct register_region in = {
		1, driver.pd, 1, 0, 1, REGION_LAST, .lists = { split(make_list(base, 2, true)) }
	};

	EXPECT(!SEND("REGISTER", in));
	return driver.reply[0];
}

/* 16 bytes at address 0x100, across the boundary between the pages. */
static inline struct wqe registration(u32 key)
{
	return (struct wqe){ OP_REGISTER | WQE_SIGNALLED | SIZED(48), GRANT_ALL, key, 16,
			     .region = { { 0, 0x100 }, { 0, PAGE_SIZE - 8 }, 0, 2 } };
}

#endif
