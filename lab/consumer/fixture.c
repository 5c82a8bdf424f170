// SPDX-License-Identifier: GPL-2.0
/* The objects of a job: made, connected, and destroyed when it ends. */
#include <rdma/ib_cache.h>

#include "consumer.h"

#define DEFAULT_DEPTH	16
#define DEFAULT_SGES	2
#define FIRST_PSN	0xfffff0	/* so that most jobs cross the wrap */
#define READS_AT_ONCE	16

struct owned {
	struct list_head node;
	void *object;
	int (*destroy)(void *object);
};

struct cq_watch {
	struct fixture *f;
	atomic_t notifications;
};

bool expect_equal(struct fixture *f, s64 value, s64 wanted, const char *text,
		  const char *function, int line)
{
	if (value == wanted)
		return true;
	if (!f->failed)
		seq_printf(f->out, "%s:%d: %s is %lld, not %lld (last completion: %llu)\n",
			   function, line, text, value, wanted, f->wc.wr_id);
	f->failed = true;
	return false;
}

/* Takes what a constructor returned, be it an error. */
void *own(struct fixture *f, void *object, int (*destroy)(void *object))
{
	struct owned *owned;

	if (IS_ERR_OR_NULL(object)) {
		seq_printf(f->out, "error %ld in making an object for %ps\n",
			   object ? PTR_ERR(object) : -ENOMEM, destroy);
		f->failed = true;
		return NULL;
	}
	owned = kmalloc(sizeof(*owned), GFP_KERNEL | __GFP_NOFAIL);
	owned->object = object;
	owned->destroy = destroy;
	list_add(&owned->node, &f->owned);
	return object;
}

void release(struct fixture *f, void *object)
{
	struct owned *owned;

	list_for_each_entry(owned, &f->owned, node) {
		if (owned->object != object)
			continue;
		EXPECT_EQ(f, owned->destroy(object), 0);
		list_del(&owned->node);
		kfree(owned);
		return;
	}
}

static int free_memory(void *memory)
{
	kvfree(memory);
	return 0;
}

static int destroy_pd(void *pd)
{
	return ib_dealloc_pd_user(pd, NULL);
}

static int destroy_cq(void *cq)
{
	return ib_destroy_cq_user(cq, NULL);
}

static int free_cq(void *cq)
{
	ib_free_cq(cq);
	return 0;
}

static int destroy_srq(void *srq)
{
	return ib_destroy_srq_user(srq, NULL);
}

static int destroy_mr(void *mr)
{
	return ib_dereg_mr(mr);
}

static int destroy_qp(void *qp)
{
	return ib_destroy_qp(qp);
}

static int destroy_ah(void *ah)
{
	return rdma_destroy_ah_user(ah, RDMA_DESTROY_AH_SLEEPABLE, NULL);
}

void *new_memory(struct fixture *f, size_t count, size_t size)
{
	return own(f, kvcalloc(count, size, GFP_KERNEL), free_memory);
}

/* Never synchronised: DMA is coherent in the lab's x86 guests. */
static bool map_buffer(struct fixture *f, struct buffer *buffer, u64 flip)
{
	u64 *word, pattern = 1;

	buffer->pages = alloc_pages(GFP_KERNEL, get_order(BUFFER_SIZE));
	if (!EXPECT(f, buffer->pages))
		return false;
	word = page_address(buffer->pages);
	for (size_t i = 0; i < BUFFER_SIZE / sizeof(*word); i++) {
		pattern = pattern * 6364136223846793005ull + 1442695040888963407ull;
		word[i] = pattern ^ flip;
	}
	buffer->dma = ib_dma_map_page(f->dev, buffer->pages, 0, BUFFER_SIZE, DMA_BIDIRECTIONAL);
	if (!EXPECT(f, !ib_dma_mapping_error(f->dev, buffer->dma)))
		return false;
	buffer->data = (u8 *)word;
	return true;
}

static void free_buffer(struct fixture *f, struct buffer *buffer)
{
	if (buffer->data)
		ib_dma_unmap_page(f->dev, buffer->dma, BUFFER_SIZE, DMA_BIDIRECTIONAL);
	if (buffer->pages)
		__free_pages(buffer->pages, get_order(BUFFER_SIZE));
}

static bool find_path(struct fixture *f)
{
	for (int i = 0; i < f->port.gid_tbl_len; i++) {
		const struct ib_gid_attr *attr = rdma_get_gid_attr(f->dev, PORT, i);
		union ib_gid gid;
		bool usable;

		if (IS_ERR(attr))
			continue;
		gid = attr->gid;
		usable = rdma_gid_attr_network_type(attr) == RDMA_NETWORK_IPV4 &&
			 !rdma_read_gid_l2_fields(attr, NULL, f->path.roce.dmac);
		rdma_put_gid_attr(attr);
		if (usable) {
			f->path.type = RDMA_AH_ATTR_TYPE_ROCE;
			rdma_ah_set_port_num(&f->path, PORT);
			rdma_ah_set_grh(&f->path, &gid, 0x12345, i, 63, 0x68);
			return true;
		}
	}
	return false;
}

bool fixture_open(struct fixture *f)
{
	INIT_LIST_HEAD(&f->owned);
	init_waitqueue_head(&f->wait);
	if (!EXPECT_EQ(f, ib_query_port(f->dev, PORT, &f->port), 0) || !EXPECT(f, find_path(f)))
		return false;
	f->mtu = f->port.active_mtu;
	if (!map_buffer(f, &f->here, 0) || !map_buffer(f, &f->there, U64_MAX))
		return false;
	f->pd = own(f, ib_alloc_pd(f->dev, 0), destroy_pd);
	return f->pd;
}

void fixture_close(struct fixture *f)
{
	while (!list_empty(&f->owned))
		release(f, list_first_entry(&f->owned, struct owned, node)->object);
	free_buffer(f, &f->here);
	free_buffer(f, &f->there);
}

static void note_completion(struct ib_cq *cq, void *context)
{
	struct cq_watch *watch = context;

	atomic_inc(&watch->notifications);
	wake_up(&watch->f->wait);
}

/* Each of these takes one notification. */
bool notified(struct fixture *f, struct ib_cq *cq)
{
	struct cq_watch *watch = cq->cq_context;

	return !f->failed &&
	       EXPECT(f, wait_event_timeout(f->wait,
					    atomic_add_unless(&watch->notifications, -1, 0),
					    PATIENCE));
}

bool not_notified(struct fixture *f, struct ib_cq *cq)
{
	struct cq_watch *watch = cq->cq_context;

	msleep(50);
	return EXPECT_EQ(f, atomic_read(&watch->notifications), 0);
}

static void note_event(struct ib_event *event, void *context)
{
	struct fixture *f = context;
	u32 index = atomic_fetch_inc(&f->event_count);

	if (index >= ARRAY_SIZE(f->events))
		return;
	f->events[index].event = event->event;
	/* Pairs with the acquire in events_from(). */
	smp_store_release(&f->events[index].element.qp, event->element.qp);
	wake_up(&f->wait);
}

/* The source is a QP or an SRQ. */
u32 events_from(struct fixture *f, enum ib_event_type type, void *source)
{
	u32 count = 0;

	for (u32 i = 0; i < ARRAY_SIZE(f->events); i++) {
		/* Pairs with the release in note_event(). */
		void *element = smp_load_acquire(&f->events[i].element.qp);

		count += element == source && f->events[i].event == type;
	}
	return count;
}

bool event_came(struct fixture *f, enum ib_event_type type, void *source, u32 times)
{
	if (f->failed)
		return false;
	wait_event_timeout(f->wait, events_from(f, type, source) >= times, PATIENCE);
	return EXPECT_EQ(f, events_from(f, type, source), times);
}

struct ib_cq *new_cq(struct fixture *f, u32 depth, u32 vector)
{
	struct ib_cq_init_attr attr = { .cqe = depth, .comp_vector = vector };
	struct cq_watch *watch = new_memory(f, 1, sizeof(*watch));

	if (!watch)
		return NULL;
	watch->f = f;
	return own(f, ib_create_cq(f->dev, note_completion, NULL, watch, &attr), destroy_cq);
}

/* ib_core polls this one, and takes each wr_id for a struct ib_cqe. */
struct ib_cq *new_managed_cq(struct fixture *f, enum ib_poll_context context)
{
	return own(f, ib_alloc_cq(f->dev, NULL, CQ_DEPTH, 0, context), free_cq);
}

struct ib_srq *new_srq(struct fixture *f, u32 depth, u32 sges)
{
	struct ib_srq_init_attr init = {
		.event_handler = note_event,
		.srq_context = f,
		.attr = { .max_wr = depth, .max_sge = sges },
		.srq_type = IB_SRQT_BASIC,
	};

	return own(f, ib_create_srq(f->pd, &init), destroy_srq);
}

struct ib_mr *new_mr(struct fixture *f, u32 pages)
{
	return own(f, ib_alloc_mr(f->pd, IB_MR_TYPE_MEM_REG, pages), destroy_mr);
}

bool new_end(struct fixture *f, struct end *end, struct shape shape)
{
	struct ib_qp_init_attr init = {
		.event_handler = note_event,
		.qp_context = f,
		.srq = shape.srq,
		.cap = {
			.max_send_wr = shape.cap.max_send_wr ?: DEFAULT_DEPTH,
			.max_send_sge = shape.cap.max_send_sge ?: DEFAULT_SGES,
			.max_inline_data = shape.cap.max_inline_data,
		},
		.sq_sig_type = shape.signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.qp_type = shape.datagram ? IB_QPT_UD : IB_QPT_RC,
	};

	if (!shape.srq) {
		init.cap.max_recv_wr = shape.cap.max_recv_wr ?: DEFAULT_DEPTH;
		init.cap.max_recv_sge = shape.cap.max_recv_sge ?: DEFAULT_SGES;
	}
	init.send_cq = shape.cq ?: new_cq(f, CQ_DEPTH, 0);
	init.recv_cq = shape.cq ?: new_cq(f, CQ_DEPTH, 0);
	if (f->failed)
		return false;
	end->qp = own(f, ib_create_qp(f->pd, &init), destroy_qp);
	end->cap = init.cap;
	return end->qp;
}

/* One transition, with the attributes that it requires and no others. */
int try_state(struct fixture *f, struct ib_qp *qp, enum ib_qp_state state, u32 peer)
{
	static const int connected[IB_QPS_ERR + 1] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			       IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER,
		[IB_QPS_RTS] = IB_QP_SQ_PSN | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			       IB_QP_MAX_QP_RD_ATOMIC,
	};
	static const int datagram[IB_QPS_ERR + 1] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_QKEY,
		[IB_QPS_RTS] = IB_QP_SQ_PSN,
	};
	struct ib_qp_attr attr = {
		.qp_state = state,
		.port_num = PORT,
		.qkey = QKEY,
		.qp_access_flags = FULL_ACCESS,
		.ah_attr = f->path,
		.path_mtu = f->mtu,
		.dest_qp_num = peer,
		.rq_psn = FIRST_PSN,
		.sq_psn = FIRST_PSN,
		.max_dest_rd_atomic = READS_AT_ONCE,
		.max_rd_atomic = READS_AT_ONCE,
		.min_rnr_timer = IB_RNR_TIMER_000_64,
		.timeout = 14,
		.retry_cnt = 6,
		.rnr_retry = 7,
	};

	return ib_modify_qp(qp, &attr,
			    IB_QP_STATE | (qp->qp_type == IB_QPT_UD ? datagram : connected)[state]);
}

/* For the states that take no attributes. */
bool move_to(struct fixture *f, struct ib_qp *qp, enum ib_qp_state state)
{
	struct ib_qp_attr attr = { .qp_state = state };

	return EXPECT_EQ(f, ib_modify_qp(qp, &attr, IB_QP_STATE), 0);
}

bool bring_up(struct fixture *f, struct ib_qp *qp, struct ib_qp *peer, enum ib_qp_state last)
{
	for (enum ib_qp_state state = IB_QPS_INIT; state <= last; state++)
		if (!EXPECT_EQ(f, try_state(f, qp, state, peer->qp_num), 0))
			return false;
	return true;
}

bool connect_ends(struct fixture *f, struct shape a, struct shape b)
{
	struct scatterlist sg;

	if (!new_end(f, &f->a, a) || !new_end(f, &f->b, b) ||
	    !bring_up(f, f->a.qp, f->b.qp, IB_QPS_RTS) ||
	    !bring_up(f, f->b.qp, f->a.qp, IB_QPS_RTS))
		return false;
	if (a.datagram) {
		f->ah = own(f, rdma_create_ah(f->pd, &f->path, RDMA_CREATE_AH_SLEEPABLE),
			    destroy_ah);
		return f->ah;
	}
	f->window = new_mr(f, WINDOW_SIZE / PAGE_SIZE);
	sg_init_table(&sg, 1);
	point_at(&sg, &f->there, 0, WINDOW_SIZE);
	return f->window && register_mr(f, f->window, &sg, 1, FULL_ACCESS);
}
