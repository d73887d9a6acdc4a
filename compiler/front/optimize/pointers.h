/* Spells a pointer out as its object and an offset, for the guards of a screening variant. */
#pragma once

#include "compiler/front/common/front.h"

/* The objects that a pointer may point into. */
struct candidates {
    uint64_t shared;       /* a bit for each parameter or local variable, by its number */
    LLVMValueRef variable; /* a private one */
    bool has_constant, has_several_variables;
};

/* As values that are ready wherever the pointer is. */
struct spelled_pointer {
    LLVMValueRef object, offset, size;
};

struct pointers {
    struct front *front;
    LLVMValueRef kernel;
    unsigned object_count;
    struct map numbers, candidates, spelled;
};

/* Both fail the build if the pointer comes from memory, from an integer or from a call. */
const struct candidates *candidates_of(struct pointers *pointers, LLVMValueRef pointer);
struct spelled_pointer spell_pointer(struct pointers *pointers, LLVMValueRef pointer);

/* A call of the op's primitive, where the builder stands. */
LLVMValueRef build_op(struct front *front, enum ir_opcode code, LLVMTypeRef result,
                      LLVMValueRef *arguments, unsigned count);
