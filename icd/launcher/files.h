/* Reads the files that a command names. Both give the whole file from malloc with a zero after it,
 * or NULL with `fault` set. */
#pragma once

#include <stddef.h>

char *read_file(const char *path, size_t *size, const char **fault);

/* Without its byte-order mark, and in UTF-8 if that mark was UTF-16's. */
char *read_text(const char *path, const char **fault);
