// SPDX-License-Identifier: GPL-2.0
/* ib_core began to watch the netdev's link when it got this function. */
#include <rdma/ib_verbs.h>

typeof(ib_dispatch_port_state_event) *const probe = ib_dispatch_port_state_event;
