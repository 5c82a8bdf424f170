// SPDX-License-Identifier: GPL-2.0
/* If this passes, a wrong prototype goes unnoticed and every probe would pass. */
#include <linux/types.h>

static const u32 narrow = 1;
const u64 *const probe = &narrow;
