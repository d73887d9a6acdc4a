// cl_intel_subgroups: shuffles across two values, and blocks in global and local memory.
// global=32 local=32
// expect: [w for i in range(32) for w in (i + 3 if i % 16 < 13 else 100 + i - 13, i - 3 if i % 16 > 2 else 100 + i + 13, i ^ 1, i // 16 * 32 + i % 16 + 16)] + [i // 32 * 32 + (i + 16) % 32 for i in range(64)]
__attribute__((intel_reqd_sub_group_size(16)))
kernel void test(global int *out, global const int *in)
{
    local uint tile[64];
    int i = get_global_id(0), first = 32 * get_sub_group_id();
    out[4 * i] = intel_sub_group_shuffle_down((int2)i, (int2)(100 + i), 3).y;
    out[4 * i + 1] = intel_sub_group_shuffle_up(100.0f + i, (float)i, 3);
    out[4 * i + 2] = intel_sub_group_shuffle_xor((short)i, 1);
    uint2 block = intel_sub_group_block_read2((global const uint *)in + first);
    out[4 * i + 3] = block.y;
    intel_sub_group_block_write2(tile + first, block.yx);
    intel_sub_group_block_write2((global uint *)out + 128 + first,
                                 intel_sub_group_block_read2(tile + first));
}
