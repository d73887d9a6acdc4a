/* What a kernel may ask of the runtime, by the ask op. The host and OpenCL C both include this
 * file. An event, a queue and an address are all numbers here, and 0 is none. */
#pragma once

enum question {
    ASK_CLOCK, /* in nanoseconds */
    ASK_DEFAULT_QUEUE,
    ASK_ENQUEUE,     /* a struct enqueue_order: gives an event, 0, or else a negative code */
    ASK_GROUP_LIMIT, /* these two of a block's symbol */
    ASK_WIDTH,
    ASK_USER_EVENT, /* gives a new one */
    ASK_IS_EVENT,   /* these of a struct event_order */
    ASK_RETAIN,
    ASK_RELEASE,
    ASK_SET_STATUS,
    ASK_CAPTURE_TIMES,
};

/* OpenCL C's ndrange_t. A local size of 0 leaves the choice to us. */
struct block_range {
    unsigned dimensions;
    unsigned long offset[3], global_size[3], local_size[3];
};

struct enqueue_order {
    unsigned long queue;
    unsigned long symbol, literal; /* of a block; 0 for a marker */
    unsigned long range;
    unsigned long wait_list, local_sizes;
    unsigned wait_count, local_count;
    int flags, wants_event;
    unsigned long events_read; /* only so that the checkers see the wait list being read */
};

struct event_order {
    unsigned long event;
    long value; /* a status, or the address for the times */
};
