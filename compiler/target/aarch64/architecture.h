/* What all arm64 processors share, and the C compiler has to know. */
#pragma once

#include <stdint.h>

#define INSTRUCTION_SETS "host|neon"
#define TARGET_TRIPLE "aarch64-unknown-linux-gnu"
/* Vector code is NEON's, so that it needs no state that a host's thread may have set otherwise. */
#define TARGET_TUNING "-sve,-sme"
/* LLVM's minnum would give a NaN here if one operand is a signalling NaN. */
#define TARGET_MIN "llvm.minimumnum"
#define TARGET_MAX "llvm.maximumnum"
#define ELF_MACHINE EM_AARCH64

enum { OLDEST_INSTRUCTION_SET = 1 };
enum { CACHE_LINE = 64, STUB_BYTES = 16, PROCESSOR_FACTS = 4 };

struct float_mode {
    uint64_t control, status;
};
