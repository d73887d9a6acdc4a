/* A treap in the order of the starts. A hash of each node's address is its rank, which keeps the
 * tree shallow, and each node knows the furthest end under it. */
#include "compiler/base/spans.h"

static uint64_t rank(const struct span *span)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = (uintptr_t)span * golden;
    return (hash ^ hash >> 32) * golden;
}

static bool precedes(const struct span *first, const struct span *second)
{
    return first->start != second->start ? first->start < second->start
                                         : (uintptr_t)first < (uintptr_t)second;
}

static struct span *measured(struct span *top)
{
    top->furthest_end = top->end;
    if (top->lower && top->lower->furthest_end > top->furthest_end)
        top->furthest_end = top->lower->furthest_end;
    if (top->higher && top->higher->furthest_end > top->furthest_end)
        top->furthest_end = top->higher->furthest_end;
    return top;
}

static struct span *join(struct span *lower, struct span *higher)
{
    if (!lower || !higher)
        return lower ? lower : higher;
    if (rank(lower) > rank(higher)) {
        lower->higher = join(lower->higher, higher);
        return measured(lower);
    }
    higher->lower = join(lower, higher->lower);
    return measured(higher);
}

/* Into those before `at` and those after it. `at` itself is left out. */
static void split(struct span *top, const struct span *at, struct span **lower,
                  struct span **higher)
{
    if (!top || top == at) {
        *lower = top ? top->lower : NULL;
        *higher = top ? top->higher : NULL;
    } else if (precedes(top, at)) {
        split(top->higher, at, &top->higher, higher);
        *lower = measured(top);
    } else {
        split(top->lower, at, lower, &top->lower);
        *higher = measured(top);
    }
}

void spans_add(struct span **set, struct span *span)
{
    struct span *lower, *higher;
    split(*set, span, &lower, &higher);
    span->lower = span->higher = NULL;
    *set = join(join(lower, measured(span)), higher);
}

void spans_remove(struct span **set, struct span *span)
{
    struct span *lower, *higher;
    split(*set, span, &lower, &higher);
    *set = join(lower, higher);
}

struct span *spans_starting_at(struct span *set, const void *start)
{
    while (set && set->start != (uintptr_t)start)
        set = (uintptr_t)start < set->start ? set->lower : set->higher;
    return set;
}

struct span *spans_overlapping(struct span *set, struct span range,
                               bool (*accepts)(const struct span *span, const void *data),
                               const void *data)
{
    for (; set && set->furthest_end > range.start; set = set->higher) {
        struct span *found = spans_overlapping(set->lower, range, accepts, data);
        if (found || set->start >= range.end)
            return found;
        if (set->end > range.start && (!accepts || accepts(set, data)))
            return set;
    }
    return NULL;
}
