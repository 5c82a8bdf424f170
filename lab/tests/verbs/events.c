// SPDX-License-Identifier: GPL-2.0
#include <poll.h>

#include "rig.h"

/* Other events may come first: a port that goes down loses GIDs, and both ends of a QP fail. */
static struct ibv_async_event await_event(struct rig *rig, enum ibv_event_type type)
{
	struct ibv_async_event event;

	do {
		rig_await_readable(rig->device->async_fd);
		expect(!ibv_get_async_event(rig->device, &event));
		ibv_ack_async_event(&event);
		printf("event: %s\n", ibv_event_type_str(event.event_type));
	} while (event.event_type != type);
	return event;
}

void check_access_event(struct rig *rig)
{
	struct ibv_send_wr past_the_end = {
		.opcode = IBV_WR_RDMA_WRITE,
		.wr.rdma = { (uintptr_t)rig->mr->addr + RIG_BYTES, rig->mr->rkey },
	};
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	rig_connect(rig);
	rig_post(rig, past_the_end, rig_sge(rig->mr, 0, 8));
	expect(rig_completion(rig->send_cq).status == IBV_WC_REM_ACCESS_ERR);
	while (await_event(rig, IBV_EVENT_QP_ACCESS_ERR).element.qp != rig->responder)
		continue;
	expect(!ibv_query_qp(rig->responder, &attr, IBV_QP_STATE, &init));
	expect(attr.qp_state == IBV_QPS_ERR);
}

void check_srq_limit_event(struct rig *rig)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = RIG_DEPTH, .max_sge = 1 } };
	struct ibv_srq_attr limit = { .srq_limit = 4 };
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND };
	struct pollfd early = { .fd = rig->device->async_fd, .events = POLLIN };
	const unsigned int posted = 10;

	rig->srq = ibv_create_srq(rig->pd, &init);
	expect(rig->srq);
	rig_connect(rig);
	for (unsigned int id = 0; id < posted; id++)
		rig_post_recv(rig, id);
	expect(!ibv_modify_srq(rig->srq, &limit, IBV_SRQ_LIMIT));

	for (unsigned int left = posted; left >= limit.srq_limit; left--) {
		expect(left == limit.srq_limit || !poll(&early, 1, 10));
		rig_run(rig, send, rig_sge(rig->mr, 0, 8));
	}
	expect(await_event(rig, IBV_EVENT_SRQ_LIMIT_REACHED).element.srq == rig->srq);
}

static void expect_port(struct rig *rig, enum ibv_event_type type, enum ibv_port_state state)
{
	struct ibv_port_attr attr;

	expect(await_event(rig, type).element.port_num == RIG_PORT);
	expect(!ibv_query_port(rig->device, RIG_PORT, &attr));
	expect(attr.state == state);
}

void check_port_events(struct rig *rig)
{
	rig_shell("nicctl set link down");
	expect_port(rig, IBV_EVENT_PORT_ERR, IBV_PORT_DOWN);
	rig_shell("nicctl set link up");
	expect_port(rig, IBV_EVENT_PORT_ACTIVE, IBV_PORT_ACTIVE);

	rig_shell("ip link set $LAB_NETDEV down");
	expect_port(rig, IBV_EVENT_PORT_ERR, IBV_PORT_DOWN);
	rig_shell("ip link set $LAB_NETDEV up");
	expect_port(rig, IBV_EVENT_PORT_ACTIVE, IBV_PORT_ACTIVE);

	/* The link has come back with the port, and must carry traffic again. */
	rig_connect(rig);
	rig_post_recv(rig, 0);
	rig_run(rig, (struct ibv_send_wr) { .opcode = IBV_WR_SEND }, rig_sge(rig->mr, 0, 8));
}
