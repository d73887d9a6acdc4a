// Counts the ways to place queens, from a given first two, by backtracking with private stacks.
kernel void queens(global int *counts, int n) {
    uint all = (1 << n) - 1, first = 1 << get_global_id(0) % n, second = 1 << get_global_id(0) / n % n;
    uint columns[16], left[16], right[16], open[16];
    int depth = second & (first | first << 1 | first >> 1) ? -1 : 0, found = 0;
    columns[0] = first | second;
    left[0] = (first << 1 | second) << 1;
    right[0] = (first >> 1 | second) >> 1;
    open[0] = all & ~(columns[0] | left[0] | right[0]);
    while (depth >= 0) {
        uint queen = open[depth] & -open[depth];
        if (!queen) {
            found += columns[depth--] == all;
            continue;
        }
        open[depth] ^= queen;
        columns[depth + 1] = columns[depth] | queen;
        left[depth + 1] = (left[depth] | queen) << 1;
        right[depth + 1] = (right[depth] | queen) >> 1;
        depth++;
        open[depth] = all & ~(columns[depth] | left[depth] | right[depth]);
    }
    counts[get_global_id(0)] = found;
}
