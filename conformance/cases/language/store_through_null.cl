// A pointer that is plainly null still faults.
// global=1 local=1
// report: null pointer
kernel void test(global int *out, global const int *in) {
    global int *nowhere = 0;
    if (in[1])
        *nowhere = 3;
}
