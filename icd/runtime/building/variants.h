/* The variants of one kernel, each compiled when a launch first needs it. */
#pragma once

#include "compiler/compiler.h"
#include "device/device.h"

#include <pthread.h>
#include <stdatomic.h>

/* One kernel of an executable. All kernel objects of that name share it. */
struct built_kernel {
    const struct ir_signature *signature;
    struct build *build;
    _Atomic(struct compiled_variant *) variants; /* only grows, so launches read it unlocked */
    pthread_mutex_t compiling;
    atomic_bool width_was_told; /* to the application, so it now holds for every launch */
    atomic_bool was_refused;    /* a launch, with a report */
    atomic_bool cannot_be_screened;
    _Atomic uint64_t checked_time; /* of its launches that had no screen */
};

/* The width that the kernel runs at whenever that can be known. */
uint32_t built_kernel_width(const struct built_kernel *kernel);

struct variant_failure {
    bool out_of_memory;
    char reason[512];
};

/* The code for a launch. It lasts as long as the build. NULL if it cannot be made. */
const struct kernel_code *variant_for(struct built_kernel *kernel, const struct range *range,
                                      const struct known_arguments *arguments,
                                      bool reaches_large_memory, struct variant_failure *failure);

/* The code to screen a checked launch with, or NULL if there is none or it would not pay. */
const struct kernel_code *screening_variant_for(struct built_kernel *kernel,
                                                const struct kernel_code *checked,
                                                const struct range *range);

/* The same checked code at another width; NULL if the kernel requires its own. */
const struct kernel_code *variant_at_width(struct built_kernel *kernel,
                                           const struct kernel_code *checked, uint32_t width);

/* For coverage, which counts the lines of a kernel that is never launched too. */
void list_lines_of(struct built_kernel *kernel);

void variants_free(struct built_kernel *kernel);

/* For the debugger or the model, from the variant that a launch would use otherwise. NULL if it
 * fails. */
const struct kernel_code *interpreted_variant_for(struct built_kernel *kernel,
                                                  const struct kernel_code *usual,
                                                  bool for_debugger);
