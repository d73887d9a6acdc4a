/* What the device knows of commands other than the launch in hand. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The device's commands, launches included. */
struct activity {
    _Atomic uint64_t begun, ended;
    _Atomic uint64_t stuck; /* launches that nothing but another command can free */
};

/* Something that the host or a command does to a buffer, outside any kernel that is watched. */
struct memory_event {
    enum { MEMORY_ALLOCATED /* with nothing written */, MEMORY_WRITTEN, MEMORY_FREED } kind;
    const void *start;
    size_t size;
    const void *source; /* of a copy, or NULL. It and `start` may be the host's own memory. */
};
