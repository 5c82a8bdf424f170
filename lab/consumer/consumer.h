/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel verbs consumer that knows no driver. Each job gets a fresh fixture
 * on port 1 and talks to itself: end a sends from "here", end b owns "there".
 */
#ifndef CONSUMER_H
#define CONSUMER_H

#include <linux/delay.h>
#include <linux/seq_file.h>
#include <rdma/ib_verbs.h>

#define PORT		1
#define BUFFER_PAGES	512
#define BUFFER_SIZE	(BUFFER_PAGES * PAGE_SIZE)
#define WINDOW_SIZE	SZ_256K
#define CQ_DEPTH	1024
#define QKEY		0x1234567
#define IMMEDIATE	cpu_to_be32(0x01020304)
#define PATIENCE	(20 * HZ)
#define FULL_ACCESS	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | \
			 IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)

struct buffer {
	struct page *pages;
	u8 *data;
	u64 dma;
};

/* Members left zero get a default: 16 entries, 2 SGEs, CQs of the end's own. */
struct shape {
	bool datagram;
	bool signal_all;
	struct ib_qp_cap cap;
	struct ib_cq *cq;
	struct ib_srq *srq;
};

struct end {
	struct ib_qp *qp;
	struct ib_qp_cap cap;		/* as granted */
};

struct fixture {
	struct seq_file *out;
	bool failed;			/* from then on nothing waits */
	struct ib_device *dev;
	struct ib_pd *pd;
	struct ib_port_attr port;
	struct rdma_ah_attr path;	/* to our own IPv4 address, over RoCE v2 */
	enum ib_mtu mtu;		/* for the next connection */
	struct buffer here, there;	/* at the start each byte differs between them */
	struct list_head owned;		/* destroyed newest first */
	struct end a, b;
	struct ib_mr *window;		/* the start of "there", for remote access */
	struct ib_ah *ah;
	struct ib_wc wc;		/* the latest completion */

	wait_queue_head_t wait;
	atomic_t event_count;
	struct ib_event events[16];	/* the first ones; the element is written last */
};

/* One send work request of any kind, with room for one SGE. */
struct work {
	union {
		struct ib_send_wr wr;
		struct ib_rdma_wr rdma;
		struct ib_atomic_wr atomic;
		struct ib_ud_wr ud;
		struct ib_reg_wr reg;
	};
	struct ib_sge sge;
};

struct job {
	const char *name;
	void (*run)(struct fixture *f);
	bool connected;			/* starts with a default RC connection */
};

/* Each table ends with an empty entry. */
extern const struct job data_checks[], queue_checks[], error_checks[], event_checks[];
extern const struct job port_checks[], io_measures[], object_measures[];
/* Set through debugfs, for the jobs that take a number. */
extern u32 job_argument;

/* bench_objects.c */
long pages_in_use(void);

/* fixture.c. Whatever fails is reported and returns NULL or false. */
#define EXPECT(f, condition) \
	expect_equal(f, !!(condition), true, #condition, __func__, __LINE__)
#define EXPECT_EQ(f, value, wanted) expect_equal(f, value, wanted, #value, __func__, __LINE__)
bool expect_equal(struct fixture *f, s64 value, s64 wanted, const char *text,
		  const char *function, int line);
bool fixture_open(struct fixture *f);
void fixture_close(struct fixture *f);
void *own(struct fixture *f, void *object, int (*destroy)(void *object));
void release(struct fixture *f, void *object);
void *new_memory(struct fixture *f, size_t count, size_t size);
struct ib_cq *new_cq(struct fixture *f, u32 depth, u32 vector);
struct ib_cq *new_managed_cq(struct fixture *f, enum ib_poll_context context);
struct ib_srq *new_srq(struct fixture *f, u32 depth, u32 sges);
struct ib_mr *new_mr(struct fixture *f, u32 pages);
bool new_end(struct fixture *f, struct end *end, struct shape shape);
int try_state(struct fixture *f, struct ib_qp *qp, enum ib_qp_state state, u32 peer);
bool move_to(struct fixture *f, struct ib_qp *qp, enum ib_qp_state state);
bool bring_up(struct fixture *f, struct ib_qp *qp, struct ib_qp *peer, enum ib_qp_state last);
bool connect_ends(struct fixture *f, struct shape a, struct shape b);
bool notified(struct fixture *f, struct ib_cq *cq);
bool not_notified(struct fixture *f, struct ib_cq *cq);
u32 events_from(struct fixture *f, enum ib_event_type type, void *source);
bool event_came(struct fixture *f, enum ib_event_type type, void *source, u32 times);

/* requests.c. An offset names the same place in both buffers. */
void prepare(struct fixture *f, struct work *work, enum ib_wr_opcode opcode, u64 id,
	     u32 offset, u32 length);
void prepare_registration(struct work *work, struct ib_mr *mr, u64 id, int access);
bool submit(struct fixture *f, struct end *end, struct work *work);
bool post(struct fixture *f, enum ib_wr_opcode opcode, u64 id, u32 offset, u32 length);
bool post_receive(struct fixture *f, struct end *end, u64 id, u32 offset, u32 length);
bool next_completion(struct fixture *f, struct ib_cq *cq);
bool sent(struct fixture *f, struct end *end, u64 id, enum ib_wc_opcode opcode);
bool received(struct fixture *f, struct end *end, u64 id, u32 length);
bool completed(struct fixture *f, struct ib_cq *cq, u64 id, enum ib_wc_status status);
bool stays_empty(struct fixture *f, struct ib_cq *cq);
bool copied(struct fixture *f, u32 offset, u32 length);
bool exchange(struct fixture *f, u64 id, u32 offset, u32 length);
bool register_mr(struct fixture *f, struct ib_mr *mr, struct scatterlist *list, int count,
		 int access);
void point_at(struct scatterlist *sg, const struct buffer *buffer, u32 offset, u32 length);

/* The offset of a page. No two neighbours are adjacent. */
static inline u32 scattered(u32 index)
{
	return (index * 37 + 5) % BUFFER_PAGES * PAGE_SIZE;
}

#endif
