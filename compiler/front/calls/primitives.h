/* The functions that have no body: ops, and the few others that the importer carries out. */
#pragma once

#include "compiler/front/common/front.h"

enum primitive_kind {
    PRIMITIVE_NONE,
    PRIMITIVE_OP,
    PRIMITIVE_PRINTF,
    PRIMITIVE_TO_GLOBAL,
    PRIMITIVE_TO_LOCAL,
    PRIMITIVE_TO_PRIVATE,
    PRIMITIVE_IMAGE_VIEW,
    PRIMITIVE_MAKE_SAMPLER,
    PRIMITIVE_SAMPLER_BITS,
    PRIMITIVE_RETYPE, /* a pointer from SPIR-V as the image, sampler or event that it is, or back */
    PRIMITIVE_SCRATCH,
    PRIMITIVE_VENDOR_BARRIERS,
    PRIMITIVE_COPY_BYTES, /* becomes a memcpy */
    PRIMITIVE_DIVISOR,    /* gives its argument, which LLVM cannot see */
    PRIMITIVE_KEEP,       /* does nothing, but LLVM must assume that it touches all it can reach */
};

struct primitive {
    enum primitive_kind kind;
    enum ir_opcode code; /* of PRIMITIVE_OP */
};

/* Marks the accesses and branches of built-ins in a faithful variant. */
#define OF_BUILT_IN "heddle.built_in"

#define DIVISOR_NAME "__heddle_divisor"
#define RETYPE_NAME "__heddle_retype"

struct primitive primitive_of(struct front *front, LLVMValueRef function);

/* A primitive that has one parameter and any result, declared for these types. */
LLVMValueRef build_primitive(struct front *front, const char *name, LLVMTypeRef result,
                             LLVMValueRef argument);

/* `variable` may be NULL. */
LLVMValueRef build_keep(struct front *front, LLVMValueRef variable);

/* Tells LLVM what calls of this function can and cannot do. */
void describe_effects(LLVMValueRef function, struct primitive primitive);

/* Replaces calls by what the variant knows of their results, or bounds them. */
void specialize(struct front *front, const struct variant *variant);

/* `specialize` gives an atomic whose immediate is not yet constant this attribute, since passes may
 * mix the fields. Its value is a letter, from 'a' on, for enum ir_combine. */
#define ATOMIC_WHAT "heddle-what"
