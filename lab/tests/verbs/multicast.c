// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "rig.h"

#define QKEY		0x11111111
#define MULTICAST_QPN	0xffffff
#define GRH_BYTES	40

/* 239.1.2.3 */
static const union ibv_gid group = { .raw = { [10] = 0xff, 0xff, 239, 1, 2, 3 } };

static struct ibv_qp *create_ud_qp(struct rig *rig)
{
	struct ibv_qp_init_attr init = {
		.send_cq = rig->send_cq,
		.recv_cq = ibv_create_cq(rig->device, RIG_DEPTH, NULL, NULL, 0),
		.cap.max_send_wr = RIG_DEPTH,
		.cap.max_recv_wr = RIG_DEPTH,
		.cap.max_send_sge = 1,
		.cap.max_recv_sge = 1,
		.qp_type = IBV_QPT_UD,
	};
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = RIG_PORT, .qkey = QKEY };
	struct ibv_qp *qp = ibv_create_qp(rig->pd, &init);

	expect(qp);
	expect(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
			      IBV_QP_QKEY));
	attr.qp_state = IBV_QPS_RTR;
	expect(!ibv_modify_qp(qp, &attr, IBV_QP_STATE));
	attr.qp_state = IBV_QPS_RTS;
	expect(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN));
	return qp;
}

/* The peer's part of check_multicast(). */
void send_to_group(struct rig *rig)
{
	struct ibv_ah_attr address = {
		.grh = { .dgid = group, .sgid_index = rig_gid_index(), .hop_limit = 1 },
		.is_global = 1,
		.port_num = RIG_PORT,
	};
	struct ibv_send_wr wr = {
		.opcode = IBV_WR_SEND,
		.wr.ud = { ibv_create_ah(rig->pd, &address), MULTICAST_QPN, QKEY },
	};

	expect(wr.wr.ud.ah);
	rig->requester = create_ud_qp(rig);
	rig_run(rig, wr, rig_sge(rig->mr, 0, 8));
}

/* Has the peer send one datagram. Bit N of ATTACHED says whether QPS[N] must get it. */
static void expect_delivery(struct ibv_qp **qps, int count, unsigned int attached)
{
	struct ibv_wc wc;

	rig_shell("onpeer $(command -v verbs) send-to-group");
	for (int i = 0; i < count; i++) {
		if (!(attached >> i & 1))
			continue;
		wc = rig_completion(qps[i]->recv_cq);
		expect(wc.status == IBV_WC_SUCCESS && wc.byte_len == GRH_BYTES + 8);
	}
	usleep(300000);
	for (int i = 0; i < count; i++)
		expect(!ibv_poll_cq(qps[i]->recv_cq, 1, &wc));
}

void check_multicast(struct rig *rig)
{
	struct ibv_qp *qps[2];

	for (size_t i = 0; i < ARRAY_SIZE(qps); i++) {
		qps[i] = create_ud_qp(rig);
		rig->responder = qps[i];
		for (int id = 0; id < 8; id++)
			rig_post_recv(rig, id);
		expect(!ibv_attach_mcast(qps[i], &group, 0));
	}
	expect_delivery(qps, ARRAY_SIZE(qps), 0x3);
	expect(!ibv_detach_mcast(qps[0], &group, 0));
	expect_delivery(qps, ARRAY_SIZE(qps), 0x2);
	expect(!ibv_detach_mcast(qps[1], &group, 0));
	expect_delivery(qps, ARRAY_SIZE(qps), 0);
	expect(!ibv_attach_mcast(qps[0], &group, 0));
	expect_delivery(qps, ARRAY_SIZE(qps), 0x1);
}
