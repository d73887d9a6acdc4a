// Opposite locks whose spins count their tries, so that no state ever repeats.
// global=2 local=1
// report: runs on and on
kernel void test(global int *out, global const int *in) {
    int a = get_global_id(0), tries = 0;
    while (atomic_xchg(out + a, 1)) tries++;
    while (atomic_xchg(out + 1 - a, 1)) tries++; // here
    atomic_xchg(out + 1 - a, 0);
    atomic_xchg(out + a, 0);
    out[2 + a] = tries;
}
