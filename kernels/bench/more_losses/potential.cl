// The potential of point charges, with the functions that ask for speed.
kernel void potential(global float *out, global const float4 *charges, int count) {
    float x = get_global_id(0) / 4096.0f, total = 0;
    for (int i = 0; i < count; i++) {
        float4 c = charges[i];
        float square = (c.x - x) * (c.x - x) + c.y * c.y + 0.1f;
        total += c.w * native_rsqrt(square) + native_divide(c.z, square);
    }
    out[get_global_id(0)] = total;
}
