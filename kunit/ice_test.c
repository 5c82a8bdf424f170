// SPDX-License-Identifier: GPL-2.0
/* ice's events and QoS settings, with those that it declares but never sends. */
#include "fixture.h"
#include "iidc/ice_events.h"

static int translate(int type)
{
	struct ice_abi_event event = {};

	if (type >= 0)
		__set_bit(type, event.type);
	return iidc_ice_translate_event(&event);
}

static void maps_every_event(struct kunit *test)
{
	unsigned long seen = 0;

	KUNIT_EXPECT_EQ(test, translate(ICE_ABI_EVENT(BEFORE_MTU_CHANGE)), IIDC_PORT_MTU_CHANGING);
	KUNIT_EXPECT_EQ(test, translate(ICE_ABI_EVENT(AFTER_MTU_CHANGE)), IIDC_PORT_MTU_CHANGED);
	KUNIT_EXPECT_EQ(test, translate(ICE_ABI_EVENT(BEFORE_TC_CHANGE)), IIDC_PORT_QOS_CHANGING);
	KUNIT_EXPECT_EQ(test, translate(ICE_ABI_EVENT(AFTER_TC_CHANGE)), IIDC_PORT_QOS_CHANGED);
	KUNIT_EXPECT_EQ(test, translate(ICE_ABI_EVENT(CRIT_ERR)), IIDC_PORT_CRITICAL);
	KUNIT_EXPECT_EQ(test, translate(-1), -ENOENT);

	/* Each of this kernel's has one of its own, which leaves the warning of a reset. */
	for (int type = 0; type < ICE_ABI_EVENT(NBITS); type++) {
		KUNIT_ASSERT_GE(test, translate(type), 0);
		KUNIT_EXPECT_FALSE(test, __test_and_set_bit(translate(type), &seen));
	}
}

static void keeps_maps_within_the_classes(struct kunit *test)
{
	struct ice_abi_qos from = {
		.num_tc = 3,
		.up2tc = { 0, 2, 3, 1, 0xff },
		.tc_info = { { .rel_bw = 50 }, { .rel_bw = 30 }, { .rel_bw = 20 }, { .rel_bw = 9 } },
		.dscp_map = { [26] = 2, [46] = 7 },
	};
	static const u8 priorities[IIDC_PRIORITIES] = { 0, 2, 0, 1 };
	static const u8 bandwidth[IIDC_CLASSES] = { 50, 30, 20 };
	struct iidc_qos to;

	iidc_ice_translate_qos(&from, &to);
	KUNIT_EXPECT_FALSE(test, to.by_dscp);
	KUNIT_EXPECT_MEMEQ(test, to.class_of_priority, priorities, sizeof(priorities));
	KUNIT_EXPECT_MEMEQ(test, to.bandwidth, bandwidth, sizeof(bandwidth));

	from.pfc_mode = IIDC_DSCP_PFC_MODE;
	iidc_ice_translate_qos(&from, &to);
	KUNIT_EXPECT_TRUE(test, to.by_dscp);
	KUNIT_EXPECT_EQ(test, to.class_of_dscp[26], 2);
	KUNIT_EXPECT_EQ(test, to.class_of_dscp[46], 0);

	from.num_tc = 0;
	iidc_ice_translate_qos(&from, &to);
	KUNIT_EXPECT_EQ(test, to.classes, 1);
}

static struct kunit_case ice_cases[] = {
	KUNIT_CASE(maps_every_event),
	KUNIT_CASE(keeps_maps_within_the_classes),
	{}
};

static struct kunit_suite ice_suite = {
	.name = "ice",
	.test_cases = ice_cases,
};
kunit_test_suite(ice_suite);
