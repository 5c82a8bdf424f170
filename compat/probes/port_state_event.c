// SPDX-License-Identifier: GPL-2.0
/* ib_core began to watch the netdev's link when it got this function. */
#include <rdma/ib_verbs.h>

static_assert(sizeof(&ib_dispatch_port_state_event));
