// cl_ext_float_atomics, in global and in local memory.
// global=128 local=64
// options: -cl-std=CL3.0
// expect: [0x42800000, 0x42fe0000, 0xc2fe0000 - 2**32, 0, 0, 0xc0600000 - 2**32, 64, 64]
kernel void test(global int *out, global const int *in)
{
    local atomic_float count;
    global atomic_float *floats = (global atomic_float *)out;
    float own = in[get_global_id(0)];
    if (!get_local_id(0))
        atomic_init(&count, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(floats, 0.5f);
    atomic_fetch_max_explicit(floats + 1, own, memory_order_relaxed);
    atomic_fetch_min(floats + 2, -own);
    atomic_fetch_sub((global atomic_double *)(out + 4), 1.0);
    atomic_fetch_add_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!get_local_id(0))
        out[6 + get_group_id(0)] = atomic_load(&count);
}
