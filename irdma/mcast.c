// SPDX-License-Identifier: GPL-2.0
/* Multicast groups. One exists on the card for as long as it has a member. */
#include <linux/etherdevice.h>
#include <linux/jhash.h>
#include <net/if_inet6.h>
#include <net/ip.h>
#include <net/ipv6.h>

#include "irdma.h"

struct irdma_group {
	struct hlist_node node;
	union ib_gid gid;
	u32 id;
	struct auxrdma_dma page;
	/* A QP that attached twice must detach twice. With no attachments a place is free. */
	struct irdma_member {
		u32 qpn;
		u32 attachments;
	} members[IRDMA_GROUP_SIZE];
	u32 nmembers;
};

static bool irdma_group_is_ipv4(const union ib_gid *gid)
{
	return ipv6_addr_v4mapped((const struct in6_addr *)gid);
}

void irdma_group_mac(const union ib_gid *gid, u8 *mac)
{
	const struct in6_addr *addr = (const struct in6_addr *)gid;

	if (irdma_group_is_ipv4(gid))
		ip_eth_mc_map(addr->s6_addr32[3], mac);
	else
		ipv6_eth_mc_map(addr, mac);
}

static u32 irdma_group_hash(const union ib_gid *gid)
{
	return jhash(gid, sizeof(*gid), 0);
}

static struct irdma_group *irdma_group_find(struct irdma_groups *groups, const union ib_gid *gid)
{
	struct irdma_group *group;

	lockdep_assert_held(&groups->lock);
	hash_for_each_possible(groups->table, group, node, irdma_group_hash(gid))
		if (!memcmp(&group->gid, gid, sizeof(*gid)))
			return group;
	return NULL;
}

static struct irdma_group *irdma_group_new(struct irdma_dev *dev, const union ib_gid *gid)
{
	struct irdma_group *group = kzalloc(sizeof(*group), GFP_KERNEL);

	if (!group)
		return NULL;
	if (auxrdma_dma_alloc(&dev->base, &group->page, SZ_4K) ||
	    auxrdma_id_take(&dev->groups.ids, &group->id, GFP_KERNEL)) {
		auxrdma_dma_free(&dev->base, &group->page);
		kfree(group);
		return NULL;
	}
	group->gid = *gid;
	hash_add(dev->groups.table, &group->node, irdma_group_hash(gid));
	return group;
}

static void irdma_group_free_if_empty(struct irdma_dev *dev, struct irdma_group *group)
{
	if (group->nmembers)
		return;
	hash_del(&group->node);
	auxrdma_id_return(&dev->groups.ids, group->id);
	auxrdma_dma_free(&dev->base, &group->page);
	kfree(group);
}

/* @qpn's place, or else a free one, or else NULL. */
static struct irdma_member *irdma_group_place(struct irdma_group *group, u32 qpn)
{
	struct irdma_member *member, *vacant = NULL;

	for (member = group->members; member < group->members + IRDMA_GROUP_SIZE; member++) {
		if (!member->attachments)
			vacant = vacant ?: member;
		else if (member->qpn == qpn)
			return member;
	}
	return vacant;
}

/* Lists the members for the card, and returns how many there are. */
static u32 irdma_group_list(struct irdma_group *group)
{
	__le64 *list = group->page.cpu;
	u32 i, count = 0;

	for (i = 0; i < IRDMA_GROUP_SIZE; i++)
		if (group->members[i].attachments)
			list[count++] = cpu_to_le64(group->members[i].qpn | IRDMA_MEMBER_PRESENT);
	memset(&list[count], 0, (IRDMA_GROUP_SIZE - count) * sizeof(*list));
	return count;
}

/* Tells the card if the members have changed. */
static int irdma_group_update(struct irdma_qp *qp, struct irdma_group *group)
{
	struct irdma_dev *dev = irdma_dev(qp->base.ib.device);
	bool ipv4 = irdma_group_is_ipv4(&group->gid);
	u32 count = irdma_group_list(group);
	enum irdma_opcode opcode = !count ? IRDMA_DESTROY_GROUP :
				   group->nmembers ? IRDMA_MODIFY_GROUP : IRDMA_CREATE_GROUP;
	struct irdma_group_cmd request = {
		.function = cpu_to_le64(dev->parent->function),
		.qset = cpu_to_le32(READ_ONCE(qp->qset)),
		.vlan = cpu_to_le32(IRDMA_GROUP_NO_VLAN),
		.header = IRDMA_HEADER(opcode, group->id | (ipv4 ? IRDMA_GROUP_IPV4 : 0)),
		.members = cpu_to_le64(group->page.addr),
		.addr = irdma_ip(&group->gid, ipv4),
	};
	u8 mac[ETH_ALEN];
	int err;

	if (count == group->nmembers)
		return 0;
	irdma_group_mac(&group->gid, mac);
	request.mac = cpu_to_le64(ether_addr_to_u64(mac));
	err = count < group->nmembers ? irdma_release(dev, &request) :
					irdma_cmd(dev, &request, NULL, true);
	if (!err)
		group->nmembers = count;
	return err;
}

static int irdma_group_change(struct ib_qp *qp, const union ib_gid *gid, int step)
{
	struct irdma_dev *dev = irdma_dev(qp->device);
	struct irdma_member *member;
	struct irdma_group *group;
	int err;

	guard(irdma_qos)(dev);
	guard(mutex)(&dev->groups.lock);
	group = irdma_group_find(&dev->groups, gid);
	if (!group && step > 0)
		group = irdma_group_new(dev, gid);
	member = group ? irdma_group_place(group, qp->qp_num) : NULL;
	if (!member || (step < 0 && !member->attachments))
		return step > 0 ? -ENOMEM : -EINVAL;

	member->qpn = qp->qp_num;
	member->attachments += step;
	err = irdma_group_update(irdma_qp(qp), group);
	if (err) {
		member->attachments -= step;
		irdma_group_list(group);
	}
	irdma_group_free_if_empty(dev, group);
	return err;
}

int irdma_attach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	return irdma_group_change(qp, gid, 1);
}

int irdma_detach_mcast(struct ib_qp *qp, union ib_gid *gid, u16 lid)
{
	return irdma_group_change(qp, gid, -1);
}
