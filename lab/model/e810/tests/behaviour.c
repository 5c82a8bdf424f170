// SPDX-License-Identifier: GPL-2.0
/* What the card does for a lawful driver, where the stock stack seldom or never goes. */
#include "driver.h"

#define GROUP_IP	0xef010203
#define GROUP_MAC	0x01005e010203
#define GROUP_ARP	4

static struct queue cq;
static struct test_qp qp;

static void start_with_qp(u32 type)
{
	start();
	cq = make_cq(32);
	qp = make_qp(type, &cq);
}

static u32 drain(struct queue *queue)
{
	u32 count = 0;

	while (take_cqe(queue))
		count++;
	return count;
}

static struct descriptor rdma(u32 opcode, u64 local, u32 length, u64 remote, u32 key)
{
	return WITH(message(opcode, local, length, 0), WQE_REMOTE_ADDRESS, remote, WQE_KEY, key);
}

static void layouts_cover_every_bit(void)
{
	for (int opcode = 0; opcode < CQP_OPCODES; opcode++)
		if (cqp_commands[opcode].run &&
		    !EXPECT(layout_size(cqp_commands[opcode].layout) == COMMAND_SIZE))
			printf("# %s\n", cqp_commands[opcode].name);
	EXPECT(layout_size(cqp_context_layout) == CQP_CONTEXT_SIZE);
	EXPECT(layout_size(qp_context_layout) == QP_CONTEXT_SIZE);
	EXPECT(layout_size(sd_layout) == 16 && layout_size(member_layout) == 8);
}

static void fields_keep_their_neighbours(void)
{
	for (int round = 0; round < 1000; round++) {
		u32 bits = 1 + below(64), low = below(128 - bits);
		u32 field = FIELD(0, low + bits - 1, low);
		u8 before[16], after[16];
		u64 value;

		randomise(before, sizeof(before));
		randomise(&value, sizeof(value));
		memcpy(after, before, sizeof(after));
		put(after, field, value);
		EXPECT(get(after, field) == (value & GENMASK(bits - 1, 0)));
		put(after, field, get(before, field));
		EXPECT(!memcmp(before, after, sizeof(after)));
	}
}

/* Two leaves, one in each kind of SD, with the pages in reverse. */
static void two_level_list(void)
{
	u64 pages, start = 0x7000000010, in_second_leaf = start + 512 * PAGE_SIZE - 0x14;

	start_with_qp(QP_TYPE_RC);
	pages = allocate(2 * PAGE_SIZE);
	set_pble(0, 512);
	set_pble(1, PBLES - 1);
	for (u32 i = 0; i < 512; i++)
		set_pble(512 + i, pages + PAGE_SIZE);
	set_pble(PBLES - 1, pages);
	EXPECT(!submit(WITH(region(0x155, start, 512 * PAGE_SIZE), CMD_LIST_LEVEL,
			    LIST_TWO_LEVELS)));
	memcpy(at(driver.scratch), "abcdefgh", 8);
	post(&qp, rdma(WQE_WRITE, driver.scratch, 8, in_second_leaf, 0x155));
	EXPECT(drain(&cq) == 1);
	EXPECT(!memcmp(at(pages + 2 * PAGE_SIZE - 4), "abcd", 4) && !memcmp(at(pages), "efgh", 4));
}

static u32 event_after(struct descriptor wqe)
{
	qp = make_qp(QP_TYPE_RC, &cq);
	post(&qp, wqe);
	return take_event();
}

static void refused_keys(void)
{
	u64 page;

	start_with_qp(QP_TYPE_RC);
	page = allocate(PAGE_SIZE);
	EXPECT(!submit(WITH(region(0x80000155, page, 64), STAG_RIGHTS, RIGHT_REMOTE_READ)));
	EXPECT(!submit(WITH(region(0x255, page, 64), STAG_PD, TEST_PD + 1)));
	EXPECT(event_after(rdma(WQE_READ, page, 64, page, 0x80000155)) == AE_NONE);
	EXPECT(event_after(rdma(WQE_READ, page, 64, page + 1, 0x80000155)) == AE_KEY_BOUNDS);
	EXPECT(event_after(rdma(WQE_WRITE, page, 8, page, 0x80000155)) == AE_KEY_RIGHTS);
	EXPECT(event_after(rdma(WQE_READ, page, 8, page, 0x155)) == AE_KEY_MISMATCH);
	EXPECT(event_after(rdma(WQE_READ, page, 8, page, 0x255)) == AE_KEY_WRONG_PD);
	EXPECT(event_after(rdma(WQE_READ, page, 8, page, 0)) == AE_KEY_ZERO);
	EXPECT(event_after(message(WQE_SEND, page, 8, 0x355)) == AE_KEY_UNALLOCATED);
	EXPECT(modify(&qp, QP_RTS) == CQP_WRONG_STATE);
}

static void invalidation(void)
{
	u64 page;
	u8 *cqe;

	start_with_qp(QP_TYPE_RC);
	page = allocate(PAGE_SIZE);
	EXPECT(!allocate_stag(0x100, 1) && !submit(region(0x255, page, 64)));
	post(&qp, fast_registration(0x101, page, 1));
	post_recv(&qp, page, 8);
	post(&qp, WITH(message(WQE_SEND_INV, page, 8, 0), WQE_KEY, 0x101));
	cqe = take_cqe(&cq);
	EXPECT(cqe && get(cqe, CQE_INVALIDATED) && get(cqe, CQE_VALUE) == 0x101);
	post(&qp, fast_registration(0x102, page, 1));
	post(&qp, WITH(rdma(WQE_READ_INV, page, 8, page, 0x255), FRAGMENT_KEY, 0x102));
	post(&qp, fast_registration(0x103, page, 1));
	EXPECT(take_event() == AE_NONE);
	EXPECT(event_after(fast_registration(0x104, page, 1)) == AE_FAST_STILL_VALID);
	EXPECT(event_after(BUILD(OPCODE, WQE_INVALIDATE, FRAGMENT_KEY, 0x103)) == AE_NONE);
	EXPECT(event_after(message(WQE_SEND, page, 8, 0x103)) == AE_KEY_INVALID);
	EXPECT(event_after(fast_registration(0x104, page, 2)) == AE_FAST_LENGTH);
}

static void memory_windows(void)
{
	struct descriptor free_region = BUILD(OPCODE, CQP_DEALLOCATE_STAG, STAG_KEY, 0x100,
					      STAG_PD, TEST_PD, STAG_IS_REGION, 1);
	struct descriptor bind;
	u64 page;

	start_with_qp(QP_TYPE_RC);
	page = allocate(PAGE_SIZE);
	bind = BUILD(OPCODE, WQE_BIND, BIND_WINDOW, 0x201, BIND_REGION, 0x155, WQE_START,
		     page + 100, BIND_LENGTH, 8, BIND_TYPE_1, 1, WQE_BY_ADDRESS, 1, STAG_RIGHTS,
		     RIGHT_REMOTE_WRITE);
	EXPECT(!submit(region(0x155, page + 16, 200)));
	EXPECT(!COMMAND(CQP_ALLOCATE_STAG, STAG_KEY, 0x200, STAG_PD, TEST_PD,
			STAG_WINDOW_TYPE_1, 1));
	EXPECT(event_after(WITH(bind, BIND_LENGTH, 117)) == AE_BIND_BOUNDS);
	EXPECT(event_after(bind) == AE_NONE);
	memcpy(at(page), "windowed", 8);
	EXPECT(event_after(rdma(WQE_WRITE, page, 8, page + 100, 0x201)) == AE_NONE);
	EXPECT(!memcmp(at(page + 100), "windowed", 8));
	EXPECT(event_after(rdma(WQE_WRITE, page, 8, page + 101, 0x201)) == AE_KEY_BOUNDS);
	EXPECT(event_after(rdma(WQE_READ, page, 8, page + 100, 0x201)) == AE_KEY_RIGHTS);
	EXPECT(submit(free_region) == CQP_WRONG_STATE);
	EXPECT(event_after(WITH(bind, BIND_LENGTH, 0)) == AE_NONE && !submit(free_region));
}

static void one_flush_cqe_per_queue(void)
{
	u8 *cqe;

	start_with_qp(QP_TYPE_RC);
	post_recv(&qp, driver.scratch, 8);
	post_recv(&qp, driver.scratch, 8);
	post(&qp, BUILD(OPCODE, WQE_NOP));
	post(&qp, message(WQE_SEND, driver.scratch, 8, 0x999));
	post(&qp, message(WQE_SEND, driver.scratch, 8, 0));
	EXPECT(take_event() == AE_KEY_UNALLOCATED && !modify(&qp, QP_ERROR) && !drain(&cq));
	EXPECT(flush(&qp) == FLUSHED_BOTH);
	cqe = take_cqe(&cq);
	EXPECT(cqe && get(cqe, CQE_SEND) && get(cqe, CQE_CODE) == 0x10002 &&
	       get(cqe, CQE_INDEX) == 1);
	cqe = take_cqe(&cq);
	EXPECT(cqe && !get(cqe, CQE_SEND) && get(cqe, CQE_CODE) == 0x10006 && get(cqe, CQE_ERROR));
	EXPECT(flush(&qp) == CQP_OK && !drain(&cq));
	post_recv(&qp, driver.scratch, 8);
	EXPECT(flush(&qp) == FLUSHED_RQ && drain(&cq) == 1);
	post(&qp, message(WQE_SEND, driver.scratch, 8, 0));
	EXPECT(!drain(&cq) && flush(&qp) == FLUSHED_SQ && drain(&cq) == 1);
}

static void complete_one(void)
{
	post(&qp, BUILD(OPCODE, WQE_NOP, WQE_SIGNALLED, 1));
}

static void notifications(void)
{
	u64 interrupts = counters.interrupts;
	u8 *ceqe;

	start_with_qp(QP_TYPE_RC);
	write_register(REG_VECTOR_CONTROL + 4 * TEST_VECTOR, VECTOR_ENABLE);
	arm(&cq, false);
	complete_one();
	EXPECT(!take(&driver.ceq, CEQE_SIZE));
	arm(&cq, true);
	ceqe = take(&driver.ceq, CEQE_SIZE);
	EXPECT(ceqe && get(ceqe, FIELD(0, 62, 0)) == 0x100 + cq.id);
	arm(&cq, true);
	complete_one();
	EXPECT(!take(&driver.ceq, CEQE_SIZE));
	write_register(REG_CQ_ACK, cq.id);
	EXPECT(take(&driver.ceq, CEQE_SIZE) && counters.interrupts == interrupts + 1);
	write_register(REG_VECTOR_CONTROL + 4 * TEST_VECTOR, VECTOR_ENABLE);
	EXPECT(counters.interrupts == interrupts + 2);
	write_register(REG_CQ_ACK, cq.id);
	complete_one();
	drain(&cq);
	arm(&cq, true);
	EXPECT(!take(&driver.ceq, CEQE_SIZE));
}

static void resize_and_overflow(void)
{
	struct queue bigger;

	start();
	cq = make_cq(4);
	qp = make_qp(QP_TYPE_RC, &cq);
	complete_one();
	bigger = make_queue(cq.id, 6, QUANTUM);
	bigger.shadow = cq.shadow;
	EXPECT(!submit(WITH(cq_command(&bigger), OPCODE, CQP_MODIFY_CQ, CQ_RESIZE, 1)));
	complete_one();
	EXPECT(drain(&cq) == 1 && drain(&bigger) == 1);
	put(at(cq.shadow), SHADOW_RESIZES, 1);
	for (int i = 0; i < 5; i++)
		complete_one();
	EXPECT(take_event() == AE_NONE);
	complete_one();
	EXPECT(take_event() == AE_CQ_OVERFLOW && drain(&bigger) == 5);
}

static void suspension(void)
{
	start_with_qp(QP_TYPE_RC);
	EXPECT(!COMMAND(CQP_SUSPEND_QP, QP_ID, qp.id) && take_event() == AE_SUSPENDED);
	complete_one();
	EXPECT(!drain(&cq) && !get(at(qp.sq.shadow), WORD(0)));
	EXPECT(!COMMAND(CQP_RESUME_QP, QP_ID, qp.id, RESUME_QSET, driver.qset));
	EXPECT(drain(&cq) == 1 && get(at(qp.sq.shadow), WORD(0)) == 1);
	EXPECT(!modify(&qp, QP_SQD) && take_event() == AE_SUSPENDED);
	complete_one();
	EXPECT(!drain(&cq) && !modify(&qp, QP_RTS) && drain(&cq) == 1);
}

static void send_datagram(u32 ah, u32 qpn)
{
	post(&qp, WITH(message(WQE_SEND, driver.scratch, 8, 0), WQE_SIGNALLED, 0, WQE_AH, ah,
		       WQE_DESTINATION_QP, qpn, WQE_QKEY, TEST_QKEY));
}

static void datagrams(void)
{
	u8 *cqe;

	start_with_qp(QP_TYPE_UD);
	EXPECT(!submit(WITH(ah_command(1, OWN_IP, TEST_ARP), AH_HAS_VLAN, 1, AH_VLAN, 0x6005,
			    AH_TRAFFIC_CLASS, 0x68)));
	post_recv(&qp, driver.scratch + 64, 64);
	send_datagram(1, qp.id);
	cqe = take_cqe(&cq);
	EXPECT(cqe && get(cqe, CQE_EXTENDED) && get(cqe, CQE_IPV4) && get(cqe, CQE_LENGTH) == 48);
	cqe = take_cqe(&cq);
	EXPECT(cqe && get(cqe, CQE_VLAN) == 0x6005 && get(cqe, CQE_MAC) == OWN_MAC);
	EXPECT(at(driver.scratch)[64 + 21] == 0x68);
	EXPECT(!COMMAND(CQP_MANAGE_ARP, ARP_INDEX, TEST_ARP));
	send_datagram(1, qp.id);
	EXPECT(take_event() == AE_NO_ARP_ENTRY);
	qp = make_qp(QP_TYPE_UD, &cq);
	send_datagram(2, qp.id);
	EXPECT(take_event() == AE_NO_AH);
}

static void multicast(void)
{
	struct descriptor group;
	struct test_qp other;
	u64 *members;

	start_with_qp(QP_TYPE_UD);
	other = make_qp(QP_TYPE_UD, &cq);
	group = BUILD(OPCODE, CQP_CREATE_GROUP, GROUP_ID, 1, GROUP_IPV4, 1, CMD_BUFFER,
		      allocate(PAGE_SIZE), FIELD(GROUP_ADDRESS, 31, 0), GROUP_IP);
	members = (u64 *)at(get(&group, CMD_BUFFER));
	members[0] = BIT(31) | qp.id;
	members[1] = BIT(31) | other.id;
	EXPECT(!COMMAND(CQP_MANAGE_ARP, ARP_INDEX, GROUP_ARP, ARP_MAC, GROUP_MAC, ARP_VALID, 1));
	EXPECT(!submit(group) && !submit(ah_command(1, GROUP_IP, GROUP_ARP)));
	for (u32 count = 2; count; count--) {
		post_recv(&qp, driver.scratch, 64);
		post_recv(&other, driver.scratch, 64);
		send_datagram(1, 0xffffff);
		EXPECT(drain(&cq) == 2 * count);
		members[1] = 0;
		EXPECT(!submit(WITH(group, OPCODE, CQP_MODIFY_GROUP)));
	}
	EXPECT(!COMMAND(CQP_DESTROY_GROUP, GROUP_ID, 1));
	post_recv(&qp, driver.scratch, 64);
	send_datagram(1, 0xffffff);
	EXPECT(!drain(&cq));
}

static void quirks(void)
{
	u8 *cqe;

	start_with_qp(QP_TYPE_UD);
	EXPECT(!submit(ah_command(1, OWN_IP, TEST_ARP)));
	send_datagram(1, qp.id);
	EXPECT(!drain(&cq) && nicctl("set stray_cqes on"));
	send_datagram(1, qp.id);
	cqe = take_cqe(&cq);
	EXPECT(cqe && !get(cqe, CQE_ERROR) && nicctl("set datagram_errors on"));
	send_datagram(1, qp.id);
	cqe = take_cqe(&cq);
	EXPECT(cqe && get(cqe, CQE_ERROR) && get(cqe, CQE_CODE) >> 28 == 0xe && !take_event());
}

static void command_faults(void)
{
	struct descriptor stats;

	start();
	stats = BUILD(OPCODE, CQP_GATHER_STATS, CMD_BUFFER, driver.scratch);
	EXPECT(!nicctl("fail nothing") && !nicctl("fail flush 0") && !nicctl("release"));
	EXPECT(nicctl("fail gather_stats 2") && !submit(stats) && submit(stats) == CQP_REFUSED);
	EXPECT(nicctl("fail-fatally GATHER_STATS") && submit(stats) == CQP_FATAL);
	EXPECT(nicctl("hold gather_stats") && submit(stats) == NO_ANSWER &&
	       submit(stats) == NO_ANSWER);
	EXPECT(nicctl("release") && !take_reply() && !take_reply());
	EXPECT(nicctl("drop gather_stats") && submit(stats) == NO_ANSWER &&
	       submit(stats) == NO_ANSWER);
}

static void resets(void)
{
	start_with_qp(QP_TYPE_RC);
	EXPECT(!nicctl("engine-error") && !nicctl("reset all"));
	EXPECT(nicctl("engine-error harmless") && read_register(REG_OTHER) == OTHER_CRITICAL_ERROR);
	complete_one();
	EXPECT(drain(&cq) == 1 && !read_register(REG_OTHER) && nicctl("engine-error critical"));
	complete_one();
	EXPECT(!drain(&cq) && modify(&qp, QP_ERROR) == NO_ANSWER);
	write_register(REG_PF_RESET, 1);
	complete_one();
	EXPECT(!pe.qps.count && !read_register(REG_CRITICAL_ERROR));
	start_with_qp(QP_TYPE_RC);
	EXPECT(nicctl("reset global") && read_register(REG_OTHER) == OTHER_RESET);
	EXPECT(read_register(REG_RESET_STATUS) == (RESET_GLOBAL << 2 | RESET_UNDER_WAY));
	while (e810.run() != NEVER)
		;
	EXPECT(read_register(REG_RESET_STATUS) == RESET_GLOBAL << 2 && !pe.qps.count);
}

static void none_of_this_was_a_breach(void)
{
	EXPECT(!counters.breaches);
}

int main(void)
{
	RUN(layouts_cover_every_bit);
	RUN(fields_keep_their_neighbours);
	RUN(two_level_list);
	RUN(refused_keys);
	RUN(invalidation);
	RUN(memory_windows);
	RUN(one_flush_cqe_per_queue);
	RUN(notifications);
	RUN(resize_and_overflow);
	RUN(suspension);
	RUN(datagrams);
	RUN(multicast);
	RUN(quirks);
	RUN(command_faults);
	RUN(resets);
	RUN(none_of_this_was_a_breach);
	return finish();
}
