/* The checks that buffers, images and shared virtual memory have in common. */
#pragma once

#include "icd/api/enqueue.h"
#include "icd/runtime/memory/transfer.h"

enum {
    KERNEL_ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS_FLAGS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    HOST_POINTER_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

/* Creation */

cl_int check_memory_flags(cl_mem_flags flags);

/* The arguments that every new buffer and image has. None of the properties is known. */
cl_int check_new_memory(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                        const void *host_pointer);

/* Refuses flags that ask for more than the parent allows, and adds the parent's where they are
 * silent. */
cl_int inherit_flags(cl_mem_flags *flags, const struct memory *parent);

/* Commands */

enum memory_class { ANY_MEMORY, BUFFER, IMAGE };

/* Looks up a memory object that a command uses. */
cl_int find_memory(const struct submission *submission, cl_mem handle, enum memory_class class,
                   struct memory **memory);

cl_int check_map_flags(cl_map_flags flags);
cl_int check_migration_flags(cl_mem_migration_flags flags);

/* Finds `size` bytes of a buffer. */
cl_int locate_range(struct memory *buffer, size_t offset, size_t size, struct place *place);

/* Refuses a pattern that cannot fill `size` bytes from an offset or address. */
cl_int check_pattern(struct bytes pattern, size_t start, size_t size);

/* A copy between a memory object and the host: a read if `access` is CL_MAP_READ, else a write. */
cl_int submit_host_copy(const struct submission *submission, cl_command_type type,
                        cl_map_flags access, struct place device, struct place host,
                        struct extent extent);

/* For a place that the host gave by its address. The caller drops its memory. */
struct place hold_place(const struct submission *submission, struct place place);

/* Under --check, reports a range that begins in memory of ours and does not lie in one object. */
void check_host_range(const void *start, size_t size);

/* A copy on the device, which must not overlap itself. */
cl_int submit_copy(const struct submission *submission, cl_command_type type, struct place to,
                   struct place from, struct extent extent);

cl_int submit_map(const struct submission *submission, cl_command_type type, cl_map_flags flags,
                  struct place place, struct extent extent);
