// SPDX-License-Identifier: GPL-2.0
/* Posting work requests, and judging their completions and their data. */
#include "consumer.h"

#define REGISTRATION_ID	0x4e6

/* A signalled request from end a. Remote accesses go through the window. */
void prepare(struct fixture *f, struct work *work, enum ib_wr_opcode opcode, u64 id,
	     u32 offset, u32 length)
{
	memset(work, 0, sizeof(*work));
	work->sge = (struct ib_sge) { f->here.dma + offset, length, f->pd->local_dma_lkey };
	work->wr.wr_id = id;
	work->wr.opcode = opcode;
	work->wr.send_flags = IB_SEND_SIGNALED;
	work->wr.sg_list = &work->sge;
	work->wr.num_sge = opcode != IB_WR_LOCAL_INV;
	if (opcode == IB_WR_SEND_WITH_IMM || opcode == IB_WR_RDMA_WRITE_WITH_IMM)
		work->wr.ex.imm_data = IMMEDIATE;
	if (f->ah) {
		work->ud.ah = f->ah;
		work->ud.remote_qpn = f->b.qp->qp_num;
		work->ud.remote_qkey = QKEY;
		work->ud.port_num = PORT;
	} else if (!f->window) {
		return;
	} else if (opcode == IB_WR_SEND_WITH_INV || opcode == IB_WR_LOCAL_INV) {
		work->wr.ex.invalidate_rkey = f->window->rkey;
	} else if (opcode == IB_WR_ATOMIC_CMP_AND_SWP || opcode == IB_WR_ATOMIC_FETCH_AND_ADD) {
		work->atomic.remote_addr = f->window->iova + offset;
		work->atomic.rkey = f->window->rkey;
	} else {
		work->rdma.remote_addr = f->window->iova + offset;
		work->rdma.rkey = f->window->rkey;
	}
}

/* Gives the MR its next key, as the storage protocols do. */
void prepare_registration(struct work *work, struct ib_mr *mr, u64 id, int access)
{
	ib_update_fast_reg_key(mr, ib_inc_rkey(mr->rkey));
	work->reg = (struct ib_reg_wr) {
		.wr = { .wr_id = id, .opcode = IB_WR_REG_MR, .send_flags = IB_SEND_SIGNALED },
		.mr = mr,
		.key = mr->rkey,
		.access = access,
	};
}

bool submit(struct fixture *f, struct end *end, struct work *work)
{
	return !f->failed && EXPECT_EQ(f, ib_post_send(end->qp, &work->wr, NULL), 0);
}

bool post(struct fixture *f, enum ib_wr_opcode opcode, u64 id, u32 offset, u32 length)
{
	struct work work;

	prepare(f, &work, opcode, id, offset, length);
	return submit(f, &f->a, &work);
}

/* Into "there", through the end's SRQ if it has one. */
bool post_receive(struct fixture *f, struct end *end, u64 id, u32 offset, u32 length)
{
	struct ib_sge sge = { f->there.dma + offset, length, f->pd->local_dma_lkey };
	struct ib_recv_wr wr = { .wr_id = id, .sg_list = &sge, .num_sge = 1 };

	if (f->failed)
		return false;
	if (end->qp->srq)
		return EXPECT_EQ(f, ib_post_srq_recv(end->qp->srq, &wr, NULL), 0);
	return EXPECT_EQ(f, ib_post_recv(end->qp, &wr, NULL), 0);
}

/* One at a time, so that the doorbells of a job do not depend on timing. */
bool next_completion(struct fixture *f, struct ib_cq *cq)
{
	unsigned long deadline = jiffies + PATIENCE;
	struct ib_wc wc;
	int polled;

	if (f->failed)
		return false;
	memset(&wc, 0xa5, sizeof(wc));
	while (!(polled = ib_poll_cq(cq, 1, &wc)) && time_before(jiffies, deadline))
		usleep_range(50, 100);
	if (!EXPECT_EQ(f, polled, 1))
		return false;
	f->wc = wc;
	return true;
}

bool completed(struct fixture *f, struct ib_cq *cq, u64 id, enum ib_wc_status status)
{
	return next_completion(f, cq) && EXPECT_EQ(f, f->wc.status, status) &&
	       EXPECT_EQ(f, f->wc.wr_id, id);
}

bool sent(struct fixture *f, struct end *end, u64 id, enum ib_wc_opcode opcode)
{
	return completed(f, end->qp->send_cq, id, IB_WC_SUCCESS) &&
	       EXPECT_EQ(f, f->wc.opcode, opcode) && EXPECT(f, f->wc.qp == end->qp);
}

bool received(struct fixture *f, struct end *end, u64 id, u32 length)
{
	return completed(f, end->qp->recv_cq, id, IB_WC_SUCCESS) &&
	       EXPECT(f, f->wc.opcode & IB_WC_RECV) && EXPECT(f, f->wc.qp == end->qp) &&
	       EXPECT_EQ(f, f->wc.byte_len, length);
}

bool stays_empty(struct fixture *f, struct ib_cq *cq)
{
	msleep(20);
	return EXPECT_EQ(f, ib_poll_cq(cq, 1, &f->wc), 0);
}

/* These bytes and not their neighbours. Makes them differ again for the next use. */
bool copied(struct fixture *f, u32 offset, u32 length)
{
	u8 *here = f->here.data + offset, *there = f->there.data + offset;

	if (!EXPECT_EQ(f, memcmp(here, there, length), 0) ||
	    !EXPECT(f, here[length] != there[length]) ||
	    !EXPECT(f, !offset || here[-1] != there[-1]))
		return false;
	for (u32 i = 0; i < length; i++)
		there[i] = ~here[i];
	return true;
}

/* One plain send from a to b, verified. */
bool exchange(struct fixture *f, u64 id, u32 offset, u32 length)
{
	return post_receive(f, &f->b, id, offset, length + 1) &&
	       post(f, IB_WR_SEND, id, offset, length) && sent(f, &f->a, id, IB_WC_SEND) &&
	       received(f, &f->b, id, length) && copied(f, offset, length);
}

void point_at(struct scatterlist *sg, const struct buffer *buffer, u32 offset, u32 length)
{
	sg_set_buf(sg, buffer->data + offset, length);
	sg_dma_address(sg) = buffer->dma + offset;
	sg_dma_len(sg) = length;
}

/* Through end b. */
bool register_mr(struct fixture *f, struct ib_mr *mr, struct scatterlist *list, int count,
		 int access)
{
	struct work work;

	if (!EXPECT_EQ(f, ib_map_mr_sg(mr, list, count, NULL, PAGE_SIZE), count))
		return false;
	prepare_registration(&work, mr, REGISTRATION_ID, access);
	return submit(f, &f->b, &work) && sent(f, &f->b, REGISTRATION_ID, IB_WC_REG_MR);
}
