// SPDX-License-Identifier: GPL-2.0
/* The card's table of source addresses. */
#include <linux/etherdevice.h>
#include <linux/unaligned.h>
#include <rdma/ib_cache.h>

#include "bnxt_re.h"

#define for_each_gid(entry, dev) \
	for (entry = (dev)->gids; entry < (dev)->gids + BNXT_RE_MAX_GIDS; entry++)

static int bnxt_re_gid_enter(struct bnxt_re_dev *dev, struct bnxt_re_gid *entry)
{
	struct bnxt_re_add_gid request = {
		.cmd = BNXT_RE_CMD(BNXT_RE_ADD_GID, request),
		.gid_low = cpu_to_le64(be64_to_cpu(entry->gid.global.interface_id)),
		.gid_high = cpu_to_le64(be64_to_cpu(entry->gid.global.subnet_prefix)),
	};
	int i, err;
	u32 id;

	for (i = 0; i < ARRAY_SIZE(request.mac); i++)
		request.mac[i] = cpu_to_le16(get_unaligned_be16(&entry->mac[2 * i]));
	if (entry->vlan != AUXRDMA_NO_VLAN)
		request.vlan = cpu_to_le16(FIELD_PREP(BNXT_RE_GID_VLAN_ID, entry->vlan) |
					   BNXT_RE_GID_VLAN_8021Q | BNXT_RE_GID_VLAN_ON);

	err = bnxt_re_create(dev, &request, &id);
	if (err)
		return err;
	WRITE_ONCE(entry->id, id);
	/* Pairs with bnxt_re_first_gid(). */
	smp_store_release(&entry->in_card, true);
	return 0;
}

/* Firmware may refuse while a QP uses the entry. It then waits for another try. */
static void bnxt_re_gid_retire(struct bnxt_re_dev *dev, struct bnxt_re_gid *entry)
{
	if (entry->in_card && !entry->users && !bnxt_re_destroy(dev, BNXT_RE_DELETE_GID, entry->id))
		WRITE_ONCE(entry->in_card, false);
}

/* Tries again to delete the entries that ib_core has given up. */
void bnxt_re_purge_gids(struct bnxt_re_dev *dev)
{
	struct bnxt_re_gid *entry;

	for_each_gid(entry, dev)
		bnxt_re_gid_retire(dev, entry);
}

static struct bnxt_re_gid *bnxt_re_gid_find(struct bnxt_re_dev *dev, const struct bnxt_re_gid *like)
{
	struct bnxt_re_gid *entry;

	for_each_gid(entry, dev)
		if (entry->in_card && entry->vlan == like->vlan &&
		    ether_addr_equal(entry->mac, like->mac) &&
		    !memcmp(&entry->gid, &like->gid, sizeof(like->gid)))
			return entry;
	return NULL;
}

static struct bnxt_re_gid *bnxt_re_gid_new(struct bnxt_re_dev *dev, const struct bnxt_re_gid *like)
{
	struct bnxt_re_gid *entry;

	bnxt_re_purge_gids(dev);
	for_each_gid(entry, dev) {
		if (entry->in_card)
			continue;
		*entry = *like;
		return ERR_PTR(bnxt_re_gid_enter(dev, entry)) ?: entry;
	}
	return ERR_PTR(-ENOSPC);
}

int bnxt_re_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct bnxt_re_dev *dev = bnxt_re_dev(attr->device);
	struct bnxt_re_gid *entry, wanted = { .gid = attr->gid, .id = BNXT_RE_NO_GID };
	int err;

	err = rdma_read_gid_l2_fields(attr, &wanted.vlan, NULL);
	if (err)
		return err;
	ether_addr_copy(wanted.mac, dev->base.netdev->dev_addr);

	entry = bnxt_re_gid_find(dev, &wanted) ?: bnxt_re_gid_new(dev, &wanted);
	if (IS_ERR(entry))
		return PTR_ERR(entry);
	entry->users++;
	*context = entry;
	return 0;
}

int bnxt_re_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct bnxt_re_gid *entry = *context;

	/* Paths can still name this GID, and must not find the entry's next owner. */
	WRITE_ONCE(*context, NULL);
	entry->users--;
	bnxt_re_gid_retire(bnxt_re_dev(attr->device), entry);
	return 0;
}

/* Firmware wants a source GID for a datagram QP, although each send names its own. */
u16 bnxt_re_first_gid(const struct bnxt_re_dev *dev)
{
	const struct bnxt_re_gid *entry;

	for_each_gid(entry, dev)
		/* Pairs with bnxt_re_gid_enter(). */
		if (smp_load_acquire(&entry->in_card))
			return READ_ONCE(entry->id);
	return BNXT_RE_NO_GID;
}
