// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into verbs programs that run on the in-tree ocrdma, which cannot make a QP on a
 * process's first PD. With SPARE_AH set, each address handle is also the second of its kind.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <stdlib.h>

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	typeof(ibv_alloc_pd) *real = dlsym(RTLD_NEXT, __func__);

	return real(context) ? real(context) : NULL;
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	typeof(ibv_create_ah) *real = dlsym(RTLD_NEXT, __func__);

	return !getenv("SPARE_AH") || real(pd, attr) ? real(pd, attr) : NULL;
}
