kernel void swap(global int *out)
{
    local int box[8];
    int me = get_local_id(0);
    if (me < 4) {
        box[me] = 10 * me;
        named_barrier_sync(0, 8);
        out[me] = box[me + 4];
    } else {
        box[me] = -me;
        named_barrier_sync(0, 8);
        out[me] = 2 * box[me - 4];
    }
}
