// Adds up three moments straight into global memory, from tiles that the work-group shares.
kernel void moments(global float *sums, global const float *xs, int tiles) {
    local float tile[128];
    int me = get_global_id(0), n = get_global_size(0);
    sums[me] = sums[n + me] = sums[2 * n + me] = 0;
    for (int t = 0; t < tiles; t++) {
        tile[get_local_id(0)] = xs[128 * t + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 128; j++) {
            float d = fabs(tile[j] - xs[me]);
            sums[me] += d;
            sums[n + me] += d * d;
            sums[2 * n + me] += d * d * d;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
