// SPDX-License-Identifier: GPL-2.0
#include "trace.h"

struct field {
	char name[40];
	char type[16];
	unsigned int bits;
};

FILE *trace_file;

void trace_begin(const char *kind, const char *name)
{
	fprintf(trace_file, "%s %s", kind, name);
}

void trace_end(void)
{
	if (fputc('\n', trace_file) == EOF || ferror(trace_file))
		die("writing the trace");
}

static void begin_field(const char *name, const char *type)
{
	fprintf(trace_file, " %s=", name);
	if (type && *type)
		fprintf(trace_file, "%s:", type);
}

void trace_value(const char *name, const char *type, u64 value)
{
	begin_field(name, type);
	fprintf(trace_file, "0x%llx", value);
}

void trace_bytes(const char *name, const char *type, const void *data, size_t length)
{
	if (!length)
		return;
	begin_field(name, type);
	for (size_t i = 0; i < length; i++)
		fprintf(trace_file, "%02x", ((const u8 *)data)[i]);
}

static bool next_field(const char **layout, struct field *field)
{
	int used = 0;

	*field = (struct field){};
	if (sscanf(*layout, " %39[^:]:%u%n:%15s%n", field->name, &field->bits, &used,
		   field->type, &used) < 2)
		return false;
	*layout += used;
	return true;
}

size_t layout_size(const char *layout)
{
	struct field field;
	size_t bits = 0;

	while (next_field(&layout, &field))
		bits += field.bits;
	return bits % 8 ? 0 : bits / 8;
}

size_t trace_fields(const char *layout, const void *data)
{
	const u8 *bytes = data;
	struct field field;
	size_t at = 0;

	for (; next_field(&layout, &field); at += field.bits) {
		u64 value = 0;

		if (field.bits > 64) {
			trace_bytes(field.name, field.type, bytes + at / 8, field.bits / 8);
			continue;
		}
		for (size_t bit = 0; bit < field.bits; bit++)
			value |= (u64)(bytes[(at + bit) / 8] >> (at + bit) % 8 & 1) << bit;
		trace_value(field.name, field.type, value);
	}
	return at / 8;
}
