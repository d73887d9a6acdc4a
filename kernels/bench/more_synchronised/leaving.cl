// A tree sum in which the upper half leaves at each level, and the rest meet without it.
kernel void leaving(global uint *out, global const uint *in) {
    local uint partial[256];
    int me = get_local_id(0);
    partial[me] = in[get_global_id(0)];
    for (int stride = 128; stride; stride /= 2) {
#ifdef cl_heddle_named_barrier
        if (me >= stride) {
            named_barrier_arrive(stride, 2 * stride);
            return;
        }
        named_barrier_sync(stride, 2 * stride);
#else
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        if (me < stride) partial[me] += partial[me + stride];
    }
    if (me == 0) out[get_group_id(0)] = partial[0];
}
