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
#if __OPENCL_C_VERSION__ >= 200
void __HEDDLE_BARRIER intel_work_group_barrier_arrive(cl_mem_fence_flags, memory_scope);
void __HEDDLE_BARRIER intel_work_group_barrier_wait(cl_mem_fence_flags, memory_scope);
void __HEDDLE_BARRIER work_group_named_barrier(__local NamedBarrier_t *, cl_mem_fence_flags,
                                               memory_scope);
#endif

#undef __HEDDLE_BARRIER

/* Before OpenCL C 1.2, vendors offered it as an extension. */
#if __OPENCL_C_VERSION__ < 120
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char *, ...) __attribute__((format(printf, 1, 2)));
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif
