// cl_khr_work_group_uniform_arithmetic, in a work-group that ends in a short sub-group.
// global=70 local=70
// options: -cl-std=CL3.0
// expect: [w for i in range(70) for w in (2 ** ((i + 9) // 10), 128, -2 ** min(i, 20), [i, 1, i + 1, 0][i % 4], int(i <= 50), 1)]
kernel void test(global int *out, global const int *in)
{
    int i = in[get_global_id(0)];
    out += 6 * i;
    out[0] = work_group_scan_exclusive_mul(i % 10 ? 1 : 2);
    out[1] = work_group_reduce_mul(i % 10 ? 1.0f : 2.0f);
    out[2] = work_group_scan_exclusive_and(i < 20 ? ~(1l << i) : -1l);
    out[3] = work_group_scan_inclusive_xor((uint)i);
    out[4] = work_group_scan_exclusive_logical_and(4 * (i != 50));
    out[5] = work_group_reduce_logical_or(2 * (i == 69));
}
