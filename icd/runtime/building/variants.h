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

void variants_free(struct built_kernel *kernel);
