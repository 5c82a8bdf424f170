// SPDX-License-Identifier: GPL-2.0
/*
 * Messages are carried out in order, each to its end, so a posted write has
 * taken effect before the next read is answered. No BAR can be mapped: every
 * access traps.
 */
#include <errno.h>
#include <linux/vfio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dma.h"
#include "loop.h"
#include "pci.h"
#include "vfio_user.h"

#define MAX_FDS		16
#define MAX_PAYLOAD	8192
#define MAX_RAM_FILES	16

#define FLAG_REPLY	BIT(0)
#define FLAG_NO_REPLY	BIT(4)
#define FLAG_ERROR	BIT(5)

#define CAPABILITIES \
	"{\"capabilities\":{\"max_msg_fds\":16,\"max_data_xfer_size\":4096,\"pgsizes\":4096}}"

struct header {
	u16 id;
	u16 command;
	u32 size;
	u32 flags;
	u32 error;
};

/* A handler turns the request into its reply, in place. */
struct message {
	struct header header;
	union {
		u8 bytes[MAX_PAYLOAD];
		struct {
			u16 major, minor;
			char text[sizeof(CAPABILITIES)];
		} version;
		struct {
			u32 argsz, flags;
			u64 offset, address, size;
		} map;
		struct {
			u32 argsz, flags;
			u64 address, size;
		} unmap;
		struct {
			u32 argsz, flags, regions, irqs;
		} device;
		struct vfio_region_info region;
		struct vfio_irq_info irq;
		struct {
			u32 argsz, flags, index, start, count;
		} set_irqs;
		struct {
			u64 offset;
			u32 region, count;
			u8 data[PCI_CONFIG_SIZE];
		} access;
	};
	int fds[MAX_FDS];
	unsigned int fd_count;
};

#define ACCESS_HEADER	16

static const struct nic_type *nic;
static struct watch server;
static bool connected;
static struct message message;
static u8 input[65536];
static size_t input_length;

static struct ram_file {
	dev_t device;
	ino_t inode;
	u64 size;
	u8 *memory;
} ram_files[MAX_RAM_FILES];

/* Each mapping brings its own descriptor, but for the same few files. */
static struct ram_file *map_ram_file(int fd)
{
	struct stat info;

	if (fstat(fd, &info))
		return NULL;
	for (struct ram_file *file = ram_files; file < ram_files + MAX_RAM_FILES; file++) {
		if (!file->memory) {
			void *memory = mmap(NULL, info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED,
					    fd, 0);

			if (memory == MAP_FAILED)
				return NULL;
			*file = (struct ram_file){ info.st_dev, info.st_ino, info.st_size, memory };
		}
		if (file->device == info.st_dev && file->inode == info.st_ino)
			return file;
	}
	return NULL;
}

/* Each handler returns the length of its reply's payload, or a negative errno. */
static int do_version(struct message *m)
{
	m->version.major = 0;
	m->version.minor = 0;
	memcpy(m->version.text, CAPABILITIES, sizeof(CAPABILITIES));
	return 2 * sizeof(u16) + sizeof(CAPABILITIES);
}

static int do_map(struct message *m)
{
	struct ram_file *file;

	/* Firmware ROMs and the like come without a file. No card has business there. */
	if (!m->fd_count)
		return 0;
	file = map_ram_file(m->fds[0]);
	if (!file || m->map.offset > file->size || m->map.size > file->size - m->map.offset ||
	    (m->map.offset | m->map.address | m->map.size) % PAGE_SIZE)
		return -EINVAL;
	dma_map(m->map.address, m->map.size, file->memory + m->map.offset,
		m->map.flags & VFIO_DMA_MAP_FLAG_WRITE);
	return 0;
}

static int do_unmap(struct message *m)
{
	u64 last = m->unmap.address + m->unmap.size - 1;

	if (m->unmap.flags & VFIO_DMA_UNMAP_FLAG_ALL)
		dma_unmap(0, ~0ull);
	else if (m->unmap.size && last >= m->unmap.address)
		dma_unmap(m->unmap.address, last);
	else
		return -EINVAL;
	return sizeof(m->unmap);
}

static int do_device_info(struct message *m)
{
	m->device.argsz = sizeof(m->device);
	m->device.flags = VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET;
	m->device.regions = VFIO_PCI_NUM_REGIONS;
	m->device.irqs = VFIO_PCI_NUM_IRQS;
	return sizeof(m->device);
}

static u64 region_size(u32 index)
{
	if (index == VFIO_PCI_CONFIG_REGION_INDEX)
		return PCI_CONFIG_SIZE;
	return index < ARRAY_SIZE(nic->pci.bar_size) ? nic->pci.bar_size[index] : 0;
}

static int do_region_info(struct message *m)
{
	u64 size = region_size(m->region.index);

	m->region = (struct vfio_region_info){
		.argsz = sizeof(m->region),
		.flags = size ? VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE : 0,
		.index = m->region.index,
		.size = size,
	};
	return sizeof(m->region);
}

static int do_irq_info(struct message *m)
{
	m->irq.argsz = sizeof(m->irq);
	m->irq.flags = VFIO_IRQ_INFO_EVENTFD;
	/* QEMU warns about a device without the error interrupt. It is never raised. */
	m->irq.count = m->irq.index == VFIO_PCI_MSIX_IRQ_INDEX ? nic->pci.vectors :
		       m->irq.index == VFIO_PCI_ERR_IRQ_INDEX;
	return sizeof(m->irq);
}

static int do_set_irqs(struct message *m)
{
	u32 start = m->set_irqs.start, count = m->set_irqs.count;

	if (m->set_irqs.index != VFIO_PCI_MSIX_IRQ_INDEX)
		return count && m->set_irqs.index != VFIO_PCI_ERR_IRQ_INDEX ? -EINVAL : 0;
	if (!(m->set_irqs.flags & VFIO_IRQ_SET_ACTION_TRIGGER))
		return 0;
	if (start > nic->pci.vectors || count > nic->pci.vectors - start)
		return -EINVAL;
	if (!count) {
		start = 0;
		count = nic->pci.vectors;
	}
	for (u32 i = 0; i < count; i++)
		pci_connect_vector(start + i, i < m->fd_count ? dup(m->fds[i]) : -1);
	return 0;
}

static bool access_fits(const struct message *m)
{
	bool is_config = m->access.region == VFIO_PCI_CONFIG_REGION_INDEX;
	u64 size = region_size(m->access.region);

	return m->access.offset < size && m->access.count <= size - m->access.offset &&
	       (is_config || m->access.count <= sizeof(u64));
}

static int do_read(struct message *m)
{
	if (!access_fits(m))
		return -EINVAL;
	if (m->access.region == VFIO_PCI_CONFIG_REGION_INDEX) {
		pci_config_read(m->access.offset, m->access.data, m->access.count);
	} else {
		u64 value = pci_bar_read(m->access.region, m->access.offset, m->access.count);

		memcpy(m->access.data, &value, m->access.count);
	}
	return ACCESS_HEADER + m->access.count;
}

static int do_write(struct message *m)
{
	u64 value = 0;

	if (!access_fits(m) || m->header.size < sizeof(m->header) + ACCESS_HEADER + m->access.count)
		return -EINVAL;
	if (m->access.region == VFIO_PCI_CONFIG_REGION_INDEX) {
		pci_config_write(m->access.offset, m->access.data, m->access.count);
	} else {
		memcpy(&value, m->access.data, m->access.count);
		pci_bar_write(m->access.region, m->access.offset, m->access.count, value);
	}
	return ACCESS_HEADER;
}

static int do_reset(struct message *m)
{
	pci_reset();
	return 0;
}

static const struct handler {
	int (*run)(struct message *m);
	size_t least;
} handlers[] = {
	[1] = { do_version, 2 * sizeof(u16) },
	[2] = { do_map, sizeof(message.map) },
	[3] = { do_unmap, sizeof(message.unmap) },
	[4] = { do_device_info, sizeof(message.device) },
	[5] = { do_region_info, sizeof(message.region) },
	[7] = { do_irq_info, sizeof(message.irq) },
	[8] = { do_set_irqs, sizeof(message.set_irqs) },
	[9] = { do_read, ACCESS_HEADER },
	[10] = { do_write, ACCESS_HEADER },
	[13] = { do_reset, 0 },
};

static void serve(struct message *m)
{
	struct header *header = &m->header;
	int result = -ENOTSUP;

	if (header->command < ARRAY_SIZE(handlers) && handlers[header->command].run) {
		const struct handler *handler = &handlers[header->command];
		size_t payload = header->size - sizeof(*header);

		result = payload < handler->least ? -EINVAL : handler->run(m);
	}
	if (header->flags & FLAG_NO_REPLY)
		return;
	header->flags = FLAG_REPLY | (result < 0 ? FLAG_ERROR : 0);
	header->error = result < 0 ? -result : 0;
	header->size = sizeof(*header) + MAX(result, 0);
	if (send(server.fd, m, header->size, MSG_NOSIGNAL) != (ssize_t)header->size)
		loop_stop();
}

/* The kernel ends a read after data that carries descriptors: they are the last message's. */
static void serve_input(void)
{
	unsigned int fd_count = message.fd_count;
	size_t done = 0;

	while (input_length - done >= sizeof(struct header)) {
		size_t size;

		memcpy(&message.header, input + done, sizeof(message.header));
		size = message.header.size;
		if (size < sizeof(struct header) || size > sizeof(struct header) + MAX_PAYLOAD) {
			errno = EPROTO;
			die("vfio-user message of %zu bytes", size);
		}
		if (size > input_length - done)
			break;
		memcpy(&message, input + done, size);
		done += size;
		message.fd_count = done == input_length ? fd_count : 0;
		serve(&message);
	}
	input_length -= done;
	memmove(input, input + done, input_length);
	while (!input_length && fd_count)
		close(message.fds[--fd_count]);
	message.fd_count = fd_count;
}

static bool receive(void)
{
	union {
		struct cmsghdr header;
		u8 space[CMSG_SPACE(sizeof(message.fds))];
	} control;
	struct iovec iov = { input + input_length, sizeof(input) - input_length };
	struct msghdr msg = {
		.msg_iov = &iov,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	ssize_t length = recvmsg(server.fd, &msg, MSG_DONTWAIT);

	if (length <= 0) {
		if (!length || errno != EAGAIN)
			loop_stop();
		return false;
	}
	if (CMSG_FIRSTHDR(&msg) && control.header.cmsg_type == SCM_RIGHTS) {
		message.fd_count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(message.fds, control.space + CMSG_LEN(0), message.fd_count * sizeof(int));
	}
	input_length += length;
	serve_input();
	return true;
}

void vfio_user_drain(void)
{
	while (connected && receive())
		;
}

static void ready(struct watch *watch)
{
	int fd;

	if (connected) {
		receive();
		return;
	}
	fd = accept(server.fd, NULL, NULL);
	if (fd < 0)
		die("accepting QEMU");
	close(server.fd);
	server.fd = fd;
	connected = true;
}

void vfio_user_listen(const char *path, const struct nic_type *type)
{
	char *unready;

	nic = type;
	server = (struct watch){ .events = POLLIN, .ready = ready };
	loop_add(&server);
	/* The name means "ready", so it must not appear between bind() and listen(). */
	if (asprintf(&unready, "%s~", path) < 0)
		die("%s", path);
	server.fd = unix_bind(unready, SOCK_STREAM);
	if (link(unready, path) || unlink(unready))
		die("%s", path);
	free(unready);
}
