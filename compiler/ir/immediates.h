/* What the immediates of ops mean. OpenCL C includes this file too, so it holds only constants. */
#pragma once

/* The first five are clang's numbers for SPIR. */
enum ir_space { IR_PRIVATE, IR_GLOBAL, IR_CONSTANT_SPACE, IR_LOCAL, IR_GENERIC };

/* A comparison is true for the outcomes whose bits are set: IR_LESS | IR_EQUAL is <=. */
enum ir_relation { IR_EQUAL = 1, IR_GREATER = 2, IR_LESS = 4, IR_UNORDERED = 8, IR_SIGNED = 16 };

/* How two values become one. On floats, add, mul, min and max apply, and a NaN loses. */
enum ir_combine {
    IR_COMBINE_ADD,
    IR_COMBINE_MUL,
    IR_COMBINE_MIN,
    IR_COMBINE_MAX,
    IR_COMBINE_UMIN,
    IR_COMBINE_UMAX,
    IR_COMBINE_AND,
    IR_COMBINE_OR,
    IR_COMBINE_XOR,
    /* For atomics only, which have no mul. */
    IR_ATOMIC_LOAD,
    IR_ATOMIC_STORE, /* gives an unspecified value */
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE, /* compares bits */
};

/* OpenCL C's numbers for memory_order and memory_scope. */
enum ir_order {
    IR_RELAXED = 0,
    IR_ACQUIRE = 2,
    IR_RELEASE,
    IR_ACQUIRE_RELEASE,
    IR_SEQUENTIAL,
    /* Of an atomic of OpenCL 1.x. It runs as sequential, but the checkers give it only the order
     * that it has on GPUs. */
    IR_NO_ORDER,
};
enum ir_scope { IR_SCOPE_ITEM, IR_SCOPE_GROUP, IR_SCOPE_DEVICE, IR_SCOPE_ALL, IR_SCOPE_SUB_GROUP };

/* For a fence or a barrier, `what` is the cl_mem_fence_flags; for an atomic, enum ir_combine. */
#define IR_ATOMIC_IMMEDIATE(what, order, scope) ((what) | (order) << 8 | (scope) << 16)
#define IR_ATOMIC_WHAT(immediate) ((immediate) & 255)
#define IR_ATOMIC_ORDER(immediate) ((immediate) >> 8 & 255)
#define IR_ATOMIC_SCOPE(immediate) ((immediate) >> 16 & 255)

/* A compare-and-exchange has the order of its success. With this bit, which becomes the flag
 * IR_FAILS_RELAXED, its failure has none. */
#define IR_RELAXED_FAILURE (1 << 24)

/* A gateway op has such an immediate too. With IR_RELAXED it gathers work-items for a collective,
 * and orders no memory. With this bit, its barrier is one of the IR_VENDOR_BARRIERS that stand
 * behind other vendors' named barriers. */
#define IR_VENDOR_BANK (1 << 24)
#define IR_VENDOR_BARRIERS 64

/* Each aligned cluster of lanes is reduced apart. Its size is a power of two, or 0 for all. */
#define IR_REDUCE_IMMEDIATE(combine, cluster) ((combine) | (cluster) << 8)
#define IR_REDUCE_COMBINE(immediate) ((immediate) & 255)
#define IR_REDUCE_CLUSTER(immediate) ((immediate) >> 8)

/* Of a root: it may be off by 4 ulp, and may take a denormal for zero, as on a GPU. */
#define IR_QUICK 1

enum ir_math {
#define MATH(name, sleef, operands, accuracy) IR_MATH_##name,
#include "compiler/ir/math.def"
#undef MATH
};

/* A guard's access has a kind, a size, a grain that its size and offset are multiples of, as a
 * power of two, and a bit for each object that it may reach. A barrier has its flags for a size. */
enum ir_guard_kind { IR_GUARD_READ, IR_GUARD_WRITE, IR_GUARD_ATOMIC, IR_GUARD_BARRIER };
enum { IR_GUARDED_OBJECTS = 44, IR_GUARD_MOST_BYTES = 16383 };
#define IR_GUARD_IMMEDIATE(kind, bytes, grain, objects) \
    ((kind) | (bytes) << 2 | (grain) << 16 | (unsigned long)(objects) << 19)
#define IR_GUARD_KIND(immediate) ((immediate) & 3)
#define IR_GUARD_BYTES(immediate) ((immediate) >> 2 & IR_GUARD_MOST_BYTES)
#define IR_GUARD_GRAIN(immediate) ((immediate) >> 16 & 7)
#define IR_GUARD_OBJECTS(immediate) ((immediate) >> 19)

enum ir_note {
    IR_NOTE_IMAGE_ACCESS, /* the image, and the x, y and z that must lie inside it */
    IR_NOTE_SUBSCRIPT,    /* of a row or a member: the address, the index, the length; 1 to write */
    IR_NOTE_UNWRITTEN,    /* the address of a private variable whose life begins */
    IR_NOTE_COPY,         /* an async copy begins; see enum ir_copy_operand */
    IR_NOTE_COPY_END,     /* the work-item has done its share */
    IR_NOTE_COPY_WAIT,    /* the number of events that were waited for, and their address */
    IR_NOTE_SAME,         /* enum ir_same; the scope, IR_SCOPE_ITEM for the active lanes; a value */
    IR_NOTE_NUMBER,       /* whether it is a fault, a struct ir_number_note, and the operands */
    IR_NOTE_LINE,         /* the number of this piece of code in its function, and its scope */
    IR_NOTE_BRANCH,       /* for coverage: such a number, the count of arms, and the one taken */
    IR_NOTE_PLACE,        /* for the debugger: a declaration, and the address of its variable */
    IR_NOTE_VALUE,        /* such a one, an offset, a count of bytes (0 unsets it) and their bits */
    IR_NOTE_RESERVATION,  /* an end of a pipe, a reservation, and a packet's index or a pipe_step */
};

/* An argument that all the work-items of a call must give alike. */
enum ir_same { IR_SAME_FLAGS, IR_SAME_SCOPE, IR_SAME_SOURCE, IR_SAME_PACKETS };

/* The operands are doubles before IR_OVERFLOW, and integers from there on. */
enum ir_number_fault {
    IR_NEW_NAN,
    IR_NEW_INFINITY,
    IR_BAD_CONVERSION,
    IR_OVERFLOW,
    IR_ZERO_DIVISOR,
    IR_WIDE_FACTOR,
};

struct ir_number_note {
    unsigned char fault, sign; /* of the operator, or 0 */
    unsigned char bits;        /* of the result */
    unsigned char is_signed;
};

/* The strides count elements. */
enum ir_copy_operand {
    IR_COPY_TO,
    IR_COPY_FROM,
    IR_COPY_TO_STRIDE,
    IR_COPY_FROM_STRIDE,
    IR_COPY_COUNT,
    IR_COPY_ELEMENT_BYTES,
    IR_COPY_EVENT,
    IR_COPY_OPERANDS,
};
