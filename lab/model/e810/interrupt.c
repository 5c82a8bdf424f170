// SPDX-License-Identifier: GPL-2.0
/* A vector masks itself when it fires, and remembers what happens meanwhile. */
#include "../pci.h"
#include "e810.h"

static void deliver(u32 vector)
{
	if (!pf.vector_enabled[vector] || !pf.vector_pending[vector])
		return;
	pf.vector_enabled[vector] = false;
	pf.vector_pending[vector] = false;
	pci_interrupt(vector);
}

/* @cause is the value of the register that ties a source to its vector. */
void irq_raise(u32 cause)
{
	u32 vector = field_get(CAUSE_VECTOR, cause);

	if (!(cause & CAUSE_ENABLE) ||
	    breaks(RULE_REGISTER, vector >= VECTORS, "a cause is tied to vector %u", vector))
		return;
	pf.vector_pending[vector] = true;
	deliver(vector);
}

void irq_raise_other(u32 reason)
{
	*reg(REG_OTHER) |= reason;
	if (*reg(REG_OTHER_ENABLE) & reason)
		irq_raise(*reg(REG_OTHER_CAUSE));
}

void irq_control(u32 vector, u32 value)
{
	if (!(value & VECTOR_KEEP_ENABLE))
		pf.vector_enabled[vector] = value & VECTOR_ENABLE;
	if (value & VECTOR_TRIGGER)
		pf.vector_pending[vector] = true;
	deliver(vector);
}
