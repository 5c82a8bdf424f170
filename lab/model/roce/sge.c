// SPDX-License-Identifier: GPL-2.0
/* Copying through scatter/gather lists. */
#include "internal.h"

uint64_t roce_sge_total(const struct roce_sge *sge, unsigned int count)
{
	uint64_t total = 0;

	while (count--)
		total += sge[count].length;
	return total;
}

/* The longest run of at most length bytes that starts at offset. */
static struct roce_sge piece_at(const struct roce_sge *sge, uint32_t offset, uint32_t length)
{
	struct roce_sge piece;

	for (; offset >= sge->length; sge++)
		offset -= sge->length;
	piece = *sge;
	piece.addr += offset;
	piece.length -= offset;
	if (piece.length > length)
		piece.length = length;
	return piece;
}

bool roce_gather(struct roce_qp *qp, const struct roce_sge *sge, uint32_t offset, uint8_t *to,
		 uint32_t length)
{
	struct roce_sge piece;

	for (uint32_t done = 0; done < length; done += piece.length) {
		piece = piece_at(sge, offset + done, length - done);
		if (!qp->engine->ops->read(qp, &piece, ROCE_LOCAL_READ, to + done))
			return false;
	}
	return true;
}

bool roce_scatter(struct roce_qp *qp, const struct roce_sge *sge, uint32_t offset,
		  const void *from, uint32_t length)
{
	struct roce_sge piece;

	for (uint32_t done = 0; done < length; done += piece.length) {
		piece = piece_at(sge, offset + done, length - done);
		if (!qp->engine->ops->write(qp, &piece, ROCE_LOCAL_WRITE, (const char *)from + done))
			return false;
	}
	return true;
}
