/* The memory that a launch may reach without naming it: allocations, the program's variables, the
 * arguments of the launch that it descends from, and the host's own memory. */
#pragma once

#include "icd/runtime/kernels/launch.h"

/* launch_request.find_memory. The launch holds what it has found until the drop. */
bool find_unnamed(const struct launch_request *request, const void *address,
                  struct memory_object *found);
void drop_unnamed(struct launch_command *launch);

/* launch_request.hash_unnamed */
uint64_t hash_unnamed(const struct launch_request *request);

/* It needs the launch's code and its arguments, and makes system calls. */
bool may_reach_host(const struct launch_command *launch);
