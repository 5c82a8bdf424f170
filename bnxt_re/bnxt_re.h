/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's objects, and what its files offer each other. */
#ifndef BNXT_RE_H
#define BNXT_RE_H

#include <linux/idr.h>
#include <linux/io.h>
#include <rdma/uverbs_ioctl.h>

#include "common/cmd.h"
#include "common/counters.h"
#include "common/mem.h"
#include "common/qp.h"
#include "common/tags.h"
#include "common/user.h"
#include "iidc/bnxt.h"
#include "fw.h"

#define BNXT_RE_MAX_GIDS	256

/* Memory together with the page list through which the card finds it. */
struct bnxt_re_mem {
	struct auxrdma_buf buf;
	struct auxrdma_buf leaves;
	struct auxrdma_dma root;
	/* The top of the list, or with no levels the only block. */
	dma_addr_t addr;
	u8 levels;
};

struct bnxt_re_eq {
	/* Protects tail and enabled, and keeps the entries of cqs alive. */
	spinlock_t lock;
	struct auxrdma_cursor tail;
	u32 depth;
	bool enabled;
	u16 id;
	struct bnxt_re_mem mem;
	struct bnxt_re_dev *dev;
	/* Handle to struct bnxt_re_cq. Handles are not reused soon, unlike the card's IDs. */
	struct xarray cqs;
	u32 next_handle;
	struct auxrdma_vector vector;
};

struct bnxt_re_cmdq {
	struct auxrdma_cmdq queue;
	struct auxrdma_dma ring;
	/* Under the queue's lock. Counts slots and wraps only at 16 bits. */
	u16 producer;
	bool started;
	/* Protects side. */
	struct mutex side_lock;
	struct auxrdma_dma side;
};

/* One entry of the card's table serves both RoCE versions of an address. */
struct bnxt_re_gid {
	union ib_gid gid;
	u8 mac[ETH_ALEN];
	u16 vlan;
	u16 id;
	u16 users;
	bool in_card;
};

enum bnxt_re_gauge {
	BNXT_RE_PDS,
	BNXT_RE_AHS,
	BNXT_RE_QPS,
	BNXT_RE_RC_QPS,
	BNXT_RE_UD_QPS,
	BNXT_RE_SRQS,
	BNXT_RE_CQS,
	BNXT_RE_MRS,
	BNXT_RE_GAUGES,
};

struct bnxt_re_counters {
	struct auxrdma_dma block;
	u32 id;
	struct auxrdma_gauge gauges[BNXT_RE_GAUGES];
	atomic_t cq_resizes;
	/* ib_core serialises its readers. */
	struct auxrdma_total out_of_sequence;
	struct rdma_stat_desc *names;
};

/* What the firmware offers, decided once at probe. */
struct bnxt_re_features {
	bool msn_table;
	bool hw_retransmit;
	bool fast_modify;
	bool rnr_timer_at_rts;
	bool register_allocs;
	bool traffic_stats;
};

struct bnxt_re_dev {
	struct auxrdma_dev base;
	struct iidc_bnxt *parent;
	void __iomem *doorbell;
	struct bnxt_re_features has;
	/* Only a reset will make the card let go of anything, and bnxt_en sees to that. */
	bool firmware_lost;

	struct bnxt_re_cmdq cmdq;
	/* The CREQ, then one NQ for each completion vector. */
	struct bnxt_re_eq *eqs;
	/* How many of them exist, under the port's vector_lock. */
	u32 neqs;

	/* For errors: ID to struct bnxt_re_cq. Its lock keeps an entry alive. */
	struct xarray cqs;
	/* Handle to struct bnxt_re_srq. Its lock keeps an entry alive. */
	struct xarray srqs;
	u32 next_srq_handle;
	struct ida qp_handles;
	struct ida pds;
	/* Page 0 is the kernel's. */
	struct ida doorbell_pages;
	u32 ndoorbell_pages;

	/* ib_core serialises changes. */
	struct bnxt_re_gid gids[BNXT_RE_MAX_GIDS];
	struct bnxt_re_counters counters;
	u8 firmware_version[4];
	char part_number[32];
};

struct bnxt_re_ucontext {
	struct ib_ucontext ib;
	struct auxrdma_map *shared;
	/* Protects doorbell and doorbell_page, which are set on first use. */
	struct mutex lock;
	struct auxrdma_map *doorbell;
	u32 doorbell_page;
	/* The provider does not round its rings up to powers of two. */
	bool exact_depths;
};

struct bnxt_re_pd {
	struct ib_pd ib;
	u32 id;
};

struct bnxt_re_ah {
	struct ib_ah ib;
	u32 id;
	struct rdma_ah_attr attr;
};

struct bnxt_re_mr {
	struct ib_mr ib;
	/* For fast registration: the list, and how many pages it may hold. */
	struct auxrdma_dma list;
	u32 capacity;
	/* As allocated. Consumers change the low byte of the keys in ib. */
	u32 key;
	enum bnxt_re_key_kind kind;
	/* For a user's region. */
	struct bnxt_re_mem mem;
};

/* A queue's doorbell register, and the bits of its value that never change. */
struct bnxt_re_doorbell {
	void __iomem *reg;
	u64 key;
};

struct bnxt_re_cq {
	struct auxrdma_cq base;
	/* Under base.lock. */
	struct auxrdma_cursor tail;
	/* CQEs that may be consumed before the card must hear of it. */
	u32 credit;

	u32 depth;
	/* The ring is this much longer than promised, and credit is refilled to it. */
	u32 slack;
	struct bnxt_re_doorbell doorbell;
	struct bnxt_re_mem mem;
	u32 id;

	/* Written under the NQ's lock. */
	u8 toggle;
	bool live;
	u16 notifications;
	struct bnxt_re_eq *nq;
	u32 handle;

	/* Protects the rings of a user's CQ: the old one stays until its last CQE is read. */
	struct mutex resize_lock;
	struct bnxt_re_mem old_mem;
};

struct bnxt_re_srq {
	struct ib_srq ib;
	/* Protects head, tags and the ring. Inside a CQ's lock. */
	spinlock_t lock;
	struct auxrdma_cursor head;
	u32 depth;
	u32 max_sge;
	struct auxrdma_tags tags;
	struct bnxt_re_doorbell doorbell;
	struct bnxt_re_mem mem;
	u32 id;
	u32 handle;
	/* Written under the lock of the device's srqs. */
	u8 toggle;
	bool live;
	struct auxrdma_async async;
};

enum bnxt_re_retry_table {
	BNXT_RE_NO_TABLE,
	BNXT_RE_PSN_TABLE,
	BNXT_RE_MSN_TABLE,
};

/* Which operations a QP's transport has. */
#define BNXT_RE_ON_RC	BIT(0)
#define BNXT_RE_ON_UD	BIT(1)

struct bnxt_re_qp {
	struct auxrdma_qp base;
	u8 transport;
	/* IB_SEND_SIGNALED or 0. */
	u8 forced_flags;
	u8 mtu_shift;
	u8 retry_table;
	/* Under the send queue's lock. */
	u32 psn;
	u32 msn;

	u32 msn_mask;
	/* Where the retry table starts in sq_mem. */
	u32 table_offset;
	struct bnxt_re_doorbell sq_doorbell;
	struct bnxt_re_doorbell rq_doorbell;
	struct bnxt_re_mem sq_mem;
	struct bnxt_re_mem rq_mem;
	u32 sq_depth;
	u32 rq_depth;
	/* For a kernel QP; a user's is named by its provider. */
	u32 handle;
	struct auxrdma_dma inbound_reads;
	struct auxrdma_dma outbound_reads;
};

#define bnxt_re_dev(ibdev)	container_of(ibdev, struct bnxt_re_dev, base.ib)
#define bnxt_re_pd(ibpd)	container_of(ibpd, struct bnxt_re_pd, ib)
#define bnxt_re_ah(ibah)	container_of(ibah, struct bnxt_re_ah, ib)
#define bnxt_re_mr(ibmr)	container_of(ibmr, struct bnxt_re_mr, ib)
#define bnxt_re_cq(ibcq)	container_of(ibcq, struct bnxt_re_cq, base.ib)
#define bnxt_re_srq(ibsrq)	container_of(ibsrq, struct bnxt_re_srq, ib)
#define bnxt_re_qp(ibqp)	container_of(ibqp, struct bnxt_re_qp, base.ib)
/* NULL for a kernel consumer. */
#define bnxt_re_caller(udata)	rdma_udata_to_drv_context(udata, struct bnxt_re_ucontext, ib)

static inline struct bnxt_re_doorbell bnxt_re_doorbell(const struct bnxt_re_dev *dev, u32 id)
{
	return (struct bnxt_re_doorbell){
		.reg = dev->doorbell,
		.key = FIELD_PREP(BNXT_RE_DB_ID, id) | BNXT_RE_DB_VALID,
	};
}

/* writeq() orders the queue's entries before the doorbell. */
static __always_inline void bnxt_re_ring(const struct bnxt_re_doorbell *doorbell,
					 enum bnxt_re_db_type type, u32 value)
{
	writeq(doorbell->key | FIELD_PREP(BNXT_RE_DB_TYPE, type) | value, doorbell->reg);
}

static __always_inline u32 bnxt_re_db_position(const struct auxrdma_cursor *cursor)
{
	return cursor->index | (cursor->lap & BNXT_RE_DB_EPOCH);
}

/* An arming doorbell echoes the toggle of the queue's last notification. */
static inline u32 bnxt_re_db_toggle(u8 toggle)
{
	return FIELD_PREP(BNXT_RE_DB_TOGGLE, toggle);
}

static inline u8 bnxt_re_mr_access(int access)
{
	return (access & IB_ACCESS_LOCAL_WRITE ? BNXT_RE_MR_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? BNXT_RE_MR_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? BNXT_RE_MR_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? BNXT_RE_MR_REMOTE_ATOMIC : 0) |
	       (access & IB_ACCESS_MW_BIND ? BNXT_RE_MR_WINDOW_BIND : 0);
}

static inline enum bnxt_re_network bnxt_re_network(const struct auxrdma_path *path)
{
	if (path->network == RDMA_NETWORK_IPV4)
		return BNXT_RE_ROCE_V2_IPV4;
	return path->network == RDMA_NETWORK_IPV6 ? BNXT_RE_ROCE_V2_IPV6 : BNXT_RE_ROCE_V1;
}

static inline u16 bnxt_re_sgid(const struct auxrdma_path *path)
{
	return ((const struct bnxt_re_gid *)path->gid_context)->id;
}

static inline enum bnxt_re_qp_type bnxt_re_qp_type(const struct ib_qp *qp)
{
	if (qp->qp_type == IB_QPT_RC)
		return BNXT_RE_QP_RC;
	return qp->qp_type == IB_QPT_UD ? BNXT_RE_QP_UD : BNXT_RE_QP_GSI;
}

/* ah.c */
int bnxt_re_create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *udata);
int bnxt_re_query_ah(struct ib_ah *ah, struct rdma_ah_attr *attr);
int bnxt_re_destroy_ah(struct ib_ah *ah, u32 flags);

/* cmd.c */
int bnxt_re_cmdq_create(struct bnxt_re_dev *dev);
void bnxt_re_cmdq_announce(struct bnxt_re_dev *dev);
void bnxt_re_cmdq_destroy(struct bnxt_re_dev *dev);
void bnxt_re_cmd_reply(struct bnxt_re_dev *dev, const struct bnxt_re_eqe *reply);
int bnxt_re_cmd(struct bnxt_re_dev *dev, void *request, struct bnxt_re_eqe *reply, bool can_sleep);
int bnxt_re_create(struct bnxt_re_dev *dev, void *request, u32 *id);
int bnxt_re_release(struct bnxt_re_dev *dev, void *request, struct bnxt_re_eqe *reply);
int bnxt_re_destroy(struct bnxt_re_dev *dev, enum bnxt_re_opcode opcode, u32 id);
int bnxt_re_query(struct bnxt_re_dev *dev, struct bnxt_re_cmd *cmd, void *answer, size_t size);
void bnxt_re_fail(struct bnxt_re_dev *dev, const char *reason);

/* context.c */
int bnxt_re_alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata);
void bnxt_re_dealloc_ucontext(struct ib_ucontext *context);
int bnxt_re_doorbell_page(struct bnxt_re_ucontext *user);
u32 bnxt_re_user_depth(const struct bnxt_re_ucontext *user, u32 depth, u32 most);
int bnxt_re_alloc_pd(struct ib_pd *pd, struct ib_udata *udata);
int bnxt_re_dealloc_pd(struct ib_pd *pd, struct ib_udata *udata);

/* counters.c */
int bnxt_re_counters_create(struct bnxt_re_dev *dev);
void bnxt_re_counters_destroy(struct bnxt_re_dev *dev);
struct rdma_hw_stats *bnxt_re_alloc_port_stats(struct ib_device *ibdev, u32 port);
int bnxt_re_get_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index);

/* cq.c */
int bnxt_re_create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
		      struct uverbs_attr_bundle *attrs);
int bnxt_re_resize_cq(struct ib_cq *cq, u32 cqe, struct ib_udata *udata);
int bnxt_re_destroy_cq(struct ib_cq *cq, struct ib_udata *udata);

/* eq.c */
int bnxt_re_eq_create(struct bnxt_re_dev *dev);
void bnxt_re_eqs_destroy(struct bnxt_re_dev *dev, u32 keep);
void bnxt_re_eq_service(struct bnxt_re_eq *eq, bool interrupted);
void bnxt_re_irq_start(struct iidc_port *port);
void bnxt_re_irq_stop(struct iidc_port *port);

/* gid.c */
int bnxt_re_add_gid(const struct ib_gid_attr *attr, void **context);
int bnxt_re_del_gid(const struct ib_gid_attr *attr, void **context);
u16 bnxt_re_first_gid(const struct bnxt_re_dev *dev);
void bnxt_re_purge_gids(struct bnxt_re_dev *dev);

/* identity.c */
extern const struct attribute_group bnxt_re_sysfs_group;
int bnxt_re_query_limits(struct bnxt_re_dev *dev);
int bnxt_re_query_identity(struct bnxt_re_dev *dev);
void bnxt_re_get_fw_str(struct ib_device *ibdev, char *text);

/* mem.c */
int bnxt_re_mem_describe(struct bnxt_re_dev *dev, struct bnxt_re_mem *mem, unsigned int shift,
			 bool is_ring);
int bnxt_re_ring_create(struct bnxt_re_dev *dev, struct bnxt_re_mem *mem, const __u64 *user_addr,
			size_t size);
void bnxt_re_mem_free(struct bnxt_re_dev *dev, struct bnxt_re_mem *mem);

/* modify.c */
void bnxt_re_encode_modify(const struct bnxt_re_qp *qp, const struct auxrdma_qp_change *change,
			   u16 first_gid, struct bnxt_re_modify_qp *request);

/* mr.c */
struct ib_mr *bnxt_re_get_dma_mr(struct ib_pd *pd, int access);
struct ib_mr *bnxt_re_reg_umem(struct ib_pd *pd, struct ib_umem *umem, u64 iova, int access,
			       struct ib_udata *udata);
struct ib_mr *bnxt_re_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 pages);
int bnxt_re_map_mr_sg(struct ib_mr *mr, struct scatterlist *sg, int nents, unsigned int *offset);
int bnxt_re_dereg_mr(struct ib_mr *mr, struct ib_udata *udata);

/* poll.c */
int bnxt_re_poll_cq(struct ib_cq *cq, int budget, struct ib_wc *wc);
int bnxt_re_req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags);
void bnxt_re_forget_requests(struct auxrdma_wq *wq);

/* post.c */
int bnxt_re_post_send(struct ib_qp *qp, const struct ib_send_wr *wr,
		      const struct ib_send_wr **bad_wr);
int bnxt_re_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr,
		      const struct ib_recv_wr **bad_wr);
int bnxt_re_post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr);

/* qp.c */
int bnxt_re_create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *udata);
int bnxt_re_modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata);
int bnxt_re_query_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
		     struct ib_qp_init_attr *init_attr);
int bnxt_re_destroy_qp(struct ib_qp *qp, struct ib_udata *udata);

/* srq.c */
int bnxt_re_create_srq(struct ib_srq *srq, struct ib_srq_init_attr *attr, struct ib_udata *udata);
int bnxt_re_modify_srq(struct ib_srq *srq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		       struct ib_udata *udata);
int bnxt_re_query_srq(struct ib_srq *srq, struct ib_srq_attr *attr);
int bnxt_re_destroy_srq(struct ib_srq *srq, struct ib_udata *udata);

#endif
