// Registered teams of 24, which cut through sub-groups, each take a prefix sum.
#ifdef cl_heddle_named_barrier
#define MEET named_barrier_sync(me / 24)
#else
#define MEET barrier(CLK_LOCAL_MEM_FENCE)
#endif

kernel void odd_teams(global uint *out, global const uint *in) {
    local uint sums[2][192];
    int me = get_local_id(0), side = 0;
    uint sum = in[get_global_id(0)];
#ifdef cl_heddle_named_barrier
    named_barrier_register(me / 24, true);
#endif
    for (int distance = 1; distance < 24; distance *= 2, side ^= 1) {
        sums[side][me] = sum;
        MEET;
        if (me % 24 >= distance) sum += sums[side][me - distance];
    }
    out[get_global_id(0)] = sum;
}
