// SPDX-License-Identifier: GPL-2.0
/* The form of ice's interface that publishes its structures and lends vectors one by one. */
#include "ice_form.h"

int iidc_ice_open(struct iidc_ice *ice, struct auxiliary_device *adev, u32 vectors)
{
	struct iidc_rdma_core_dev_info *core;
	struct iidc_rdma_priv_dev_info *info;
	struct iidc_port *port = &ice->port;
	struct msix_entry entry;

	core = container_of(adev, struct iidc_rdma_core_auxiliary_dev, adev)->cdev_info;
	info = core->iidc_priv;
	ice->handle = core;
	ice->function = info->pf_id;
	ice->vsi = info->vport_id;
	port->pdev = core->pdev;
	port->netdev = info->netdev;
	port->registers = info->hw_addr;

	while (port->nvectors < vectors && !ice_alloc_rdma_qvector(core, &entry))
		port->vectors[port->nvectors++] = (struct iidc_vector){ entry.vector, entry.entry };
	return 0;
}

void iidc_ice_close(struct iidc_ice *ice)
{
	while (ice->port.nvectors) {
		const struct iidc_vector *vector = &ice->port.vectors[--ice->port.nvectors];
		struct msix_entry entry = { .vector = vector->irq, .entry = vector->index };

		ice_free_rdma_qvector(ice->handle, &entry);
	}
}

struct auxiliary_device *iidc_ice_adev(struct iidc_rdma_core_dev_info *core)
{
	return core->adev;
}

void iidc_ice_query_qos(struct iidc_ice *ice, struct iidc_rdma_qos_params *qos)
{
	const struct iidc_rdma_core_dev_info *core = ice->handle;
	const struct iidc_rdma_priv_dev_info *info = core->iidc_priv;

	*qos = info->qos_info;
}
