// SPDX-License-Identifier: GPL-2.0
/* Every kind of work request moves the right bytes and completes as it should. */
#include "consumer.h"

#define CONTENT_FLAGS	(IB_WC_WITH_IMM | IB_WC_WITH_INVALIDATE)
#define GRH_SIZE	sizeof(struct ib_grh)
#define MAX_SGES	32

/* Around each possible MTU, so that the driver's packet counts are tried. */
static const u32 lengths[] = { 1, 3, 256, 1023, 1024, 1025, 4096, 4097, 70001 };

static void sends(struct fixture *f)
{
	for (u32 i = 0; i < ARRAY_SIZE(lengths) && exchange(f, U64_MAX - i, 7, lengths[i]); i++) {
		EXPECT_EQ(f, f->wc.opcode, IB_WC_RECV);
		EXPECT_EQ(f, f->wc.wc_flags & CONTENT_FLAGS, 0);
	}
}

static void with_immediate(struct fixture *f, enum ib_wr_opcode opcode, enum ib_wc_opcode at_a,
			   enum ib_wc_opcode at_b)
{
	post_receive(f, &f->b, 1, 5, opcode == IB_WR_SEND_WITH_IMM ? 3000 : 1);
	post(f, opcode, 2, 5, 3000);
	sent(f, &f->a, 2, at_a);
	received(f, &f->b, 1, 3000);
	EXPECT_EQ(f, f->wc.opcode, at_b);
	EXPECT_EQ(f, f->wc.wc_flags & CONTENT_FLAGS, IB_WC_WITH_IMM);
	EXPECT_EQ(f, be32_to_cpu(f->wc.ex.imm_data), be32_to_cpu(IMMEDIATE));
	copied(f, 5, 3000);
}

static void send_immediate(struct fixture *f)
{
	with_immediate(f, IB_WR_SEND_WITH_IMM, IB_WC_SEND, IB_WC_RECV);
}

static void write_immediate(struct fixture *f)
{
	with_immediate(f, IB_WR_RDMA_WRITE_WITH_IMM, IB_WC_RDMA_WRITE, IB_WC_RECV_RDMA_WITH_IMM);
}

static void expect_window_closed(struct fixture *f)
{
	post(f, IB_WR_RDMA_WRITE, 9, 0, 8);
	completed(f, f->a.qp->send_cq, 9, IB_WC_REM_ACCESS_ERR);
	event_came(f, IB_EVENT_QP_ACCESS_ERR, f->b.qp, 1);
	copied(f, 0, 0);
}

static void send_invalidate(struct fixture *f)
{
	post_receive(f, &f->b, 1, 0, 100);
	post(f, IB_WR_SEND_WITH_INV, 2, 0, 100);
	sent(f, &f->a, 2, IB_WC_SEND);
	received(f, &f->b, 1, 100);
	EXPECT_EQ(f, f->wc.wc_flags & CONTENT_FLAGS, IB_WC_WITH_INVALIDATE);
	EXPECT_EQ(f, f->wc.ex.invalidate_rkey, f->window->rkey);
	copied(f, 0, 100);
	expect_window_closed(f);
}

static bool invalidate(struct fixture *f, struct ib_mr *mr)
{
	struct work work;

	prepare(f, &work, IB_WR_LOCAL_INV, 3, 0, 0);
	work.wr.ex.invalidate_rkey = mr->rkey;
	return submit(f, &f->b, &work) && sent(f, &f->b, 3, IB_WC_LOCAL_INV);
}

static void local_invalidate(struct fixture *f)
{
	invalidate(f, f->window);
	expect_window_closed(f);
}

static void transfers(struct fixture *f, enum ib_wr_opcode opcode, enum ib_wc_opcode done)
{
	for (u32 i = 0; i < ARRAY_SIZE(lengths); i++) {
		post(f, opcode, i, 4093, lengths[i]);
		sent(f, &f->a, i, done);
		copied(f, 4093, lengths[i]);
	}
}

static void writes(struct fixture *f)
{
	transfers(f, IB_WR_RDMA_WRITE, IB_WC_RDMA_WRITE);
}

static void reads(struct fixture *f)
{
	transfers(f, IB_WR_RDMA_READ, IB_WC_RDMA_READ);
}

static void one_atomic(struct fixture *f, enum ib_wr_opcode opcode, u64 operand, u64 after)
{
	u64 *result = (u64 *)(f->here.data + 64), *word = (u64 *)(f->there.data + 64);
	bool swap = opcode == IB_WR_ATOMIC_CMP_AND_SWP;
	u64 before = *word;
	struct work work;

	prepare(f, &work, opcode, 1, 64, sizeof(u64));
	work.atomic.compare_add = operand;
	work.atomic.swap = swap ? 0x1122334455667788 : 0;
	*result = 0;
	submit(f, &f->a, &work);
	sent(f, &f->a, 1, swap ? IB_WC_COMP_SWAP : IB_WC_FETCH_ADD);
	EXPECT_EQ(f, *result, before);
	EXPECT_EQ(f, *word, after);
}

static void atomics(struct fixture *f)
{
	u64 start = *(u64 *)(f->there.data + 64);

	if (!EXPECT(f, f->dev->attrs.atomic_cap != IB_ATOMIC_NONE))
		return;
	one_atomic(f, IB_WR_ATOMIC_CMP_AND_SWP, start + 1, start);
	one_atomic(f, IB_WR_ATOMIC_CMP_AND_SWP, start, 0x1122334455667788);
	one_atomic(f, IB_WR_ATOMIC_FETCH_AND_ADD, 0x1f0000001, 0x1122334645667789);
}

/* The source is spoiled as soon as the post returns, and is no DMA address. */
static void one_inline(struct fixture *f, enum ib_wr_opcode opcode, u8 *source, u32 length)
{
	u32 head = length / 3;
	struct ib_sge sges[] = {
		{ (uintptr_t)source, head },
		{ (uintptr_t)source + head, length - head },
	};
	struct work work;

	memcpy(source, f->here.data, length);
	prepare(f, &work, opcode, length, 0, 0);
	work.wr.send_flags |= IB_SEND_INLINE;
	work.wr.sg_list = sges + !head;
	work.wr.num_sge = 2 - !head;
	submit(f, &f->a, &work);
	memset(source, 0, length);
	if (opcode == IB_WR_SEND) {
		post_receive(f, &f->b, length, 0, length);
		received(f, &f->b, length, length);
	}
	sent(f, &f->a, length, opcode == IB_WR_SEND ? IB_WC_SEND : IB_WC_RDMA_WRITE);
	copied(f, 0, length);
}

/* Returns memory to send from. */
static u8 *connect_for_inline(struct fixture *f)
{
	struct shape shape = { .cap.max_inline_data = 64 };

	if (!connect_ends(f, shape, shape) || !EXPECT(f, f->a.cap.max_inline_data >= 64))
		return NULL;
	return new_memory(f, 1, PAGE_SIZE);
}

static void inline_write(struct fixture *f)
{
	u8 *source = connect_for_inline(f);

	if (source)
		one_inline(f, IB_WR_RDMA_WRITE, source, 20);
}

static void inline_lengths(struct fixture *f)
{
	u8 *source = connect_for_inline(f);

	for (u32 length = 1; length <= f->a.cap.max_inline_data && !f->failed; length++) {
		one_inline(f, IB_WR_SEND, source, length);
		one_inline(f, IB_WR_RDMA_WRITE, source, length);
	}
}

static void empty_messages(struct fixture *f, int sges)
{
	static const struct {
		enum ib_wr_opcode opcode;
		enum ib_wc_opcode done;
		bool receives;
	} kinds[] = {
		{ IB_WR_SEND, IB_WC_SEND, true },
		{ IB_WR_RDMA_WRITE, IB_WC_RDMA_WRITE },
		{ IB_WR_RDMA_WRITE_WITH_IMM, IB_WC_RDMA_WRITE, true },
		{ IB_WR_RDMA_READ, IB_WC_RDMA_READ },
	};
	struct ib_sge sge = { f->there.dma, 0, f->pd->local_dma_lkey };
	struct ib_recv_wr recv = { .sg_list = sges ? &sge : NULL, .num_sge = sges };
	struct work work;

	for (u32 i = 0; i < ARRAY_SIZE(kinds); i++) {
		recv.wr_id = i;
		if (kinds[i].receives)
			EXPECT_EQ(f, ib_post_recv(f->b.qp, &recv, NULL), 0);
		prepare(f, &work, kinds[i].opcode, i, 0, 0);
		work.wr.num_sge = sges;
		work.wr.sg_list = sges ? &work.sge : NULL;
		submit(f, &f->a, &work);
		sent(f, &f->a, i, kinds[i].done);
		if (kinds[i].receives)
			received(f, &f->b, i, 0);
	}
	copied(f, 0, 0);
	exchange(f, 9, 0, 10);
}

static void zero_length(struct fixture *f)
{
	empty_messages(f, 1);
}

static void zero_sges(struct fixture *f)
{
	empty_messages(f, 0);
}

/* Pieces of unequal size, so that a swapped or repeated one shows. */
static void slice(struct fixture *f, struct ib_sge *sges, u32 count, u64 dma, u32 length)
{
	for (u32 i = 0; i < count; i++) {
		u32 size = i + 1 < count ? 50 + 3 * i : length;

		sges[i] = (struct ib_sge) { dma, size, f->pd->local_dma_lkey };
		dma += size;
		length -= size;
	}
}

static void gathered(struct fixture *f, enum ib_wr_opcode opcode, struct ib_sge *sges, u32 count,
		     enum ib_wc_opcode done)
{
	struct work work;

	prepare(f, &work, opcode, count, 0, 0);
	slice(f, sges, count, f->here.dma, 5000);
	work.wr.sg_list = sges;
	work.wr.num_sge = count;
	submit(f, &f->a, &work);
	sent(f, &f->a, count, done);
	if (opcode == IB_WR_SEND)
		received(f, &f->b, 0, 5000);
	copied(f, 0, 5000);
}

static void many_sges(struct fixture *f)
{
	const struct ib_device_attr *limits = &f->dev->attrs;
	struct shape shape = {
		.cap.max_send_sge = min_t(u32, limits->max_send_sge, MAX_SGES),
		.cap.max_recv_sge = min_t(u32, limits->max_recv_sge, MAX_SGES),
	};
	struct ib_sge *sges = new_memory(f, MAX_SGES, sizeof(*sges));
	struct ib_recv_wr recv = { .sg_list = sges };

	if (!sges || !connect_ends(f, shape, shape))
		return;
	for (u32 count = 1; count <= shape.cap.max_send_sge; count++) {
		recv.num_sge = shape.cap.max_recv_sge - (count - 1) % shape.cap.max_recv_sge;
		slice(f, sges, recv.num_sge, f->there.dma, 5000);
		EXPECT_EQ(f, ib_post_recv(f->b.qp, &recv, NULL), 0);
		gathered(f, IB_WR_SEND, sges, count, IB_WC_SEND);
		gathered(f, IB_WR_RDMA_WRITE, sges, count, IB_WC_RDMA_WRITE);
		if (count <= limits->max_sge_rd)
			gathered(f, IB_WR_RDMA_READ, sges, count, IB_WC_RDMA_READ);
	}
}

/* Registers scattered pages less a head and a tail, fills them remotely and looks at each. */
static void one_registration(struct fixture *f, struct ib_mr *mr, struct scatterlist *list,
			     u32 pages, u32 head, u32 tail)
{
	u32 length = pages * PAGE_SIZE - head - tail, done = 0;
	struct work work;

	sg_init_table(list, pages);
	for (u32 i = 0; i < pages; i++) {
		u32 from = i ? 0 : head, to = i + 1 < pages ? PAGE_SIZE : PAGE_SIZE - tail;

		point_at(&list[i], &f->there, scattered(i) + from, to - from);
	}
	memset(f->there.data, 0, BUFFER_SIZE);
	if (!register_mr(f, mr, list, pages, FULL_ACCESS))
		return;
	EXPECT_EQ(f, mr->length, length);
	prepare(f, &work, IB_WR_RDMA_WRITE, pages, 0, length);
	work.rdma.remote_addr = mr->iova;
	work.rdma.rkey = mr->rkey;
	submit(f, &f->a, &work);
	sent(f, &f->a, pages, IB_WC_RDMA_WRITE);
	for (u32 i = 0; i < pages; done += list[i++].length)
		EXPECT_EQ(f, memcmp(sg_virt(&list[i]), f->here.data + done, list[i].length), 0);
	EXPECT(f, !memchr_inv(f->there.data + scattered(0), 0, head));
	EXPECT(f, !memchr_inv(f->there.data + scattered(pages - 1) + PAGE_SIZE - tail, 0, tail));
	invalidate(f, mr);
}

static void fast_register(struct fixture *f)
{
	u32 most = min_t(u32, f->dev->attrs.max_fast_reg_page_list_len, BUFFER_PAGES);
	struct scatterlist *list = new_memory(f, most, sizeof(*list));
	const u32 counts[] = { 1, 2, 3, most / 2, most / 2 + 1, most, 1 };
	struct ib_mr *mr = new_mr(f, most);

	for (u32 i = 0; i < ARRAY_SIZE(counts) && !f->failed; i++) {
		one_registration(f, mr, list, counts[i], 0, 0);
		one_registration(f, mr, list, counts[i], 1 + 511 * i, 13);
	}
}

/* An MR takes no more pages than it was made for, and stops at a gap. */
static void partial_mapping(struct fixture *f)
{
	u32 most = f->dev->attrs.max_fast_reg_page_list_len;
	struct ib_mr *mr = new_mr(f, 2), *too_large;
	struct scatterlist list[3];

	if (!mr)
		return;
	sg_init_table(list, 3);
	for (u32 i = 0; i < 3; i++)
		point_at(&list[i], &f->there, scattered(i), PAGE_SIZE);
	EXPECT_EQ(f, ib_map_mr_sg(mr, list, 3, NULL, PAGE_SIZE), 2);
	point_at(&list[0], &f->there, 0, 100);
	EXPECT_EQ(f, ib_map_mr_sg(mr, list, 3, NULL, PAGE_SIZE), 1);
	too_large = ib_alloc_mr(f->pd, IB_MR_TYPE_MEM_REG, most + 1);
	if (!EXPECT(f, IS_ERR(too_large)))
		ib_dereg_mr(too_large);
}

/* Register, read into the new key, send from it behind a fence, invalidate: one post. */
static void mixed_chain(struct fixture *f)
{
	struct work *chain = new_memory(f, 4, sizeof(*chain));
	struct ib_mr *mr = new_mr(f, 2);
	struct scatterlist sg;

	sg_init_table(&sg, 1);
	point_at(&sg, &f->here, 100, 5000);
	if (f->failed || !EXPECT_EQ(f, ib_map_mr_sg(mr, &sg, 1, NULL, PAGE_SIZE), 1))
		return;
	prepare_registration(&chain[0], mr, 0, IB_ACCESS_LOCAL_WRITE);
	prepare(f, &chain[1], IB_WR_RDMA_READ, 1, 100, 5000);
	prepare(f, &chain[2], IB_WR_SEND, 2, 100, 5000);
	prepare(f, &chain[3], IB_WR_LOCAL_INV, 3, 0, 0);
	chain[1].sge.lkey = mr->lkey;
	chain[2].sge.lkey = mr->lkey;
	chain[2].wr.send_flags |= IB_SEND_FENCE;
	chain[3].wr.send_flags |= IB_SEND_FENCE;
	chain[3].wr.ex.invalidate_rkey = mr->rkey;
	for (int i = 0; i < 3; i++)
		chain[i].wr.next = &chain[i + 1].wr;
	post_receive(f, &f->b, 4, SZ_64K, 5000);
	submit(f, &f->a, chain);
	sent(f, &f->a, 0, IB_WC_REG_MR);
	sent(f, &f->a, 1, IB_WC_RDMA_READ);
	sent(f, &f->a, 2, IB_WC_SEND);
	sent(f, &f->a, 3, IB_WC_LOCAL_INV);
	received(f, &f->b, 4, 5000);
	EXPECT_EQ(f, memcmp(f->there.data + SZ_64K, f->there.data + 100, 5000), 0);
}

static void one_datagram(struct fixture *f, enum ib_wr_opcode opcode, u32 length)
{
	const union rdma_network_hdr *header = (void *)f->there.data;
	bool immediate = opcode == IB_WR_SEND_WITH_IMM;

	memset(f->there.data, 0, GRH_SIZE + length);
	post_receive(f, &f->b, 1, 0, GRH_SIZE + length);
	post(f, opcode, 2, 0, length);
	sent(f, &f->a, 2, IB_WC_SEND);
	received(f, &f->b, 1, GRH_SIZE + length);
	EXPECT_EQ(f, memcmp(f->there.data + GRH_SIZE, f->here.data, length), 0);
	EXPECT_EQ(f, f->wc.wc_flags & CONTENT_FLAGS, immediate ? IB_WC_WITH_IMM : 0);
	EXPECT(f, !immediate || f->wc.ex.imm_data == IMMEDIATE);
	EXPECT_EQ(f, f->wc.src_qp, f->a.qp->qp_num);
	EXPECT_EQ(f, ib_get_rdma_header_version(header), 4);
	EXPECT_EQ(f, header->roce4grh.ttl, f->path.grh.hop_limit);
	EXPECT_EQ(f, memcmp(&header->roce4grh.saddr, f->path.grh.dgid.raw + 12, 4), 0);
}

static void datagrams(struct fixture *f)
{
	struct shape shape = { .datagram = true };

	if (!connect_ends(f, shape, shape))
		return;
	one_datagram(f, IB_WR_SEND, 1);
	one_datagram(f, IB_WR_SEND, ib_mtu_enum_to_int(f->mtu));
	one_datagram(f, IB_WR_SEND_WITH_IMM, 0);
	one_datagram(f, IB_WR_SEND_WITH_IMM, 99);
	EXPECT(f, f->wc.wc_flags & IB_WC_GRH);
}

const struct job data_checks[] = {
	{ "send", sends, true },
	{ "send_immediate", send_immediate, true },
	{ "send_invalidate", send_invalidate, true },
	{ "write", writes, true },
	{ "write_immediate", write_immediate, true },
	{ "read", reads, true },
	{ "atomics", atomics, true },
	{ "inline_write", inline_write },
	{ "inline_lengths", inline_lengths },
	{ "zero_length", zero_length, true },
	{ "zero_sges", zero_sges, true },
	{ "many_sges", many_sges },
	{ "fast_register", fast_register, true },
	{ "partial_mapping", partial_mapping },
	{ "local_invalidate", local_invalidate, true },
	{ "mixed_chain", mixed_chain, true },
	{ "datagrams", datagrams },
	{}
};
