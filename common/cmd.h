/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware commands in flight: who waits for which cookie, and for how long. */
#ifndef AUXRDMA_CMD_H
#define AUXRDMA_CMD_H

#include <linux/semaphore.h>
#include <linux/spinlock.h>

struct auxrdma_cmdq;
struct auxrdma_cmd_slot;

struct auxrdma_cmd_ops {
	/* Hands @request to the card. Runs under the queue's lock. */
	void (*submit)(struct auxrdma_cmdq *queue, void *request, u16 cookie, bool spinning);
	/* Looks for replies without an interrupt. Runs in any context, with no lock held. */
	void (*poll)(struct auxrdma_cmdq *queue);
	/* Firmware let a sleeping command time out. Must call auxrdma_cmdq_kill(). */
	void (*silent)(struct auxrdma_cmdq *queue);

	/* Both are powers of two. Cookie bits above the slot number are a generation. */
	u32 slots;
	u32 cookies;
	/* Slots kept for sleeping callers; the rest are for those that spin or do not wait. */
	u32 sleepers;
	u32 reply_size;
	u32 spin_us;
};

struct auxrdma_cmdq {
	const struct auxrdma_cmd_ops *ops;
	unsigned long timeout;
	struct semaphore sleepers;
	/* Protects the members below, and the driver's ring during submit. */
	spinlock_t lock;
	struct auxrdma_cmd_slot *slots;
	/* Busy slots that no sleeping caller took. */
	u32 hurried;
	u32 replies;
	u16 next_cookie;
	bool dead;
};

enum auxrdma_reply_fate {
	AUXRDMA_REPLY_DELIVERED,
	/* Nobody waits for it: undo whatever the command created. */
	AUXRDMA_REPLY_ORPHANED,
	AUXRDMA_REPLY_UNKNOWN,
};

int auxrdma_cmdq_init(struct auxrdma_cmdq *queue, const struct auxrdma_cmd_ops *ops,
		      unsigned long timeout);
void auxrdma_cmdq_destroy(struct auxrdma_cmdq *queue);
void auxrdma_cmdq_kill(struct auxrdma_cmdq *queue);

int auxrdma_cmd_run(struct auxrdma_cmdq *queue, void *request, void *reply, bool can_sleep);
int auxrdma_cmd_post(struct auxrdma_cmdq *queue, void *request);
enum auxrdma_reply_fate auxrdma_cmd_complete(struct auxrdma_cmdq *queue, u16 cookie,
					     const void *reply);

#endif
