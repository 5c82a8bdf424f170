/* SPDX-License-Identifier: GPL-2.0 */
/* irdma's own memory and queue code on a card that only lays out its FPM and answers flushes. */
#ifndef AUXRDMA_KUNIT_IRDMA_FIXTURE_H
#define AUXRDMA_KUNIT_IRDMA_FIXTURE_H

#include "fixture.h"
#include "irdma/irdma.h"

#define E810_QPN	IRDMA_FIRST_ID
#define E810_CQ_ID	0x77
#define E810_CQ_DEPTH	37

struct e810 {
	struct kunit *test;
	struct irdma_dev dev;
	struct iidc_ice ice;
	void *registers;
	struct irdma_pd pd;
	struct irdma_cq cq;
	struct irdma_cq_shadow cq_shadow;
	struct irdma_qp qp;
	struct auxrdma_cursor cq_head;

	struct irdma_fpm_limits limits;
	/* The end of the last commit's layout. */
	u64 fpm_size;
	struct irdma_cmd command;
	/* Runs in place of the card when a flush comes, and gives its minor code. */
	u32 (*flush)(struct e810 *e810);
};

/* The first leaves the FPM to the test. */
int e810_init_bare(struct kunit *test);
int e810_init(struct kunit *test);
void e810_create_qp(struct e810 *e810, enum ib_qp_type type, u32 wrs, u32 sges, u32 inline_size);
int e810_modify(struct e810 *e810, enum ib_qp_state state);
void e810_write_cqe(struct e810 *e810, u64 word0, u64 word1, u64 word2, u64 word3);
u32 e810_take_register(struct e810 *e810, u32 offset);

#endif
