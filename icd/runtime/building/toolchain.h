/* The compiler module as the driver sees it: where it lies, what it is, and how to call it. */
#pragma once

#include "compiler/compiler.h"
#include "icd/runtime/building/digest.h"

/* Opens the module on the first call. If that fails, the job's log says what to install. */
const struct compiler *toolchain_compiler(struct build_job *job);

/* Whether the tools that SPIR-V needs are there. This loads no compiler. */
bool toolchain_has_spirv(void);

struct build_job toolchain_job(struct arena *arena, const char *options);

/* The start of a cache key: the stage, the job's options, this Heddle and this CPU. */
digest toolchain_key(const struct build_job *job, const char *stage);

/* Bracket each build and compilation. A fork waits for those, since its child could never take a
 * lock that one of them held, in LLVM or here. */
void toolchain_enter(void);
void toolchain_leave(void);

/* Runs a task on a thread with a deep stack and the default floating-point mode, whatever the host
 * has given the caller. During it, both arenas escape to a result of BUILD_NO_MEMORY. */
enum build_result toolchain_run(enum build_result (*task)(void *data), void *data,
                                struct arena *lasting, struct arena *scratch);
