/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control socket behind nicctl. A request is one line. Its answer is any
 * number of lines and then "ok" or "error: REASON".
 */
#ifndef CONTROL_H
#define CONTROL_H

#include "nic.h"

void control_listen(const char *path, const struct nic_type *type);

/* Carries out @line, which it cuts up, and writes the answer to @out. */
void control_execute(const struct nic_type *type, char *line, FILE *out);

#endif
