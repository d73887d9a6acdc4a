/* How much of the host this process may use, within its affinity and its container's limits. */
#pragma once

#include "compiler/base/arena.h"
#include "compiler/base/spans.h"

/* `root` goes before the paths in /proc and /sys. It is empty but in tests. */
uint32_t host_cpus(const char *root);
uint64_t host_memory_bytes(const char *root);

/* Of the private memory that this process can write, or UINT64_MAX if that is not known. */
uint64_t host_mapped_bytes(void);

/* The runs of addresses that this process can read. */
struct span *host_readable_runs(struct arena *arena);
