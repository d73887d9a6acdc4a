// Accesses outside their objects, and accesses that only look so.
#include "prelude.h"

KERNEL(past_the_end) {
    out[ID + 4033] = 1; // out of bounds: write of 4 bytes at offset 16384 of buffer 'out'
}

KERNEL(before_the_start) {
    out[ID] = in[ID - 1]; // out of bounds: read of 4 bytes at offset -4 of buffer 'in'
}

KERNEL(into_another_buffer) {
    long distance = (in - out) * in[1];
    out[ID] = out[distance]; // out of bounds: buffer 'out'
}

KERNEL(vector_over_the_edge) {
    out[ID] = vload4(0, in + 4093).w; // out of bounds: buffer 'in'
}

KERNEL(three_elements_at_the_edge) {
    out[ID] = vload3(0, in + 4093).z;
}

KERNEL(constant_index) {
    int pair[2] = {in[0], in[1]};
    int *p = pair;
    out[ID] = p[2]; // out of bounds: offset 8 of private variable 'pair', which has 8 bytes
}

KERNEL(unused_read) {
    int unused = in[4096]; // out of bounds: read
}

constant int table[4] = {1, 2, 3, 4}, after_table[4] = {5, 6, 7, 8};

KERNEL(constant_table) {
    out[ID] = table[ME % 5] + after_table[ME % 4]; // out of bounds: constant variable 'table'
}

KERNEL(constant_written) {
    *(global int *)(ulong)&table[in[1]] = ID; // out of bounds: read-only memory
}

KERNEL(atomic_outside) {
    atomic_inc(&out[4096]); // out of bounds: atomic update
}

KERNEL(null_pointer) {
    global int *p = in[1] ? 0 : out;
    p[3] = 1; // out of bounds: offset 12 from a null pointer
}

KERNEL(wild_pointer) {
    out[ID] = *(global int *)((ulong)in[1] << 40); // out of bounds: in no buffer or variable
}

KERNEL(misaligned) {
    out[ID] = *(global const int *)((global const char *)in + ME); // out of bounds: misaligned
}

KERNEL(misaligned_vector) {
    out[ID] = ((global const int4 *)(in + in[2]))->x; // out of bounds: misaligned
}

typedef struct __attribute__((packed)) { char tag; int value; } tight;

KERNEL(packed_members) {
    out[ID] = ((global const tight *)in)[ME].value + vload4(0, in + ME).y;
}

#define TWO_ARRAYS                 \
    local int a[64], b[64];        \
    a[ME] = b[ME] = ME;            \
    barrier(LOCAL)

KERNEL(chosen_pointer) {
    TWO_ARRAYS;
    local int *p = ME % 2 ? a : b;
    out[ID] = p[ME + 1]; // out of bounds: local variable 'a'
}

KERNEL(swapped_pointers) {
    TWO_ARRAYS;
    local int *p = a, *q = b;
    for (int i = 0; i < in[3]; i++) {
        local int *t = p;
        p = q;
        q = t;
    }
    out[ID] = p[ME - 1] + q[ME]; // out of bounds: offset -4 of local variable 'b'
}

KERNEL(through_an_integer) {
    TWO_ARRAYS;
    ulong address = ((ulong)a + 4 * (ME + 1) + 3) & ~3ul;
    out[ID] = *(local int *)address; // out of bounds: local variable 'a'
}

KERNEL(distance_as_an_integer) {
    TWO_ARRAYS;
    ulong distance = (ulong)b - (ulong)a;
    out[ID] = *(local int *)((ulong)a + distance) + b[&a[ME] - a];
}

KERNEL(through_memory) {
    TWO_ARRAYS;
    local int *rows[2] = {a, b};
    out[ID] = rows[in[0]][ME + 1]; // out of bounds: local variable 'a'
}

typedef struct { char tag; local int *start, *end; } span;
int last_of(span s) { return s.end[-1]; }
int beyond(span s) { return s.end[3]; } // out of bounds: offset 268 of local variable 'a'

KERNEL(end_pointer_in_a_struct) {
    TWO_ARRAYS;
    span first = {0, a, a + 64}, second = {1, b - 8, b + 64};
    out[ID] = last_of(first) + last_of(second) + second.start[8];
}

KERNEL(stray_pointer_in_a_struct) {
    TWO_ARRAYS;
    span s = {0, a, a + 64};
    out[ID] = beyond(s) + b[0];
}

int sum_of(const int *p, int n) {
    int sum = 0;
    for (const int *end = p + n; p != end; p++)
        sum += *p; // out of bounds: private variable 'small'
    return sum;
}

KERNEL(generic_pointers) {
    int small[3] = {1, 2, 3}, large[4] = {1, 2, 3, 4};
    out[ID] = sum_of(ME % 3 == 0 ? (const int *)in : ME % 3 == 1 ? small : large, 4);
}

KERNEL(into_the_next_row) {
    local int tile[9][8];
    tile[ME / 8][ME % 8 + 1] = ME; // out of bounds: index 8 of an inner array of 8 elements
}

typedef struct { int first[2], second[2], rest[1]; } lists;

KERNEL(into_the_next_member) {
    lists own = {0};
    out[ID] = own.second[ME % 3]; // out of bounds: read at offset 16 of private variable 'own'
    local lists shared;
    if (ME < 3)
        shared.first[ME] = 1; // out of bounds: write at offset 8 of local variable 'shared'
}

KERNEL(arrays_taken_as_longer) {
    local int tile[8][8];
    tile[0][ME] = (&tile[0][0])[ME] = ME;
    barrier(LOCAL);
    out[ID] = ((global const lists *)in)->rest[ME] + (&tile[3][8])[-1];
}

KERNEL(struct_copy) {
    typedef struct { int words[100]; } block;
    block copy = ((global const block *)in)[40]; // out of bounds: buffer 'in'
    out[ID] = copy.words[ME];
}

KERNEL(async_copy_too_long) {
    local int tile[60];
    event_t done = async_work_group_copy(tile, in, 64, 0); // out of bounds: local variable 'tile'
    wait_group_events(1, &done);
}

KERNEL(async_stride_too_wide) {
    local int tile[64];
    event_t done = async_work_group_strided_copy(tile, in, 64, 66, 0); // out of bounds: buffer 'in'
    wait_group_events(1, &done);
}

typedef struct { int x, y; } point;

int add_up(point p) {
    return p.x + p.y;
}

KERNEL(row_overrun_in_copies) {
    point grid[3][2] = {0};
    grid[in[1]][in[2]] = (point){1, ME}; // out of bounds: index 2 of an inner array
    point p = grid[in[1]][in[3]]; // out of bounds: index 3 of an inner array
    out[ME] = p.x + add_up(grid[in[1]][in[2]]); // out of bounds
}

KERNEL(row_overrun_in_an_atomic) {
    local int bins[4][8];
    bins[ME / 8 % 4][ME % 8] = 0;
    barrier(LOCAL);
    atomic_inc(&bins[in[1]][ME % 8]);
    atomic_inc(&bins[in[1]][ME % 9]); // out of bounds: index 8 of an inner array
}
