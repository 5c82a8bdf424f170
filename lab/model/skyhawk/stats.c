// SPDX-License-Identifier: GPL-2.0
/* The firmware's block of RDMA statistics. */
#include "skyhawk.h"

static const struct {
	enum statistic word;
	enum roce_counter counter;
	bool wide;
} from_engine[] = {
	{ STAT_RX_BYTES, ROCE_RX_BYTES, true },
	{ STAT_RX_FRAMES, ROCE_RX_PACKETS, true },
	{ STAT_TIMEOUTS, ROCE_TIMEOUTS },
	{ STAT_BAD_ICRC, ROCE_BAD_ICRC },
	{ STAT_MALFORMED, ROCE_MALFORMED },
	{ STAT_DATAGRAM_DROPS, ROCE_NO_BUFFER },
	{ STAT_EARLY_REQUESTS, ROCE_SEQUENCE_NAKS_SENT },
	{ STAT_EARLY_RESPONSES, ROCE_MISSING_RESPONSES },
	{ STAT_RNR_RECEIVED, ROCE_RNR_NAKS_RECEIVED },
	{ STAT_REPEATS, ROCE_DUPLICATES },
	{ STAT_SEQUENCE_NAKS, ROCE_SEQUENCE_NAKS_RECEIVED },
	{ STAT_STRAYS, ROCE_DISCARDS },
	{ STAT_RNR_SENT, ROCE_RNR_NAKS_SENT },
};

void sky_stat_add(enum statistic wide, u64 amount)
{
	u64 sum = join(sky.stats[wide + 1], sky.stats[wide]) + amount;

	memcpy(&sky.stats[wide], &sum, sizeof(sum));
}

void sky_stat_resource(enum statistic kind, int change)
{
	sky.stats[kind] += change;
	sky.stats[STAT_PEAKS + kind] = MAX(sky.stats[STAT_PEAKS + kind], sky.stats[kind]);
}

void sky_stat_send(const struct qp *qp, const struct roce_wr *wr, enum roce_status status)
{
	static const enum statistic errors[ROCE_FLUSHED] = {
		[ROCE_LOCAL_LENGTH] = STAT_TX_LENGTH,
		[ROCE_LOCAL_PROTECTION] = STAT_TX_PROTECTION,
		[ROCE_LOCAL_OPERATION] = STAT_TX_OPERATION,
		[ROCE_RETRY_EXCEEDED] = STAT_TX_RETRIES,
		[ROCE_RNR_RETRY_EXCEEDED] = STAT_TX_RNR_RETRIES,
	};
	bool write = wr->opcode == ROCE_WRITE || wr->opcode == ROCE_WRITE_IMM;
	u32 packets = roce_packets(wr->length, qp->roce.attr.mtu);

	if (status) {
		if (errors[status])
			sky.stats[errors[status]]++;
	} else if (wr->opcode == ROCE_READ) {
		sky_stat_add(STAT_READS, 1);
		sky_stat_add(STAT_READ_PACKETS, 1);
		sky_stat_add(STAT_READ_BYTES, wr->length);
	} else if (wr->opcode != ROCE_LOCAL) {
		sky_stat_add(write ? STAT_LONG_WRITES : STAT_LONG_SENDS, packets > 1);
		sky_stat_add(write ? STAT_WRITE_PACKETS : STAT_SEND_PACKETS, packets);
		sky_stat_add(write ? STAT_WRITE_BYTES : STAT_SEND_BYTES, wr->length);
	}
}

/* A reset comes before the reading. It spares the counts of live objects. */
enum status sky_statistics(struct call *call)
{
	const uint64_t *counters = sky_board.engine.counters;

	if (call->in.bytes[0]) {
		memset(&sky.stats[STAT_PEAKS], 0, sizeof(u32) * (STAT_WORDS - STAT_PEAKS));
		memcpy(&sky.stats[STAT_PEAKS], sky.stats, sizeof(u32) * STAT_PEAKS);
		memcpy(sky.stats_base, counters, sizeof(sky.stats_base));
	}
	memcpy(call->out.words, sky.stats, sizeof(sky.stats));
	for (size_t i = 0; i < ARRAY_SIZE(from_engine); i++) {
		enum roce_counter counter = from_engine[i].counter;
		u64 value = counters[counter] - sky.stats_base[counter];

		memcpy(&call->out.words[from_engine[i].word], &value,
		       from_engine[i].wide ? sizeof(u64) : sizeof(u32));
	}
	return DONE;
}
