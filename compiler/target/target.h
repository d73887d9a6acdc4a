/* What the rest of Heddle knows of the processor. Each architecture defines all of it in a folder
 * beside this file. What its vector code needs beyond LLVM's own is in one in compiler/codegen. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__
#include "compiler/target/x86_64/architecture.h"
#elif defined(__aarch64__)
#include "compiler/target/aarch64/architecture.h"
#endif

/* One instruction set of the architecture. */
struct target {
    const char *processor; /* LLVM's name for it, or NULL for the host's own with all it has */
    const char *features;  /* that the traits below count on, whatever LLVM makes of the host */
    unsigned vector_bits, vector_registers;
    unsigned cheap_spills;    /* vectors in memory that cost less than a narrower sub-group */
    bool has_mask_registers;  /* any op or access takes a mask, at no cost */
    bool has_masked_accesses; /* of 32-bit elements and wider, at least */
    bool has_gathers, has_scatters;
    bool converts_longs; /* vectors of 64-bit integers, to and from doubles */
    bool has_slow_roots; /* a square root takes longer than to refine an estimate of it */
    bool fuses;          /* the mad op rounds once */
    bool updates_fence;  /* nothing passes an atomic update, in either direction */
    bool keeps_order;    /* others see accesses in order, except that a load may pass a store */
};

/* The target for a place in INSTRUCTION_SETS, or an older one if the host lacks that. */
const struct target *target_for(unsigned instruction_set);

/* All of the host's processor that generated code depends on. */
void identify_processor(unsigned facts[PROCESSOR_FACTS]);

/* For the loader. A call reaches a library through a stub, which jumps to the address in a slot. */
struct relocation {
    uint32_t type;
    char *place;
    size_t room; /* from there to the end of its section */
    uintptr_t symbol, slot, callee;
    int64_t addend;
};

/* Returns NULL, or what is wrong. */
const char *apply_relocation(const struct relocation *relocation);
void write_stub(char *stub, const uintptr_t *slot);
/* One that LLVM calls and no shared library exports, or NULL. */
void *runtime_function(const char *name);

/* For threads that run kernels. */
void call_on_stack(void *argument, void (*run)(void *), void *stack);
bool fault_was_write(const ucontext_t *interrupted);
void pause_in_spin(void);
void float_mode_enter(struct float_mode *host);
void float_mode_leave(const struct float_mode *host);

/* The rest of the block computes in the plain mode: to nearest, with denormals and without traps. A
 * thread of the host may be in any other, and ours inherit theirs from it. */
#define IN_PLAIN_FLOAT_MODE                                                 \
    struct float_mode host_mode __attribute__((cleanup(float_mode_leave))); \
    float_mode_enter(&host_mode)
