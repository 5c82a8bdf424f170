// SPDX-License-Identifier: GPL-2.0
/*
 * The names themselves cannot be probed, and DKMS moves the in-tree module away.
 * Of the kernels whose bnxt_en we can bind to, those with this flag have the new ones.
 */
#include <rdma/bnxt_re-abi.h>

const int probe = BNXT_RE_UCNTX_CMASK_QP_RATE_LIMIT_ENABLED;
