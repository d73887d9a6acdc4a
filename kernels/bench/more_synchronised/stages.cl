// Three teams pass each tile along, through one slot between each two. Barriers have members.
enum { TEAM = 32, FULL = 0, EMPTY = 2 };

uint work(uint x, int stage) { return (x ^ x >> (stage + 5)) * 2654435761u + stage; }

kernel void stages(global uint *out, global const uint *in, int tiles) {
    local uint slots[2][2][TEAM];
    int me = get_local_id(0) % TEAM, stage = get_local_id(0) / TEAM;
    global const uint *data = in + get_group_id(0) * tiles * TEAM + me;
    uint sum = 0;
#ifdef cl_heddle_named_barrier
    for (int link = 0; link < 2; link++) {
        named_barrier_register(FULL + link, stage == link || stage == link + 1);
        named_barrier_register(EMPTY + link, stage == link || stage == link + 1);
    }
    for (int tile = 0; tile < tiles; tile++) {
        uint x;
        if (stage == 0) {
            x = data[tile * TEAM];
        } else {
            named_barrier_sync(FULL + stage - 1);
            x = slots[0][stage - 1][(me + 1) % TEAM];
            named_barrier_arrive(EMPTY + stage - 1);
        }
        x = work(x, stage);
        if (stage == 2) {
            sum += x;
        } else {
            if (tile) named_barrier_sync(EMPTY + stage);
            slots[0][stage][me] = x;
            named_barrier_arrive(FULL + stage);
        }
    }
#else
    for (int time = 0; time < tiles + 2; time++) {
        int tile = time - stage;
        if (tile >= 0 && tile < tiles) {
            uint x = stage ? slots[tile % 2][stage - 1][(me + 1) % TEAM] : data[tile * TEAM];
            x = work(x, stage);
            if (stage == 2) sum += x;
            else slots[tile % 2][stage][me] = x;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
    if (stage == 2) out[get_group_id(0) * TEAM + me] = sum;
}
