// cl_khr_kernel_clock never runs backwards, and a wait for it ends.
// global=16 local=16
// options: -cl-std=CL3.1
// expect: [310] * 16
kernel void test(global int *out, global const int *in)
{
    ulong start = clock_read_device();
    while (clock_read_work_group() < start + 1000)
        ;
    uint2 later = clock_read_hilo_sub_group();
    out[get_global_id(0)] = upsample(later.y, later.x) > start ? __OPENCL_C_VERSION__ : 0;
}
