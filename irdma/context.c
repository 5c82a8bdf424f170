// SPDX-License-Identifier: GPL-2.0
/* What separates consumers: user contexts and protection domains. */
#include <rdma/irdma-abi.h>

#include "irdma.h"

/* The provider's names for the E810, and for what its kind of card can do. */
#define IRDMA_ABI_GENERATION		2
#define IRDMA_ABI_HAS_RTS_EVENT		BIT(0)
#define IRDMA_ABI_HAS_CQ_RESIZE		BIT(1)

int irdma_alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	struct irdma_ucontext *user = container_of(context, struct irdma_ucontext, ib);
	struct auxrdma_dev *dev = auxrdma_dev(context->device);
	struct irdma_alloc_ucontext_resp reply = {
		.kernel_ver = IRDMA_ABI_VER,
		.feature_flags = IRDMA_ABI_HAS_RTS_EVENT | IRDMA_ABI_HAS_CQ_RESIZE,
		.max_hw_wq_frags = IRDMA_MAX_SGE,
		.max_hw_read_sges = IRDMA_MAX_SGE,
		.max_hw_inline = IRDMA_MAX_INLINE,
		.max_hw_rq_quanta = IRDMA_MAX_QUANTA,
		.max_hw_wq_quanta = IRDMA_MAX_QUANTA,
		.min_hw_cq_size = 1,
		/* The provider allows one less. */
		.max_hw_cq_size = dev->limits.max_cqe + 1,
		.max_hw_sq_chunk = IRDMA_CHUNK_QUANTA,
		.hw_rev = IRDMA_ABI_GENERATION,
		.comp_mask = IRDMA_ALLOC_UCTX_USE_RAW_ATTR | IRDMA_ALLOC_UCTX_MIN_HW_WQ_SIZE,
		.min_hw_wq_size = IRDMA_MIN_WQES,
	};
	struct irdma_alloc_ucontext_req request;
	int err;

	/* A bit that we do not answer is an offer declined. */
	err = auxrdma_read_udata(udata, &request, sizeof(request), 0);
	if (err)
		return err;
	if (request.userspace_ver != IRDMA_ABI_VER ||
	    !(request.comp_mask & IRDMA_ALLOC_UCTX_USE_RAW_ATTR)) {
		ibdev_warn_ratelimited(&dev->ib,
				       "%s uses a provider that is too old: update rdma-core\n",
				       current->comm);
		return -EOPNOTSUPP;
	}

	xa_init(&user->rings);
	user->doorbells = auxrdma_map_registers(context, pci_resource_start(dev->pdev, 0) +
							 IRDMA_USER_DOORBELLS);
	if (IS_ERR(user->doorbells))
		return PTR_ERR(user->doorbells);
	reply.db_mmap_key = auxrdma_map_offset(user->doorbells);
	err = auxrdma_write_udata(udata, &reply, sizeof(reply),
				  offsetofend(typeof(reply), comp_mask));
	if (err)
		auxrdma_map_remove(user->doorbells);
	return err;
}

void irdma_dealloc_ucontext(struct ib_ucontext *context)
{
	auxrdma_map_remove(container_of(context, struct irdma_ucontext, ib)->doorbells);
}

int irdma_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct irdma_dev *dev = irdma_dev(ibpd->device);
	struct irdma_alloc_pd_resp reply = {};
	struct irdma_pd *pd = irdma_pd(ibpd);
	int err;

	err = auxrdma_id_take(&dev->pd_ids, &pd->id, GFP_KERNEL);
	if (err || !udata)
		return err;

	reply.pd_id = pd->id;
	err = auxrdma_write_udata(udata, &reply, sizeof(reply), sizeof(reply.pd_id));
	if (err)
		auxrdma_id_return(&dev->pd_ids, pd->id);
	return err;
}

int irdma_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct irdma_dev *dev = irdma_dev(ibpd->device);

	irdma_addresses_forget(dev, irdma_pd(ibpd)->id);
	auxrdma_id_return(&dev->pd_ids, irdma_pd(ibpd)->id);
	return 0;
}
