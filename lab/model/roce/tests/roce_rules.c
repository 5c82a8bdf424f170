// SPDX-License-Identifier: GPL-2.0
/* The transport's limits, states and errors, one case each. */
#include "pair.h"

static void expect_failure(enum roce_status status)
{
	post(&a, ROCE_WRITE, 0, 1);
	settle();
	EXPECT(a.sq_done == a.sq_taken && a.sent[0] == status);
	EXPECT(a.sq_done == 1 || a.sent[1] == ROCE_FLUSHED);
	EXPECT(a.qp.state == ROCE_ERROR && a.events[ROCE_EVENT_FAILED] == 1);
}

static void expect_responder_event(enum roce_event event)
{
	EXPECT(b.events[event] == 1 && b.events[ROCE_EVENT_FAILED] == 1 && !b.rq_done);
}

static void expect_receive_error(enum roce_status status)
{
	EXPECT(b.rq_done == 1 && b.received[0].status == status && b.qp.state == ROCE_ERROR);
	EXPECT(!b.events[ROCE_EVENT_ACCESS_ERROR] && !b.events[ROCE_EVENT_REQUEST_ERROR]);
}

static void bad_remote_keys(void)
{
	for (enum roce_opcode opcode = ROCE_WRITE; opcode <= ROCE_FETCH_ADD; opcode++) {
		connect_rc();
		post_recv(&b, 0, 0);
		post(&a, opcode, 0, 8)->rkey = BAD_KEY;
		expect_failure(ROCE_REMOTE_ACCESS);
		if (opcode == ROCE_WRITE_IMM)
			expect_receive_error(ROCE_LOCAL_ACCESS);
		else
			expect_responder_event(ROCE_EVENT_ACCESS_ERROR);
	}
}

static void write_past_the_end_changes_nothing(void)
{
	connect_rc();
	a.memory[0] = 1;
	post(&a, ROCE_WRITE, 0, 1024)->remote_addr = MEMORY_SIZE - 512;
	expect_failure(ROCE_REMOTE_ACCESS);
	EXPECT(!b.memory[MEMORY_SIZE - 512]);
}

static void empty_access_needs_no_key(void)
{
	connect_rc();
	post(&a, ROCE_WRITE, 0, 0)->rkey = BAD_KEY;
	post(&a, ROCE_READ, 0, 0)->rkey = BAD_KEY;
	settle();
	EXPECT(a.sq_done == 2 && !a.sent[0] && !a.sent[1]);
}

static void invalid_requests(void)
{
	for (int cause = 0; cause < 4; cause++) {
		connect_rc();
		if (cause == 0)
			b.qp.attr.access = ROCE_REMOTE_READ;
		if (cause == 1)
			b.qp.attr.max_dest_rd_atomic = 0;
		if (cause == 2)
			a.qp.attr.mtu = 512;
		post(&a, cause == 2 ? ROCE_WRITE : ROCE_FETCH_ADD, cause == 3 ? 4 : 0,
		     cause == 2 ? 1024 : 8);
		expect_failure(ROCE_REMOTE_INVALID_REQUEST);
		expect_responder_event(ROCE_EVENT_REQUEST_ERROR);
	}
}

static void bad_receives(void)
{
	connect_rc();
	post_recv(&b, 0, 299);
	post(&a, ROCE_SEND, 0, 300);
	expect_failure(ROCE_REMOTE_INVALID_REQUEST);
	expect_receive_error(ROCE_LOCAL_LENGTH);

	connect_rc();
	post_recv(&b, 0, 8)->sge[0].key = BAD_KEY;
	post(&a, ROCE_SEND, 0, 8);
	expect_failure(ROCE_REMOTE_OPERATION);
	expect_receive_error(ROCE_LOCAL_PROTECTION);

	connect_rc();
	post_recv(&b, 0, 8);
	post(&a, ROCE_SEND_INV, 0, 8)->imm = BAD_KEY;
	expect_failure(ROCE_REMOTE_ACCESS);
	expect_receive_error(ROCE_MEMORY_MANAGEMENT);
}

static void local_errors(void)
{
	connect_rc();
	post(&a, ROCE_LOCAL, 0, 0)->rkey = BAD_KEY;
	expect_failure(ROCE_MEMORY_MANAGEMENT);
	connect_rc();
	post(&a, ROCE_WRITE, 0, ROCE_MAX_MESSAGE + 1);
	expect_failure(ROCE_LOCAL_LENGTH);
	connect_rc();
	post(&a, ROCE_WRITE, 0, 8)->status = ROCE_LOCAL_OPERATION;
	expect_failure(ROCE_LOCAL_OPERATION);
	EXPECT(!a.engine.counters[ROCE_TX_PACKETS]);
}

static void error_waits_for_earlier_requests(void)
{
	connect_rc();
	post(&a, ROCE_READ, 0, 1000);
	post(&a, ROCE_WRITE, 0, 8)->sge[0].key = BAD_KEY;
	settle();
	EXPECT(a.sq_done == 2 && !a.sent[0] && a.sent[1] == ROCE_LOCAL_PROTECTION);
}

static void retries_run_out(void)
{
	connect_rc();
	cable.loss = 100;
	a.qp.attr.timeout = 1;
	a.qp.attr.retry_count = 2;
	post(&a, ROCE_WRITE, 0, 8);
	expect_failure(ROCE_RETRY_EXCEEDED);
	EXPECT(a.engine.counters[ROCE_TIMEOUTS] == 3);
	EXPECT(cable.now == (1 + 2 + 4) * a.engine.min_timeout);
}

static void rnr_retries_run_out(void)
{
	connect_rc();
	a.qp.attr.rnr_retry = 2;
	b.qp.attr.min_rnr_timer = 31;
	post(&a, ROCE_SEND, 0, 8);
	expect_failure(ROCE_RNR_RETRY_EXCEEDED);
	EXPECT(b.engine.counters[ROCE_RNR_NAKS_SENT] == 3 && cable.now == 2 * 491520000);
}

static void window_and_read_limit_hold(void)
{
	connect_rc();
	post(&a, ROCE_WRITE, 0, 1 << 20);
	roce_run(&a.engine);
	EXPECT(a.engine.counters[ROCE_TX_PACKETS] == a.engine.window);
	connect_rc();
	for (int i = 0; i < 9; i++)
		post(&a, ROCE_READ, 0, 8);
	roce_run(&a.engine);
	EXPECT(a.engine.counters[ROCE_TX_PACKETS] == a.qp.attr.max_rd_atomic);
}

static void fences(void)
{
	static const struct {
		enum roce_opcode earlier;
		unsigned int flags, waits;
	} cases[] = {
		{ ROCE_READ, 0, 0 }, { ROCE_READ, ROCE_READ_FENCE, 1 },
		{ ROCE_WRITE, ROCE_READ_FENCE, 0 }, { ROCE_WRITE, ROCE_FULL_FENCE, 1 },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		connect_rc();
		post(&a, cases[i].earlier, 0, 8);
		post(&a, ROCE_LOCAL, 0, 0)->flags = cases[i].flags;
		post(&a, ROCE_WRITE, 0, 8)->sge[0].key = LEASED_KEY;
		settle();
		EXPECT(a.done_at_local == cases[i].waits && a.sq_done == 3 && !a.sent[2]);
	}
}

static void drain_and_resume(void)
{
	connect_rc();
	post(&a, ROCE_WRITE, 0, 1 << 20);
	post(&a, ROCE_WRITE, 0, 8);
	roce_run(&a.engine);
	roce_qp_set_state(&a.qp, ROCE_SQD);
	roce_run(&a.engine);
	EXPECT(a.qp.draining && !a.events[ROCE_EVENT_SQ_DRAINED]);
	settle();
	EXPECT(!a.qp.draining && a.events[ROCE_EVENT_SQ_DRAINED] == 1 && a.sq_done == 1);
	roce_qp_set_state(&a.qp, ROCE_RTS);
	settle();
	EXPECT(a.sq_done == 2 && !a.sent[1]);
}

static void error_flushes_and_reset_forgets(void)
{
	for (int flush = 0; flush < 2; flush++) {
		connect_rc();
		post_recv(&b, 0, 1000);
		post(&a, ROCE_SEND, 0, 1000);
		a.engine.window = 1;
		roce_run(&a.engine);
		roce_qp_set_state(&a.qp, flush ? ROCE_ERROR : ROCE_RESET);
		settle();
		roce_qp_set_state(&b.qp, flush ? ROCE_ERROR : ROCE_RESET);
		EXPECT(b.rq_taken == 1 && (int)a.sq_done == flush && (int)b.rq_done == flush);
		EXPECT(!flush || (a.sent[0] == ROCE_FLUSHED && b.received[0].status == ROCE_FLUSHED));
		EXPECT(!a.events[ROCE_EVENT_FAILED]);
	}
}

static void established_once(void)
{
	connect_rc();
	roce_qp_set_state(&b.qp, ROCE_RTR);
	post(&a, ROCE_WRITE, 0, 1000);
	settle();
	EXPECT(b.events[ROCE_EVENT_ESTABLISHED] == 1 && !a.events[ROCE_EVENT_ESTABLISHED]);
}

static void strangers_are_ignored(void)
{
	connect_rc();
	a.qp.attr.path.sgid[15] = 99;
	post(&a, ROCE_WRITE, 0, 8);
	expect_failure(ROCE_RETRY_EXCEEDED);
	EXPECT(b.engine.counters[ROCE_DISCARDS]);
	connect_rc();
	a.qp.attr.pkey = 0x8001;
	post(&a, ROCE_WRITE, 0, 8);
	expect_failure(ROCE_RETRY_EXCEEDED);
	EXPECT(b.engine.counters[ROCE_BAD_PKEY]);
}

static void loopback_stays_off_the_cable(void)
{
	disconnect();
	power_on(&a, ROCE_RC, ROCE_V2_IPV6, 10, 10);
	randomise(a.memory, 100000);
	post(&a, ROCE_WRITE, 0, 100000)->remote_addr = 100000;
	EXPECT(roce_run(&a.engine) == ROCE_NEVER && !cable.frames);
	EXPECT(a.sq_done == 1 && !memcmp(a.memory, a.memory + 100000, 100000));
}

static void datagrams_carry_their_header(void)
{
	for (enum roce_net net = ROCE_V1; net <= ROCE_V2_IPV6; net++) {
		const struct roce_wc *wc = b.received;

		connect_over(ROCE_UD, net);
		randomise(a.memory, 99);
		post_recv(&b, 0, ROCE_GRH_SIZE + 99);
		post(&a, ROCE_SEND_IMM, 0, 99)->imm = 7;
		settle();
		EXPECT(a.sq_done == 1 && b.rq_done == 1 && !wc->status && wc->length == 99);
		EXPECT(wc->imm == 7 && wc->src_qpn == 10 && wc->path.smac[5] == 10);
		EXPECT(!memcmp(b.memory + ROCE_GRH_SIZE, a.memory, 99) && b.memory[39] == 11);
		EXPECT(net == ROCE_V2_IPV4 ? !b.memory[0] && b.memory[20] == 0x45 :
		       b.memory[0] == 0x60);
	}
}

static void datagram_faults(void)
{
	connect_over(ROCE_UD, ROCE_V2_IPV4);
	post(&a, ROCE_SEND, 0, 8);
	post(&a, ROCE_SEND, 0, 8)->ud.qkey = QKEY + 1;
	post(&a, ROCE_SEND, 0, 257);
	post(&a, ROCE_SEND, 0, 8)->ud.qkey = 1u << 31;
	settle();
	EXPECT(b.engine.counters[ROCE_NO_BUFFER] == 1 && b.engine.counters[ROCE_BAD_QKEY] == 1);
	EXPECT(a.sq_done == 3 && a.sent[2] == ROCE_LOCAL_LENGTH && a.qp.state == ROCE_SQE);
	post_recv(&b, 0, ROCE_GRH_SIZE + 7);
	roce_qp_set_state(&a.qp, ROCE_RTS);
	settle();
	expect_receive_error(ROCE_LOCAL_LENGTH);
}

static void multicast_reaches_members_only(void)
{
	for (unsigned int members = 0; members < 4; members++) {
		struct roce_wr *wr;

		connect_over(ROCE_UD, ROCE_V2_IPV4);
		a.attached = members & 1;
		b.attached = members & 2;
		post_recv(&a, 0, 100);
		post_recv(&b, 0, 100);
		wr = post(&a, ROCE_SEND, 0, 8);
		wr->ud.qpn = 0xffffff;
		wr->ud.path.dmac[0] = 1;
		wr->ud.path.dgid[12] = 239;
		settle();
		EXPECT(a.rq_done == a.attached && b.rq_done == b.attached);
	}
}

int main(void)
{
	RUN(bad_remote_keys);
	RUN(write_past_the_end_changes_nothing);
	RUN(empty_access_needs_no_key);
	RUN(invalid_requests);
	RUN(bad_receives);
	RUN(local_errors);
	RUN(error_waits_for_earlier_requests);
	RUN(retries_run_out);
	RUN(rnr_retries_run_out);
	RUN(window_and_read_limit_hold);
	RUN(fences);
	RUN(drain_and_resume);
	RUN(error_flushes_and_reset_forgets);
	RUN(established_once);
	RUN(strangers_are_ignored);
	RUN(loopback_stays_off_the_cable);
	RUN(datagrams_carry_their_header);
	RUN(datagram_faults);
	RUN(multicast_reaches_members_only);
	disconnect();
	return finish();
}
