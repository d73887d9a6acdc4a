/* A build: what one compilation, link or loaded binary leaves behind. It never changes, but for
 * the variants that its kernels gain, and it lasts while a program, kernel or launch holds it. */
#pragma once

#include "icd/runtime/base/opencl.h"
#include "icd/runtime/building/container.h"
#include "icd/runtime/building/digest.h"
#include "icd/runtime/building/variables.h"
#include "icd/runtime/building/variants.h"

struct build {
    atomic_uint holds;
    struct arena arena;
    cl_build_status status;
    const char *options, *log;
    cl_program_binary_type type;
    struct bytes unit;
    digest unit_digest;

    /* Of an executable that has been built. */
    const struct ir_interface *interface;
    struct built_kernel *kernels; /* in the interface's order */
    uint32_t kernel_count;        /* of the first ones, which are for the host */
    const char *kernel_names;     /* of those, between semicolons */
    struct placed_variables variables;
    uint64_t global_bytes;
    atomic_bool has_shown_a_variable; /* the host has its address, and may copy to it */
};

enum build_input { FROM_SOURCE, FROM_SPIRV, FROM_BINARY, FROM_UNITS };

struct build_order {
    enum build_input input;
    cl_program_binary_type type; /* to make */
    const char *options;
    struct bytes text; /* the source, the SPIR-V or the binary's unit */
    const struct named_text *headers;
    size_t header_count;
    const struct specialization *constants;
    size_t constant_count;
    const struct bytes *units;
    size_t unit_count;
};

/* Whether the options have that word. */
bool has_option(const char *options, const char *name);

/* Gives a build with its log even if it fails, and NULL only with BUILD_NO_MEMORY. */
struct build *build_create(const struct build_order *order, enum build_result *result);

/* Makes a failure of an executable that nobody else has seen. The log is a literal. */
void build_withdraw(struct build *build, const char *log);

/* NULL if the bytes are not a binary, with `fault` set, or when memory runs out. */
struct build *build_from_binary(struct bytes binary, const char **fault);
struct container build_as_binary(const struct build *build);

/* By its name for the host, or else its symbol, or else its name. */
bool build_find_variable(const struct build *build, const char *name, struct memory_object *found);
bool build_variable_at(const struct build *build, const void *address, struct memory_object *found);

/* Both accept NULL. */
struct build *build_hold(struct build *build);
void build_drop(struct build *build);

struct built_kernel *build_find_kernel(const struct build *build, const char *symbol,
                                       enum ir_role role);
