/* Reads whole files for the cache. */
#pragma once

#include "compiler/base/arena.h"

#include <stdbool.h>
#include <sys/stat.h>

/* Fails unless `path` is a regular file of at most `limit` bytes. It never blocks on a pipe. */
bool read_file(struct arena *arena, const char *path, size_t limit, struct bytes *contents,
               struct stat *status);
