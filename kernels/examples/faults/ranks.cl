// Sorts by counting, for each value, those that are smaller.
int rank_of(global const int *values, int count, int own) {
    int rank = 0;
    for (int i = 0; i < count; i++)
        rank += values[i] < own;
    return rank;
}

kernel void sort(global int *sorted, global const int *values) {
    int own = values[get_global_id(0)];
    int rank = rank_of(values, get_global_size(0), own);
    sorted[rank] = own;
}
