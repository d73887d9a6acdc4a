/* Kernel objects: one kernel of a program's executable, and the arguments set for it so far. */
#pragma once

#include "icd/runtime/kernels/program.h"
#include "icd/runtime/memory/memory.h"

struct argument {
    bool is_set;
    bool is_shared_pointer; /* `word` is an address that the application gave, and not 0 */
    uint32_t offset;        /* of a vector or struct, in the kernel's `values` */
    uint64_t word;          /* as the launch gives it; for a local pointer, the size */
    struct memory *memory;  /* watched, since a kernel may not keep it alive */
};

/* The application sets each list of pointers apart from the others. */
enum pointer_list { SVM_POINTERS, UNIFIED_POINTERS, BUFFER_POINTERS };

struct kernel {
    struct object object;
    struct program *program;    /* held and attached to; NULL in one that we make for ourselves */
    struct built_kernel *built; /* for one of the program's devices */
    const struct ir_signature *signature;
    struct declared_pointer {
        const void *address;
        enum pointer_list list;
    } *shared_pointers; /* that it reaches other than through its arguments */
    size_t shared_pointer_count;
    unsigned indirect_kinds; /* a bit for each kind of unified memory that it may reach unnamed */
    enum { HOST_MEMORY_UNSAID, HOST_MEMORY_USED, HOST_MEMORY_UNUSED } host_memory;
    char *values;
    size_t value_bytes;
    struct argument arguments[];
};

/* The caller is attached to the program meanwhile, or else holds the build. Both return NULL when
 * memory runs out. */
struct kernel *kernel_create(struct context *context, struct program *program,
                             struct built_kernel *built);
struct kernel *kernel_clone(const struct kernel *source);

/* The kernel as its program was built for a device, or NULL if it was not. */
struct built_kernel *kernel_built_for(const struct kernel *kernel, const struct partition *device);

void kernel_set_word(struct kernel *kernel, unsigned index, uint64_t word);
void kernel_set_value(struct kernel *kernel, unsigned index, const void *value);
void kernel_set_memory(struct kernel *kernel, unsigned index, struct memory *memory);
void kernel_set_shared_pointer(struct kernel *kernel, unsigned index, const void *pointer);

/* Replaces one list. Fails when memory runs out. */
bool kernel_declare_shared_pointers(struct kernel *kernel, enum pointer_list list,
                                    const void *const *pointers, size_t count);

/* Of its variables and its local arguments, without padding. It saturates. */
uint64_t kernel_local_bytes(const struct kernel *kernel, const struct built_kernel *built);

/* The most work-items that one of its work-groups can have. */
size_t kernel_group_limit(const struct built_kernel *built);
