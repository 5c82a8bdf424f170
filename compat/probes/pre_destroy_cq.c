// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

static_assert(sizeof_field(const struct ib_device_ops, pre_destroy_cq));
