// Values that were never written, where they matter and where they do not.
#include "prelude.h"

KERNEL(scalar_on_one_path) {
    int x;
    if (ME % 2)
        x = 1;
    out[ID] = x; // uninitialized: is stored to global memory: it comes from private variable 'x'
}

KERNEL(scalar_used_where_set) {
    int x;
    if (ME % 2)
        x = 1;
    barrier(LOCAL);
    out[ID] = ME % 2 ? x : 0;
}

KERNEL(accumulator) {
    float sum;
    for (int i = 0; i < in[4]; i++)
        sum += in[i];
    out[ID] = sum; // uninitialized: 'sum'
}

KERNEL(branch) {
    int flags[4];
    flags[0] = flags[1] = flags[3] = 0;
    if (flags[ME % 4]) // uninitialized: decides a branch: it comes from offset 8
        out[ID] = 1;
}

KERNEL(address) {
    int index;
    out[ID] = in[index & 7]; // uninitialized: decides an address
}

KERNEL(through_copies) {
    local int first[64], second[64];
    int kept[2];
    kept[ME % 2] = first[ME];
    second[ME] = kept[ME % 2] + 1;
    barrier(LOCAL);
    out[ID] = second[63 - ME]; // uninitialized: local variable 'second'
}

// global=128
KERNEL(left_by_another_group) {
    local int slot[64];
    if (GROUP == 0)
        slot[ME] = 1;
    out[ID] = slot[ME]; // uninitialized: local variable 'slot'
}

int pick(int write) {
    int cell[1];
    if (write)
        cell[0] = 1;
    return cell[0]; // uninitialized
}

KERNEL(left_by_an_earlier_call) {
    for (int i = 0; i < in[2]; i++)
        out[ID] = pick(i == 0); // uninitialized: private variable 'cell'
}

int sign_of(int x) {
    if (x > 0)
        return 1;
}

KERNEL(no_result) {
    out[ID] = sign_of(ME); // uninitialized: returned none
}

KERNEL(counter_never_cleared) {
    local int count;
    atomic_inc(&count);
    barrier(LOCAL);
    out[ID] = count; // uninitialized: local variable 'count'
}

KERNEL(set_by_an_atomic) {
    local int word;
    atomic_xchg(&word, 1);
    barrier(LOCAL);
    out[ID] = word;
}

typedef struct { char tag; int value; float3 position; short tail; } padded;
padded passed_on(padded p) { return p; }
void put(global padded *to, padded p) { *to = p; }

KERNEL(padding) {
    local padded shared[64];
    padded p;
    p.tag = p.value = p.tail = ME;
    p.position = ME;
    shared[ME] = passed_on(p);
    barrier(LOCAL);
    ((global padded *)out)[ME] = shared[63 - ME];
    put((global padded *)out + 64 + ME, p);
}

KERNEL(member_left_out) {
    padded p;
    p.tag = p.tail = ME;
    p.position = ME;
    ((global padded *)out)[ME] = p; // uninitialized: offset 4 of private variable 'p'
}

KERNEL(member_left_out_and_unused) {
    padded p;
    p.tag = ME;
    out[ID] = passed_on(p).tag;
}

KERNEL(part_of_a_union) {
    typedef union { long whole; int half_word; uchar byte; } mixed;
    mixed m;
    m.byte = ME;
    out[ID] = m.half_word & 0xff;
    ((global mixed *)out)[64 + ME] = m;
}

KERNEL(bits_set_one_by_one) {
    uint word;
    for (int i = 0; i < in[32]; i++)
        word = word & ~(1u << i) | (ME >> i & 1) << i;
    out[ID] = word;
}

KERNEL(part_of_a_vector) {
    float4 v;
    v.xy = ME;
    float4 w = sin(v * 1e20f) + pow(v, 2) + fmod(v, 3);
    out[ID] = w.x + w.y;
    char4 c;
    c.x = ME;
    out[64 + ID] = as_int(c) & 0xff;
}

KERNEL(rest_of_a_vector) {
    int4 v;
    v.xyz = ME;
    vstore4(v, ID, out); // uninitialized: 'v'
}

KERNEL(vectors_of_three) {
    local float3 shared[64];
    float3 own[2];
    own[ME % 2] = ME;
    shared[ME].x = shared[ME].y = shared[ME].z = own[ME % 2].z;
    barrier(LOCAL);
    ((global float3 *)out)[ME] = shared[63 - ME];
    event_t done = async_work_group_copy((global float3 *)out + 64, shared, 64, 0);
    wait_group_events(1, &done);
}

KERNEL(not_selected) {
    int unset;
    out[ID] = select(unset, ME, 1) + unset * in[0] + (unset & in[0]);
}

KERNEL(broadcast_from_one) {
    int x;
    if (get_sub_group_local_id() == 0)
        x = 5;
    out[ID] = sub_group_broadcast(x, 0) + work_group_broadcast(x, 0);
}

KERNEL(reduced_over_all) {
    int x;
    if (ME != 3)
        x = 5;
    out[ID] = sub_group_reduce_add(x); // uninitialized: 'x'
}

KERNEL(copied_out) {
    local int tile[64];
    if (ME)
        tile[ME] = 0;
    barrier(LOCAL);
    event_t done = async_work_group_copy(out, tile, 64, 0); // uninitialized: offset 0
    wait_group_events(1, &done);
}

KERNEL(declared_in_a_loop) {
    for (int k = 0; k < in[2]; k++) {
        int sum, parts[2], set;
        if (k == 0)
            sum = parts[in[0]] = 0;
        set = k;
        out[ME] = sum; // uninitialized: 'sum'
        out[64 + ME] = parts[0]; // uninitialized: 'parts'
        out[128 + ME] = set;
    }
}

KERNEL(bits_that_move) {
    union { uint word; uchar bytes[4]; } half_set;
    half_set.bytes[0] = ME;
    out[ME] = rotate(half_set.word, 8u) & 0xff00;
    out[64 + ME] = bit_reverse(half_set.word) >> 24;
    out[128 + ME] = rotate(half_set.word, 8u) & 0xff; // uninitialized
}

KERNEL(absent_lanes) {
    uint lane = get_sub_group_local_id();
    int below = sub_group_shuffle_up(in[ME], 1); // uninitialized
    out[ME] = (lane ? below : 0) + sub_group_rotate(in[ME], 3);
    out[64 + ME] = below; // uninitialized: outside the sub-group
    if (lane % 2)
        out[128 + ME] = sub_group_shuffle_xor(in[ME], 1); // uninitialized: did not take part
    if (lane % 2)
        out[192 + ME] = sub_group_shuffle_xor(in[ME], 2);
}
