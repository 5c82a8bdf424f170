// SPDX-License-Identifier: GPL-2.0
/* Commits the fault that its parameter names, to prove that the lab notices. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>

static char *kind = "";
module_param(kind, charp, 0444);

static void warning(void)
{
	WARN_ON(1);
}

static void oops(void)
{
	int *nowhere = NULL;

	OPTIMIZER_HIDE_VAR(nowhere);
	WRITE_ONCE(*nowhere, 1);
}

static void use_after_free(void)
{
	int *freed = kmalloc(64, GFP_KERNEL);
	int *stale = freed;

	OPTIMIZER_HIDE_VAR(stale);
	kfree(freed);
	pr_info("read %d\n", *stale);
}

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	guard(mutex)(outer);
	guard(mutex)(inner);
}

static void lock_order(void)
{
	static DEFINE_MUTEX(first);
	static DEFINE_MUTEX(second);

	lock_both(&first, &second);
	lock_both(&second, &first);
}

static void hang(void)
{
	ssleep(4);
}

static void leak(void)
{
	/* Several, since a stale copy of a pointer may linger on some stack. */
	for (int i = 0; i < 16; i++) {
		void *lost = kzalloc(200, GFP_KERNEL);

		barrier_data(lost);
	}
}

static int __init fault_init(void)
{
	static const struct {
		const char *name;
		void (*commit)(void);
	} faults[] = {
		{ "warning", warning }, { "oops", oops }, { "use-after-free", use_after_free },
		{ "lock-order", lock_order }, { "hang", hang }, { "leak", leak },
	};

	for (int i = 0; i < ARRAY_SIZE(faults); i++) {
		if (!strcmp(kind, faults[i].name)) {
			faults[i].commit();
			return 0;
		}
	}
	return -EINVAL;
}
module_init(fault_init);

static void __exit fault_exit(void)
{
}
module_exit(fault_exit);

MODULE_DESCRIPTION("Faults for the lab to notice");
MODULE_LICENSE("GPL");
