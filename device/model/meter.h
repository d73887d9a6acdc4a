/* A line on the terminal that tells how far a long timed launch has come. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct meter {
    const char *kernel;
    uint64_t groups;
    uint64_t due; /* the time of the next line; 0 if standard error is no terminal */
    bool is_shown;
};

struct meter meter_start(const char *kernel, uint64_t groups);
void meter_show(struct meter *meter, uint64_t finished_groups, uint64_t cycles);
void meter_stop(const struct meter *meter);
