// SPDX-License-Identifier: GPL-2.0
/* Random traffic both ways arrives exactly once and in order, whatever the cable does. */
#include "pair.h"

#define REQUESTS	60
#define SLOT		16384		/* each request has memory of its own */

static uint8_t expected[2][MEMORY_SIZE];

static void split(struct roce_sge *sge, unsigned int *count)
{
	for (unsigned int cuts = below(4); cuts--; ++*count, sge++) {
		uint32_t head = below(sge->length + 1);

		sge[1] = (struct roce_sge) { sge->addr + head, sge->length - head, sge->key };
		sge->length = head;
	}
}

static bool consumes_recv(enum roce_opcode opcode)
{
	return opcode <= ROCE_SEND_INV || opcode == ROCE_WRITE_IMM;
}

/* All atomics meet on one word, so a repeated or skipped one shows in those after it. */
static void plan_atomic(struct roce_wr *wr, uint8_t *local, uint8_t *remote)
{
	uint64_t word;

	memcpy(&word, remote, sizeof(word));
	memcpy(local, &word, sizeof(word));
	wr->remote_addr = 0;
	wr->swap_add = (uint64_t)random32() << 32 | random32();
	wr->compare = word + below(2);
	if (wr->opcode == ROCE_FETCH_ADD)
		word += wr->swap_add;
	else if (word == wr->compare)
		word = wr->swap_add;
	memcpy(remote, &word, sizeof(word));
}

static void plan(struct card *card, uint64_t addr)
{
	uint8_t *local = expected[card == &b], *remote = expected[card != &b];
	enum roce_opcode opcode = below(ROCE_LOCAL + 1);
	bool atomic = opcode == ROCE_COMPARE_SWAP || opcode == ROCE_FETCH_ADD;
	uint32_t length = atomic ? 8 : below(3) ? below(SLOT >> below(8)) : 256 * below(4);
	struct roce_wr *wr = post(card, opcode, addr, length);

	wr->flags = below(4) ? 0 : below(ROCE_INLINE);
	wr->imm = opcode == ROCE_SEND_INV ? LEASED_KEY : random32();
	wr->length = length;
	split(wr->sge, &wr->num_sge);
	randomise(card->memory + addr, length);
	memcpy(local + addr, card->memory + addr, length);
	if (atomic) {
		plan_atomic(wr, local + addr, remote);
	} else if (opcode == ROCE_READ) {
		randomise(card->peer->memory + addr, length);
		memcpy(remote + addr, card->peer->memory + addr, length);
		memcpy(local + addr, remote + addr, length);
	} else if (opcode != ROCE_LOCAL) {
		memcpy(remote + addr, local + addr, length);
		if (length <= ROCE_MAX_INLINE && below(2)) {
			wr->flags |= ROCE_INLINE;
			wr->num_sge = 0;
			memcpy(wr->data, local + addr, length);
		}
	}
	if (consumes_recv(opcode)) {
		struct roce_recv *recv = post_recv(card->peer, addr, length + below(2));

		split(recv->sge, &recv->num_sge);
	}
}

static void verify(const struct card *card)
{
	const struct roce_wc *wc = card->peer->received;
	unsigned int locals = 0;

	EXPECT(card->sq_done == REQUESTS && card->rq_done == card->rq_posted);
	EXPECT(!memcmp(card->memory, expected[card == &b], MEMORY_SIZE));
	for (int i = 0; i < REQUESTS; i++) {
		const struct roce_wr *wr = &card->sq[i];

		EXPECT(card->sent[i] == ROCE_OK);
		locals += wr->opcode == ROCE_LOCAL;
		if (!consumes_recv(wr->opcode))
			continue;
		EXPECT(!wc->status && wc->opcode == wr->opcode && wc->length == wr->length);
		EXPECT(wr->opcode == ROCE_SEND || wc->imm == wr->imm);
		EXPECT(wc->solicited == !!(wr->flags & ROCE_SOLICITED));
		wc++;
	}
	EXPECT(card->locals == locals);
}

/* Returns the packets that were sent again. Receives come late in every other round. */
static uint64_t rounds(unsigned int loss, unsigned int duplication, unsigned int reordering)
{
	uint64_t repeats = 0;

	for (int round = 0; round < 24 && !misses; round++) {
		unsigned int receives;

		connect_over(ROCE_RC, round % 3);
		memset(expected, 0, sizeof(expected));
		cable.loss = loss;
		cable.duplication = duplication;
		cable.reordering = reordering;
		a.engine.window = 1 + below(64);
		for (int i = 0; i < 2 * REQUESTS; i++)
			plan(i % 2 ? &a : &b, (i + 1) * SLOT);
		receives = b.rq_posted;
		if (loss && round % 2)
			for (b.rq_posted = 0; b.rq_posted < receives; b.rq_posted++)
				run_for(10);
		settle();
		verify(&a);
		verify(&b);
		repeats += a.engine.counters[ROCE_RETRANSMISSIONS];
	}
	return repeats;
}

static void clean_cable(void)
{
	EXPECT(rounds(0, 0, 0) == 0);
}

static void duplication(void)
{
	rounds(0, 20, 0);
	EXPECT(b.engine.counters[ROCE_DUPLICATES]);
}

static void loss(void)
{
	EXPECT(rounds(5, 0, 0));
}

static void reordering(void)
{
	EXPECT(rounds(0, 0, 10));
}

static void all_three(void)
{
	EXPECT(rounds(4, 5, 5));
}

int main(int argc, char **argv)
{
	if (argc > 1)
		seed = strtoull(argv[1], NULL, 0);
	RUN(clean_cable);
	RUN(duplication);
	RUN(loss);
	RUN(reordering);
	RUN(all_three);
	disconnect();
	return finish();
}
