/* SPDX-License-Identifier: GPL-2.0 */
/* What a port takes from its netdev: link state, speed, MTU and paths. */
#ifndef AUXRDMA_PORT_H
#define AUXRDMA_PORT_H

#include "device.h"

#define AUXRDMA_NO_VLAN	0xffff

/* What the source GID adds to an address vector. */
struct auxrdma_path {
	enum rdma_network_type network;
	union ib_gid sgid;
	u8 smac[ETH_ALEN];
	u16 vlan;
	/* Whatever the driver's add_gid stored, if it has one. */
	void *gid_context;
};

int auxrdma_resolve_path(const struct rdma_ah_attr *av, struct auxrdma_path *path);
enum ib_mtu auxrdma_active_mtu(const struct auxrdma_dev *dev);
bool auxrdma_path_mtu_fits(const struct auxrdma_dev *dev, int mtu);
void auxrdma_port_mtu_changed(struct auxrdma_dev *dev);

int auxrdma_port_watch(struct auxrdma_dev *dev);
void auxrdma_port_unwatch(struct auxrdma_dev *dev);

int auxrdma_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr);
int auxrdma_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey);
int auxrdma_get_port_immutable(struct ib_device *ibdev, u32 port, struct ib_port_immutable *fixed);
enum rdma_link_layer auxrdma_get_link_layer(struct ib_device *ibdev, u32 port);

#endif
