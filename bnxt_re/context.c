// SPDX-License-Identifier: GPL-2.0
/* What separates consumers: user contexts, doorbell pages and protection domains. */
#include <rdma/bnxt_re-abi.h>

#include "bnxt_re.h"

static void bnxt_re_negotiate(struct bnxt_re_ucontext *user, u64 asked,
			      struct bnxt_re_uctx_resp *reply)
{
	struct bnxt_re_dev *dev = bnxt_re_dev(user->ib.device);

	user->exact_depths = asked & BNXT_RE_COMP_MASK_REQ_UCNTX_POW2_SUPPORT;
	*reply = (struct bnxt_re_uctx_resp){
		.dev_id = dev->base.pdev->devfn,
		.max_qp = dev->base.limits.max_qp,
		.pg_size = PAGE_SIZE,
		.cqe_sz = sizeof(struct bnxt_re_cqe),
		.max_cqd = dev->base.limits.max_cqe,
		.comp_mask = BNXT_RE_UCNTX_CMASK_HAVE_CCTX,
		.chip_id0 = dev->parent->chip,
		.mode = BNXT_QPLIB_WQE_MODE_STATIC,
	};
	if (user->exact_depths)
		reply->comp_mask |= BNXT_RE_UCNTX_CMASK_POW2_DISABLED;
	if (asked & BNXT_RE_COMP_MASK_REQ_UCNTX_VAR_WQE_SUPPORT)
		reply->comp_mask |= BNXT_RE_UCNTX_CMASK_HAVE_MODE;
	if (dev->has.msn_table)
		reply->comp_mask |= BNXT_RE_UCNTX_CMASK_MSN_TABLE_ENABLED;
}

int bnxt_re_alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	struct bnxt_re_ucontext *user = container_of(context, struct bnxt_re_ucontext, ib);
	struct bnxt_re_uctx_resp reply;
	struct bnxt_re_uctx_req request;
	int err;

	/* Old providers send no request. A bit that we do not answer is an offer declined. */
	err = auxrdma_read_udata(udata, &request, sizeof(request), 0);
	if (err)
		return err;
	bnxt_re_negotiate(user, request.comp_mask, &reply);
	err = auxrdma_write_udata(udata, &reply, sizeof(reply), offsetof(typeof(reply), rsvd));
	if (err)
		return err;

	mutex_init(&user->lock);
	user->shared = auxrdma_map_memory(context, 0);
	return PTR_ERR_OR_ZERO(user->shared);
}

/* By now nothing maps the doorbell page, so another process can have it. */
void bnxt_re_dealloc_ucontext(struct ib_ucontext *context)
{
	struct bnxt_re_ucontext *user = container_of(context, struct bnxt_re_ucontext, ib);

	auxrdma_map_remove(user->shared);
	auxrdma_map_remove(user->doorbell);
	if (user->doorbell)
		ida_free(&bnxt_re_dev(context->device)->doorbell_pages, user->doorbell_page);
}

/*
 * The number of the page that rings @user's queues; 0 for the kernel's. It is taken
 * on first use, so that a process that only looks at the device needs none.
 */
int bnxt_re_doorbell_page(struct bnxt_re_ucontext *user)
{
	struct auxrdma_map *map;
	struct bnxt_re_dev *dev;
	int page;

	if (!user)
		return 0;
	dev = bnxt_re_dev(user->ib.device);

	guard(mutex)(&user->lock);
	if (user->doorbell)
		return user->doorbell_page;

	page = ida_alloc_range(&dev->doorbell_pages, 1, dev->ndoorbell_pages - 1, GFP_KERNEL);
	if (page < 0)
		return -ENOMEM;
	map = auxrdma_map_registers(&user->ib,
				    pci_resource_start(dev->base.pdev, BNXT_RE_DOORBELL_BAR) +
				    dev->parent->doorbell_offset + page * PAGE_SIZE);
	if (IS_ERR(map)) {
		ida_free(&dev->doorbell_pages, page);
		return PTR_ERR(map);
	}
	user->doorbell = map;
	user->doorbell_page = page;
	return page;
}

/* The provider works out each ring's depth for itself, so this rounding is ABI. */
u32 bnxt_re_user_depth(const struct bnxt_re_ucontext *user, u32 depth, u32 most)
{
	if (!user || user->exact_depths)
		return depth;
	return min_t(u32, roundup_pow_of_two(depth), most);
}

static int bnxt_re_reply_pd(struct bnxt_re_pd *pd, struct ib_udata *udata)
{
	struct bnxt_re_ucontext *user = bnxt_re_caller(udata);
	int page = bnxt_re_doorbell_page(user);
	struct bnxt_re_pd_resp reply = { .pdid = pd->id, .dpi = page };

	if (page < 0)
		return page;
	reply.dbr = auxrdma_map_offset(user->doorbell);
	return auxrdma_write_udata(udata, &reply, sizeof(reply), sizeof(reply));
}

int bnxt_re_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct bnxt_re_dev *dev = bnxt_re_dev(ibpd->device);
	struct bnxt_re_pd *pd = bnxt_re_pd(ibpd);
	int id, err;

	id = ida_alloc_max(&dev->pds, dev->base.limits.max_pd - 1, GFP_KERNEL);
	if (id < 0)
		return -ENOMEM;
	pd->id = id;

	err = udata ? bnxt_re_reply_pd(pd, udata) : 0;
	if (err) {
		ida_free(&dev->pds, id);
		return err;
	}
	auxrdma_gauge_up(&dev->counters.gauges[BNXT_RE_PDS]);
	return 0;
}

int bnxt_re_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct bnxt_re_dev *dev = bnxt_re_dev(ibpd->device);

	ida_free(&dev->pds, bnxt_re_pd(ibpd)->id);
	auxrdma_gauge_down(&dev->counters.gauges[BNXT_RE_PDS]);
	return 0;
}
