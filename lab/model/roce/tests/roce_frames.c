// SPDX-License-Identifier: GPL-2.0
/* The frame parser and builder, and the engine under frames that make no sense. */
#include "pair.h"

static const unsigned int kinds[] = {
	PKT_SEND | PKT_FIRST, PKT_SEND, PKT_SEND | PKT_LAST | PKT_INV, PKT_SEND | PKT_ONLY,
	PKT_WRITE | PKT_FIRST, PKT_WRITE, PKT_WRITE | PKT_LAST, PKT_WRITE | PKT_ONLY | PKT_IMM,
	PKT_READ | PKT_ONLY, PKT_READ_DATA | PKT_FIRST, PKT_READ_DATA, PKT_READ_DATA | PKT_LAST,
	PKT_ACK | PKT_ONLY, PKT_ATOMIC_ACK | PKT_ONLY, PKT_SWAP | PKT_ONLY, PKT_ADD | PKT_ONLY,
	PKT_DATAGRAM | PKT_SEND | PKT_ONLY | PKT_IMM, PKT_UNSUPPORTED,
};

static void invent(struct roce_packet *pkt)
{
	static uint8_t payload[ROCE_MAX_PAYLOAD];

	randomise(pkt, sizeof(*pkt));
	pkt->path.net = below(3);
	pkt->path.has_vlan = below(2);
	pkt->traits = kinds[below(COUNT(kinds))];
	pkt->solicited = below(2);
	pkt->ack_request = below(2);
	pkt->psn &= ROCE_PSN_MASK;
	pkt->src_qpn &= ROCE_PSN_MASK;
	pkt->length = below((ROCE_MAX_PAYLOAD >> below(8)) + 1);
	randomise(payload, pkt->length);
	pkt->payload = payload;
}

/* From a copy of the exact size, so that ASan sees a read past the end. */
static enum roce_verdict verdict_on(const uint8_t *frame, size_t length)
{
	uint8_t *copy = memcpy(malloc(length + 1) + 1, frame, length);
	struct roce_packet pkt;
	enum roce_verdict verdict = roce_parse(copy, length, &pkt);

	EXPECT(verdict != ROCE_PARSED || pkt.payload + pkt.length + 4 <= copy + length);
	free(copy - 1);
	return verdict;
}

/* Two read requests of rping, as Linux's rxe sent them in the lab, ICRC included. */
static const uint8_t over_ipv4[] = {
	0x02, 0x00, 0x00, 0x00, 0x00, 0x01, 0x02, 0x00, 0x00, 0x00, 0x00, 0x02, 0x08, 0x00,
	0x45, 0x00, 0x00, 0x3c, 0x4a, 0x2e, 0x40, 0x00, 0x40, 0x11, 0x6c, 0x7f, 0xc0, 0x00,
	0x02, 0x02, 0xc0, 0x00, 0x02, 0x01, 0xef, 0xb8, 0x12, 0xb7, 0x00, 0x28, 0x00, 0x00,
	0x0c, 0x00, 0xff, 0xff, 0x00, 0x00, 0x00, 0x11, 0x80, 0xdf, 0x66, 0x9b, 0x00, 0x00,
	0x55, 0x56, 0xb4, 0x62, 0x00, 0x70, 0x00, 0x00, 0x05, 0x3c, 0x00, 0x00, 0x00, 0x40,
	0x64, 0xdd, 0xc6, 0xa4,
};

static const uint8_t over_ipv6[] = {
	0x02, 0x00, 0x00, 0x00, 0x00, 0x01, 0x02, 0x00, 0x00, 0x00, 0x00, 0x02, 0x86, 0xdd,
	0x60, 0x00, 0x00, 0x00, 0x00, 0x28, 0x11, 0x40, 0x20, 0x01, 0x0d, 0xb8, 0x00, 0x00,
	0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x02, 0x20, 0x01, 0x0d, 0xb8,
	0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x01, 0xf4, 0x5a,
	0x12, 0xb7, 0x00, 0x28, 0x00, 0x00, 0x0c, 0x00, 0xff, 0xff, 0x00, 0x00, 0x00, 0x12,
	0x80, 0x2c, 0x40, 0xd9, 0x00, 0x00, 0x56, 0x51, 0xf9, 0x2e, 0x41, 0x30, 0x00, 0x00,
	0x09, 0x98, 0x00, 0x00, 0x00, 0x40, 0x57, 0xd7, 0x66, 0xee,
};

static void frames_of_rxe(void)
{
	struct roce_packet pkt;

	EXPECT(roce_parse(over_ipv4, sizeof(over_ipv4), &pkt) == ROCE_PARSED);
	EXPECT(pkt.path.net == ROCE_V2_IPV4 && pkt.path.sgid[15] == 2 && pkt.psn == 0xdf669b);
	EXPECT(pkt.traits == (PKT_READ | PKT_ONLY) && pkt.ack_request && !pkt.length);
	EXPECT(roce_parse(over_ipv6, sizeof(over_ipv6), &pkt) == ROCE_PARSED);
	EXPECT(pkt.path.net == ROCE_V2_IPV6 && pkt.path.dgid[15] == 1 && pkt.dest_qpn == 0x12);
	EXPECT(pkt.remote.addr == 0x5651f92e4130 && pkt.remote.key == 0x998);
}

static void round_trip(void)
{
	uint8_t frame[ROCE_MAX_FRAME], again[ROCE_MAX_FRAME];
	struct roce_packet pkt, parsed;

	for (int i = 0; i < 5000; i++) {
		size_t length;

		invent(&pkt);
		length = roce_build(&pkt, frame);
		if (!EXPECT(roce_parse(frame, length, &parsed) == ROCE_PARSED))
			return;
		EXPECT(parsed.traits == pkt.traits && parsed.psn == pkt.psn);
		EXPECT(parsed.path.traffic_class == pkt.path.traffic_class);
		EXPECT(parsed.length == pkt.length && !memcmp(parsed.payload, pkt.payload, pkt.length));
		EXPECT(roce_build(&parsed, again) == length && !memcmp(frame, again, length));
	}
}

static void damage_is_noticed(void)
{
	uint8_t frame[ROCE_MAX_FRAME];
	struct roce_packet pkt;

	for (int i = 0; i < 5000; i++) {
		size_t length, end;

		invent(&pkt);
		length = roce_build(&pkt, frame);
		roce_parse(frame, length, &pkt);
		end = pkt.payload + pkt.length + 4 - frame;
		EXPECT(verdict_on(frame, below(end)) != ROCE_PARSED);
		/* From the PSN on, the ICRC covers every bit. */
		frame[end - 1 - below(pkt.length + 8)] ^= 1 << below(8);
		EXPECT(verdict_on(frame, length) == ROCE_CORRUPT);
		for (int hits = 0; hits < 8; hits++) {
			frame[below(60)] = random32();
			verdict_on(frame, length);
		}
	}
}

static void other_traffic_is_left_alone(void)
{
	struct roce_packet pkt = { .path.net = ROCE_V2_IPV4, .traits = PKT_SEND };
	uint8_t frame[ROCE_MAX_FRAME];
	size_t length = roce_build(&pkt, frame);

	frame[14 + 20 + 3]++;		/* UDP destination port */
	EXPECT(verdict_on(frame, length) == ROCE_FOREIGN);
	frame[13] = 0x06;		/* ARP */
	EXPECT(verdict_on(frame, length) == ROCE_FOREIGN);
}

/* Well-addressed nonsense may fail the QP, but what was taken still completes once. */
static void nonsense_loses_no_request(void)
{
	uint8_t frame[ROCE_MAX_FRAME];
	struct roce_packet pkt;

	for (int round = 0; round < 300; round++) {
		connect_rc();
		for (int i = 0; i < 4; i++) {
			post(&b, below(ROCE_LOCAL + 1), 0, below(2) ? 8 : 600);
			post_recv(&b, 0, below(1000));
		}
		for (int i = 0; i < 30; i++) {
			invent(&pkt);
			pkt.path = a.qp.attr.path;
			pkt.dest_qpn = b.qp.qpn;
			pkt.pkey = 0xffff;
			pkt.psn = (b.qp.rq_psn + below(5) - 2) & ROCE_PSN_MASK;
			pkt.remote = (struct roce_sge) { below(64), 256 * below(4), GOOD_KEY };
			pkt.length = below(4) ? 256 * below(2) : pkt.length;
			pkt.syndrome = below(4) ? AETH_ACK : pkt.syndrome;
			roce_run(&b.engine);
			roce_input(&b.engine, frame, roce_build(&pkt, frame));
		}
		roce_qp_set_state(&b.qp, ROCE_ERROR);
		EXPECT(b.sq_done == b.sq_taken && b.rq_done == b.rq_taken);
	}
}

int main(void)
{
	RUN(frames_of_rxe);
	RUN(round_trip);
	RUN(damage_is_noticed);
	RUN(other_traffic_is_left_alone);
	RUN(nonsense_loses_no_request);
	disconnect();
	return finish();
}
