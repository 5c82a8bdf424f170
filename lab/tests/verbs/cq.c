// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "rig.h"

#define MAX_IRQS	1024
#define ROUNDS		20

static void send_one(struct rig *rig, uint64_t id)
{
	rig_post_recv(rig, id);
	rig_run(rig, (struct ibv_send_wr) { .opcode = IBV_WR_SEND }, rig_sge(rig->mr, 0, 8));
}

static void expect_received(struct rig *rig, uint64_t id)
{
	struct ibv_wc wc = rig_completion(rig->recv_cq);

	expect(wc.status == IBV_WC_SUCCESS && wc.wr_id == id && wc.byte_len == 8);
}

/* Resizes with completions waiting, then goes round the new ring. None may be lost or moved. */
static void resize_under_way(struct rig *rig, int entries)
{
	const int waiting = 5;
	struct ibv_wc extra;

	for (int id = 0; id < waiting; id++)
		send_one(rig, id);
	expect(!ibv_resize_cq(rig->recv_cq, entries));
	expect(rig->recv_cq->cqe >= entries);

	for (int id = 0; id < 2 * rig->recv_cq->cqe + waiting; id++) {
		send_one(rig, id + waiting);
		expect_received(rig, id);
	}
	for (int id = 0; id < waiting; id++)
		expect_received(rig, 2 * rig->recv_cq->cqe + waiting + id);
	expect(!ibv_poll_cq(rig->recv_cq, 1, &extra));
}

void check_cq_resize(struct rig *rig)
{
	rig_connect(rig);
	resize_under_way(rig, 4 * RIG_DEPTH);
	resize_under_way(rig, RIG_DEPTH / 4);
	rig_disconnect(rig);
	expect(!ibv_destroy_cq(rig->recv_cq));
}

/* Adds SIGN times the count of each of the card's interrupts to COUNTS. */
static void add_interrupts(long *counts, int sign)
{
	char path[100];
	long count;
	FILE *file;

	for (int irq = 0; irq < MAX_IRQS; irq++) {
		snprintf(path, sizeof(path), "/sys/class/net/%s/device/msi_irqs/%d",
			 getenv("LAB_NETDEV"), irq);
		if (access(path, F_OK))
			continue;
		snprintf(path, sizeof(path), "/sys/kernel/irq/%d/per_cpu_count", irq);
		file = fopen(path, "r");
		expect(file);
		while (fscanf(file, "%ld,", &count) == 1)
			counts[irq] += sign * count;
		fclose(file);
	}
}

/* Returns the interrupt that brings the events of a CQ on VECTOR. */
static int irq_of_vector(struct rig *rig, int vector)
{
	struct ibv_comp_channel *channel = ibv_create_comp_channel(rig->device);
	long counts[MAX_IRQS] = {};
	struct ibv_cq *signalled;
	int busiest = 0;
	void *context;

	expect(channel);
	rig->recv_cq = ibv_create_cq(rig->device, RIG_DEPTH, NULL, channel, vector);
	expect(rig->recv_cq);
	rig_connect(rig);

	add_interrupts(counts, -1);
	for (int id = 0; id < ROUNDS; id++) {
		expect(!ibv_req_notify_cq(rig->recv_cq, 0));
		send_one(rig, id);
		rig_await_readable(channel->fd);
		expect(!ibv_get_cq_event(channel, &signalled, &context));
		ibv_ack_cq_events(signalled, 1);
		expect_received(rig, id);
	}
	add_interrupts(counts, 1);

	for (int irq = 0; irq < MAX_IRQS; irq++)
		if (counts[irq] > counts[busiest])
			busiest = irq;
	printf("vector %d: %ld interrupts on IRQ %d\n", vector, counts[busiest], busiest);
	expect(counts[busiest] >= ROUNDS / 2);
	rig_disconnect(rig);
	return busiest;
}

/* Each vector is asked for twice running, which dealing them out in turn would fail. */
void check_comp_vector(struct rig *rig)
{
	int vectors = rig->device->num_comp_vectors;
	bool taken[MAX_IRQS] = {};

	expect(vectors >= 2);
	for (int vector = 0; vector < vectors; vector++) {
		int irq = irq_of_vector(rig, vector);

		expect(irq_of_vector(rig, vector) == irq);
		expect(!taken[irq]);
		taken[irq] = true;
	}
}
