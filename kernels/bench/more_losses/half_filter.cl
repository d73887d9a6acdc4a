// A filter of 32 taps in half precision.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void half_filter(global half *out, global const half *in, constant half *taps, int count) {
    half sum = 0;
    for (int i = 0; i < count; i++)
        sum = fma(in[get_global_id(0) + i], taps[i], sum);
    out[get_global_id(0)] = sum;
}
