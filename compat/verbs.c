// SPDX-License-Identifier: GPL-2.0
/* The verbs whose names or prototypes differ between kernels. */
#include "common/cq.h"
#include "common/user.h"

#ifdef HAVE_MR_DMA_HANDLE
static struct ib_mr *compat_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova,
					int access, struct ib_dmah *dmah, struct ib_udata *udata)
{
	if (dmah)
		return ERR_PTR(-EOPNOTSUPP);
	return auxrdma_reg_user_mr(pd, start, length, iova, access, udata);
}

static struct ib_mr *compat_reg_dmabuf_mr(struct ib_pd *pd, u64 offset, u64 length, u64 iova,
					  int fd, int access, struct ib_dmah *dmah,
					  struct uverbs_attr_bundle *attrs)
{
	if (dmah)
		return ERR_PTR(-EOPNOTSUPP);
	return auxrdma_reg_dmabuf_mr(pd, offset, length, iova, fd, access, attrs);
}
#else
#define compat_reg_user_mr	auxrdma_reg_user_mr
#define compat_reg_dmabuf_mr	auxrdma_reg_dmabuf_mr
#endif

static int compat_resize_user_cq(struct ib_cq *cq, unsigned int cqe, struct ib_udata *udata)
{
	return auxrdma_dev(cq->device)->hooks->resize_user_cq(cq, cqe, udata);
}

#ifndef HAVE_RESIZE_USER_CQ
static int compat_resize_cq(struct ib_cq *cq, int cqe, struct ib_udata *udata)
{
	if (!udata)
		return -EOPNOTSUPP;
	return cqe < 0 ? -EINVAL : compat_resize_user_cq(cq, cqe, udata);
}
#endif

const struct ib_device_ops auxrdma_compat_ops = {
	.reg_user_mr = compat_reg_user_mr,
	.reg_user_mr_dmabuf = compat_reg_dmabuf_mr,
#ifdef HAVE_PRE_DESTROY_CQ
	.pre_destroy_cq = auxrdma_cq_silence,
#endif
#ifdef HAVE_RESIZE_USER_CQ
	.resize_user_cq = compat_resize_user_cq,
#else
	.resize_cq = compat_resize_cq,
#endif
};
