/* SPDX-License-Identifier: GPL-2.0 */
/* What a driver must not do to the card. docs/model-skyhawk.md explains each. */
#ifndef SKYHAWK_RULES_H
#define SKYHAWK_RULES_H

#include "../report.h"

enum sky_rule {
	RULE_REGISTER,
	RULE_COMMAND_FORMAT,
	RULE_COMMAND_ROUTE,
	RULE_COMMAND_UNKNOWN,
	RULE_MAILBOX_DEPTH,
	RULE_START_UP_QUERY,
	RULE_LAN_DESCRIPTOR,
	RULE_PARAMETER,
	RULE_RING_SHAPE,
	RULE_ALIGNMENT,
	RULE_UNKNOWN_OBJECT,
	RULE_IN_USE,
	RULE_LEAK,
	RULE_DOORBELL_FORMAT,
	RULE_DOORBELL_PAGE,
	RULE_SRQ_DOORBELL,
	RULE_CREDIT_EXCESS,
	RULE_CREDIT_CLEAR,
	RULE_CREDIT_OWED,
	RULE_EQ_ARMED,
	RULE_EQ_OVERFLOW,
	RULE_CQ_OVERFLOW,
	RULE_RING_SPARE,
	RULE_INBOUND_READ_QUEUE,
	RULE_USER_PRIVILEGE,
	RULE_GSI_CQ,
	RULE_QP_STATE,
	RULE_QP_ATTRIBUTES,
	RULE_OWN_MAC,
	RULE_POST_STATE,
	RULE_L3_TYPE,
	RULE_PFC_TAG,
	RULE_AV_INVALID,
	RULE_AV_VLAN,
	RULE_WQE_FORMAT,
	RULE_WQE_RESERVED,
	RULE_SRQ_TAG,
	RULE_PAGE_LIST,
	RULE_FAST_REGISTER,
	RULE_PRIVILEGE,
	SKY_RULES
};

extern struct rule sky_rules[SKY_RULES];

/* True, after reporting the breach, if @condition holds. */
#define breaks(rule, condition, ...) \
	((condition) && breach_if(true, &sky_rules[rule], __VA_ARGS__))
#define forbid(rule, condition, ...) breach_if(condition, &sky_rules[rule], __VA_ARGS__)

#endif
