// So many stall points that vector code is cut into pieces. Some work-items return on the way.
// global=128 local=64
// expect: [(i ^ 1) + 45 if i % 64 < 60 else 0 for i in range(128)]
#define SWAP                             \
    box[me] = x + 1;                     \
    named_barrier_sync(in[me / 2], 2);   \
    x = box[me ^ 1];                     \
    named_barrier_sync(in[me / 2], 2);
#define FIVE(step) step step step step step

kernel void test(global int *out, global const int *in) {
    local int box[64];
    int me = get_local_id(0), x = get_global_id(0);
    FIVE(SWAP SWAP SWAP SWAP)
    if (me >= in[60])
        return;
    FIVE(FIVE(SWAP))
    out[get_global_id(0)] = x;
}
