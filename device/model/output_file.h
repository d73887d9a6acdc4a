/* A file that is written whole when its process ends: the trace or the profile. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct output_file {
    const char *failure; /* the kind of the report if it cannot be written */
    const char *path;
    FILE *stream;
};

/* Each of these reports its own failure. A process that `is_stray` could not hand its part to the
 * launcher, and must not replace the launcher's file. It writes one beside it, and says so. */
bool output_file_open(struct output_file *file, const char *path, bool is_stray);
bool output_file_write(struct output_file *file, bool (*write_to)(FILE *out));

/* Reports `errno`, and returns false. */
bool output_file_fail(const struct output_file *file);
