// SPDX-License-Identifier: GPL-2.0
/* The function's counters, under the names that the in-tree driver has on the same kernel. */
#include "irdma.h"

/* The narrowest have 24 bits, and known drivers read them once a minute. */
#define IRDMA_COUNTER_PERIOD	(50 * HZ)

#define OLD(prefix, name)	(COMPAT_IRDMA_OLD_NAMES ? prefix name : name)

static const struct irdma_counter {
	const char *name;
	/* Where it lies in the block of 64-bit words that the card fills in. */
	u8 word;
	u8 shift;
	u8 bits;
} irdma_counters[] = {
	{ "ip4InDiscards", 3, 32, 32 },
	{ "ip4InTruncatedPkts", 3, 0, 32 },
	{ "ip4OutNoRoutes", 23, 32, 24 },
	{ "ip6InDiscards", 9, 32, 32 },
	{ "ip6InTruncatedPkts", 9, 0, 32 },
	{ "ip6OutNoRoutes", 23, 0, 24 },
	{ OLD("tcp", "RetransSegs"), 27, 32, 32 },
	{ OLD("tcp", "InOptErrors"), 25, 32, 24 },
	{ OLD("tcp", "InProtoErrors"), 25, 0, 24 },
	{ "rxVlanErrors", 0, 32, 24 },
	{ "ip4InOctets", 1, 0, 48 },
	{ "ip4InPkts", 2, 0, 48 },
	{ "ip4InReasmRqd", 4, 0, 48 },
	{ "ip4InMcastPkts", 6, 0, 48 },
	{ "ip4OutOctets", 13, 0, 48 },
	{ "ip4OutPkts", 14, 0, 48 },
	{ "ip4OutSegRqd", 15, 0, 48 },
	{ "ip4OutMcastPkts", 17, 0, 48 },
	{ "ip6InOctets", 7, 0, 48 },
	{ "ip6InPkts", 8, 0, 48 },
	{ "ip6InReasmRqd", 10, 0, 48 },
	{ "ip6InMcastPkts", 12, 0, 48 },
	{ "ip6OutOctets", 18, 0, 48 },
	{ "ip6OutPkts", 19, 0, 48 },
	{ "ip6OutSegRqd", 20, 0, 48 },
	{ "ip6OutMcastPkts", 22, 0, 48 },
	{ OLD("tcp", "InSegs"), 24, 32, 32 },
	{ OLD("tcp", "OutSegs"), 26, 0, 48 },
	{ OLD("iw", "InRdmaReads"), 31, 0, 48 },
	{ OLD("iw", "InRdmaSends"), 32, 0, 48 },
	{ OLD("iw", "InRdmaWrites"), 30, 0, 48 },
	{ OLD("iw", "OutRdmaReads"), 34, 0, 48 },
	{ OLD("iw", "OutRdmaSends"), 35, 0, 48 },
	{ OLD("iw", "OutRdmaWrites"), 33, 0, 48 },
	{ OLD("iw", "RdmaBnd"), 36, 0, 48 },
	{ OLD("iw", "RdmaInv"), 37, 0, 48 },
	{ "ip4InMcastOctets", 5, 0, 48 },
	{ "ip4OutMcastOctets", 16, 0, 48 },
	{ "ip6InMcastOctets", 11, 0, 48 },
	{ "ip6OutMcastOctets", 21, 0, 48 },
	{ "RxUDP", 28, 0, 48 },
	{ "TxUDP", 29, 0, 48 },
	{ "RxECNMrkd", 38, 0, 56 },
	{ "cnpHandled", 39, 0, 32 },
	{ "cnpIgnored", 39, 32, 24 },
	{ "cnpSent", 40, 0, 32 },
};
static_assert(ARRAY_SIZE(irdma_counters) == IRDMA_COUNTERS);

/* Brings the totals up to date, and copies them to @values unless that is NULL. */
static int irdma_counters_gather(struct irdma_dev *dev, u64 *values)
{
	struct irdma_counters *counters = &dev->counters;
	struct irdma_buffer_cmd request = {
		.header = IRDMA_HEADER(IRDMA_GATHER_COUNTERS, 0),
		.buffer = cpu_to_le64(counters->block.addr),
	};
	const __le64 *words = counters->block.cpu;
	int i, err;

	guard(mutex)(&counters->lock);
	err = irdma_cmd(dev, &request, NULL, true);
	for (i = 0; !err && i < IRDMA_COUNTERS; i++) {
		const struct irdma_counter *counter = &irdma_counters[i];
		u64 sample = le64_to_cpu(words[counter->word]) >> counter->shift;
		u64 total = auxrdma_total_update(&counters->totals[i], sample, counter->bits);

		if (values)
			values[i] = total;
	}
	return err;
}

static void irdma_counters_work(struct work_struct *work)
{
	struct irdma_dev *dev = container_of(work, struct irdma_dev, counters.work.work);

	irdma_counters_gather(dev, NULL);
	queue_delayed_work(auxrdma_workqueue, &dev->counters.work, IRDMA_COUNTER_PERIOD);
}

int irdma_get_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index)
{
	return irdma_counters_gather(irdma_dev(ibdev), stats->value) ?: IRDMA_COUNTERS;
}

struct rdma_hw_stats *irdma_alloc_port_stats(struct ib_device *ibdev, u32 port)
{
	return rdma_alloc_hw_stats_struct(irdma_dev(ibdev)->counters.names, IRDMA_COUNTERS,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

int irdma_counters_create(struct irdma_dev *dev)
{
	struct irdma_counters *counters = &dev->counters;
	int i, err;

	for (i = 0; i < IRDMA_COUNTERS; i++)
		counters->names[i].name = irdma_counters[i].name;
	mutex_init(&counters->lock);
	INIT_DELAYED_WORK(&counters->work, irdma_counters_work);

	err = auxrdma_dma_alloc(&dev->base, &counters->block, IRDMA_COUNTER_BLOCK_SIZE) ?:
	      irdma_counters_gather(dev, NULL);
	if (err)
		auxrdma_dma_free(&dev->base, &counters->block);
	else
		queue_delayed_work(auxrdma_workqueue, &counters->work, IRDMA_COUNTER_PERIOD);
	return err;
}

void irdma_counters_destroy(struct irdma_dev *dev)
{
	cancel_delayed_work_sync(&dev->counters.work);
	auxrdma_dma_free(&dev->base, &dev->counters.block);
}
