/* What the device knows of commands other than the launch in hand. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The device's commands, launches included. */
struct activity {
    _Atomic uint64_t begun, ended;
    _Atomic uint64_t stuck; /* launches that nothing but another command can free */
};

/* When the program asked for something, as reports tell it. */
struct occasion {
    uint64_t launch;  /* in its process, from 1; or 0 */
    const char *test; /* that was running; may be NULL */
};

enum {
    TOUCH_WRITES = 1,
    TOUCH_ATOMIC = 2,      /* or volatile */
    TOUCH_GUESSED = 4,     /* the bytes that were touched are among these */
    TOUCH_MAY_ACQUIRE = 8, /* its launch may have been ordered after another by atomics */
};

/* A run of bytes in an object. Those of one object and kind come together, the lowest first. */
struct touch {
    const void *base;
    const char *name; /* may be NULL */
    uint64_t offset, size;
    unsigned kind;
};

/* Something that the host or a command does to a buffer, outside any kernel that is watched. */
struct memory_event {
    enum { MEMORY_ALLOCATED /* with nothing written */, MEMORY_WRITTEN, MEMORY_FREED } kind;
    const void *start;
    size_t size;
    const void *source; /* of a copy, or NULL. It and `start` may be the host's own memory. */
};
