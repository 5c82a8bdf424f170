// SPDX-License-Identifier: GPL-2.0
/* If this fails, the kernel's build system is broken and no other probe means anything. */
#include <linux/types.h>

const u32 probe = 1;
