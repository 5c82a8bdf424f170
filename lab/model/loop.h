/* SPDX-License-Identifier: GPL-2.0 */
/* The one event loop. */
#ifndef LOOP_H
#define LOOP_H

#include <poll.h>

#include "base.h"

/* The owner changes fd (negative: idle) and events at will. */
struct watch {
	int fd;
	short events;
	void (*ready)(struct watch *watch);
};

void loop_add(struct watch *watch);

/* Monotonic nanoseconds. */
u64 loop_now(void);

/*
 * Runs until loop_stop(), SIGTERM or SIGINT. @timers is called before each
 * sleep and returns the time at which to end it, or NEVER.
 */
void loop_run(u64 (*timers)(void));
void loop_stop(void);

/* A Unix socket of @type, bound to @path; a stream socket listens already. */
int unix_bind(const char *path, int type);
bool unix_connect(int fd, const char *path);

#endif
