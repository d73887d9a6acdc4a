/* Work-items as coroutines, and barriers in their simplest form. Misuse aborts. */
#include "conformance/random/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { BARRIERS = WORK_GROUP_BARRIER + 1, STACK_BYTES = 64 << 10, MOST_BYTES = 1 << 20 };

struct group group;
struct work_item *running;

static struct barrier {
    unsigned members, signals, phase;
} barriers[BARRIERS];

static struct coroutine {
    struct work_item item;
    ucontext_t context;
    bool has_returned, is_member[BARRIERS];
    unsigned awaited, signalled_phase; /* of its latest signal */
    unsigned line;                     /* at which it waits to converge, or 0 */
    bool is_together;
    number next_offer, offer;
} coroutines[MOST_ITEMS], *self;

static ucontext_t scheduler;
static kernel_function *launched;
static char stacks[MOST_ITEMS][STACK_BYTES];
static _Alignas(128) int output[MOST_BYTES / sizeof(int)], input[MOST_BYTES / sizeof(int)];

static void require(bool holds, const char *complaint)
{
    if (!holds) {
        fprintf(stderr, "reference: %s\n", complaint);
        abort();
    }
}

static void end_phase_at(struct barrier *barrier, unsigned count)
{
    if (barrier->signals == count) {
        barrier->signals = 0;
        barrier->phase++;
    }
}

void arrive(unsigned barrier, unsigned count)
{
    require(count || self->is_member[barrier], "a signal from a non-member");
    self->signalled_phase = barriers[barrier].phase;
    barriers[barrier].signals++;
    end_phase_at(&barriers[barrier], count ? count : barriers[barrier].members);
}

void await(unsigned barrier)
{
    self->awaited = barrier;
    if (barriers[barrier].phase == self->signalled_phase)
        swapcontext(&self->context, &scheduler);
}

void meet(unsigned barrier, unsigned count)
{
    arrive(barrier, count);
    await(barrier);
}

void join(unsigned barrier, bool member)
{
    barriers[barrier].members += member && !self->is_member[barrier];
    self->is_member[barrier] |= member;
    meet(WORK_GROUP_BARRIER, 0);
}

void leave(unsigned barrier)
{
    if (self->is_member[barrier])
        end_phase_at(&barriers[barrier], --barriers[barrier].members);
    self->is_member[barrier] = false;
}

void converge(unsigned line, number offer)
{
    self->line = line;
    self->next_offer = offer;
    swapcontext(&self->context, &scheduler);
}

/* Returns false if none waits to converge. */
static bool release_lowest_line(void)
{
    unsigned lowest = -1;
    for (size_t i = 0; i < group.items; i++)
        if (coroutines[i].line && coroutines[i].line < lowest)
            lowest = coroutines[i].line;
    for (struct coroutine *each = coroutines; each < coroutines + group.items; each++) {
        each->is_together = each->line == lowest;
        each->offer = each->next_offer;
        if (each->is_together)
            each->line = 0;
    }
    return lowest != -1U;
}

number offer_of(unsigned lane)
{
    size_t width = group.range->width;
    return coroutines[running->number / width * width + lane % width].offer;
}

number combined(enum operation operation, number identity, size_t span, size_t end)
{
    number total = identity;
    size_t first = running->number / span * span;
    for (size_t i = first; i < first + span && i < end && i < group.items; i++) {
        number x = coroutines[i].offer;
        number results[] = {[ADD] = total + x, [AND] = total & x,         [OR] = total | x,
                            [XOR] = total ^ x, [MIN] = smaller(total, x), [MAX] = larger(total, x)};
        if (coroutines[i].is_together)
            total = results[operation];
    }
    return total;
}

void *in_space(const volatile void *pointer, enum space space)
{
#define IS_IN(array) ((size_t)pointer - (size_t)(array) < sizeof(array))
    bool is_global = IS_IN(output) || IS_IN(input);
    enum space found = is_global ? GLOBAL_SPACE : IS_IN(stacks) ? PRIVATE_SPACE : LOCAL_SPACE;
    return found == space ? (void *)pointer : NULL;
}

static void run_work_item(void)
{
    launched(output, input, output);
    for (unsigned barrier = 0; barrier < BARRIERS; barrier++)
        leave(barrier);
    self->has_returned = true;
}

static void start_work_item(size_t i)
{
    const size_t *size = group.size;
    self = &coroutines[i];
    *self = (struct coroutine){{i, {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}},
                               .is_member[WORK_GROUP_BARRIER] = true,
                               .signalled_phase = -1};
    getcontext(&self->context);
    self->context.uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_BYTES};
    self->context.uc_link = &scheduler;
    makecontext(&self->context, run_work_item, 0);
}

static void run_group(void)
{
    group.items = group.size[0] * group.size[1] * group.size[2];
    memset(barriers, 0, sizeof(barriers));
    barriers[WORK_GROUP_BARRIER].members = group.items;
    for (size_t i = 0; i < group.items; i++)
        start_work_item(i);
    while (barriers[WORK_GROUP_BARRIER].members) {
        bool any_ran = false;
        for (self = coroutines; self < coroutines + group.items; self++) {
            bool is_stalled = barriers[self->awaited].phase == self->signalled_phase;
            if (self->has_returned || is_stalled || self->line)
                continue;
            any_ran = true;
            running = &self->item;
            swapcontext(&scheduler, &self->context);
        }
        require(any_ran || release_lowest_line(), "a deadlock");
    }
}

void run(kernel_function *kernel, const struct range *range, size_t bytes)
{
    require(bytes <= MOST_BYTES && fread(input, bytes, 1, stdin) == 1, "no input");
    memset(output, 0, bytes);
    launched = kernel;
    group.range = range;
    for (int d = 0; d < 3; d++)
        group.count[d] = (range->sizes[d] - 1) / range->group_sizes[d] + 1;
    for (size_t i = 0; i < group.count[0] * group.count[1] * group.count[2]; i++) {
        for (size_t d = 0, rest = i; d < 3; rest /= group.count[d++]) {
            group.id[d] = rest % group.count[d];
            size_t left = range->sizes[d] - group.id[d] * range->group_sizes[d];
            group.size[d] = smaller(left, range->group_sizes[d]);
        }
        run_group();
    }
    fwrite(output, bytes, 1, stdout);
}

number smaller(number a, number b)
{
    return a < b ? a : b;
}

number larger(number a, number b)
{
    return a > b ? a : b;
}

number saturated(number value, int bits, bool is_signed)
{
    number limit = (number)1 << (bits - is_signed);
    return larger(smaller(value, limit - 1), is_signed ? -limit : 0);
}

number rotated(number value, number by, int bits)
{
    by &= bits - 1;
    return value << by | value >> (bits - by);
}

/* For a conversion that saturates. */
number whole_number(long double value)
{
    return value != value ? 0 : value > 0x1p64L ? 0x1p64L : value < -0x1p64L ? -0x1p64L : value;
}

int leading_zeros(number value, int bits)
{
    return value ? leading_zeros(value >> 1, bits - 1) : bits;
}
