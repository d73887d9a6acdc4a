// A function that stays a call uses addresses inside a table, which are constant expressions.
// global=8 local=8
// expect: [2 * (36 + 5 + i % 4) for i in range(8)]
#define STIR x = x * 5 + (x >> 3); x ^= x << 7;
constant int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};

__attribute__((noinline)) int total(uint x, int zero) {
    int sum = (table + 4)[x % 4];
    for (constant int *each = table + zero; each < table + 8; each++)
        sum += *each;
    STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR
    return sum + (x & zero);
}

kernel void test(global int *out, global const int *in) {
    int me = get_global_id(0);
    out[me] = total(me, in[0]) + total(me + 4, in[0]);
}
