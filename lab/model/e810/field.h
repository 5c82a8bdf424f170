/* SPDX-License-Identifier: GPL-2.0 */
/* Bit fields of the card's little-endian descriptors. */
#ifndef E810_FIELD_H
#define E810_FIELD_H

#include "../base.h"

/* Bits @high to @low, counted from the descriptor's byte @byte. */
#define FIELD(byte, high, low)	(((byte) * 8 + (low)) << 8 | ((high) - (low) + 1))
#define FLAG(byte, bit)		FIELD(byte, bit, bit)
#define WORD(byte)		FIELD(byte, 63, 0)

static inline u64 get(const void *descriptor, u32 field)
{
	u32 first = field >> 8, bits = field & 0xff;
	__uint128_t window = 0;

	memcpy(&window, (const u8 *)descriptor + first / 8, howmany(first % 8 + bits, 8));
	return (window >> first % 8) & GENMASK(bits - 1, 0);
}

static inline void put(void *descriptor, u32 field, u64 value)
{
	u32 first = field >> 8, bits = field & 0xff, bytes = howmany(first % 8 + bits, 8);
	__uint128_t window = 0, mask = GENMASK(bits - 1, 0);

	memcpy(&window, (u8 *)descriptor + first / 8, bytes);
	window = (window & ~(mask << first % 8)) | (value & mask) << first % 8;
	memcpy((u8 *)descriptor + first / 8, &window, bytes);
}

#endif
