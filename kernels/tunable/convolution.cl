// A 15 x 15 filter over a square image with a border. A work-group of BX x BY work-items copies its
// patch to local memory, and each work-item sums TX x TY pixels.
#define SIDE 15
#define WIDE (BX * TX + SIDE - 1)
#define HIGH (BY * TY + SIDE - 1)

constant float weights[SIDE * SIDE] = {WEIGHTS};

kernel __attribute__((reqd_work_group_size(BX, BY, 1))) void
convolution(global float *restrict out, global const float *restrict in)
{
    local float patch[HIGH][WIDE];
    int x = get_local_id(0), y = get_local_id(1), pitch = SIZE + SIDE - 1;
    int left = get_group_id(0) * BX * TX, top = get_group_id(1) * BY * TY;
    for (int row = y; row < HIGH; row += BY)
        for (int column = x; column < WIDE; column += BX)
            if (top + row < pitch && left + column < pitch)
                patch[row][column] = in[(top + row) * pitch + left + column];
    barrier(CLK_LOCAL_MEM_FENCE);

    float sums[TY * TX] = {0};
#pragma unroll
    for (int down = 0; down < SIDE; down++)
#pragma unroll
        for (int across = 0; across < SIDE; across++)
#pragma unroll
            for (int i = 0; i < TY * TX; i++)
                sums[i] += weights[down * SIDE + across] *
                           patch[y + i / TX * BY + down][x + i % TX * BX + across];
#pragma unroll
    for (int i = 0; i < TY * TX; i++) {
        int row = top + y + i / TX * BY, column = left + x + i % TX * BX;
        if (row < SIZE && column < SIZE)
            out[row * SIZE + column] = sums[i];
    }
}
