// Scales each row of a matrix. The first ID picks the row, and the launch gives no local size.
kernel void scale_rows(global float *out, global const float *in, global const float *factors,
                       int columns) {
    int row = get_global_id(0), column = get_global_id(1);
    out[row * columns + column] = in[row * columns + column] * factors[row] + 1;
}
