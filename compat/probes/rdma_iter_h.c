// SPDX-License-Identifier: GPL-2.0
#if !__has_include("rdma/iter.h")
#error "The block iterator is still in ib_verbs.h"
#endif
