// SPDX-License-Identifier: GPL-2.0
/*
 * The work scheduler: a root, a node for the VSI, and a leaf for each traffic
 * class. A leaf gets a queue set, which must join the port's tree before use.
 */
#include "pe.h"

#define ROOT_NODE	0
#define LEAF_DEPTH	2

struct work_node {
	u32 parent;
	u32 depth;
	u32 children;
	u32 qset;		/* of a leaf */
};

static u32 add_node(struct cqp_call *call, u32 id)
{
	const u8 *command = call->command;
	struct work_node *parent = table_get(&pe.nodes, get(command, NODE_PARENT)), *node;
	bool leaf = get(command, NODE_IS_LEAF);
	u32 depth = parent ? parent->depth + 1 : 0;
	struct qset *qset;

	if (breaks(RULE_IN_USE, table_get(&pe.nodes, id) && !pe_excused(), "node %u exists", id) ||
	    table_get(&pe.nodes, id) ||
	    breaks(RULE_SCHEDULER_TREE, !parent != (id == ROOT_NODE) || depth > LEAF_DEPTH ||
		   leaf != (depth == LEAF_DEPTH), "%s %u under node %llu",
		   leaf ? "leaf" : "node", id, get(command, NODE_PARENT)) ||
	    breaks(RULE_QSET, leaf && get(command, NODE_ENABLE),
		   "leaf %u is enabled before it has a queue set", id))
		return CQP_REFUSED;
	node = table_put(&pe.nodes, sizeof(*node), id);
	*node = (struct work_node){ get(command, NODE_PARENT), depth };
	if (parent)
		parent->children++;
	if (leaf) {
		qset = table_add(&pe.qsets, sizeof(*qset), &node->qset);
		qset->tc = get(command, NODE_TC);
		call->result = node->qset;
	}
	return CQP_OK;
}

static u32 modify_node(const u8 *command, const struct work_node *node)
{
	struct qset *qset = table_get(&pe.qsets, node->qset);
	bool enable = get(command, NODE_ENABLE);

	if (!qset)
		return CQP_OK;
	if (breaks(RULE_QSET, enable && tree_qset_class(node->qset) != (int)qset->tc,
		   "queue set %u is not in class %u of the port's tree", node->qset, qset->tc))
		return CQP_REFUSED;
	qset->enabled = enable;
	return CQP_OK;
}

static u32 delete_node(const struct work_node *node, u32 id)
{
	struct work_node *parent = table_get(&pe.nodes, node->parent);

	if (breaks(RULE_SCHEDULER_TREE, node->children && !pe_excused(),
		   "node %u has children", id) ||
	    node->children)
		return CQP_REFUSED;
	if (id != ROOT_NODE)
		parent->children--;
	table_remove(&pe.qsets, node->qset);
	table_remove(&pe.nodes, id);
	return CQP_OK;
}

u32 scheduler_node(struct cqp_call *call)
{
	const u8 *command = call->command;
	u32 id = get(command, NODE_ID), operation = get(command, NODE_OPERATION);
	struct work_node *node;

	if (breaks(RULE_PARAMETER, operation > NODE_DELETE ||
		   (operation != NODE_DELETE && (!get(command, NODE_WEIGHT) ||
						 get(command, NODE_VSI) != VSI_NUMBER)),
		   "operation %u on node %u, with weight %llu for VSI %llu", operation, id,
		   get(command, NODE_WEIGHT), get(command, NODE_VSI)))
		return CQP_REFUSED;
	if (operation == NODE_ADD)
		return add_node(call, id);
	node = pe_find(&pe.nodes, id, "scheduler node");
	if (!node)
		return CQP_REFUSED;
	return operation == NODE_MODIFY ? modify_node(command, node) : delete_node(node, id);
}

void scheduler_qset_removed(u32 handle)
{
	struct qset *qset = table_get(&pe.qsets, handle);

	if (qset)
		qset->enabled = false;
}
