/* Every kind of barrier, as ops that the core's gateway carries out. */
#include "kernels/builtins/lanes.h"

PRIMITIVE void __heddle_barrier(uint);
PRIMITIVE void __heddle_group_arrive(uint);
PRIMITIVE void __heddle_group_wait(uint);
PRIMITIVE void __heddle_register(uint, uint, bool);
PRIMITIVE void __heddle_arrive(uint, uint);
PRIMITIVE void __heddle_wait(uint, uint);
PRIMITIVE void __heddle_sync(uint, uint);
PRIMITIVE void __heddle_leave(uint, uint);
PRIMITIVE void __heddle_counted_arrive(uint, uint, uint);
PRIMITIVE void __heddle_counted_sync(uint, uint, uint);

#define FENCING(flags, scope) IR_ATOMIC_IMMEDIATE(flags, IR_ACQUIRE_RELEASE, scope)
#define ALL_MEMORY FENCING(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, IR_SCOPE_GROUP)

#define STANDARD_BARRIER(name, op, own_scope) \
    DEFINE(void, name, (cl_mem_fence_flags flags, memory_scope scope), SAME(FLAGS, own_scope, flags), SAME(SCOPE, own_scope, scope), op(FENCING(flags, scope))) \
    DEFINE(void, name, (cl_mem_fence_flags flags), SAME(FLAGS, own_scope, flags), op(FENCING(flags, own_scope)))

DEFINE(void, barrier, (cl_mem_fence_flags flags), SAME(FLAGS, IR_SCOPE_GROUP, flags), __heddle_barrier(FENCING(flags, IR_SCOPE_GROUP)))
STANDARD_BARRIER(work_group_barrier, __heddle_barrier, IR_SCOPE_GROUP)
STANDARD_BARRIER(sub_group_barrier, __heddle_sub_group_barrier, IR_SCOPE_SUB_GROUP)

/* cl_intel_split_work_group_barrier */
STANDARD_BARRIER(intel_work_group_barrier_arrive, __heddle_group_arrive, IR_SCOPE_GROUP)
STANDARD_BARRIER(intel_work_group_barrier_wait, __heddle_group_wait, IR_SCOPE_GROUP)

/* cl_heddle_named_barrier */
/* Each also has a reserved name of C, which a SYCL compiler lets stand undefined. */
#define NAMED(name, form, parameters, op)              \
    DEFINE(void, named_barrier_##name, parameters, op) \
    void __named_barrier_##name##form parameters       \
    {                                                  \
        op;                                            \
    }
NAMED(register, , (uint id, bool member), __heddle_register(ALL_MEMORY, id, member))
NAMED(arrive, , (uint id), __heddle_arrive(ALL_MEMORY, id))
NAMED(wait, , (uint id), __heddle_wait(ALL_MEMORY, id))
NAMED(sync, , (uint id), __heddle_sync(ALL_MEMORY, id))
NAMED(leave, , (uint id), __heddle_leave(ALL_MEMORY, id))
NAMED(arrive, _counted, (uint id, uint count), __heddle_counted_arrive(ALL_MEMORY, id, count))
NAMED(sync, _counted, (uint id, uint count), __heddle_counted_sync(ALL_MEMORY, id, count))

/* Intel's named barriers and those of cl_khr_subgroup_named_barrier, which count sub-groups. The
 * handle is opaque to programs. */
typedef struct __namedBarrier {
    uint id, sub_groups;
} NamedBarrier_t;

struct vendor_barriers {
    uint made; /* starts at any value: IDs only have to differ */
    NamedBarrier_t handles[IR_VENDOR_BARRIERS];
};

OVERLOAD local NamedBarrier_t *named_barrier_init(int sub_groups)
{
    local struct vendor_barriers *barriers = __heddle_vendor_barriers();
    uint id = barriers->made % IR_VENDOR_BARRIERS;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_linear_id() == 0) {
        barriers->made = id + 1;
        barriers->handles[id] = (NamedBarrier_t){id, sub_groups};
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return &barriers->handles[id];
}

/* Two levels: the sub-group gathers, and one of its lanes stands for it at a counted barrier. It
 * fences all memory, which covers any flags. */
OVERLOAD void work_group_named_barrier(NamedBarrier_t *handle, cl_mem_fence_flags flags)
{
    (void)flags;
    __heddle_sub_group_barrier(ALL_MEMORY);
    if (sub_group_elect())
        __heddle_counted_sync(ALL_MEMORY | IR_VENDOR_BANK, handle->id, handle->sub_groups);
    __heddle_sub_group_barrier(ALL_MEMORY);
}

DEFINE(void, work_group_named_barrier,
       (NamedBarrier_t * handle, cl_mem_fence_flags flags, memory_scope scope), (void)scope,
       work_group_named_barrier(handle, flags))
