/* What the entry points for SVM and for unified memory share. */
#pragma once

#include "icd/api/memory.h"
#include "icd/runtime/memory/svm.h"

cl_int check_size_and_alignment(size_t size, cl_uint alignment);

enum freeing { FREE_SVM, FREE_UNIFIED, FREE_UNIFIED_AFTER_ITS_USERS };
cl_int free_allocation(cl_context context, void *pointer, enum freeing how);

/* The host's own memory may stand in for an allocation in these, and its end is not known. */
cl_int check_shared_range(struct context *context, const void *pointer, size_t size);
cl_int submit_shared_copy(const struct submission *submission, cl_command_type type, void *target,
                          const void *source, size_t size);
cl_int submit_shared_fill(const struct submission *submission, cl_command_type type, void *target,
                          struct bytes pattern, size_t size);
