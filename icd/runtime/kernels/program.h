/* Programs: an input, and the latest build of it for each device. */
#pragma once

#include "icd/runtime/base/context.h"
#include "icd/runtime/building/build.h"

struct program {
    struct object object;
    enum build_input input;
    struct bytes text; /* the source, which a zero byte follows, or the SPIR-V */

    /* Under the tables' lock. */
    bool is_building;
    unsigned kernel_count;
    struct specialization *constants;
    size_t constant_count;
    struct program_device {
        bool is_left_out;    /* of a program from binaries or a link */
        struct build *build; /* held; NULL until there is one. Devices may share one. */
    } devices[];             /* in the order of the context's */
};

/* Some of a context's devices, or with a count of 0 all. */
struct device_list {
    cl_uint count;
    const cl_device_id *items;
};

bool device_list_has(struct device_list list, const struct context *context, cl_uint place);

/* It takes over the allocated text, even if it fails for lack of memory. */
struct program *program_create(struct context *context, enum build_input input, struct bytes text);

/* A device's latest build, or else its nearest ancestor's, or NULL. */
struct build *program_build_at(const struct program *program, int place);
/* The same, held. `is_building` may be NULL. */
struct build *program_hold_build(struct program *program, cl_uint place, bool *is_building);
/* The first that is an executable, held, or NULL. */
struct build *program_hold_executable(struct program *program);

enum program_obstacle { PROGRAM_FREE, PROGRAM_BUILDING, PROGRAM_HAS_KERNELS };

/* If nothing is in the way, reserves the program for one call of program_build. */
enum program_obstacle program_reserve(struct program *program);

/* Adds the program's input to the order, carries it out and keeps the builds. `place` is then that
 * of a device whose build has the result. */
enum build_result program_build(struct program *program, struct build_order order,
                                struct device_list devices, cl_uint *place);

/* build_create, and then the constructors of an executable's variables. */
struct build *build_and_construct(struct context *context, const struct build_order *order,
                                  enum build_result *result);

/* Fails when memory runs out, or during a build. */
bool program_specialize(struct program *program, struct specialization constant);

/* Counts a kernel object, and gives the first executable, which stays until the last is detached.
 * NULL if there is none. */
struct build *program_attach_kernel(struct program *program);
void program_detach_kernel(struct program *program);
