// Many work-groups share a lock whose holder votes, and count their failures in memory.
// global=128 local=16
// options: -cl-std=CL3.0
// expect: [0, 128]
kernel void test(global int *out, global const int *in) {
    local int failures;
    if (get_local_id(0) == 0) failures = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_cmpxchg(out, 0, 1)) atomic_inc(&failures);
    out[1] += sub_group_non_uniform_reduce_add(1);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(out, 0);
}
