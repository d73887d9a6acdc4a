// Twelve steps that the whole work-group takes or skips, each with barriers. Six are taken.
// global=128 local=64
// expect: [(i + 6) % 64 for i in range(128)]
#define ROTATE(step)                      \
    if (in[step] % 2) {                   \
        tile[id] = value;                 \
        barrier(CLK_LOCAL_MEM_FENCE);     \
        value = tile[(id + 1) % 64];      \
        barrier(CLK_LOCAL_MEM_FENCE);     \
    }

kernel void test(global int *out, global const int *in) {
    local int tile[64];
    int id = get_local_id(0), value = id;
    ROTATE(0) ROTATE(1) ROTATE(2) ROTATE(3) ROTATE(4) ROTATE(5)
    ROTATE(6) ROTATE(7) ROTATE(8) ROTATE(9) ROTATE(10) ROTATE(11)
    out[get_global_id(0)] = value;
}
