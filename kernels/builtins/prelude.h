/* Included before every program: declares the built-ins that clang does not know. */
#pragma once

#define __HEDDLE_BARRIER __attribute__((overloadable, convergent))

/* cl_heddle_named_barrier */
void __HEDDLE_BARRIER named_barrier_register(uint, bool);
void __HEDDLE_BARRIER named_barrier_arrive(uint);
void __HEDDLE_BARRIER named_barrier_wait(uint);
void __HEDDLE_BARRIER named_barrier_sync(uint);
void __HEDDLE_BARRIER named_barrier_leave(uint);
void __HEDDLE_BARRIER named_barrier_arrive(uint, uint);
void __HEDDLE_BARRIER named_barrier_sync(uint, uint);

/* cl_intel_split_work_group_barrier, and Intel's named barriers */
typedef struct __namedBarrier NamedBarrier_t;
void __HEDDLE_BARRIER intel_work_group_barrier_arrive(cl_mem_fence_flags);
void __HEDDLE_BARRIER intel_work_group_barrier_wait(cl_mem_fence_flags);
__local NamedBarrier_t *__HEDDLE_BARRIER named_barrier_init(int);
void __HEDDLE_BARRIER work_group_named_barrier(__local NamedBarrier_t *, cl_mem_fence_flags);
#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200
void __HEDDLE_BARRIER intel_work_group_barrier_arrive(cl_mem_fence_flags, memory_scope);
void __HEDDLE_BARRIER intel_work_group_barrier_wait(cl_mem_fence_flags, memory_scope);
void __HEDDLE_BARRIER work_group_named_barrier(__local NamedBarrier_t *, cl_mem_fence_flags,
                                               memory_scope);
#endif

#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200

/* cl_khr_work_group_uniform_arithmetic */
#define __HEDDLE_SCANS(T, name)                            \
    T __HEDDLE_BARRIER work_group_reduce##name(T);         \
    T __HEDDLE_BARRIER work_group_scan_inclusive##name(T); \
    T __HEDDLE_BARRIER work_group_scan_exclusive##name(T);
#define __HEDDLE_OF_INTEGERS(T) \
    __HEDDLE_SCANS(T, _mul) __HEDDLE_SCANS(T, _and) __HEDDLE_SCANS(T, _or) __HEDDLE_SCANS(T, _xor)
__HEDDLE_OF_INTEGERS(int)
__HEDDLE_OF_INTEGERS(uint)
__HEDDLE_OF_INTEGERS(long)
__HEDDLE_OF_INTEGERS(ulong)
__HEDDLE_SCANS(float, _mul)
__HEDDLE_SCANS(double, _mul)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__HEDDLE_SCANS(half, _mul)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
__HEDDLE_SCANS(int, _logical_and)
__HEDDLE_SCANS(int, _logical_or)
__HEDDLE_SCANS(int, _logical_xor)
#undef __HEDDLE_OF_INTEGERS
#undef __HEDDLE_SCANS

/* Clang cannot compile its own forms of these. */
#undef CLK_NULL_QUEUE
#undef CLK_NULL_EVENT
#undef CLK_NULL_RESERVE_ID
queue_t __attribute__((overloadable)) __null_queue(void);
clk_event_t __attribute__((overloadable)) __null_event(void);
reserve_id_t __attribute__((overloadable)) __null_reserve_id(void);
#define CLK_NULL_QUEUE __null_queue()
#define CLK_NULL_EVENT __null_event()
#define CLK_NULL_RESERVE_ID __null_reserve_id()

#endif

#undef __HEDDLE_BARRIER

/* OpenCL C 3.1 adds only what were extensions, so clang compiles it as 3.0. */
#define CL_VERSION_3_1 310
#ifdef __HEDDLE_OPENCL_C_3_1
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
#endif

/* Before OpenCL C 1.2, vendors offered it as an extension. */
#if !defined(__OPENCL_CPP_VERSION__) && __OPENCL_C_VERSION__ < 120
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char *, ...) __attribute__((format(printf, 1, 2)));
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif
