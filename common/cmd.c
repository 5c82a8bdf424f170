// SPDX-License-Identifier: GPL-2.0
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/export.h>
#include <linux/ktime.h>
#include <linux/slab.h>

#include "cmd.h"

/* The Ethernet driver can take the interrupt away at any time, so sleepers also poll. */
#define AUXRDMA_CMD_POLL_MS	10

struct auxrdma_cmd_waiter {
	struct completion done;
	void *reply;
	int err;
};

struct auxrdma_cmd_slot {
	/* NULL in a busy slot when the caller gave up or never waited. */
	struct auxrdma_cmd_waiter *waiter;
	u16 cookie;
	bool busy;
	bool hurried;
};

/* @timeout is for sleeping callers, in jiffies. */
int auxrdma_cmdq_init(struct auxrdma_cmdq *queue, const struct auxrdma_cmd_ops *ops,
		      unsigned long timeout)
{
	queue->ops = ops;
	queue->timeout = timeout;
	sema_init(&queue->sleepers, ops->sleepers);
	spin_lock_init(&queue->lock);
	queue->slots = kcalloc(ops->slots, sizeof(*queue->slots), GFP_KERNEL);
	return queue->slots ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_GPL(auxrdma_cmdq_init);

void auxrdma_cmdq_destroy(struct auxrdma_cmdq *queue)
{
	kfree(queue->slots);
}
EXPORT_SYMBOL_GPL(auxrdma_cmdq_destroy);

static void auxrdma_cmd_wake(struct auxrdma_cmd_slot *slot, int err)
{
	slot->waiter->err = err;
	complete(&slot->waiter->done);
	slot->waiter = NULL;
}

/* Fails the commands in flight, and all later ones, with -ENODEV. */
void auxrdma_cmdq_kill(struct auxrdma_cmdq *queue)
{
	u32 i;

	guard(spinlock_irqsave)(&queue->lock);
	queue->dead = true;
	for (i = 0; i < queue->ops->slots; i++)
		if (queue->slots[i].waiter)
			auxrdma_cmd_wake(&queue->slots[i], -ENODEV);
}
EXPORT_SYMBOL_GPL(auxrdma_cmdq_kill);

static struct auxrdma_cmd_slot *auxrdma_cmd_start(struct auxrdma_cmdq *queue, void *request,
						  struct auxrdma_cmd_waiter *waiter, bool spinning)
{
	const struct auxrdma_cmd_ops *ops = queue->ops;
	bool hurried = spinning || !waiter;
	u32 tries;

	guard(spinlock_irqsave)(&queue->lock);
	if (queue->dead)
		return ERR_PTR(-ENODEV);
	if (hurried && queue->hurried == ops->slots - ops->sleepers)
		return ERR_PTR(-EBUSY);

	for (tries = 0; tries < ops->slots; tries++) {
		u16 cookie = queue->next_cookie++ & (ops->cookies - 1);
		struct auxrdma_cmd_slot *slot = &queue->slots[cookie & (ops->slots - 1)];

		if (slot->busy)
			continue;
		*slot = (struct auxrdma_cmd_slot){ waiter, cookie, true, hurried };
		queue->hurried += hurried;
		ops->submit(queue, request, cookie, spinning);
		return slot;
	}
	return ERR_PTR(-EBUSY);
}

/* Each reply starts the time anew, for as many as can have been ahead of this command. */
static void auxrdma_cmd_sleep(struct auxrdma_cmdq *queue, struct completion *done)
{
	u32 first = READ_ONCE(queue->replies), seen = first;
	unsigned long deadline = jiffies + queue->timeout;

	while (!wait_for_completion_timeout(done, msecs_to_jiffies(AUXRDMA_CMD_POLL_MS))) {
		queue->ops->poll(queue);
		if (seen != READ_ONCE(queue->replies) && seen - first < queue->ops->slots) {
			seen = READ_ONCE(queue->replies);
			deadline = jiffies + queue->timeout;
		}
		if (time_after(jiffies, deadline))
			break;
	}
}

/* Jiffies may stand still here, since the caller can have interrupts off. */
static void auxrdma_cmd_spin(struct auxrdma_cmdq *queue, struct completion *done)
{
	ktime_t deadline = ktime_add_us(ktime_get(), queue->ops->spin_us);

	do {
		udelay(1);
		queue->ops->poll(queue);
	} while (!completion_done(done) && ktime_before(ktime_get(), deadline));
}

static int auxrdma_cmd_exchange(struct auxrdma_cmdq *queue, void *request, void *reply,
				bool can_sleep)
{
	struct auxrdma_cmd_waiter waiter = { .reply = reply, .err = -ETIMEDOUT };
	struct auxrdma_cmd_slot *slot;

	init_completion(&waiter.done);
	slot = auxrdma_cmd_start(queue, request, &waiter, !can_sleep);
	if (IS_ERR(slot))
		return PTR_ERR(slot);

	if (can_sleep)
		auxrdma_cmd_sleep(queue, &waiter.done);
	else
		auxrdma_cmd_spin(queue, &waiter.done);

	/* After a time-out the slot stays busy, so that a late reply finds no new owner. */
	guard(spinlock_irqsave)(&queue->lock);
	if (slot->waiter == &waiter)
		slot->waiter = NULL;
	return waiter.err;
}

/*
 * Returns 0 with the card's @reply, whatever its status. A spinning caller gives
 * up long before firmware counts as silent, so its -ETIMEDOUT leaves the queue alive.
 */
int auxrdma_cmd_run(struct auxrdma_cmdq *queue, void *request, void *reply, bool can_sleep)
{
	int err;

	if (!can_sleep)
		return auxrdma_cmd_exchange(queue, request, reply, false);

	/* Bounded: each holder finishes or kills the queue within the time-out. */
	down(&queue->sleepers);
	err = auxrdma_cmd_exchange(queue, request, reply, true);
	if (err == -ETIMEDOUT)
		queue->ops->silent(queue);
	up(&queue->sleepers);
	return err;
}
EXPORT_SYMBOL_GPL(auxrdma_cmd_run);

/* Sends @request from any context and does not wait. */
int auxrdma_cmd_post(struct auxrdma_cmdq *queue, void *request)
{
	return PTR_ERR_OR_ZERO(auxrdma_cmd_start(queue, request, NULL, false));
}
EXPORT_SYMBOL_GPL(auxrdma_cmd_post);

enum auxrdma_reply_fate auxrdma_cmd_complete(struct auxrdma_cmdq *queue, u16 cookie,
					     const void *reply)
{
	struct auxrdma_cmd_slot *slot = &queue->slots[cookie & (queue->ops->slots - 1)];

	guard(spinlock_irqsave)(&queue->lock);
	if (!slot->busy || slot->cookie != cookie)
		return AUXRDMA_REPLY_UNKNOWN;

	slot->busy = false;
	queue->hurried -= slot->hurried;
	WRITE_ONCE(queue->replies, queue->replies + 1);
	if (!slot->waiter)
		return AUXRDMA_REPLY_ORPHANED;
	memcpy(slot->waiter->reply, reply, queue->ops->reply_size);
	auxrdma_cmd_wake(slot, 0);
	return AUXRDMA_REPLY_DELIVERED;
}
EXPORT_SYMBOL_GPL(auxrdma_cmd_complete);
