/* SPDX-License-Identifier: GPL-2.0 */
/* What a driver must not do to the card. docs/model-e810.md explains each. */
#ifndef E810_RULES_H
#define E810_RULES_H

#include "../report.h"

enum e810_rule {
	RULE_REGISTER,
	RULE_ADMIN_FORMAT,
	RULE_LAN_DESCRIPTOR,
	RULE_CQP_SETUP,
	RULE_CQP_VALID,
	RULE_CQP_OPCODE,
	RULE_BRING_UP_ORDER,
	RULE_FPM_COUNTS,
	RULE_SD_FORMAT,
	RULE_HMC_BACKING,
	RULE_HMC_INVALIDATE,
	RULE_PARAMETER,
	RULE_RESERVED_INDEX,
	RULE_UNKNOWN_OBJECT,
	RULE_IN_USE,
	RULE_LEAK,
	RULE_ALIGNMENT,
	RULE_CCQ_OVERFLOW,
	RULE_CEQ_OVERFLOW,
	RULE_AEQ_OVERFLOW,
	RULE_AEQ_CREDIT,
	RULE_CQ_SIZE,
	RULE_ARM_SHADOW,
	RULE_ARM_SEQUENCE,
	RULE_SCHEDULER_TREE,
	RULE_QSET,
	RULE_QP_STATE,
	RULE_QP_VALID_BITS,
	RULE_QP_ERROR_INDEX,
	RULE_FLUSH_STATE,
	RULE_SQ_SPARE,
	RULE_SQ_CHUNK,
	RULE_SQ_CLEAR,
	RULE_WQE_FORMAT,
	RULE_FRAGMENT_COUNT,
	RULE_FRAGMENT_VALID,
	RULE_INLINE_VALID,
	RULE_ZERO_LENGTH_STAG,
	RULE_FAST_REGISTER,
	RULE_AH_LOOPBACK,
	E810_RULES
};

extern struct rule e810_rules[E810_RULES];

/* True, after reporting the breach, if @condition holds. */
#define breaks(rule, condition, ...) \
	((condition) && breach_if(true, &e810_rules[rule], __VA_ARGS__))
#define breach(rule, ...) breach_if(true, &e810_rules[rule], __VA_ARGS__)

#endif
