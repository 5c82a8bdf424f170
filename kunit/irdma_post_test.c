// SPDX-License-Identifier: GPL-2.0
/* Work requests to WQEs, and the rules of the send ring. */
#include "irdma_fixture.h"

#define VALID	0x8000000000000000
/* The two words of each of these SGEs, on the first lap. */
#define ADDR0	0x1122334455667788
#define REST0	0x80000bb8000000aa
#define ADDR1	0x9000
#define REST1	0x80000049000000bb

static struct ib_sge sges[IRDMA_MAX_SGE + 1] = {
	{ ADDR0, 3000, 0xaa },
	{ ADDR1, 73, 0xbb },
};

static const __le64 *quantum(struct e810 *e810, u32 index)
{
	return auxrdma_buf_at(&e810->qp.ring.buf, index * 32);
}

static int post(struct e810 *e810, const struct ib_send_wr *wr)
{
	const struct ib_send_wr *bad;

	return irdma_post_send(&e810->qp.base.ib, wr, &bad);
}

static void encodes_messages(struct kunit *test)
{
	struct e810 *e810 = test->priv;
	struct ib_rdma_wr wr = {
		.wr = { .sg_list = sges, .num_sge = 1, .opcode = IB_WR_SEND_WITH_INV,
			.send_flags = IB_SEND_SIGNALED | IB_SEND_SOLICITED,
			.ex.invalidate_rkey = 0x1234 },
		.remote_addr = 0xdead0000beef,
		.rkey = 0x4242,
	};

	e810_create_qp(e810, IB_QPT_RC, 8, 2, 0);
	KUNIT_ASSERT_EQ(test, post(e810, &wr.wr), 0);
	EXPECT_WORDS(test, quantum(e810, 0), ADDR0, REST0, 0, 0xc000000600001234);
	KUNIT_EXPECT_EQ(test, e810_take_register(e810, 0x504400), E810_QPN);

	/* An even count of fragments gets an empty one, which the header counts. */
	wr.wr = (struct ib_send_wr){ .sg_list = sges, .num_sge = 2, .opcode = IB_WR_RDMA_READ,
				     .send_flags = IB_SEND_FENCE };
	KUNIT_ASSERT_EQ(test, post(e810, &wr.wr), 0);
	EXPECT_WORDS(test, quantum(e810, 1), ADDR0, REST0, 0xdead0000beef, 0x9000008100004242,
		     ADDR1, REST1, 0, VALID);

	/* Immediate data is the first fragment. */
	wr.wr.opcode = IB_WR_RDMA_WRITE_WITH_IMM;
	wr.wr.send_flags = 0;
	wr.wr.ex.imm_data = cpu_to_be32(0xa1b2c3d4);
	KUNIT_ASSERT_EQ(test, post(e810, &wr.wr), 0);
	EXPECT_WORDS(test, quantum(e810, 3), 0xa1b2c3d4, 0, 0xdead0000beef, 0x8000808000004242,
		     ADDR0, REST0, ADDR1, REST1);

	wr.wr = (struct ib_send_wr){ .opcode = IB_WR_SEND };
	KUNIT_ASSERT_EQ(test, post(e810, &wr.wr), 0);
	EXPECT_WORDS(test, quantum(e810, 5), 0, VALID, 0, 0x8000000300000000);
}

static void encodes_inline_data(struct kunit *test)
{
	struct e810 *e810 = test->priv;
	u8 data[40];
	struct ib_sge parts[] = { { (uintptr_t)data, 5 }, { (uintptr_t)data + 5, 35 } };
	struct ib_send_wr wr = {
		.sg_list = parts, .num_sge = 2, .opcode = IB_WR_SEND, .send_flags = IB_SEND_INLINE,
	};

	for (int i = 0; i < sizeof(data); i++)
		data[i] = i + 1;
	e810_create_qp(e810, IB_QPT_RC, 8, 2, 40);
	KUNIT_ASSERT_EQ(test, post(e810, &wr), 0);
	EXPECT_WORDS(test, quantum(e810, 0), 0, 0x0807060504030201, 0, 0x8228000300000000,
		     0x100f0e0d0c0b0a09, 0x1817161514131211, 0x201f1e1d1c1b1a19, 0x8027262524232221,
		     0x28, 0, 0, VALID);

	parts[1].length++;
	KUNIT_EXPECT_EQ(test, post(e810, &wr), -EINVAL);
}

static void encodes_local_operations(struct kunit *test)
{
	__le64 first_page = cpu_to_le64(0xabcde000);
	struct irdma_mr *mr = fixture_alloc(test, sizeof(*mr));
	struct ib_reg_wr reg = {
		.wr.opcode = IB_WR_REG_MR, .mr = &mr->ib, .key = 0x778899,
		.access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ,
	};
	struct ib_send_wr invalidate = { .opcode = IB_WR_LOCAL_INV, .ex.invalidate_rkey = 0x55 };
	struct e810 *e810 = test->priv;

	mr->pages = &first_page;
	mr->list_low = 0x4567ULL << 48;
	mr->list_high = 0x123;
	mr->ib.page_size = SZ_4K;
	mr->ib.iova = 0x7800;
	e810_create_qp(e810, IB_QPT_RC, 8, 1, 0);
	KUNIT_EXPECT_EQ(test, post(e810, &reg.wr), -EINVAL);

	/* The list counts only from the second page on. */
	mr->ib.length = 0x800;
	KUNIT_ASSERT_EQ(test, post(e810, &reg.wr), 0);
	EXPECT_WORDS(test, quantum(e810, 0), 0x7800, 0xabcde123, 0x4567000000000800,
		     0xa027000900778899);
	mr->ib.length++;
	KUNIT_ASSERT_EQ(test, post(e810, &reg.wr), 0);
	EXPECT_WORDS(test, quantum(e810, 1) + 3, 0xa027100900778899);

	KUNIT_ASSERT_EQ(test, post(e810, &invalidate), 0);
	EXPECT_WORDS(test, quantum(e810, 2), 0, 0x55, 0, 0xa000000a00000000);
}

static void encodes_datagrams(struct kunit *test)
{
	struct irdma_ah ah = { .id = 0x1abcd };
	struct e810 *e810 = test->priv;
	struct ib_ud_wr wr = {
		.wr = { .sg_list = sges, .num_sge = 1, .opcode = IB_WR_SEND },
		.ah = &ah.ib, .remote_qpn = 0xff123456, .remote_qkey = 0x80010000,
	};

	e810_create_qp(e810, IB_QPT_UD, 8, 1, 0);
	KUNIT_ASSERT_EQ(test, post(e810, &wr.wr), 0);
	EXPECT_WORDS(test, quantum(e810, 0), ADDR0, REST0, 0x0012345680010000, 0x800000030001abcd);
	wr.wr.opcode = IB_WR_RDMA_WRITE;
	KUNIT_EXPECT_EQ(test, post(e810, &wr.wr), -EINVAL);
}

static void bad_request_leaves_no_trace(struct kunit *test)
{
	struct ib_sge huge[] = { { 1, SZ_1G }, { 2, SZ_1G } };
	struct e810 *e810 = test->priv;
	const struct ib_send_wr bad[] = {
		{ .opcode = IB_WR_SEND, .sg_list = huge, .num_sge = 2 },
		{ .opcode = IB_WR_SEND, .sg_list = sges, .num_sge = 3 },
		{ .opcode = IB_WR_SEND, .sg_list = sges, .num_sge = -1 },
		{ .opcode = IB_WR_RDMA_READ, .send_flags = IB_SEND_INLINE },
		{ .opcode = IB_WR_ATOMIC_CMP_AND_SWP },
		{ .opcode = 0x100 },
	};

	e810_create_qp(e810, IB_QPT_RC, 8, 2, 8);
	for (int i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_EXPECT_EQ_MSG(test, post(e810, &bad[i]), -EINVAL, "request %d", i);
	KUNIT_EXPECT_NULL(test, memchr_inv(quantum(e810, 0), 0, SZ_4K));
	KUNIT_EXPECT_EQ(test, e810_take_register(e810, 0x504400), 0);
}

static void encodes_receives(struct kunit *test)
{
	struct ib_recv_wr wr = { .sg_list = sges, .num_sge = 2 };
	struct e810 *e810 = test->priv;
	const struct ib_recv_wr *bad;

	e810_create_qp(e810, IB_QPT_RC, 2, 2, 0);
	KUNIT_ASSERT_EQ(test, irdma_post_recv(&e810->qp.base.ib, &wr, &bad), 0);
	wr.num_sge = 0;
	KUNIT_ASSERT_EQ(test, irdma_post_recv(&e810->qp.base.ib, &wr, &bad), 0);
	EXPECT_WORDS(test, quantum(e810, 512), ADDR0, REST0, 0, 0x8000008000000000,
		     ADDR1, REST1, 0, VALID, 0, VALID, 0, VALID);
	KUNIT_EXPECT_EQ(test, irdma_post_recv(&e810->qp.base.ib, &wr, &bad), -ENOMEM);
}

/* The card's view of the send ring: quanta counted from the start, over all laps. */
static bool is_valid(struct e810 *e810, u32 position)
{
	u32 size = e810->qp.sq_quanta;

	return le64_to_cpu(quantum(e810, position % size)[3]) >> 63 != position / size % 2;
}

/* Completes the next request as the card would, and returns the position after it. */
static u32 run_one(struct e810 *e810, u32 position, u64 wr_id)
{
	u32 size = e810->qp.sq_quanta, quanta;
	struct kunit *test = e810->test;
	struct ib_wc wc;
	u64 header;

	for (;; position++) {
		KUNIT_ASSERT_TRUE(test, is_valid(e810, position));
		header = le64_to_cpu(quantum(e810, position % size)[3]);
		if ((header >> 32 & 0x3f) != 0x0c)
			break;
	}
	quanta = 1 + (header >> 38 & 0xf) / 2;
	KUNIT_ASSERT_LE(test, position % 8 + quanta, 8);
	KUNIT_ASSERT_TRUE(test, is_valid(e810, position + quanta - 1));

	e810_write_cqe(e810, 0, E810_QPN, 0, BIT_ULL(62) | (u64)(position % size) << 32);
	KUNIT_ASSERT_EQ(test, irdma_poll_cq(&e810->cq.base.ib, 1, &wc), 1);
	KUNIT_ASSERT_EQ(test, wc.wr_id, wr_id);
	return position + quanta;
}

/* With the queue kept full of any mixture of sizes, the card's rules hold on every lap. */
static void ring_survives_any_mixture(struct kunit *test)
{
	static const u32 shapes[][2] = { { 248, 0 }, { 124, 2 }, { 62, 6 }, { 31, 13 } };
	struct ib_send_wr wr = { .sg_list = sges, .send_flags = IB_SEND_SIGNALED };
	struct rnd_state random = fixture_random(810);
	struct e810 *e810 = test->priv;

	for (int shape = 0; shape < ARRAY_SIZE(shapes); shape++) {
		u32 tail = 0, head = 0, done = 0;

		e810_create_qp(e810, IB_QPT_RC, shapes[shape][0], shapes[shape][1], 0);
		KUNIT_ASSERT_EQ(test, e810->qp.sq_quanta, 512);
		for (wr.wr_id = 0; head < 5 * 512;) {
			wr.num_sge = min(fixture_below(&random, 2 * 13), shapes[shape][1]);
			wr.opcode = fixture_below(&random, 2) ? IB_WR_SEND : IB_WR_SEND_WITH_IMM;
			if (post(e810, &wr)) {
				KUNIT_ASSERT_EQ(test, wr.wr_id - done, shapes[shape][0]);
				tail = run_one(e810, tail, done++);
				continue;
			}
			wr.wr_id++;
			while (is_valid(e810, head))
				head++;
			KUNIT_ASSERT_EQ(test, head % 512, e810->qp.sq_head % 512);
			KUNIT_ASSERT_LE(test, head - tail, 512 - 257);
			KUNIT_ASSERT_FALSE(test, is_valid(e810, head + 127));
		}
	}
}

static struct kunit_case post_cases[] = {
	KUNIT_CASE(encodes_messages),
	KUNIT_CASE(encodes_inline_data),
	KUNIT_CASE(encodes_local_operations),
	KUNIT_CASE(encodes_datagrams),
	KUNIT_CASE(bad_request_leaves_no_trace),
	KUNIT_CASE(encodes_receives),
	KUNIT_CASE(ring_survives_any_mixture),
	{}
};

static struct kunit_suite post_suite = {
	.name = "irdma_post",
	.init = e810_init,
	.test_cases = post_cases,
};
kunit_test_suite(post_suite);
