/* From a kernel of a unit to SIMT IR. */
#pragma once

#include "compiler/front/common/front.h"

/* With NULL for `variant`, the import is a trial, which tells whether what is unusual in the kernel
 * is supported. After it, what a variant cannot import is known never to run. */
struct ir_module *import_kernel(struct front *front, struct bytes unit, const char *name,
                                const struct variant *variant);
