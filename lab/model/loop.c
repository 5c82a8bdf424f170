// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "loop.h"

#define MAX_WATCHES	16
#define NS_PER_SECOND	1000000000ull

static struct watch *watches[MAX_WATCHES];
static unsigned int watch_count;
static bool stopped;

static void signalled(struct watch *watch)
{
	loop_stop();
}

/* Blocks the signals before any socket appears, so that none can cut a start short. */
static void watch_signals(void)
{
	static struct watch watch = { .events = POLLIN, .ready = signalled };
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);
	watch.fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (watch.fd < 0)
		die("signalfd");
	watches[watch_count++] = &watch;
}

void loop_add(struct watch *watch)
{
	if (!watch_count)
		watch_signals();
	if (watch_count == MAX_WATCHES)
		abort();
	watches[watch_count++] = watch;
}

u64 loop_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void loop_stop(void)
{
	stopped = true;
}

void loop_run(u64 (*timers)(void))
{
	while (!stopped) {
		u64 deadline = timers(), now = loop_now();
		u64 wait = deadline > now ? deadline - now : 0;
		struct timespec timeout = { wait / NS_PER_SECOND, wait % NS_PER_SECOND };
		unsigned int count = watch_count;
		struct pollfd fds[MAX_WATCHES];

		for (unsigned int i = 0; i < count; i++)
			fds[i] = (struct pollfd){ watches[i]->fd, watches[i]->events };
		if (ppoll(fds, count, deadline == NEVER ? NULL : &timeout, NULL) < 0 &&
		    errno != EINTR)
			die("poll");
		for (unsigned int i = 0; i < count; i++)
			if (fds[i].revents && fds[i].fd == watches[i]->fd)
				watches[i]->ready(watches[i]);
	}
}

static struct sockaddr_un unix_address(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (strlen(path) >= sizeof(address.sun_path)) {
		errno = ENAMETOOLONG;
		die("%s", path);
	}
	memcpy(address.sun_path, path, strlen(path));
	return address;
}

int unix_bind(const char *path, int type)
{
	int fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = unix_address(path);

	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
	    (type == SOCK_STREAM && listen(fd, 4)))
		die("%s", path);
	return fd;
}

bool unix_connect(int fd, const char *path)
{
	struct sockaddr_un address = unix_address(path);

	return !connect(fd, (struct sockaddr *)&address, sizeof(address));
}
