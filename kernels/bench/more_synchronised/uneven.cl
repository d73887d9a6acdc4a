// Each team of 64 smooths its ring for a number of rounds that it reads from memory.
kernel void uneven(global uint *out, global const uint *in, global const int *rounds, int most) {
    local uint rings[2][256];
    int me = get_local_id(0), own = rounds[get_global_id(0) / 64];
    uint x = in[get_global_id(0)];
#ifdef cl_heddle_named_barrier
    for (int round = 0; round < own; round++) {
        rings[round % 2][me] = x;
        named_barrier_sync(me / 64, 64);
        x = 3 * x + rings[round % 2][me ^ 33];
    }
#else
    for (int round = 0; round < most; round++) {
        if (round < own) rings[round % 2][me] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (round < own) x = 3 * x + rings[round % 2][me ^ 33];
    }
#endif
    out[get_global_id(0)] = x;
}
