// SPDX-License-Identifier: GPL-2.0
#include "rig.h"

/* Works on the second word of the rig's memory, and returns what was there. */
static uint64_t run_atomic(struct rig *rig, enum ibv_wr_opcode opcode, uint64_t compare_add,
			   uint64_t swap)
{
	uint64_t *words = rig->mr->addr;
	struct ibv_send_wr wr = {
		.opcode = opcode,
		.wr.atomic = { (uintptr_t)&words[1], compare_add, swap, rig->mr->rkey },
	};

	words[0] = 0;
	rig_run(rig, wr, rig_sge(rig->mr, 0, sizeof(words[0])));
	return words[0];
}

void check_atomics(struct rig *rig)
{
	/* The sum carries from one half into the other, and no value reads the same swapped. */
	const uint64_t first = 0x01020304ffffffff, sum = first + 2, last = 0x1122334455667788;
	uint64_t *words = rig->mr->addr;
	struct ibv_device_attr attr;

	expect(!ibv_query_device(rig->device, &attr));
	expect(attr.atomic_cap != IBV_ATOMIC_NONE);
	rig_connect(rig);

	words[1] = first;
	expect(run_atomic(rig, IBV_WR_ATOMIC_FETCH_AND_ADD, 2, 0) == first && words[1] == sum);
	expect(run_atomic(rig, IBV_WR_ATOMIC_CMP_AND_SWP, first, last) == sum && words[1] == sum);
	expect(run_atomic(rig, IBV_WR_ATOMIC_CMP_AND_SWP, sum, last) == sum && words[1] == last);
}
