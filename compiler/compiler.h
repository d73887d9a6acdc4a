/* The compiler module: all that needs LLVM, in a library of its own that is opened on demand.
 * Its functions may run on several threads at once. Their results are in the job's arena. */
#pragma once

#include "compiler/codegen/codegen.h"
#include "compiler/front/common/job.h"

/* A unit is LLVM bitcode with line numbers and source text, and without built-ins. */
struct compiler {
    enum build_result (*compile)(struct build_job *job, struct bytes source,
                                 const struct named_text *headers, size_t header_count,
                                 struct bytes *unit);
    enum build_result (*translate)(struct build_job *job, struct bytes spirv,
                                   const struct specialization *constants, size_t constant_count,
                                   struct bytes *unit);
    enum build_result (*link)(struct build_job *job, const struct bytes *units, size_t unit_count,
                              struct bytes *unit);
    /* Fails if the unit cannot run: something is undefined, unsupported, recursive or past a limit.
     */
    enum build_result (*describe)(struct build_job *job, struct bytes unit,
                                  struct ir_interface **interface);
    enum build_result (*import)(struct build_job *job, struct bytes unit, const char *kernel,
                                const struct variant *variant, struct ir_module **module);
    __typeof__(generate_code) *generate;
};

/* The module's only export. */
#define COMPILER_SYMBOL "heddle_compiler"
extern const struct compiler heddle_compiler;
