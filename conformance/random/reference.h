/* Runs a kernel that GCC compiled as C: one work-item at a time, each until it must wait. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_ITEMS = 1024, WORK_GROUP_BARRIER = 256 };

struct range {
    size_t sizes[3], group_sizes[3], offsets[3], width;
};

extern struct group {
    const struct range *range;
    size_t id[3], count[3], size[3], items;
} group;

extern struct work_item {
    size_t number, local_id[3];
} *running;

typedef __int128 number;
typedef void kernel_function(int *out, const int *in, int *alias);

/* Writes the kernel's `out` to standard output, and reads its `in`, of as many bytes. */
void run(kernel_function *kernel, const struct range *range, size_t bytes);

/* The pointer if it leads into that space, or else NULL. */
enum space { GLOBAL_SPACE, LOCAL_SPACE, PRIVATE_SPACE };
void *in_space(const volatile void *pointer, enum space space);

/* A count of 0 stands for the barrier's members. */
void join(unsigned barrier, bool member);
void arrive(unsigned barrier, unsigned count);
void await(unsigned barrier);
void meet(unsigned barrier, unsigned count);
void leave(unsigned barrier);

/* Waits until no work-item can run and none waits at a lower line. Those that wait at this line are
 * then together, and see one another's offers until the next such wait ends. */
void converge(unsigned line, number offer);
number offer_of(unsigned lane);

/* Combines the offers of the work-items before `end`, among the run of `span` that has this one. */
enum operation { ADD, AND, OR, XOR, MIN, MAX };
number combined(enum operation operation, number identity, size_t span, size_t end);

number smaller(number a, number b);
number larger(number a, number b);
number saturated(number value, int bits, bool is_signed);
number rotated(number value, number by, int bits);
number whole_number(long double value);
int leading_zeros(number value, int bits);
