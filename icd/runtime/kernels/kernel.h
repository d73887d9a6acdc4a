/* Kernel objects: one kernel of a program's executable, and the arguments set for it so far. */
#pragma once

#include "icd/runtime/kernels/program.h"
#include "icd/runtime/memory/memory.h"

struct argument {
    bool is_set;
    bool is_shared_pointer;
    uint32_t offset;       /* of a vector or struct, in the kernel's `values` */
    uint64_t word;         /* as the launch gives it; for a local pointer, the size */
    struct memory *memory; /* watched, since a kernel may not keep it alive */
};

struct kernel {
    struct object object;
    struct program *program; /* held and attached to */
    struct built_kernel *built;
    const struct ir_signature *signature;
    void **shared_pointers; /* that it reaches other than through its arguments */
    size_t shared_pointer_count;
    char *values;
    size_t value_bytes;
    struct argument arguments[];
};

/* The caller is attached to the program meanwhile. Both return NULL when memory runs out. */
struct kernel *kernel_create(struct program *program, struct built_kernel *built);
struct kernel *kernel_clone(const struct kernel *source);

void kernel_set_word(struct kernel *kernel, unsigned index, uint64_t word);
void kernel_set_value(struct kernel *kernel, unsigned index, const void *value);
void kernel_set_memory(struct kernel *kernel, unsigned index, struct memory *memory);
void kernel_set_shared_pointer(struct kernel *kernel, unsigned index, const void *pointer);

/* Fails when memory runs out. */
bool kernel_declare_shared_pointers(struct kernel *kernel, const void *pointers, size_t count);

/* Holds the memory object of each argument, and returns -1. If one has ended, holds none and
 * returns its index. */
int kernel_hold_arguments(const struct kernel *kernel);
void kernel_drop_arguments(const struct kernel *kernel);

/* What a variant may assume of its buffers, images and samplers. All must be set and held. */
struct known_arguments kernel_known_arguments(const struct kernel *kernel);

/* Of its variables and its local arguments, without padding. It saturates. */
uint64_t kernel_local_bytes(const struct kernel *kernel);

/* The most work-items that one of its work-groups can have. */
size_t kernel_group_limit(const struct kernel *kernel);
