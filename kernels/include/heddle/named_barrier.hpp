// Heddle's named barriers for SYCL kernels. They mean what the built-ins of the same names do in
// OpenCL C, and a kernel that calls them builds only on a device with cl_heddle_named_barrier.
#pragma once

#include <sycl/sycl.hpp>

#ifdef __SYCL_DEVICE_ONLY__
#define HEDDLE_BUILT_IN(name, form, parameters, arguments)                     \
    extern "C" SYCL_EXTERNAL __attribute__((convergent)) void __##name##form parameters; \
    inline void name parameters                                          \
    {                                                                    \
        __##name##form arguments;                                              \
    }
#else
// Kernels are compiled for the host too, and never run there.
#define HEDDLE_BUILT_IN(name, form, parameters, arguments) \
    inline void name parameters                      \
    {                                                \
        [](auto...) { __builtin_trap(); } arguments; \
    }
#endif

HEDDLE_BUILT_IN(named_barrier_register, , (unsigned id, bool member), (id, member))
HEDDLE_BUILT_IN(named_barrier_arrive, , (unsigned id), (id))
HEDDLE_BUILT_IN(named_barrier_wait, , (unsigned id), (id))
HEDDLE_BUILT_IN(named_barrier_sync, , (unsigned id), (id))
HEDDLE_BUILT_IN(named_barrier_leave, , (unsigned id), (id))
HEDDLE_BUILT_IN(named_barrier_arrive, _counted, (unsigned id, unsigned count), (id, count))
HEDDLE_BUILT_IN(named_barrier_sync, _counted, (unsigned id, unsigned count), (id, count))

#undef HEDDLE_BUILT_IN
