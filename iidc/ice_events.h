/* SPDX-License-Identifier: GPL-2.0 */
/* From ice's events and QoS settings to the neutral ones. */
#ifndef IIDC_ICE_EVENTS_H
#define IIDC_ICE_EVENTS_H

#include "ice_form.h"

/* ice sets one bit. Returns an enum iidc_port_event, or -ENOENT for one that we do not know. */
static inline int iidc_ice_translate_event(const struct ice_abi_event *event)
{
	switch (find_first_bit(event->type, ICE_ABI_EVENT(NBITS))) {
	case ICE_ABI_EVENT(BEFORE_MTU_CHANGE):
		return IIDC_PORT_MTU_CHANGING;
	case ICE_ABI_EVENT(AFTER_MTU_CHANGE):
		return IIDC_PORT_MTU_CHANGED;
	case ICE_ABI_EVENT(BEFORE_TC_CHANGE):
		return IIDC_PORT_QOS_CHANGING;
	case ICE_ABI_EVENT(AFTER_TC_CHANGE):
		return IIDC_PORT_QOS_CHANGED;
#ifdef HAVE_IIDC_RDMA_H
	case ICE_ABI_EVENT(WARN_RESET):
		return IIDC_PORT_RESET_COMING;
#endif
	case ICE_ABI_EVENT(CRIT_ERR):
		return IIDC_PORT_CRITICAL;
	}
	return -ENOENT;
}

/* A map may name a class that ice has not enabled. Such traffic goes to the first. */
static inline void iidc_ice_translate_qos(const struct ice_abi_qos *from, struct iidc_qos *to)
{
	u32 i;

	*to = (struct iidc_qos){
		.classes = clamp_t(u8, from->num_tc, 1, IIDC_CLASSES),
		.by_dscp = from->pfc_mode == IIDC_DSCP_PFC_MODE,
	};
	for (i = 0; i < to->classes; i++)
		to->bandwidth[i] = from->tc_info[i].rel_bw;
	for (i = 0; i < IIDC_PRIORITIES; i++)
		if (from->up2tc[i] < to->classes)
			to->class_of_priority[i] = from->up2tc[i];
	for (i = 0; to->by_dscp && i < IIDC_DSCPS; i++)
		if (from->dscp_map[i] < to->classes)
			to->class_of_dscp[i] = from->dscp_map[i];
}

#endif
