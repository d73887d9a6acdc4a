/* What all x86-64 processors share, and the C compiler has to know. */
#pragma once

#include <fenv.h>
#include <stdbool.h>

#define INSTRUCTION_SETS "host|avx512|avx2|sse"
#define TARGET_TRIPLE "x86_64-unknown-linux-gnu"
/* Without it, LLVM takes a gather apart, with a branch for each lane. */
#define TARGET_TUNING "+fast-gather"
#define TARGET_MIN "llvm.minnum"
#define TARGET_MAX "llvm.maxnum"
#define TARGET_CLONES "arch=x86-64-v4", "arch=x86-64-v3", "default"
#define ELF_MACHINE EM_X86_64

enum { OLDEST_INSTRUCTION_SET = 3 };
enum { CACHE_LINE = 64, STUB_BYTES = 8, PROCESSOR_FACTS = 10 };

struct float_mode {
    unsigned vector_unit;
    bool has_environment;
    fenv_t environment;
};
