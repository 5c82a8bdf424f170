// SPDX-License-Identifier: GPL-2.0
/*
 * The form of ice's interface that gives only its private struct ice_pf. The offsets
 * are those of the ice on disk at build time, which may not be the one loaded.
 */
#include <linux/uaccess.h>

#include "ice_form.h"

#define IIDC_ICE_FUNCTION_REGISTER	0x9e880
#define IIDC_ICE_FUNCTION_NUMBER	GENMASK(2, 0)

/* With wrong offsets any pointer can be wild, so a read that faults gives zero. */
static u64 iidc_ice_peek(const void *base, size_t offset, size_t size)
{
	union {
		u64 quad;
		u16 word;
		u8 byte;
	} value;

	if (copy_from_kernel_nofault(&value, base + offset, size))
		return 0;
	return size == sizeof(u64) ? value.quad : size == sizeof(u16) ? value.word : value.byte;
}

#define NUMBER(base, type, member) \
	iidc_ice_peek(base, BTF_OFFSET_##type##__##member, BTF_SIZE_##type##__##member)
#define POINTER(base, type, member)	((void *)(uintptr_t)NUMBER(base, type, member))

/* Takes those that the PCI core knows as this function's. ice leaves the rest zero. */
static void iidc_ice_take_vectors(struct iidc_port *port, const struct ice_pf *pf, u32 vectors)
{
	const struct msix_entry *entries = POINTER(pf, ice_pf, msix_entries);
	u32 count = min_t(u32, vectors, NUMBER(pf, ice_pf, num_rdma_msix));
	struct msix_entry entry;

	entries += NUMBER(pf, ice_pf, rdma_base_vector);
	while (port->nvectors < count &&
	       !copy_from_kernel_nofault(&entry, &entries[port->nvectors], sizeof(entry)) &&
	       pci_irq_vector(port->pdev, entry.entry) == entry.vector)
		port->vectors[port->nvectors++] = (struct iidc_vector){ entry.vector, entry.entry };
}

static bool iidc_ice_netdev_is_of(const struct net_device *netdev, const struct device *parent)
{
	return iidc_ice_peek(netdev, offsetof(struct net_device, dev.parent), sizeof(parent)) ==
	       (uintptr_t)parent;
}

int iidc_ice_open(struct iidc_ice *ice, struct auxiliary_device *adev, u32 vectors)
{
	struct ice_pf *pf = container_of(adev, struct iidc_auxiliary_dev, adev)->pf;
	const void *vsi =
		(void *)(uintptr_t)iidc_ice_peek(POINTER(pf, ice_pf, vsi), 0, sizeof(vsi));
	const void *hw = (void *)pf + BTF_OFFSET_ice_pf__hw;
	struct iidc_port *port = &ice->port;
	void __iomem *const *bars;
	void *plugged;

	ice->handle = pf;
	ice->function = NUMBER(hw, ice_hw, pf_id);
	ice->vsi = NUMBER(vsi, ice_vsi, vsi_num);
	port->pdev = to_pci_dev(adev->dev.parent);
	port->netdev = POINTER(vsi, ice_vsi, netdev);
	port->registers = (void __iomem __force *)POINTER(hw, ice_hw, hw_addr);

	bars = pcim_iomap_table(port->pdev);
	/* ice stores this one only after a probe that its own plugging caused. */
	plugged = POINTER(pf, ice_pf, adev);
	if (POINTER(pf, ice_pf, pdev) != port->pdev || (plugged && plugged != adev) ||
	    POINTER(hw, ice_hw, back) != pf || POINTER(vsi, ice_vsi, back) != pf ||
	    !iidc_ice_netdev_is_of(port->netdev, adev->dev.parent) ||
	    !bars || !port->registers || port->registers != bars[0] ||
	    ice->function != (readl(port->registers + IIDC_ICE_FUNCTION_REGISTER) &
			      IIDC_ICE_FUNCTION_NUMBER)) {
		dev_err(&adev->dev, "this ice is not the one that irdma was built for\n");
		return -ENODEV;
	}

	iidc_ice_take_vectors(port, pf, vectors);
	return 0;
}

/* The vectors stay ice's. */
void iidc_ice_close(struct iidc_ice *ice)
{
}

struct auxiliary_device *iidc_ice_adev(struct ice_pf *pf)
{
	return POINTER(pf, ice_pf, adev);
}

void iidc_ice_query_qos(struct iidc_ice *ice, struct iidc_qos_params *qos)
{
	ice_get_qos_params(ice->handle, qos);
}
