/* Runs launches on the host's threads. */
#pragma once

#include "device/host/workers.h"

struct launch;

enum { REMEMBERED_KERNELS = 61 };

/* What outlasts a launch. */
struct host {
    struct workers workers;

    /* The cores of launching threads, between launches. They keep their stacks and memory. */
    pthread_mutex_t lock;
    struct core *idle_cores;

    /* How long a kernel's last launch took for each work-group, in nanoseconds and plus 1. Kernels
     * may share a record; a wrong one delays help only by a chunk. */
    _Atomic uint64_t paces[REMEMBERED_KERNELS];
};

void host_init(struct host *host, uint32_t threads);

/* Runs it to its end, which leaves only its engine to be ended. */
void host_run(struct host *host, struct launch *launch);
