// SPDX-License-Identifier: GPL-2.0
/* What the transport engine needs from the card. */
#include "../cable.h"
#include "../loop.h"
#include "skyhawk.h"

static uint64_t now(struct roce_engine *engine)
{
	return loop_now();
}

static void transmit(struct roce_engine *engine, const u8 *frame, size_t length)
{
	cable_send(frame, length);
}

/* The card has no GID table. The MAC has matched, and an RC QP checks its own addresses. */
static bool owns_address(struct roce_engine *engine, const struct roce_path *path)
{
	return path->net == ROCE_V1 || sky_board.roce_v2;
}

static struct roce_qp *find_qp(struct roce_engine *engine, u32 qpn)
{
	struct qp *qp = table_get(&sky.qps, qpn);

	return qp && !qp->failed ? &qp->roce : NULL;
}

static bool check_memory(struct roce_qp *qp, const struct roce_sge *at, enum roce_access access)
{
	return sky_key_access(qp, at, access, NULL, NULL);
}

static bool read_memory(struct roce_qp *qp, const struct roce_sge *at, enum roce_access access,
			void *to)
{
	if (!sky_key_access(qp, at, access, to, NULL))
		return false;
	if (access == ROCE_REMOTE_READ) {
		sky_stat_add(STAT_RESPONSE_PACKETS, roce_packets(at->length, qp->attr.mtu));
		sky_stat_add(STAT_RESPONSE_BYTES, at->length);
	}
	return true;
}

static bool write_memory(struct roce_qp *qp, const struct roce_sge *at, enum roce_access access,
			 const void *from)
{
	return sky_key_access(qp, at, access, NULL, from);
}

const struct roce_ops sky_roce_ops = {
	.now = now,
	.transmit = transmit,
	.owns_address = owns_address,
	.find_qp = find_qp,
	.next_send = sky_next_send,
	.next_recv = sky_next_recv,
	.send_done = sky_send_done,
	.recv_done = sky_recv_done,
	.check = check_memory,
	.read = read_memory,
	.write = write_memory,
	.local = sky_key_work,
	.invalidate = sky_key_invalidate,
	.event = sky_qp_event,
};
