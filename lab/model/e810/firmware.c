// SPDX-License-Identifier: GPL-2.0
/* What the firmware says of itself: version, capabilities, flash, and the DDP package. */
#include "../cable.h"
#include "e810.h"

enum {
	VERSION_FIRMWARE_MAJOR	= FIELD(9, 7, 0),
	VERSION_API_MAJOR	= FIELD(13, 7, 0),
	VERSION_API_MINOR	= FIELD(14, 7, 0),

	CAPABILITY_COUNT	= FIELD(4, 31, 0),

	LOCK_RESOURCE		= FIELD(0, 15, 0),
	LOCK_STATUS		= FIELD(12, 15, 0),

	NVM_OFFSET		= FIELD(0, 23, 0),
	NVM_FLASH		= FLAG(3, 7),		/* and not the shadow RAM */

	DOWNLOAD_LAST		= FLAG(0, 0),
	BUFFER_SECTIONS		= FIELD(0, 15, 0),
};

#define GLOBAL_LOCK		4
#define PACKAGE_LOADED		2
#define SECTION_METADATA	1

/* The flash starts with the shadow RAM's image. Each bank after it has a second copy. */
#define SHADOW_RAM_SIZE		0x10000
#define FLASH_SIZE		0x100000
#define BANK_POINTER(at)	(0x8000 | (at) / PAGE_SIZE)
#define NVM_BANK		0x10000
#define NVM_BANK_SIZE		0x20000
#define OPTION_ROM_BANK		0x50000
#define NETLIST_BANK		0x52000
#define HEADER_DWORDS		0xa1
/* In words: the copy of the shadow RAM follows the bank's signed header. */
#define BANK_COPY		(NVM_BANK / 2 + 0x160)
#define PRESERVED_AREA		0x100

static const struct {
	u32 word;
	u16 value;
} nvm_words[] = {
	{ 0x00, 0x40 },			/* valid, and the first banks are active */
	{ 0x40, PRESERVED_AREA },
	{ 0x42, BANK_POINTER(NVM_BANK) },
	{ 0x43, NVM_BANK_SIZE / PAGE_SIZE },
	{ 0x44, BANK_POINTER(OPTION_ROM_BANK) },
	{ 0x45, 1 },
	{ 0x46, BANK_POINTER(NETLIST_BANK) },
	{ 0x47, 1 },
	{ PRESERVED_AREA, 2 },		/* its length: empty */
	{ NVM_BANK / 2 + 2, HEADER_DWORDS },
	{ BANK_COPY + 0x18, 0x2000 },	/* version 2.00 */
};

static const struct capability {
	u16 id;
	u16 version;
	u32 number;
	u32 logical;
	u32 physical;
	u64 reserved[2];
} capabilities[] = {
	{ 0x05, 1, 1 },					/* the bitmap of functions */
	{ 0x17, 1, 768 },				/* VSIs */
	{ 0x18, 1, 1, 1, TRAFFIC_CLASSES },		/* DCB */
	{ 0x40, 1, 2048, 8 },				/* RSS, without which ice has one queue */
	{ 0x41, 1, LAN_QUEUES },			/* receive queues */
	{ 0x42, 1, LAN_QUEUES },			/* transmit queues */
	{ 0x43, 1, VECTORS },
	{ 0x45, 1, FLOW_FILTERS },			/* without which ice crashes on removal */
	{ 0x47, 1, MAX_FRAME },
	{ 0x51, 1, 1 },					/* RDMA */
};

struct section {
	u32 type;
	u16 offset;
	u16 size;
};

struct package_list {
	u32 count;
	struct package package;
	u8 in_nvm;
	u8 active;
	u8 active_at_boot;
	u8 modified;
};

enum admin_status fw_version(struct admin_call *call)
{
	put(call->params, VERSION_FIRMWARE_MAJOR, 5);
	put(call->params, VERSION_API_MAJOR, 1);
	put(call->params, VERSION_API_MINOR, 5);
	return ADMIN_OK;
}

enum admin_status fw_capabilities(struct admin_call *call)
{
	put(call->params, CAPABILITY_COUNT, ARRAY_SIZE(capabilities));
	memcpy(call->buffer, capabilities, sizeof(capabilities));
	return ADMIN_OK;
}

/* With one function every lock is free. The global one tells whether a download is due. */
enum admin_status fw_lock(struct admin_call *call)
{
	if (get(call->params, LOCK_RESOURCE) == GLOBAL_LOCK && chip.package_active)
		put(call->params, LOCK_STATUS, PACKAGE_LOADED);
	return ADMIN_OK;
}

enum admin_status fw_read_nvm(struct admin_call *call)
{
	u32 offset = get(call->params, NVM_OFFSET);

	if (offset + call->length > (get(call->params, NVM_FLASH) ? FLASH_SIZE : SHADOW_RAM_SIZE))
		return ADMIN_INVALID;
	for (size_t i = 0; i < ARRAY_SIZE(nvm_words); i++) {
		for (u32 byte = 0; byte < sizeof(u16); byte++) {
			u32 at = nvm_words[i].word * sizeof(u16) + byte - offset;

			if (at < call->length)
				call->buffer[at] = nvm_words[i].value >> 8 * byte;
		}
	}
	return ADMIN_OK;
}

/* Only the package's name and version matter: the model's parser is fixed. */
enum admin_status fw_download(struct admin_call *call)
{
	size_t count = get(call->buffer, BUFFER_SECTIONS);
	struct section section;

	if (sizeof(u32) + count * sizeof(section) > call->length)
		return ADMIN_INVALID;
	for (size_t i = 0; i < count; i++) {
		memcpy(&section, call->buffer + sizeof(u32) + i * sizeof(section), sizeof(section));
		if (section.type == SECTION_METADATA &&
		    section.offset + sizeof(chip.package) <= call->length)
			memcpy(&chip.package, call->buffer + section.offset, sizeof(chip.package));
	}
	chip.package_active |= get(call->params, DOWNLOAD_LAST);
	return ADMIN_OK;
}

enum admin_status fw_list_packages(struct admin_call *call)
{
	struct package_list list = { chip.package_active, chip.package, .active = true };

	memcpy(call->buffer, &list, sizeof(list));
	return ADMIN_OK;
}
