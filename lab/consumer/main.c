// SPDX-License-Identifier: GPL-2.0
/*
 * Each job is a file under debugfs, in verbs_consumer/checks or /measures.
 * Reading it runs the job; the last line is "passed" or "failed".
 */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "consumer.h"

/* seq_file would run a job again if its output did not fit. */
#define OUTPUT_SIZE	SZ_32K

u32 job_argument;

static DEFINE_MUTEX(job_lock);		/* one job at a time, and "device" under it */
static struct ib_device *device;
static struct dentry *root;

static int run_job(struct seq_file *out, void *unused)
{
	struct fixture *f __free(kfree) = kzalloc(sizeof(*f), GFP_KERNEL);
	const struct job *job = out->private;
	const struct shape usual = {};

	if (!f)
		return -ENOMEM;
	guard(mutex)(&job_lock);
	if (!device)
		return -ENODEV;
	f->out = out;
	f->dev = device;
	if (fixture_open(f) && (!job->connected || connect_ends(f, usual, usual)))
		job->run(f);
	fixture_close(f);
	seq_puts(out, f->failed ? "failed\n" : "passed\n");
	return 0;
}

static int open_job(struct inode *inode, struct file *file)
{
	return single_open_size(file, run_job, inode->i_private, OUTPUT_SIZE);
}

static const struct file_operations job_operations = {
	.owner = THIS_MODULE,
	.open = open_job,
	.read = seq_read,
	.release = single_release,
};

/* Not a job: it must work while the driver is unbound. */
static int pages_in_use_show(struct seq_file *out, void *unused)
{
	seq_printf(out, "%ld\n", pages_in_use());
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(pages_in_use);

static void publish(struct dentry *folder, const struct job *job)
{
	for (; job->name; job++)
		debugfs_create_file(job->name, 0400, folder, (void *)job, &job_operations);
}

static int add_device(struct ib_device *added)
{
	guard(mutex)(&job_lock);
	if (device)
		return -EOPNOTSUPP;
	device = added;
	return 0;
}

static void remove_device(struct ib_device *removed, void *unused)
{
	guard(mutex)(&job_lock);
	device = NULL;
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
};

static int __init consumer_init(void)
{
	struct dentry *checks, *measures;
	int err = ib_register_client(&client);

	if (err)
		return err;
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_u32("argument", 0600, root, &job_argument);
	debugfs_create_file("pages_in_use", 0400, root, NULL, &pages_in_use_fops);
	checks = debugfs_create_dir("checks", root);
	publish(checks, data_checks);
	publish(checks, queue_checks);
	publish(checks, error_checks);
	publish(checks, event_checks);
	publish(checks, port_checks);
	measures = debugfs_create_dir("measures", root);
	publish(measures, io_measures);
	publish(measures, object_measures);
	return 0;
}
module_init(consumer_init);

static void __exit consumer_exit(void)
{
	debugfs_remove_recursive(root);
	ib_unregister_client(&client);
}
module_exit(consumer_exit);

MODULE_DESCRIPTION("Driver-neutral RDMA checks and benchmark");
MODULE_LICENSE("GPL");
