/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ice's two interfaces under one set of names. The newer is public. The older gives
 * only a private structure, whose offsets compat/configure takes from ice's BTF.
 */
#ifndef IIDC_ICE_ABI_H
#define IIDC_ICE_ABI_H

#include <linux/pci.h>

#ifdef HAVE_IIDC_RDMA_H
#include <linux/net/intel/iidc_rdma.h>
#include <linux/net/intel/iidc_rdma_ice.h>

#define ice_abi_handle		iidc_rdma_core_dev_info
#define ice_abi_event		iidc_rdma_event
#define ice_abi_qos		iidc_rdma_qos_params
#define ice_abi_driver		iidc_rdma_core_auxiliary_drv
#define ICE_ABI_EVENT(name)	IIDC_RDMA_EVENT_##name
#define ICE_ABI_FUNCTION_RESET	IIDC_FUNC_RESET
#else
#include <linux/net/intel/iidc.h>

#include "ice_btf.h"

#define ice_abi_handle		ice_pf
#define ice_abi_event		iidc_event
#define ice_abi_qos		iidc_qos_params
#define ice_abi_driver		iidc_auxiliary_drv
#define ICE_ABI_EVENT(name)	IIDC_EVENT_##name
#define ICE_ABI_FUNCTION_RESET	IIDC_PFR

#define ICE_ABI_MEMBER(type, member, size)					\
	static_assert(BTF_SIZE_##type##__##member == (size),			\
		      "ice's struct " #type " has a " #member " of another size")

ICE_ABI_MEMBER(ice_pf, pdev, sizeof(void *));
ICE_ABI_MEMBER(ice_pf, adev, sizeof(void *));
ICE_ABI_MEMBER(ice_pf, vsi, sizeof(void *));
ICE_ABI_MEMBER(ice_pf, msix_entries, sizeof(void *));
ICE_ABI_MEMBER(ice_pf, num_rdma_msix, sizeof(u16));
ICE_ABI_MEMBER(ice_pf, rdma_base_vector, sizeof(u16));
ICE_ABI_MEMBER(ice_hw, hw_addr, sizeof(void *));
ICE_ABI_MEMBER(ice_hw, back, sizeof(void *));
ICE_ABI_MEMBER(ice_hw, pf_id, sizeof(u8));
ICE_ABI_MEMBER(ice_vsi, netdev, sizeof(void *));
ICE_ABI_MEMBER(ice_vsi, back, sizeof(void *));
ICE_ABI_MEMBER(ice_vsi, vsi_num, sizeof(u16));
static_assert(BTF_SIZE_ice_pf__hw > BTF_OFFSET_ice_hw__pf_id,
	      "ice's struct ice_pf holds no ice_hw");
#endif

#endif
