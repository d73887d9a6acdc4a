/* Atomics and fences, in the forms of OpenCL 1.x and of C11.
 *
 * Existing GPU code relies on more order than 1.x specifies, so its atomics are sequentially
 * consistent and its fences acquire and release, both at device scope. */
#include "kernels/builtins/library.h"

PRIMITIVE void __heddle_fence(uint);

#define ATOMIC_OPS(U)                                \
    PRIMITIVE U __heddle_atomic(uint, void *, U);    \
    PRIMITIVE U __heddle_atomic(uint, void *, U, U); \
    PRIMITIVE U __heddle_atomic(uint, U *);
ATOMIC_OPS(uint)
ATOMIC_OPS(ulong)

#define OLD(what) IR_ATOMIC_IMMEDIATE(what, IR_NO_ORDER, IR_SCOPE_DEVICE)
#define AS_ASKED(what) IR_ATOMIC_IMMEDIATE((uint)(what), (uint)order, (uint)scope)

OVERLOAD void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                     memory_scope scope)
{
    __heddle_fence(AS_ASKED(flags));
}

#define OLD_FENCE(name)                                                           \
    OVERLOAD void name(cl_mem_fence_flags flags)                                  \
    {                                                                             \
        atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device); \
    }
OLD_FENCE(mem_fence)
OLD_FENCE(read_mem_fence)
OLD_FENCE(write_mem_fence)

OVERLOAD cl_mem_fence_flags get_fence(void *pointer)
{
    return is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

#define OLD_UPDATE(T, U, name, what, operand) \
    DEFINE(T, name, (T * p, T value), __heddle_atomic(OLD(what), p, (U)(operand)))

#define OLD_ATOMICS(T, U, prefix, least, most)                                               \
    OLD_UPDATE(T, U, prefix##_add, IR_COMBINE_ADD, value)                                    \
    OLD_UPDATE(T, U, prefix##_sub, IR_COMBINE_ADD, -(U)value)                                \
    OLD_UPDATE(T, U, prefix##_min, least, value)                                             \
    OLD_UPDATE(T, U, prefix##_max, most, value)                                              \
    OLD_UPDATE(T, U, prefix##_and, IR_COMBINE_AND, value)                                    \
    OLD_UPDATE(T, U, prefix##_or, IR_COMBINE_OR, value)                                      \
    OLD_UPDATE(T, U, prefix##_xor, IR_COMBINE_XOR, value)                                    \
    OLD_UPDATE(T, U, prefix##_xchg, IR_ATOMIC_EXCHANGE, value)                               \
    DEFINE(T, prefix##_inc, (T * p), __heddle_atomic(OLD(IR_COMBINE_ADD), p, (U)1))    \
    DEFINE(T, prefix##_dec, (T * p), __heddle_atomic(OLD(IR_COMBINE_ADD), p, (U) - 1)) \
    DEFINE(T, prefix##_cmpxchg, (T * p, T expected, T value),                                \
           __heddle_atomic(OLD(IR_ATOMIC_COMPARE_EXCHANGE), p, (U)expected, (U)value))
OLD_ATOMICS(int, uint, atomic, IR_COMBINE_MIN, IR_COMBINE_MAX)
OLD_ATOMICS(uint, uint, atomic, IR_COMBINE_UMIN, IR_COMBINE_UMAX)
OLD_ATOMICS(int, uint, atom, IR_COMBINE_MIN, IR_COMBINE_MAX)
OLD_ATOMICS(uint, uint, atom, IR_COMBINE_UMIN, IR_COMBINE_UMAX)
OLD_ATOMICS(long, ulong, atom, IR_COMBINE_MIN, IR_COMBINE_MAX)
OLD_ATOMICS(ulong, ulong, atom, IR_COMBINE_UMIN, IR_COMBINE_UMAX)

DEFINE(float, atomic_xchg, (float *p, float value), as_float(atomic_xchg((int *)p, as_int(value))))

/* A C11 function has three forms: with an order and a scope, with an order, and with neither. */
#define LIST(...) __VA_ARGS__
#define FORMS(result, name, parameters, ...)                                                   \
    DEFINE(result, name##_explicit, (LIST parameters, memory_order order, memory_scope scope), \
           __VA_ARGS__)                                                                        \
    OVERLOAD result name##_explicit(LIST parameters, memory_order order)                       \
    {                                                                                          \
        memory_scope scope = memory_scope_device;                                              \
        return __VA_ARGS__;                                                                    \
    }                                                                                          \
    OVERLOAD result name parameters                                                            \
    {                                                                                          \
        memory_order order = memory_order_seq_cst;                                             \
        memory_scope scope = memory_scope_device;                                              \
        return __VA_ARGS__;                                                                    \
    }

/* One op serves both outcomes, so it takes the failure's acquire too. */
static memory_order covering(memory_order success, memory_order failure)
{
    if (success == memory_order_release && failure == memory_order_acquire)
        return memory_order_acq_rel;
    return success > failure ? success : failure;
}

#define COMPARE_EXCHANGE(T, U, name)                                                              \
    OVERLOAD bool name##_explicit(atomic_##T *p, T *expected, T value, memory_order success,      \
                                  memory_order failure, memory_scope scope)                       \
    {                                                                                             \
        memory_order order = covering(success, failure);                                          \
        U wanted = AS(U, *expected);                                                              \
        uint how = AS_ASKED(IR_ATOMIC_COMPARE_EXCHANGE) |                                         \
                   (failure == memory_order_relaxed ? IR_RELAXED_FAILURE : 0);                    \
        U found = __heddle_atomic(how, p, wanted, AS(U, value));                                  \
        if (found != wanted)                                                                      \
            *expected = AS(T, found);                                                             \
        return found == wanted;                                                                   \
    }                                                                                             \
    OVERLOAD bool name##_explicit(atomic_##T *p, T *expected, T value, memory_order success,      \
                                  memory_order failure)                                           \
    {                                                                                             \
        return name##_explicit(p, expected, value, success, failure, memory_scope_device);        \
    }                                                                                             \
    OVERLOAD bool name(atomic_##T *p, T *expected, T value)                                       \
    {                                                                                             \
        return name##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);   \
    }

#define ACCESSES(T, U)                                                            \
    DEFINE(void, atomic_init, (atomic_##T * p, T value), (void)(*(T *)p = value)) \
    FORMS(T, atomic_load, (atomic_##T * p),                                       \
          AS(T, __heddle_atomic(AS_ASKED(IR_ATOMIC_LOAD), (U *)p)))               \
    FORMS(void, atomic_store, (atomic_##T * p, T value),                          \
          (void)__heddle_atomic(AS_ASKED(IR_ATOMIC_STORE), p, AS(U, value)))      \
    FORMS(T, atomic_exchange, (atomic_##T * p, T value),                          \
          AS(T, __heddle_atomic(AS_ASKED(IR_ATOMIC_EXCHANGE), p, AS(U, value))))  \
    COMPARE_EXCHANGE(T, U, atomic_compare_exchange_strong)                        \
    COMPARE_EXCHANGE(T, U, atomic_compare_exchange_weak)
ACCESSES(int, uint)
ACCESSES(uint, uint)
ACCESSES(long, ulong)
ACCESSES(ulong, ulong)
ACCESSES(float, uint)
ACCESSES(double, ulong)

#define FETCH(T, U, V, name, what, operand)                  \
    FORMS(T, atomic_fetch_##name, (atomic_##T * p, V value), \
          __heddle_atomic(AS_ASKED(what), p, (U)(operand)))

#define FETCHES(T, U, least, most)                 \
    FETCH(T, U, T, add, IR_COMBINE_ADD, value)     \
    FETCH(T, U, T, sub, IR_COMBINE_ADD, -(U)value) \
    FETCH(T, U, T, min, least, value)              \
    FETCH(T, U, T, max, most, value)               \
    FETCH(T, U, T, and, IR_COMBINE_AND, value)     \
    FETCH(T, U, T, or, IR_COMBINE_OR, value)       \
    FETCH(T, U, T, xor, IR_COMBINE_XOR, value)
FETCHES(int, uint, IR_COMBINE_MIN, IR_COMBINE_MAX)
FETCHES(uint, uint, IR_COMBINE_UMIN, IR_COMBINE_UMAX)
FETCHES(long, ulong, IR_COMBINE_MIN, IR_COMBINE_MAX)
FETCHES(ulong, ulong, IR_COMBINE_UMIN, IR_COMBINE_UMAX)

/* cl_ext_float_atomics */
#define FLOAT_FETCHES(T)                                \
    PRIMITIVE T __heddle_atomic(uint, void *, T);       \
    FETCH(T, T, T, add, IR_COMBINE_ADD, value)          \
    FETCH(T, T, T, sub, IR_COMBINE_ADD, -value)         \
    FETCH(T, T, T, min, IR_COMBINE_MIN, value)          \
    FETCH(T, T, T, max, IR_COMBINE_MAX, value)
FLOAT_FETCHES(float)
FLOAT_FETCHES(double)

/* An atomic_uintptr_t moves by a ptrdiff_t. */
FETCH(ulong, ulong, long, add, IR_COMBINE_ADD, value)
FETCH(ulong, ulong, long, sub, IR_COMBINE_ADD, -(ulong)value)

FORMS(bool, atomic_flag_test_and_set, (atomic_flag * p),
      __heddle_atomic(AS_ASKED(IR_ATOMIC_EXCHANGE), p, 1u))
FORMS(void, atomic_flag_clear, (atomic_flag * p),
      (void)__heddle_atomic(AS_ASKED(IR_ATOMIC_STORE), p, 0u))
