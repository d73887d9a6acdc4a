// In each four neighbouring lanes, one serves the other three from the other arm of a branch.
#define ASK requests[me] = x
#define SERVE answers[me / 4] = requests[me + 1] + 3 * requests[me + 2] + 5 * requests[me + 3]
#define TAKE x = (x >> 1) + answers[me / 4]

kernel void server(global uint *out, global const uint *in, int rounds) {
    local uint requests[64], answers[16];
    int me = get_local_id(0);
    uint x = in[get_global_id(0)];
    for (int round = 0; round < rounds; round++) {
#ifdef cl_heddle_named_barrier
        if (me % 4 == 0) {
            named_barrier_sync(me / 4, 4);
            SERVE;
            named_barrier_arrive(16 + me / 4, 4);
        } else {
            ASK;
            named_barrier_arrive(me / 4, 4);
            named_barrier_sync(16 + me / 4, 4);
            TAKE;
        }
#else
        if (me % 4) ASK;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me % 4 == 0) SERVE;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me % 4) TAKE;
#endif
    }
    out[get_global_id(0)] = x;
}
