// A Walsh-Hadamard transform. At each level a work-item meets only its partner, on a barrier that
// the level chooses.
kernel void butterfly(global uint *out, global const uint *in, int levels) {
    local uint values[6][64];
    int me = get_local_id(0);
    uint x = in[get_global_id(0)];
    for (int level = 0; level < levels; level++) {
        int bit = 1 << level;
        values[level][me] = x;
#ifdef cl_heddle_named_barrier
        named_barrier_sync(32 * level + ((me >> 1 & -bit) | (me & (bit - 1))), 2);
#else
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        x = values[level][me ^ bit] + (me & bit ? -x : x);
    }
    out[get_global_id(0)] = x;
}
