/* A line on the terminal that tells how far a long timed or explored launch has come. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct meter {
    const char *kernel;
    uint64_t due; /* the time of the next line; 0 if standard error is no terminal */
    bool is_shown;
};

struct meter meter_start(const char *kernel);
bool meter_is_due(const struct meter *meter);
void meter_show(struct meter *meter, const char *format, ...) __attribute__((format(printf, 2, 3)));
void meter_stop(const struct meter *meter);
