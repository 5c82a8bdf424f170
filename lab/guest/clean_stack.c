// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded in guests that run the in-tree bnxt_re, and never under our driver.
 *
 * rdma-core 56.1's provider leaves part of its create-QP request uninitialised, and 7.3's in-tree
 * driver refuses the request if comp_mask has unknown bits. So whether rping starts depends on
 * what was on the stack. Zeroing the stack first makes the in-tree driver a steady reference.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <string.h>

static void zero_stack(void)
{
	char below[16384];

	explicit_bzero(below, sizeof(below));
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	/* Python loads the library privately, where RTLD_NEXT does not look. */
	void *library = dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD);
	typeof(ibv_create_qp) *create_qp = dlsym(library, __func__);

	zero_stack();
	return create_qp(pd, attr);
}
