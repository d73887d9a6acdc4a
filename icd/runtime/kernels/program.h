/* Programs: an input, and the latest build of it. */
#pragma once

#include "icd/runtime/base/context.h"
#include "icd/runtime/building/build.h"

struct program {
    struct object object;
    enum build_input input;
    struct bytes text; /* the source, which a zero byte follows, or the SPIR-V */

    /* Under the tables' lock. */
    struct build *build; /* NULL until there is one */
    bool is_building;
    unsigned kernel_count;
    struct specialization *constants;
    size_t constant_count;
};

/* These take over the allocated text or the build, even if they fail for lack of memory. */
struct program *program_create(struct context *context, enum build_input input, struct bytes text);
struct program *program_create_built(struct context *context, enum build_input input,
                                     struct build *build);

/* The latest build, held, or NULL. `is_building` may be NULL. */
struct build *program_hold_build(struct program *program, bool *is_building);

enum program_obstacle { PROGRAM_FREE, PROGRAM_BUILDING, PROGRAM_HAS_KERNELS };

/* If nothing is in the way, reserves the program for one call of program_build. */
enum program_obstacle program_reserve(struct program *program);

/* Adds the program's input to the order, carries it out and keeps the build. */
enum build_result program_build(struct program *program, struct build_order order);

/* Fails when memory runs out, or during a build. */
bool program_specialize(struct program *program, struct specialization constant);

/* Counts a kernel object, and gives the executable, which stays until the last is detached. NULL if
 * there is none. */
struct build *program_attach_kernel(struct program *program);
void program_detach_kernel(struct program *program);
