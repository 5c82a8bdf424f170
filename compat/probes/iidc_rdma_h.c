// SPDX-License-Identifier: GPL-2.0
#if !__has_include("linux/net/intel/iidc_rdma_ice.h")
#error "ice's handle is private"
#endif
