// SPDX-License-Identifier: GPL-2.0
#include "rig.h"

/* Programs create one QP after another from a structure that each call overwrites. */
void check_granted_depths(struct rig *rig)
{
	struct ibv_qp_init_attr init = {
		.send_cq = rig->send_cq,
		.recv_cq = rig->recv_cq,
		.cap = { .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_device_attr device;

	expect(!ibv_query_device(rig->device, &device));
	init.cap.max_send_wr = device.max_qp_wr;
	init.cap.max_recv_wr = device.max_qp_wr;
	for (int i = 0; i < 2; i++) {
		struct ibv_qp *qp = ibv_create_qp(rig->pd, &init);

		expect(qp && !ibv_destroy_qp(qp));
		expect((int)init.cap.max_send_wr >= device.max_qp_wr);
	}
	init.cap.max_send_wr = 1 << 20;
	expect(!ibv_create_qp(rig->pd, &init));
}
