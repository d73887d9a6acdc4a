// Calls pass structs by value, return vectors, nest, read bytes of words, and run between barriers.
// global=64 local=32
// expect: [sum(range(1, 9)) * 2 + 8 * ((i ^ 1) + i) + 8 * i + (i ^ 1) % 4 * 2 + 2 for i in range(64)]
typedef struct {
    int values[8];
} row;

#define ADD(k) r.values[k] += k + 1; sum += r.values[k];

__attribute__((noinline)) int2 total(row r, int byte) {
    int sum = 0;
    ADD(0) ADD(1) ADD(2) ADD(3) ADD(4) ADD(5) ADD(6) ADD(7)
    r.values[1] = 0x04030201;
    return (int2)(sum, ((char *)r.values)[4 + byte]);
}

#define SET(k) r.values[k] = value;

__attribute__((noinline)) int2 total_of(int value, int byte) {
    row r;
    SET(0) SET(1) SET(2) SET(3) SET(4) SET(5) SET(6) SET(7)
    int2 once = total(r, byte), again = total(r, byte);
    SET(0) SET(1) SET(2) SET(3) SET(4) SET(5) SET(6) SET(7)
    return once.x == again.x ? once + (int2)(0, again.y) : 0;
}

kernel void test(global int *out, global const int *in) {
    local int2 shared[32];
    int me = get_global_id(0), here = get_local_id(0);
    shared[here] = total_of(in[me], me % 4);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = shared[here ^ 1].x + shared[here ^ 1].y + total_of(2 * me, 0).x;
}
