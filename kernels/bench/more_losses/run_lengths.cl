// How far the values go on rising from each of some scattered places.
kernel void run_lengths(global int *lengths, global const int *starts, global const int *values,
                        int last) {
    int start = starts[get_global_id(0)], at = start;
    while (at < last && values[at + 1] > values[at])
        at++;
    lengths[get_global_id(0)] = at - start;
}
