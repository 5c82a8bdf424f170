// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

static_assert(__same_type(((const struct ib_device_ops *)NULL)->reg_user_mr,
			  struct ib_mr *(*)(struct ib_pd *, u64, u64, u64, int, struct ib_dmah *,
					    struct ib_udata *)));
