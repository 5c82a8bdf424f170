// SPDX-License-Identifier: GPL-2.0
/*
 * The transmit scheduler's tree. Its leaves are the Ethernet queues and the
 * RDMA queue sets. The cable has no speed, so weights are kept and not applied.
 */
#include "pe.h"

#define LAYERS		9
#define SIBLINGS	8
#define TEIDS		4096
#define ROOT_TEID	1
#define CLASS_TEID(tc)	(2 + (tc))
#define ENTRY_TEID	CLASS_TEID(TRAFFIC_CLASSES)
#define NO_TEID		UINT32_MAX
#define LEAF_QSET	BIT(15)

enum { NODE_ROOT = 1, NODE_CLASS, NODE_GENERIC, NODE_ENTRY, NODE_LEAF };

struct element {
	u32 parent;
	u32 teid;
	u8 type;
	u8 settings[15];
};

CHECK_SIZE(element, 24);

struct node {
	struct element element;
	u32 children;
	u32 layer;
	u16 leaf;		/* a queue's number, or LEAF_QSET and a handle */
};

enum {
	GROUPS_DONE		= FIELD(2, 15, 0),
	BRANCHES		= FIELD(1, 7, 0),

	/* A buffer starts with the group; ice sends one in a command. */
	GROUP_PARENT		= FIELD(0, 31, 0),
	GROUP_SIZE		= FIELD(4, 7, 0),
	GROUP_FIRST_TEID	= FIELD(8, 31, 0),
	MOVE_TO			= FIELD(4, 31, 0),
	MOVE_TEID		= FIELD(12, 31, 0),
	LEAF_ID			= FIELD(8, 15, 0),
	LEAF_TEID		= FIELD(12, 31, 0),
	QUEUE_BASE		= FIELD(16, 56, 0),
	QUEUE_SIZE		= FIELD(16, 147, 135),
	REMOVED_ID		= FIELD(6, 15, 0),

	LIMITS_PHYSICAL_LAYERS	= FIELD(0, 15, 0),
	LIMITS_LAYERS		= FIELD(2, 15, 0),
	LAYER_SIBLINGS		= FIELD(10, 15, 0),

	CLASSES_VALID		= FIELD(0, 7, 0),
	CLASSES_PRIORITY_MAP	= FIELD(4, 31, 0),
	CLASSES_FIRST_TEID	= FIELD(32, 31, 0),
};

#define GROUP_HEADER	8
#define LIMITS_RECORD	32
#define QUEUE_UNIT	128

static struct node *node_of(u32 teid)
{
	return table_get(&pf.nodes, teid);
}

static struct node *add_node(u32 parent_teid, u8 type)
{
	struct node *parent = node_of(parent_teid), *node;
	u32 teid;

	if (!parent || parent->children == SIBLINGS ||
	    (type == NODE_LEAF) != (parent->layer == LAYERS - 2) || parent->layer == LAYERS - 1)
		return NULL;
	node = table_add(&pf.nodes, sizeof(*node), &teid);
	if (!node)
		return NULL;
	node->element = (struct element){ parent_teid, teid, type };
	node->layer = parent->layer + 1;
	parent->children++;
	return node;
}

static void remove_node(struct node *node)
{
	node_of(node->element.parent)->children--;
	table_remove(&pf.nodes, node->element.teid);
}

void tree_plant(void)
{
	struct node *root;

	table_init(&pf.nodes, CLASS_TEID(0), TEIDS);
	root = table_put(&pf.nodes, sizeof(*root), ROOT_TEID);
	root->element = (struct element){ NO_TEID, ROOT_TEID, NODE_ROOT };
	for (int tc = 0; tc < TRAFFIC_CLASSES; tc++)
		add_node(ROOT_TEID, NODE_CLASS);
	add_node(CLASS_TEID(0), NODE_ENTRY);
}

enum admin_status tree_limits(struct admin_call *call)
{
	put(call->buffer, LIMITS_PHYSICAL_LAYERS, LAYERS);
	put(call->buffer, LIMITS_LAYERS, LAYERS);
	for (int layer = 0; layer < LAYERS; layer++)
		put(call->buffer + (layer + 1) * LIMITS_RECORD, LAYER_SIBLINGS, SIBLINGS);
	return ADMIN_OK;
}

enum admin_status tree_default(struct admin_call *call)
{
	static const u32 branch[] = { ROOT_TEID, CLASS_TEID(0), ENTRY_TEID };

	if (!node_of(ENTRY_TEID))
		return ADMIN_NOT_FOUND;
	put(call->params, BRANCHES, 1);
	put(call->buffer, GROUP_SIZE, ARRAY_SIZE(branch));
	for (size_t i = 0; i < ARRAY_SIZE(branch); i++)
		memcpy(call->buffer + GROUP_HEADER + i * sizeof(struct element),
		       &node_of(branch[i])->element, sizeof(struct element));
	return ADMIN_OK;
}

enum admin_status tree_classes(struct admin_call *call)
{
	put(call->buffer, CLASSES_VALID, port_classes());
	put(call->buffer, CLASSES_PRIORITY_MAP, chip.priority_map);
	for (int tc = 0; tc < PRIORITIES; tc++)
		put(call->buffer + tc * sizeof(u32), CLASSES_FIRST_TEID,
		    port_classes() & BIT(tc) ? (u32)CLASS_TEID(tc) : NO_TEID);
	return ADMIN_OK;
}

static enum admin_status done(struct admin_call *call)
{
	put(call->params, GROUPS_DONE, 1);
	return ADMIN_OK;
}

enum admin_status tree_add(struct admin_call *call)
{
	size_t count = get(call->buffer, GROUP_SIZE);

	if (GROUP_HEADER + count * sizeof(struct element) > call->length)
		return ADMIN_INVALID;
	for (size_t i = 0; i < count; i++) {
		u8 *given = call->buffer + GROUP_HEADER + i * sizeof(struct element);
		struct node *node = add_node(get(call->buffer, GROUP_PARENT), NODE_GENERIC);

		if (!node)
			return ADMIN_NO_SPACE;
		memcpy(node->element.settings, given + offsetof(struct element, settings),
		       sizeof(node->element.settings));
		memcpy(given, &node->element, sizeof(node->element));
	}
	return done(call);
}

static struct node *named_node(const struct admin_call *call, struct element *given)
{
	memcpy(given, call->buffer, sizeof(*given));
	return node_of(given->teid);
}

enum admin_status tree_get(struct admin_call *call)
{
	struct element given;
	struct node *node = named_node(call, &given);

	if (!node)
		return ADMIN_NOT_FOUND;
	memcpy(call->buffer, &node->element, sizeof(node->element));
	return done(call);
}

enum admin_status tree_configure(struct admin_call *call)
{
	struct element given;
	struct node *node = named_node(call, &given);

	if (!node)
		return ADMIN_NOT_FOUND;
	memcpy(node->element.settings, given.settings, sizeof(given.settings));
	return done(call);
}

enum admin_status tree_move(struct admin_call *call)
{
	struct node *node = node_of(get(call->buffer, MOVE_TEID));
	struct node *parent = node_of(get(call->buffer, MOVE_TO));

	if (!node || !parent || node->layer != parent->layer + 1 || parent->children == SIBLINGS)
		return ADMIN_INVALID;
	node_of(node->element.parent)->children--;
	node->element.parent = parent->element.teid;
	parent->children++;
	return done(call);
}

/* ice suspends only branches whose queues it has removed. */
enum admin_status tree_suspend(struct admin_call *call)
{
	return node_of(get(call->buffer, GROUP_PARENT)) ? done(call) : ADMIN_NOT_FOUND;
}

enum admin_status tree_delete(struct admin_call *call)
{
	struct node *node = node_of(get(call->buffer, GROUP_FIRST_TEID));

	if (!node || node->element.type <= NODE_CLASS)
		return ADMIN_NOT_FOUND;
	if (node->children)
		return ADMIN_BUSY;
	remove_node(node);
	return done(call);
}

static struct node *find_leaf(u16 leaf)
{
	for (u32 teid = 0; teid < TEIDS; teid++) {
		struct node *node = node_of(teid);

		if (node && node->element.type == NODE_LEAF && node->leaf == leaf)
			return node;
	}
	return NULL;
}

static enum admin_status add_leaf(struct admin_call *call, u16 leaf)
{
	struct node *node;

	if (get(call->buffer, GROUP_SIZE) != 1 || find_leaf(leaf))
		return ADMIN_INVALID;
	node = add_node(get(call->buffer, GROUP_PARENT), NODE_LEAF);
	if (!node)
		return ADMIN_NO_SPACE;
	node->leaf = leaf;
	put(call->buffer, LEAF_TEID, node->element.teid);
	return ADMIN_OK;
}

enum admin_status tree_add_queue(struct admin_call *call)
{
	u32 queue = get(call->buffer, LEAF_ID);
	enum admin_status status = queue < LAN_QUEUES ? add_leaf(call, queue) : ADMIN_INVALID;

	if (!status)
		pf.tx[queue] = (struct tx_queue){ get(call->buffer, QUEUE_BASE) * QUEUE_UNIT,
						  get(call->buffer, QUEUE_SIZE) };
	return status;
}

enum admin_status tree_add_qset(struct admin_call *call)
{
	u32 handle = get(call->buffer, LEAF_ID);

	if (breaks(RULE_QSET, !table_get(&pe.qsets, handle) && !pe_excused(),
		   "the work scheduler has no leaf with the handle %u", handle))
		return ADMIN_INVALID;
	return add_leaf(call, LEAF_QSET | handle);
}

enum admin_status tree_remove_leaf(struct admin_call *call)
{
	struct node *node = find_leaf(get(call->buffer, REMOVED_ID));

	if (!node || get(call->buffer, GROUP_SIZE) != 1)
		return ADMIN_NOT_FOUND;
	if (node->leaf & LEAF_QSET)
		scheduler_qset_removed(node->leaf & ~LEAF_QSET);
	else
		pf.tx[node->leaf].size = 0;
	remove_node(node);
	return ADMIN_OK;
}

int tree_qset_class(u32 handle)
{
	struct node *node = find_leaf(LEAF_QSET | handle);

	while (node && node->element.type != NODE_CLASS)
		node = node_of(node->element.parent);
	return node ? (int)node->element.teid - CLASS_TEID(0) : -1;
}
