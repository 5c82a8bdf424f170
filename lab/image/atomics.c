// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into QEMU, so that a card's root port completes AtomicOps, as a server's does.
 *
 * QEMU gives a root port those capability bits when the host's VFIO driver says that the device
 * below may use them. It asks by ioctl even for a vfio-user device, which has no descriptor (-1),
 * and has no option to set the bits. This answers that one question and passes on all others.
 */
#include <linux/vfio.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct device_answer {
	struct vfio_device_info info;
	struct vfio_device_info_cap_pci_atomic_comp atomics;
};

static int describe_device(struct device_answer *answer)
{
	/* The caller asks again with the size that we name. */
	if (answer->info.argsz < sizeof(*answer)) {
		answer->info.argsz = sizeof(*answer);
		return 0;
	}

	answer->info.flags = VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_CAPS;
	answer->info.cap_offset = sizeof(answer->info);
	answer->atomics = (struct vfio_device_info_cap_pci_atomic_comp) {
		.header = { .id = VFIO_DEVICE_INFO_CAP_PCI_ATOMIC_COMP, .version = 1 },
		.flags = VFIO_PCI_ATOMIC_COMP32 | VFIO_PCI_ATOMIC_COMP64,
	};
	return 0;
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list args;
	void *arg;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);

	if (fd == -1 && request == VFIO_DEVICE_GET_INFO)
		return describe_device(arg);
	return syscall(SYS_ioctl, fd, request, arg);
}
