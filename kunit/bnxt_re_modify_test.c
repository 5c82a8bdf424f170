// SPDX-License-Identifier: GPL-2.0
/* The commands that make and move a QP. */
#include "bnxt_re_fixture.h"

#define TO_RTR	(IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN | \
		 IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER)
#define TO_RTS	(IB_QP_STATE | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_SQ_PSN | \
		 IB_QP_MAX_QP_RD_ATOMIC | IB_QP_MIN_RNR_TIMER)

/* 1096 send slots and 72 receive slots; 6 and 2 SGEs, and 96 bytes inline. */
#define SLOTS	0x0000004800000448
#define SGES	0x0000006000020006

static const void *encode(struct thor *thor, enum ib_qp_state from, int mask)
{
	struct bnxt_re_modify_qp *request = fixture_alloc(thor->test, sizeof(*request));
	struct bnxt_re_gid gid = { .id = 0x0102 };
	struct auxrdma_qp_change change = {
		.from = from,
		.mask = mask,
		.to.path = { .network = RDMA_NETWORK_IPV4, .vlan = 100, .gid_context = &gid },
		.to.attr = {
			.qp_state = from + 1,
			.qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_MW_BIND,
			.qkey = 0x11223344,
			.path_mtu = IB_MTU_4096,
			.dest_qp_num = 0xabcdef,
			.rq_psn = 0x111111,
			.sq_psn = 0x222222,
			.min_rnr_timer = 12,
			.timeout = 14,
			.retry_cnt = 7,
			.rnr_retry = 6,
			.max_rd_atomic = 16,
			.ah_attr = {
				.sl = 5,
				.grh = { .flow_label = 0xfedcb, .hop_limit = 64, .traffic_class = 0x68 },
				.grh.dgid.raw = { [10] = 0xff, 0xff, 192, 0, 2, 2 },
				.roce.dmac = { 2, 3, 4, 5, 6, 7 },
			},
		},
	};

	if (thor->qp.transport == BNXT_RE_ON_UD)
		change.to.path = (struct auxrdma_path){};
	bnxt_re_encode_modify(&thor->qp, &change, 9, request);
	return request;
}

static void creates_a_kernel_qp(struct kunit *test)
{
	struct thor *thor = test->priv;
	struct bnxt_re_qp *qp = &thor->qp;

	thor->pd.id = 3;
	thor_create_qp(thor, IB_QPT_RC);
	EXPECT_WORDS(test, thor->command, 0x0701, 0, 1, 0x000001020000000c, 137ULL << 32,
		     0x0006000600000009, 0x0000007700000077, 3ULL << 32, qp->sq_mem.addr,
		     qp->rq_mem.addr, qp->inbound_reads.addr, qp->outbound_reads.addr, 0, 0);
	KUNIT_EXPECT_EQ(test, qp->sq_mem.buf.size, 137 * (128 + 16));
	KUNIT_EXPECT_GE(test, qp->inbound_reads.size, 254 * 32);
	KUNIT_EXPECT_GE(test, qp->outbound_reads.size, 127 * 32);
}

static void connects_an_rc_qp(struct kunit *test)
{
	struct thor *thor = test->priv;

	thor_create_qp(thor, IB_QPT_RC);
	EXPECT_WORDS(test, encode(thor, IB_QPS_INIT, TO_RTR), 0x0903, 0, 0x00001234141517e1,
		     0x82, 0, 0x020200c0ffff0000, 0x1a400102000fedcb, 0x4000070605040302,
		     0x001111110c000000, 0x0000040000000000, SLOTS, SGES, 0xabcdef,
		     0xa064000000000000, 0, 0, 0, 0);
	EXPECT_WORDS(test, encode(thor, IB_QPS_RTR, TO_RTS), 0x0903, 0, 0x00001234000ae001,
		     0x83, 0, 0, 0, 0, 0x0006070e, 0x0000001100222222, SLOTS, SGES, 0, 0);
}

static void repeats_settings_for_fast_firmware(struct kunit *test)
{
	struct thor *thor = test->priv;

	thor->dev.has.fast_modify = true;
	thor->dev.has.rnr_timer_at_rts = true;
	thor_add_srq(thor);
	thor_create_qp(thor, IB_QPT_RC);
	EXPECT_WORDS(test, encode(thor, IB_QPS_INIT, TO_RTR), 0x0200000000010903, 0,
		     0x00001234141517ed, 0xffff0582);
	EXPECT_WORDS(test, encode(thor, IB_QPS_RTR, TO_RTS), 0x0200000000000903, 0,
		     0x00001234000ee005, 0x0583, 0, 0, 0, 0, 0x0c06070e);
}

static void gives_a_datagram_qp_an_mtu_and_a_gid(struct kunit *test)
{
	struct thor *thor = test->priv;

	thor->dev.has.fast_modify = true;
	thor_create_qp(thor, IB_QPT_GSI);
	EXPECT_WORDS(test, encode(thor, IB_QPS_INIT, IB_QP_STATE), 0x0700000000000903, 0,
		     0x0000123400001099, 0x11223344ffff0002, 0, 0, 9ULL << 32, 0x40ULL << 56);
}

static struct kunit_case modify_cases[] = {
	KUNIT_CASE(creates_a_kernel_qp),
	KUNIT_CASE(connects_an_rc_qp),
	KUNIT_CASE(repeats_settings_for_fast_firmware),
	KUNIT_CASE(gives_a_datagram_qp_an_mtu_and_a_gid),
	{}
};

static struct kunit_suite modify_suite = {
	.name = "bnxt_re_modify",
	.init = thor_init,
	.test_cases = modify_cases,
};
kunit_test_suite(modify_suite);
