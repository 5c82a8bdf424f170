/* SPDX-License-Identifier: GPL-2.0 */
/* What each form of ice's interface does its own way: ice_public.c or ice_private.c. */
#ifndef IIDC_ICE_FORM_H
#define IIDC_ICE_FORM_H

#include "compat/compat.h"
#include "ice.h"
#include "ice_abi.h"

/* Fills in all of @ice but its QoS, with at most @vectors vectors. */
int iidc_ice_open(struct iidc_ice *ice, struct auxiliary_device *adev, u32 vectors);
void iidc_ice_close(struct iidc_ice *ice);

struct auxiliary_device *iidc_ice_adev(struct ice_abi_handle *handle);
void iidc_ice_query_qos(struct iidc_ice *ice, struct ice_abi_qos *qos);

#endif
