/* The front end: from source or SPIR-V to a unit, and from a unit to SIMT IR.
 *
 * One call of the compiler module has one `struct front`. A step that cannot go on calls `fail`,
 * which jumps back to that call, where all that the struct holds is released. */
#pragma once

#include "compiler/base/build_options.h"
#include "compiler/base/map.h"
#include "compiler/front/common/job.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/variant.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

struct front {
    struct build_job *job;
    struct arena *scratch; /* freed when the call returns */
    jmp_buf escape;
    enum build_result failure;
    LIST(int) descriptors; /* closed when the call returns */
    size_t input_bytes;    /* given to tools, whose time is limited accordingly */

    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    char *diagnostic; /* LLVM's first error */

    ir_declarations declarations;
    struct map declaration_places;
};

void add_to_log(struct front *front, const char *text);
_Noreturn void fail(struct front *front, enum build_result result, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void start_llvm(struct front *front);
void release_front(struct front *front);

/* In the scratch arena. It is empty unless the path is that of a plain file of a source's size. */
struct bytes read_text_file(struct front *front, const char *path);

/* A function's body is read when it is first needed. */
LLVMModuleRef read_unit(struct front *front, struct bytes unit);
struct bytes write_unit(struct front *front, LLVMModuleRef module);
/* Consumes `from`. */
void link_into(struct front *front, LLVMModuleRef into, LLVMModuleRef from);
struct bytes link_units(struct front *front, const struct bytes *units, size_t count);
