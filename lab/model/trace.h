/* SPDX-License-Identifier: GPL-2.0 */
/* The trace: one line per record, "KIND NAME field=value ...". */
#ifndef TRACE_H
#define TRACE_H

#include "base.h"

/* NULL while tracing is off. Callers test it before they build a record. */
extern FILE *trace_file;

void trace_begin(const char *kind, const char *name);
void trace_end(void);

/* @type, which may be NULL, tells the comparison how to normalise the value. */
void trace_value(const char *name, const char *type, u64 value);
void trace_bytes(const char *name, const char *type, const void *data, size_t length);

/*
 * A layout lists a descriptor's fields from its lowest bit, each as
 * "name:bits" or "name:bits:type", with white space between. Returns its bytes.
 */
size_t layout_size(const char *layout);
size_t trace_fields(const char *layout, const void *data);

#endif
