// SPDX-License-Identifier: GPL-2.0
/*
 * Neither counter names nor verbs can be probed, and DKMS moves the in-tree module away.
 * Of the kernels that we support, those whose irdma knows SRQs have the changed ones.
 */
#include <rdma/irdma-abi.h>

const int probe = IRDMA_MEMREG_TYPE_SRQ;
