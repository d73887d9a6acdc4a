/* The profile: what timing has counted, summed by kernel and by source line over all launches. The
 * launcher writes it for all processes when the program has ended. Without a launcher, a process
 * writes its own at exit. */
#pragma once

#include "device/model/timing.h"
#include "device/report/launcher_link.h"

struct line_profile {
    struct ir_line line; /* number 0 stands for code with no line */
    struct counters counters;
};

struct kernel_profile {
    const char *name;
    const struct description *core;
    uint64_t launches, failed_launches, groups, modelled_groups, suspensions, cycles;
    struct counters total;
    LIST(struct line_profile) lines;   /* in the order of the source */
    struct barrier_counters *barriers; /* see barrier_place */

    /* Of its longest launch. */
    uint64_t most_cycles;
    uint32_t width, sub_groups, groups_per_core;
    enum occupancy_limit limit;
    uint32_t registers;
    uint64_t spilled_bytes;
    double doubt; /* see struct timing */

    struct kernel_profile *next; /* in the order of their first launches */
};

/* Adds a launch that has ended. False if memory runs out. */
bool profile_add(const struct timing *timing, bool finished);

/* For the launcher, with or without a profile. The first and the last report their failure. A zero
 * byte follows the record. */
bool profile_open_for_others(const struct options *options);
enum launcher_answer profile_add_record(struct bytes record);
bool profile_finish(void);

/* Of a kernel's `barriers`. */
uint32_t profile_barrier_count(const struct description *core);

/* The parts of the device's room for sub-groups that were in use, and that could have been. */
double achieved_occupancy(const struct kernel_profile *kernel);
double possible_occupancy(const struct kernel_profile *kernel);

/* One line, for --timing. */
void profile_write_launch(FILE *out, const char *name, uint64_t cycles,
                          const struct counters *total);
void profile_write_text(FILE *out, const struct kernel_profile *kernels);
/* For json_decref; NULL if memory runs out. */
struct json_t *profile_as_json(const struct description *model,
                               const struct kernel_profile *kernels);
/* NULL, with `errno` set, if the file holds no profile. */
struct json_t *profile_read_json(const char *path);
/* These are false if memory runs out. `baseline` is the path of another profile's JSON, or NULL. */
bool profile_write_html(FILE *out, const struct description *core,
                        const struct kernel_profile *kernels, const char *baseline);
bool profile_write_json(FILE *out, const struct description *core,
                        const struct kernel_profile *kernels);
