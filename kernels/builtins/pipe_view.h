/* A pipe as it lies in memory. The host and OpenCL C both include this file.
 *
 * Packets go round a ring of slots. Each slot counts its turns: it is empty for lap n of the ring
 * while the count is 2n, and full while it is 2n + 1. So a pipe of zeros is empty. */
#pragma once

enum pipe_end { PIPE_WRITERS, PIPE_READERS };

/* A reservation is its first slot and, in the upper half, its length. */
#define NO_RESERVATION (~0ul)

/* What the checkers are told of one, beside the indices of its packets. */
enum pipe_step { PIPE_RESERVES = -1, PIPE_COMMITS = -2 };

struct pipe_view {
    unsigned packet_size, capacity;
    unsigned long reserved[2]; /* packets so far, by enum pipe_end */
    unsigned turns[];          /* and after these the packets */
};

#define PIPE_PACKETS_OFFSET(capacity) \
    ((sizeof(struct pipe_view) + sizeof(unsigned) * (capacity) + 127) / 128 * 128)
