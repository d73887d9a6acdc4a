/* Finding the buffer or variable at an address, for reports. */
#pragma once

#include "device/progress/work_group.h"

struct found_object {
    const char *kind; /* "buffer", "local variable" and so on; NULL if the launch has no objects */
    const char *name; /* may be NULL */
    uint64_t base, size;
    unsigned flags; /* enum memory_flag */
    bool holds_address;
};

/* The object that holds the address, or else the nearest. Private memory is not searched. */
struct found_object find_object(const struct launch *launch, const struct group_place *group,
                                uint64_t address);
