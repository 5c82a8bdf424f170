// SPDX-License-Identifier: GPL-2.0
/* The card's work scheduler: a root, a node for the VSI, and a leaf for each class in use. */
#include "irdma.h"

enum { IRDMA_ROOT_NODE, IRDMA_VSI_NODE, IRDMA_FIRST_LEAF };

static int irdma_set_node(struct irdma_dev *dev, u32 action, u32 node, struct irdma_reply *reply)
{
	u64 header = node | FIELD_PREP(IRDMA_NODE_ACTION, action) | IRDMA_NODE_ROUND_ROBIN;
	struct irdma_node_cmd request = { .vsi = cpu_to_le16(dev->parent->vsi) };
	u32 weight = 1;

	if (node >= IRDMA_FIRST_LEAF) {
		u32 class = node - IRDMA_FIRST_LEAF;

		header |= IRDMA_NODE_LEAF | FIELD_PREP(IRDMA_NODE_PARENT, IRDMA_VSI_NODE) |
			  FIELD_PREP(IRDMA_NODE_CLASS, class);
		weight = clamp_t(u32, dev->qos.settings.bandwidth[class], 1, IRDMA_MAX_WEIGHT);
	}
	/* A leaf must not send before ice has a node for it. */
	if (node < IRDMA_FIRST_LEAF || action != IRDMA_NODE_ADD)
		header |= IRDMA_NODE_ON;
	request.header = IRDMA_HEADER(IRDMA_SET_NODE, header);
	request.weight = cpu_to_le16(weight);
	return irdma_cmd(dev, &request, reply, true);
}

static int irdma_add_leaf(struct irdma_dev *dev, struct iidc_qset *qset)
{
	u32 node = IRDMA_FIRST_LEAF + qset->class;
	struct irdma_reply reply;
	int err;

	err = irdma_set_node(dev, IRDMA_NODE_ADD, node, &reply);
	if (err)
		return err;
	qset->handle = reply.value;
	err = qset->handle > IRDMA_MAX_QSET ? -EIO : iidc_ice_add_qset(dev->parent, qset);
	if (err)
		goto delete;
	err = irdma_set_node(dev, IRDMA_NODE_MODIFY, node, NULL);
	if (!err)
		return 0;

	iidc_ice_remove_qset(dev->parent, qset);
delete:
	irdma_set_node(dev, IRDMA_NODE_DELETE, node, NULL);
	return err;
}

/* The handle of @class's Qset, which stays until irdma_sched_clear(), or an error. */
int irdma_sched_qset(struct irdma_dev *dev, u8 class)
{
	struct irdma_sched *sched = &dev->sched;
	int err;

	guard(mutex)(&sched->lock);
	for (; sched->trunk < IRDMA_FIRST_LEAF; sched->trunk++) {
		err = irdma_set_node(dev, IRDMA_NODE_ADD, sched->trunk, NULL);
		if (err)
			return err;
	}
	if (!test_bit(class, &sched->leaves)) {
		sched->qsets[class].class = class;
		err = irdma_add_leaf(dev, &sched->qsets[class]);
		if (err)
			return err;
		__set_bit(class, &sched->leaves);
	}
	return sched->qsets[class].handle;
}

/* No QP may be sending. The card and ice each log what they refuse. */
void irdma_sched_clear(struct irdma_dev *dev)
{
	struct irdma_sched *sched = &dev->sched;
	u32 class;

	guard(mutex)(&sched->lock);
	for_each_set_bit(class, &sched->leaves, IIDC_CLASSES) {
		irdma_set_node(dev, IRDMA_NODE_DELETE, IRDMA_FIRST_LEAF + class, NULL);
		/* The reset that follows a failure clears ice's tree too. */
		if (!auxrdma_dev_is_dead(&dev->base))
			iidc_ice_remove_qset(dev->parent, &sched->qsets[class]);
	}
	sched->leaves = 0;
	while (sched->trunk)
		irdma_set_node(dev, IRDMA_NODE_DELETE, --sched->trunk, NULL);
}
