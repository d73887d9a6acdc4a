/* The description of the modelled core, and its text form: a line of `key = value` for each figure
 * that differs from its base. See description.def. */
#pragma once

#include "compiler/base/arena.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    DESCRIPTION_VERSION = 1,
    MOST_DESCRIPTION_BYTES = 64 << 10,
    BANK_BYTES = 4,
    WIDEST_WINDOW = 128
};

#define PRESET_NAMES "heddle|xe-hpc|xe-lp|volta|rtx-2080-ti|rtx-3090|a100|h100"

enum latency {
    LATENCY_INTEGER,
    LATENCY_FLOAT,
    LATENCY_DOUBLE,
    LATENCY_DIVIDE,
    LATENCY_MATH,
    LATENCY_LANES,
    LATENCY_PRIVATE,
    LATENCY_LOCAL,
    LATENCY_CONSTANT,
    LATENCY_GLOBAL,
    LATENCY_BRANCH,
    LATENCY_GATEWAY,
    LATENCY_SWITCH,
    LATENCY_L1,
    LATENCY_L2,
    LATENCY_COUNT,
};

struct description {
    uint32_t cores, engines, sub_groups_per_engine, sub_group_size, engine_lanes;
    uint32_t named_barriers, local_memory, local_banks, cache_line;
    uint32_t transaction_cycles, turn_length;
    uint32_t clock, launch_cycles, groups_per_core, group_local_memory;
    uint32_t registers, item_registers, spare_registers, compiler_window;
    uint32_t integer_lanes, float_lanes, double_lanes, math_lanes, memory_lanes;
    uint32_t l1_cycles, spill_cycles;
    uint32_t pass_cycles, phase_bytes, l1_cache, l2_cache, l2_port_bytes;
    uint32_t dram_bandwidth, dram_efficiency, host_bandwidth;
    uint32_t latency[LATENCY_COUNT]; /* in cycles */
};

static inline uint64_t nanoseconds_of(const struct description *core, uint64_t cycles)
{
    return (cycles * 1000 + core->clock - 1) / core->clock;
}

struct description_fault {
    unsigned line; /* from 1, or 0 for the text as a whole */
    char text[256];
};

/* False, and `into` is left alone, if there is none of that name. */
bool description_preset(const char *name, struct description *into);

/* Reads a whole description. `into` holds nothing of use after a fault. */
bool description_parse(struct bytes text, struct description *into,
                       struct description_fault *fault);

/* Changes one figure, given as "key=value". */
bool description_set(const char *setting, struct description *into,
                     struct description_fault *fault);

/* Writes a text that parses back to the same description. */
void description_print(FILE *out, const struct description *description);

/* The name and value of each key in turn; NULL after the last. */
const char *description_figure(const struct description *description, size_t index,
                               uint32_t *value);
