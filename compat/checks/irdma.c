// SPDX-License-Identifier: GPL-2.0
/* Compiles only if iidc/ice_abi.h can reach all that it needs of the target kernel's ice. */
#if __has_include("linux/net/intel/iidc_rdma_ice.h")
#define HAVE_IIDC_RDMA_H
#endif

/* ice hides the RDMA capability of a kernel built without the in-tree driver. */
#if !IS_ENABLED(CONFIG_ICE) || !IS_ENABLED(CONFIG_INFINIBAND_IRDMA)
#error "it needs a kernel configured with ice and irdma"
#endif

#include "iidc/ice_abi.h"

#if !IS_ENABLED(CONFIG_64BIT) || PAGE_SHIFT != 12
#error "it needs a 64-bit kernel with 4 KiB pages"
#endif
