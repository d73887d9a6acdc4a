// Whether points lie in a polygon, by counting the edges that a ray crosses. A work-item takes TILE
// points. BETWEEN and METHOD choose among ways to write the test and the count.
bool spans(float y, float from, float to)
{
    bool straddles = (y - from) * (y - to) < 0;
    return BETWEEN == 0   ? (from > y) != (to > y)
           : BETWEEN == 1 ? (from <= y && y < to) || (to <= y && y < from)
           : BETWEEN == 2 ? y - from == 0 || straddles
                          : straddles || y - from == 0;
}

kernel void pnpoly(global int *inside, global const float2 *points, constant float2 *corners, int n)
{
    int first = get_group_id(0) * BLOCK * TILE + get_local_id(0), crossings[TILE] = {0};
    float2 own[TILE];
#pragma unroll
    for (int i = 0; i < TILE; i++)
        own[i] = points[min(first + i * BLOCK, n - 1)];
    for (int edge = 0; edge < CORNERS; edge++) {
        float2 from = corners[edge], to = corners[edge ? edge - 1 : CORNERS - 1];
        float slope = (to.x - from.x) / (to.y - from.y);
#pragma unroll
        for (int i = 0; i < TILE; i++) {
            bool crosses = spans(own[i].y, from.y, to.y) &&
                           own[i].x < from.x + slope * (own[i].y - from.y);
            crossings[i] = METHOD ? crossings[i] + crosses : crossings[i] ^ crosses;
        }
    }
#pragma unroll
    for (int i = 0; i < TILE; i++)
        if (first + i * BLOCK < n)
            inside[first + i * BLOCK] = crossings[i] & 1;
}
