/* SPDX-License-Identifier: GPL-2.0 */
/* The server for QEMU's vfio-user-pci. */
#ifndef VFIO_USER_H
#define VFIO_USER_H

#include "nic.h"

/* Serves one client, and stops the event loop when it hangs up. */
void vfio_user_listen(const char *path, const struct nic_type *type);

/* Carries out the posted writes that have arrived. */
void vfio_user_drain(void);

#endif
