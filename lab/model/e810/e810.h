/* SPDX-License-Identifier: GPL-2.0 */
/* The Intel E810: one port with one PCI function. pe.h has its RDMA side. */
#ifndef E810_H
#define E810_H

#include "../nic.h"
#include "../table.h"
#include "field.h"
#include "registers.h"
#include "rules.h"

#define VECTORS		256
#define LAN_QUEUES	64
/* ice needs a queue, and so a CPU, for each class, and in DSCP mode it uses all of them. */
#define TRAFFIC_CLASSES	4
#define PRIORITIES	8
/* Not 0, so that a driver which never asks for the number shows. */
#define VSI_NUMBER	6
#define CONTROL_VSI	7
#define FLOW_FILTERS	2048
#define RESOURCE_TYPES	128
#define RESOURCES	1024
#define ADMIN_BUFFER	4096

enum reset { RESET_NONE, RESET_CORE, RESET_GLOBAL };

struct package {
	u8 version[4];
	char name[28];
	u32 track;
};

/* What outlives a reset of the function. */
struct chip {
	u8 mac[MAC_SIZE];
	struct package package;
	bool package_active;
	bool phy_off;
	u32 priority_map;	/* three bits for each priority: its traffic class */
	enum reset last_reset;
	u64 reset_ends;		/* 0 unless a core or global reset is under way */
	u64 admin_commands;
	u64 lan_doorbells;
	u64 lan_drops;
	u64 function_resets;
	u64 chip_resets;
};

struct tx_queue {
	u64 base;
	u32 size;		/* 0: disabled */
	u32 head;
};

/* The function's Ethernet side. */
struct pf {
	u32 *registers;
	bool vector_enabled[VECTORS];
	bool vector_pending[VECTORS];
	bool link_events;
	struct table nodes;	/* of the transmit scheduler, by TEID */
	struct table filters;
	bool resources[RESOURCE_TYPES][RESOURCES];
	struct {
		bool exists;
		bool strips_vlan;
		bool rdma;
		u16 first_queue;
	} vsi;
	bool has_control_vsi;	/* the flow director's, which carries no frames */
	struct tx_queue tx[LAN_QUEUES];
	u32 rx_head[LAN_QUEUES];
};

extern struct chip chip;
extern struct pf pf;

static inline u32 *reg(u32 offset)
{
	return &pf.registers[offset / sizeof(u32)];
}

static inline u32 *reg_of(u32 array, u32 index)
{
	return reg(array) + index;
}

enum admin_status {
	ADMIN_OK = 0,
	ADMIN_NOT_FOUND = 2,
	ADMIN_BUSY = 12,
	ADMIN_INVALID = 14,
	ADMIN_NO_SPACE = 16,
	ADMIN_UNKNOWN = 17,
};

/* A handler answers in place. The buffer is zero beyond what the driver gave. */
struct admin_call {
	u8 *params;
	u8 buffer[ADMIN_BUFFER];
	size_t length;
};

typedef enum admin_status admin_handler(struct admin_call *call);

/* card.c */
void chip_begin_reset(enum reset type);

/* interrupt.c */
void irq_raise(u32 cause);
void irq_raise_other(u32 reason);
void irq_control(u32 vector, u32 value);

/* admin.c */
void admin_run(void);
void admin_event(u16 opcode, const void *data, size_t length);

/* firmware.c */
admin_handler fw_version, fw_capabilities, fw_lock, fw_read_nvm, fw_download, fw_list_packages;

/* port.c */
admin_handler port_mac, port_phy, port_set_phy, port_restart, port_link, port_set_mib;
bool port_is_up(void);
void port_link_changed(void);
u32 port_classes(void);

/* switch.c */
admin_handler switch_describe, switch_allocate, switch_free, switch_add_vsi, switch_update_vsi,
	switch_free_vsi, switch_add_filter, switch_remove_filter;
bool switch_accepts(const u8 *frame);

/* tx_tree.c */
admin_handler tree_limits, tree_default, tree_add, tree_get, tree_configure, tree_move,
	tree_suspend, tree_delete, tree_classes, tree_add_queue, tree_add_qset, tree_remove_leaf;
void tree_plant(void);
/* The traffic class of the RDMA queue set with this handle, or -1 if there is none. */
int tree_qset_class(u32 handle);

/* lan.c */
void lan_transmit(u32 queue, u32 tail);
void lan_control_rx(u32 queue, u32 value);
void lan_receive(const u8 *frame, size_t length);

#endif
