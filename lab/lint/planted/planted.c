// SPDX-License-Identifier: GPL-2.0
/* One fault for each check of our modules to find. Never loaded. */
#include <linux/module.h>

static __used u32 planted_byte_order(__le32 from_card)
{
	return from_card + 1;
}

static __used void planted_unused_value(void)
{
	int unused;

	unused = 1;
}

static __used noinline u32 planted_division(u32 index, u32 depth)
{
	return index % depth;
}

static __used u32 planted_indirect_call(u32 (*callback)(void))
{
	return callback() + 1;
}

static noinline u32 near_callee(u32 index, u32 depth)
{
	return planted_division(index, depth) + 1;
}

/* In another section, so that the call to it needs a relocation that names no function. */
static noinline __section(".text.planted") u32 far_callee(u32 index, u32 depth)
{
	return near_callee(index, depth) + 1;
}

static __used u32 planted_far_callee(u32 index, u32 depth)
{
	return far_callee(index, depth) + 1;
}

MODULE_DESCRIPTION("Faults for the lint checks to find");
MODULE_LICENSE("GPL");
