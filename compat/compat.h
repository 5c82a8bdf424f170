/* SPDX-License-Identifier: GPL-2.0 */
/* Makes every supported kernel look like the newest. Each HAVE_ is a file in compat/probes. */
#ifndef AUXRDMA_COMPAT_H
#define AUXRDMA_COMPAT_H

#include "generated/config.h"

#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#ifdef HAVE_RDMA_ITER_H
#include <rdma/iter.h>
#endif

#ifndef HAVE_UMEM_GET_VA
#define ib_umem_get_va	ib_umem_get
#endif

#define COMPAT_CORE_REPORTS_LINK	__is_defined(HAVE_PORT_STATE_EVENT)

/* The in-tree bnxt_re renamed counters and sysfs values, which no header shows. See the probe. */
#define COMPAT_BNXT_RE_OLD_NAMES	(!__is_defined(HAVE_BNXT_RE_NEW_NAMES))

/* The in-tree irdma renamed counters and withdrew the E810's memory windows. See the probe. */
#define COMPAT_IRDMA_OLD_NAMES		(!__is_defined(HAVE_IRDMA_THIRD_GENERATION))
#define COMPAT_IRDMA_WINDOWS		(!__is_defined(HAVE_IRDMA_THIRD_GENERATION))

#endif
