/* SPDX-License-Identifier: GPL-2.0 */
/* The state of a Broadcom NetXtreme-E function, and what its parts offer each other. */
#ifndef BNXT_H
#define BNXT_H

#include "../ether.h"
#include "../roce/roce.h"
#include "../table.h"
#include "../trace.h"
#include "commands.h"
#include "ring.h"
#include "rules.h"

#define VECTORS			128
#define MAX_RINGS		1024
#define MAX_STATS		128
#define MAX_VNICS		16
#define MAX_FILTERS		16
#define MAX_DOORBELL_PAGES	1024
#define MAX_QPS			65536
#define MAX_CQS			65536
#define MAX_SRQS		4096
#define MAX_KEYS		262144
#define MAX_AHS			65536
#define MAX_PDS			65536
#define MAX_GIDS		128
#define MAX_QP_WRS		32768
#define MAX_SRQ_WRS		65535
#define MAX_CQES		0xfffff
#define MAX_READS		126
#define MAX_MR_SIZE		BIT(39)

#define FIRMWARE_VERSION	{ 231, 0, 153, 0 }
#define INTERFACE_VERSION	{ 1, 10, 3, 151 }

/* A ring that RING_ALLOC made. */
struct hw_ring {
	struct ring ring;
	u32 id;
	enum ring_type type;
	bool armed;

	/* NQ */
	u16 vector;
	bool roce;		/* it has had a RoCE doorbell */
	u32 users;
	u64 posted;
	u64 consumed;

	/* Ethernet */
	u16 parent;		/* a TX ring's completion ring, or that ring's NQ */
	u16 aggregation;
	u32 stats;
	u64 handle;
};

struct stats {
	u64 address;
	struct stats_block block;
};

/* A CQ or SRQ notifies once for each ARMENA. */
struct notifier {
	struct hw_ring *nq;
	u64 handle;
	bool enabled;
	u64 last_entry;		/* nq->posted after the latest notification */
	u16 sent;
};

enum arming { UNARMED, ARMED_SOLICITED, ARMED_ALL };

struct cq {
	struct ring ring;
	struct ring old;	/* from a resize until its acknowledgment; else of size 0 */
	struct notifier notifier;
	u32 id;
	u32 page;
	u32 users;
	enum arming arming;
	u32 after_solicited;	/* entries since the last solicited one */
};

struct srq {
	struct ring ring;
	struct notifier notifier;
	u32 id;
	u32 page;
	u32 pd;
	u32 users;
	u32 limit;
};

struct qp {
	struct roce_qp roce;
	enum qp_type type;
	enum roce_state commanded;	/* the driver cannot know of a failure at once */
	u64 handle;
	u32 flags;
	u32 page;
	u32 pd;
	u16 sq_sges;
	u16 rq_sges;
	u16 sgid;
	u16 vlan;
	u8 access;
	u8 dscp;
	u64 orrq;
	u64 irrq;
	struct cq *send_cq;
	struct cq *recv_cq;
	struct srq *srq;
	struct ring rq;			/* its consumer follows the arrivals */
	u32 rq_completed;

	struct ring sq;			/* its consumer follows the completions */
	u32 fetched;
	u32 msn;
	u32 msn_size;			/* 0 with a PSN table */
	bool msn_unknown;		/* after a reset, until the next entry is found */
	bool psns_unknown;		/* to the poster: it posted before RTS, or a bad request */

	/* Work for the end of the engine's run. */
	struct qp *next_deferred;
	bool deferred;
	bool owes_cqe;
	u32 owed_position;
	bool must_fail;

	enum responder_reason key_fault;	/* the latest refusal of a peer's key */
	enum responder_reason reason;
};

struct gid {
	bool used;
	u8 gid[16];
	u8 mac[MAC_SIZE];
	u16 vlan;
};

struct ah {
	struct roce_path path;
	u32 pd;
};

struct features {
	bool register_allocates;
	bool msn_table;
	bool optimize_modify;
	bool min_rnr_at_rts;
	bool extended_stats;
	bool relaxed_ordering;
};

/* A function level reset clears all of it. */
struct card {
	u8 window[HWRM_WINDOW_SIZE];
	struct hwrm_resources reserved;
	u16 reserved_stats;
	u16 reserved_vectors;
	u16 event_ring;
	u16 rss_contexts;
	struct table rings, stats, vnics, filters;
	bool freed_l2_rings[MAX_RINGS];
	struct hwrm_vnic_cfg vnic;	/* the default one, which receives everything */
	u32 default_vnic;
	u32 rx_mask;

	struct cmdq_mailbox mailbox;
	bool mailbox_changed;
	struct pages cmdq;
	u32 cmdq_slots;
	u16 cmdq_consumer;
	bool cmdq_rung;
	struct hw_ring *creq;

	struct features features;	/* as of the mailbox's set-up */
	bool initialized;
	bool optimize_modify;
	bool faults_injected;		/* so a driver may be unable to destroy things */
	struct stats *roce_stats;
	struct side_cc cc;
	struct table qps, cqs, srqs, keys, ahs;
	struct gid gids[MAX_GIDS];
	struct qp *deferred;
	u64 counters_at_start[ROCE_COUNTERS];
	u64 send_errors[ROCE_FLUSHED];
	u64 responder_errors[REASONS];
};

/* What outlives a reset. */
struct board {
	u8 mac[MAC_SIZE];
	struct features features;
	bool coalesce;
	struct roce_engine engine;
	u64 hwrm_commands;
	u64 l2_doorbells;
	u64 doorbells[DB_TYPES];
	u64 commands[OPCODES];
	u64 cqes;
	u64 notifications;
};

extern struct card card;
extern struct board board;

/* A command in hand. The handler fills in the answer and returns its status. */
struct call {
	const void *request;
	struct creq_entry reply;
	void *side;		/* zeroed, and past the side_header */
};

struct command {
	const char *name;
	enum status (*run)(struct call *call);
	u8 slots;
	u16 side_size;		/* the least that the driver must give */
	const char *id_type;	/* for the trace: what the answer's ID is */
	const char *layout;
};

struct hwrm_command {
	u16 type;
	u16 response_size;
	const char *name;	/* NULL: only the Ethernet driver has a use for it */
	enum hwrm_error (*run)(const void *request, void *response);
	const char *id_type;
	const char *layout;
};

/* The object that a destroy or query command is about. */
static inline u32 named_id(const struct call *call)
{
	return ((const struct cmd_object *)call->request)->id;
}

static inline struct qp *to_qp(struct roce_qp *roce)
{
	return container_of(roce, struct qp, roce);
}

/* card.c */
void card_reset(void);
void card_forget_roce(void);
u64 card_run(void);
void *find_object(const struct table *table, u32 id, const char *what);

/* hwrm.c */
extern const struct hwrm_command hwrm_commands[];
void hwrm_trigger(void);

/* hw_ring.c */
enum hwrm_error hwrm_ring_alloc(const void *request, void *response);
enum hwrm_error hwrm_ring_free(const void *request, void *response);
struct hw_ring *get_ring(u32 id, enum ring_type type);
struct hw_ring *find_ring(u32 id, enum ring_type type);
void post_event(struct hw_ring *ring, const void *event);
void nq_doorbell(const struct doorbell *doorbell);
void completion_ring_doorbell(const struct doorbell *doorbell);
void notifier_check_armena(const struct notifier *notifier, const struct doorbell *doorbell);
bool notifier_send(struct notifier *notifier, enum event_type type);

/* l2.c */
void l2_tx_doorbell(const struct doorbell *doorbell);
void l2_rx_doorbell(const struct doorbell *doorbell);
void l2_receive(const u8 *frame, size_t length);
void l2_link_changed(void);
void stats_publish(const struct stats *stats);

/* doorbell.c */
extern const char *const doorbell_names[DB_TYPES];
void doorbell_write(u64 offset, unsigned int size, u64 value);
bool doorbell_from(const struct doorbell *doorbell, u32 page);

/* cmdq.c and command_table.c */
extern const struct command commands[OPCODES];
extern const char command_header_layout[], tlv_layout[], cc_extension_layout[];
const char *command_layout(const struct command_header *header);
void cmdq_mailbox_write(u32 offset, u32 value);
void cmdq_trigger(void);
void creq_post(struct creq_entry entry);

/* fault.c */
enum fault { NO_FAULT, FAULT_FAIL, FAULT_DROP, FAULT_HOLD };

extern const struct nic_command fault_commands[];
enum fault fault_for_command(u8 opcode);
enum fault fault_for_hwrm(const struct hwrm_command *command);
void fault_hold(struct creq_entry reply);
void fault_forget_held(void);

/* func.c */
enum status initialize_fw(struct call *call);
enum status deinitialize_fw(struct call *call);
enum status query_func(struct call *call);
enum status query_version(struct call *call);
enum status set_func_resources(struct call *call);
enum status read_context(struct call *call);
enum status modify_cc(struct call *call);
enum status query_cc(struct call *call);
enum status query_stats(struct call *call);
enum status query_stats_ext(struct call *call);
void update_roce_stats(void);

/* address.c */
enum status add_gid(struct call *call);
enum status modify_gid(struct call *call);
enum status delete_gid(struct call *call);
enum status create_ah(struct call *call);
enum status destroy_ah(struct call *call);
bool path_set_source(struct roce_path *path, u32 gid_index);
bool path_set_network(struct roce_path *path, enum network network, const u8 *dgid);
bool owns_address(struct roce_engine *engine, const struct roce_path *path);

/* key.c */
enum status allocate_key(struct call *call);
enum status deallocate_key(struct call *call);
enum status register_mr(struct call *call);
enum status deregister_mr(struct call *call);
bool key_exists(u32 key);
enum roce_status key_local_operation(struct roce_qp *roce, const struct roce_wr *wr);
bool key_remote_invalidate(struct roce_qp *roce, u32 key);
bool key_check(struct roce_qp *roce, const struct roce_sge *at, enum roce_access access);
bool key_read(struct roce_qp *roce, const struct roce_sge *at, enum roce_access access, void *to);
bool key_write(struct roce_qp *roce, const struct roce_sge *at, enum roce_access access,
	       const void *from);

/* cq.c */
enum status create_cq(struct call *call);
enum status resize_cq(struct call *call);
enum status destroy_cq(struct call *call);
void cq_doorbell(const struct doorbell *doorbell);
bool cq_post(struct cq *cq, enum cqe_type type, struct cqe *cqe, bool solicited);

/* qp.c and qp_modify.c */
enum status create_qp(struct call *call);
enum status destroy_qp(struct call *call);
enum status query_qp(struct call *call);
enum status modify_qp(struct call *call);
void qp_complete(struct qp *qp, struct cq *cq, enum cqe_type type, struct cqe *cqe, bool solicited);
void qp_defer(struct qp *qp);
bool qp_run_deferred(void);
void qp_fail(struct qp *qp);
void qp_event(struct roce_qp *roce, enum roce_event event);

/* send.c */
void sq_doorbell(const struct doorbell *doorbell);
u64 sq_bytes(const struct qp *qp);
bool sq_next(struct roce_qp *roce, struct roce_wr *wr);
void sq_done(struct roce_qp *roce, const struct roce_wr *wr, enum roce_status status);
void sq_post_owed_cqe(struct qp *qp);

/* recv.c */
enum status create_srq(struct call *call);
enum status query_srq(struct call *call);
enum status destroy_srq(struct call *call);
void rq_doorbell(const struct doorbell *doorbell);
void srq_doorbell(const struct doorbell *doorbell);
bool rq_next(struct roce_qp *roce, struct roce_recv *recv);
void rq_done(struct roce_qp *roce, const struct roce_wc *wc);

/* wqe.c */
struct wqe_format {
	const char *name;
	enum roce_opcode opcode;
	const char *layout;
};

const struct wqe_format *wqe_format(u8 type);
unsigned int wqe_sges(const struct wqe *wqe);
unsigned int wqe_copy_sges(const struct wqe *wqe, struct roce_sge *to);
void trace_wqe(const struct wqe *wqe, const char *queue_type, u32 queue, u32 index);

#endif
