/* Device-side enqueue. A launch from the host and all that descends from it are a family, which
 * shares its events. Each block that a kernel enqueues is a child of that kernel's command. */
#pragma once

#include "icd/runtime/kernels/launch.h"

/* launch_request.answer; see kernels/builtins/questions.h. */
uint64_t answer_kernel(const struct launch_request *request, uint64_t question,
                       const void *details);

const struct launch_command *family_owner(const struct family *family);
/* Once all its members have ended. */
void family_free(struct family *family);
