// SPDX-License-Identifier: GPL-2.0
/* Breaks every rule on purpose, where it can next to the nearest lawful act. */
#include "driver.h"

#define BREACH(rule)	EXPECT(broken_rules() == BIT(rule))
#define NO_BREACH()	EXPECT(!broken_rules())
#define REFUSED(act, rule) EXPECT((act) && broken_rules() == BIT(rule))

static u64 provoked;

/* The bitmap of the rules broken since the last call. */
static u64 broken_rules(void)
{
	u64 broken = 0;

	for (int rule = 0; rule < SKY_RULES; rule++) {
		broken |= sky_rules[rule].breaches ? BIT(rule) : 0;
		sky_rules[rule].breaches = 0;
	}
	provoked |= broken;
	return broken;
}

static void registers(void)
{
	power_on();
	EXPECT(pci_bar_read(BAR_DOORBELLS, BELL_BOOTSTRAP, 4) == BOOTSTRAP_READY);
	NO_BREACH();
	pci_bar_read(BAR_DOORBELLS, BELL_EVENTS, 4);
	BREACH(RULE_REGISTER);
	pci_bar_write(BAR_DOORBELLS, BELL_SEND, 8, 1);
	BREACH(RULE_REGISTER);
	ring(0, 0xe0, 1);
	BREACH(RULE_REGISTER);
	ring(1, BELL_COMMAND, 1);
	BREACH(RULE_DOORBELL_PAGE);
	pci_bar_write(BAR_PUSH, PAGE_SIZE, 8, 1);
	BREACH(RULE_DOORBELL_PAGE);
}

static void commands(void)
{
	power_on();
	ring(0, BELL_BOOTSTRAP, 0);
	BREACH(RULE_COMMAND_FORMAT);
	post_envelope((struct envelope){});
	BREACH(RULE_COMMAND_FORMAT);
	REFUSED(WORDS("LIMITS", 0), RULE_COMMAND_ROUTE);
	start();
	EXPECT(!WORDS("LIMITS", 0) && !WORDS("FIRMWARE_VERSION", 0));
	NO_BREACH();
	WORDS("FIRMWARE_VERSION", 0);
	BREACH(RULE_START_UP_QUERY);
	REFUSED(raw_command(RDMA, 17, 0, "", 0), RULE_COMMAND_UNKNOWN);
	REFUSED(WORDS("FUNCTION_RESET", 0), RULE_COMMAND_ROUTE);
	ring(0, BELL_COMMAND, driver.mq.id | 2 << 16);
	BREACH(RULE_MAILBOX_DEPTH);
	EXPECT(nicctl("drop limits") && WORDS("LIMITS", 0) < 0);
	NO_BREACH();
	REFUSED(WORDS("LIMITS", 0), RULE_MAILBOX_DEPTH);
}

static void ethernet_side(void)
{
	struct create_tx in = { 1, .size = 9 };
	struct tx_header *header;
	struct queue cq;

	power_on();
	cq = make_cq(0);
	in.cq = cq.id;
	header = at(allocate_pages(in.pages, 1));
	EXPECT(!SEND("TX_CREATE", in));
	header[0].control = TX_COMPLETE | field_prep(TX_ENTRIES, 2);
	((struct segment *)header)[1] = segment(driver.scratch, 60, 0);
	ring(0, BELL_TX, LAN_QUEUE_ID | 2 << 16);
	EXPECT(take(&cq).word[0] == 1);
	NO_BREACH();
	ring(0, BELL_TX, LAN_QUEUE_ID | 3 << 16);
	BREACH(RULE_LAN_DESCRIPTOR);
	ring(0, BELL_TX, LAN_QUEUE_ID | 2 << 16);
	BREACH(RULE_LAN_DESCRIPTOR);
}

static void creation(void)
{
	struct create_qp in, lawful;
	struct queue user_cq;

	start();
	lawful = qp_request(TYPE_RC, &driver.cq);
	in = lawful;
	in.wqe_size = 128;
	REFUSED(SEND("QP_CREATE", in), RULE_PARAMETER);
	in = lawful;
	in.sq_order++;
	REFUSED(SEND("QP_CREATE", in), RULE_RING_SHAPE);
	in = lawful;
	in.rq_pages[0].low += 128;
	REFUSED(SEND("QP_CREATE", in), RULE_ALIGNMENT);
	in = lawful;
	in.inbound[3] = split(driver.scratch);
	REFUSED(SEND("QP_CREATE", in), RULE_INBOUND_READ_QUEUE);
	user_cq = make_cq(driver.pd);
	in = qp_request(TYPE_RC, &user_cq);
	REFUSED(SEND("QP_CREATE", in), RULE_USER_PRIVILEGE);
	in.flags = 0;
	make_qp(in);
	EXPECT(make_qp(qp_request(TYPE_GSI, &driver.cq)).qpn == GSI_QPN);
	NO_BREACH();
	REFUSED(SEND("QP_CREATE", lawful), RULE_GSI_CQ);
}

static void lifetimes(void)
{
	struct test_qp qp;
	struct queue srq;

	start();
	srq = make_srq();
	qp = ready_qp_on(&srq);
	REFUSED(WORDS("CQ_DELETE", driver.cq.id), RULE_IN_USE);
	REFUSED(WORDS("SRQ_DELETE", srq.id), RULE_IN_USE);
	REFUSED(WORDS("PD_FREE", driver.pd), RULE_IN_USE);
	REFUSED(WORDS("EQ_DELETE", driver.eq.id), RULE_IN_USE);
	WORDS("QP_DELETE", qp.qpn);
	BREACH(RULE_QP_STATE);
	REFUSED(WORDS("QP_DELETE", qp.qpn), RULE_UNKNOWN_OBJECT);
	qp = make_qp(qp_request(TYPE_RC, &driver.cq));
	memset(at(qp.inbound), 0, PAGE_SIZE);
	WORDS("QP_DELETE", qp.qpn);
	BREACH(RULE_INBOUND_READ_QUEUE);
	driver.on_queue = false;
	WORDS("MQ_DELETE", driver.mq.id);
	BREACH(RULE_LEAK);

	start();
	EXPECT(!WORDS("CQ_DELETE", driver.cq.id) && !WORDS("PD_FREE", driver.pd));
	EXPECT(!WORDS("AV_TABLE_DELETE", 1));
	driver.on_queue = false;
	EXPECT(!WORDS("MQ_DELETE", driver.mq.id) && !WORDS("CQ_DELETE", driver.answers.id));
	NO_BREACH();
	ring(0, BELL_EVENTS, driver.eq.id | BELL_IS_EQ | BELL_ARM);
	WORDS("EQ_DELETE", driver.eq.id);
	BREACH(RULE_EQ_ARMED);
}

static void complete_one(struct test_qp *qp)
{
	post(qp, transfer(OP_WRITE, 0, segment(0, 0, 0)));
}

static void credits(void)
{
	struct test_qp qp;

	start();
	qp = ready_qp(TYPE_RC);
	ring_cq(&driver.cq, 1, 0);
	BREACH(RULE_CREDIT_EXCESS);
	ring_cq(&driver.cq, 0, BELL_ARM);
	complete_one(&qp);
	ring(0, BELL_EVENTS, driver.eq.id | BELL_IS_EQ | 1 << 16);
	BREACH(RULE_CREDIT_CLEAR);
	ring_cq(&driver.cq, 1, 0);
	NO_BREACH();
	complete_one(&qp);
	BREACH(RULE_CREDIT_CLEAR);
	EXPECT(!move_to(&qp, QP_ERROR) && !WORDS("QP_DELETE", qp.qpn));
	WORDS("CQ_DELETE", driver.cq.id);
	BREACH(RULE_CREDIT_OWED);
}

static void overflows(void)
{
	struct test_qp qp;

	start();
	qp = ready_qp(TYPE_RC);
	for (int i = 0; i < SMALLEST_QUEUE; i++) {
		ring_cq(&driver.cq, 0, BELL_ARM);
		complete_one(&qp);
	}
	NO_BREACH();
	take(&driver.cq);
	ring_cq(&driver.cq, 0, BELL_ARM);
	complete_one(&qp);
	BREACH(RULE_EQ_OVERFLOW);
	complete_one(&qp);
	BREACH(RULE_CQ_OVERFLOW);
	take_answer();
	EXPECT(driver.events == BIT(EVENT_CQ_FULL));
	for (int i = 1; i < DEPTH; i++)
		post_receive(&qp.rq, message(driver.scratch, 8));
	NO_BREACH();
	post_receive(&qp.rq, message(driver.scratch, 8));
	BREACH(RULE_RING_SPARE);
}

static void doorbells(void)
{
	struct test_qp qp;
	struct queue srq;

	start();
	qp = ready_qp(TYPE_RC);
	ring(0, BELL_SEND, qp.sq.id | 1 << 16);
	BREACH(RULE_DOORBELL_PAGE);
	ring(driver.pd, BELL_SEND, qp.qpn | 1 << 16);
	BREACH(RULE_UNKNOWN_OBJECT);
	ring(driver.pd, BELL_SEND, qp.sq.id);
	BREACH(RULE_DOORBELL_FORMAT);
	ring(driver.pd, BELL_RECEIVE, qp.rq.id | 1 << 16);
	BREACH(RULE_DOORBELL_FORMAT);
	move_to(&qp, QP_ERROR);
	complete_one(&qp);
	BREACH(RULE_POST_STATE);

	srq = make_srq();
	qp = ready_qp_on(&srq);
	post_receive(&srq, message(driver.scratch, 8));
	NO_BREACH();
	post(&qp, message(driver.scratch, 8));
	BREACH(RULE_SRQ_TAG);
	ring(driver.pd, BELL_RECEIVE, srq.id | 1 << 16);
	BREACH(RULE_SRQ_DOORBELL);
	nicctl("set lenient on");
	ring(driver.pd, BELL_RECEIVE, srq.id | 1 << 16);
	NO_BREACH();
}

static void transitions(void)
{
	struct modify_qp in;
	struct test_qp qp;

	start();
	qp = make_qp(qp_request(TYPE_UD, &driver.cq));
	in = transition(&qp, QP_INIT);
	in.context.dmac[5]++;
	REFUSED(SEND("QP_MODIFY", in), RULE_OWN_MAC);
	qp = make_qp(qp_request(TYPE_RC, &driver.cq));
	REFUSED(move_to(&qp, QP_RTR), RULE_QP_STATE);
	move_to(&qp, QP_INIT);
	in = transition(&qp, QP_RTR);
	in.set &= ~SET_MTU;
	REFUSED(SEND("QP_MODIFY", in), RULE_QP_ATTRIBUTES);

	/* What the in-tree driver sends for an IPv4 address. */
	in = transition(&qp, QP_RTR);
	in.context.flags += field_prep(CONTEXT_L3, 1);
	memset(in.context.sgid + 10, 0xff, 2);
	REFUSED(SEND("QP_MODIFY", in), RULE_L3_TYPE);
	nicctl("set lenient on");
	EXPECT(!SEND("QP_MODIFY", in));
	NO_BREACH();
	nicctl("set lenient off");

	qp = ready_qp(TYPE_RC);
	in = transition(&qp, QP_SQD);
	in.set |= SET_PEER;
	REFUSED(SEND("QP_MODIFY", in), RULE_QP_ATTRIBUTES);
	nicctl("set lenient on");
	EXPECT(!SEND("QP_MODIFY", in));
	NO_BREACH();
	nicctl("set lenient off");

	EXPECT(nicctl("pfc 3") && !WORDS("DCBX", 1));
	ready_qp(TYPE_RC);
	BREACH(RULE_PFC_TAG);
}

static u64 try_wqe(u32 type, struct wqe wqe)
{
	struct test_qp qp = ready_qp(type);

	post_receive(&qp.rq, message(driver.scratch, PAGE_SIZE));
	post(&qp, wqe);
	return broken_rules();
}

static void address_vectors(void)
{
	struct test_qp nobody = { .qpn = 999 };
	struct wqe wqe;

	start();
	wqe = datagram(&nobody);
	EXPECT(!try_wqe(TYPE_UD, wqe));
	wqe.control |= WQE_VLAN;
	EXPECT(try_wqe(TYPE_UD, wqe) == BIT(RULE_AV_VLAN));
	wqe = datagram(&nobody);
	wqe.datagram.l3 = L3_IPV6;
	EXPECT(try_wqe(TYPE_UD, wqe) == BIT(RULE_L3_TYPE));
	wqe.datagram.av = 1;
	EXPECT(try_wqe(TYPE_UD, wqe) == BIT(RULE_AV_INVALID));
	wqe = datagram(&nobody);
	wqe.control &= ~WQE_PAYLOAD;
	EXPECT(try_wqe(TYPE_UD, wqe) == BIT(RULE_WQE_FORMAT));
}

static void wqe_formats(void)
{
	struct wqe wqe;

	start();
	wqe = message(driver.scratch, 8);
	EXPECT(!try_wqe(TYPE_RC, wqe));
	wqe.tag = 1;
	EXPECT(try_wqe(TYPE_RC, wqe) == BIT(RULE_WQE_RESERVED));
	wqe.tag = 0;
	wqe.length++;
	EXPECT(try_wqe(TYPE_RC, wqe) == BIT(RULE_WQE_FORMAT));
	EXPECT(try_wqe(TYPE_RC, (struct wqe){ WITH_SGES | SIZED(16) }) == BIT(RULE_WQE_FORMAT));
	EXPECT(!try_wqe(TYPE_RC, (struct wqe){ SIZED(48), .length = 17 }));
	EXPECT(try_wqe(TYPE_RC, (struct wqe){ SIZED(40), .length = 17 }) == BIT(RULE_WQE_FORMAT));
	EXPECT(try_wqe(TYPE_RC, (struct wqe){ OP_INVALIDATE | SIZED(16) }) == BIT(RULE_WQE_FORMAT));
}

static void keys(void)
{
	struct register_region region;
	struct create_qp plain;
	struct test_qp qp;
	struct wqe wqe;

	start();
	region = (struct register_region){ 0, driver.pd, 1, 1, 1, REGION_LAST, split(2 << 20),
					   .lists = { split(driver.scratch) } };
	EXPECT(!SEND("REGISTER", region));
	region.offset.low = 1;
	REFUSED(SEND("REGISTER", region), RULE_PAGE_LIST);
	region.list_count = LISTS_PER_COMMAND + 1;
	REFUSED(SEND("REGISTER", region), RULE_PAGE_LIST);

	EXPECT(!try_wqe(TYPE_RC, registration(make_fast_key(driver.scratch))));
	wqe = registration(make_fast_key(driver.scratch));
	wqe.region.offset.high = 7;
	EXPECT(try_wqe(TYPE_RC, wqe) == BIT(RULE_FAST_REGISTER));
	plain = qp_request(TYPE_RC, &driver.cq);
	plain.flags = 0;
	qp = bring_up(plain);
	post(&qp, wqe);
	BREACH(RULE_PRIVILEGE);
	qp = bring_up(plain);
	post(&qp, message(driver.scratch, 8));
	BREACH(RULE_PRIVILEGE);
}

static void every_rule_has_a_test(void)
{
	for (int rule = 0; rule < SKY_RULES; rule++)
		if (!EXPECT(provoked & BIT(rule) && sky_rules[rule].name))
			printf("# nothing breaks rule %d\n", rule);
}

int main(void)
{
	RUN(registers);
	RUN(commands);
	RUN(ethernet_side);
	RUN(creation);
	RUN(lifetimes);
	RUN(credits);
	RUN(overflows);
	RUN(doorbells);
	RUN(transitions);
	RUN(address_vectors);
	RUN(wqe_formats);
	RUN(keys);
	RUN(every_rule_has_a_test);
	return finish();
}
