// SPDX-License-Identifier: GPL-2.0
#if !__has_include("linux/bnxt/ulp.h")
#error "bnxt_en's interface is private"
#endif
