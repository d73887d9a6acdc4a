/* The bytes that ended commands have touched, for as long as a command could still race with them.
 */
#include "icd/runtime/commands/followed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { FIRST_SWEEP_BYTES = 1 << 20 };

struct run {
    uintptr_t start, end;
};

/* One kind of touch in one object. */
struct footprint {
    struct span span;       /* first */
    struct footprint *next; /* of its command, and later among those to be dropped */
    struct command_name by;
    char name[64];
    const void *base;
    unsigned kind;
    bool is_dropped;
    size_t count, capacity;
    struct run runs[];
};

static struct span *kept[2]; /* reads and writes, so that a read need not visit the other reads */
static size_t kept_bytes, next_sweep = FIRST_SWEEP_BYTES;
static struct footprint *dropped;

static size_t bytes_for(size_t capacity)
{
    return sizeof(struct footprint) + capacity * sizeof(struct run);
}

void footprint_add(struct followed_command *command, const struct touch *touch)
{
    struct run run = {(uintptr_t)touch->base + touch->offset,
                      (uintptr_t)touch->base + touch->offset + touch->size};
    struct footprint *last = command->footprints;
    bool goes_on = last && last->base == touch->base && last->kind == touch->kind &&
                   last->span.end <= run.start;
    if (goes_on && last->span.end == run.start) {
        last->span.end = last->runs[last->count - 1].end = run.end;
        return;
    }
    if (!goes_on || last->count == last->capacity) {
        size_t capacity = goes_on ? 2 * last->capacity : 1;
        struct footprint *more = realloc(goes_on ? last : NULL, bytes_for(capacity));
        if (!more) {
            command->has_lost_touches = true;
            return;
        }
        if (!goes_on) {
            *more = (struct footprint){
                {.start = run.start}, last, command->name, .base = touch->base, touch->kind};
            snprintf(more->name, sizeof(more->name), "%s", touch->name ?: "");
        }
        more->capacity = capacity;
        last = command->footprints = more;
    }
    last->runs[last->count++] = run;
    last->span.end = run.end;
}

/* The lowest address that both hold, or 0. */
static uintptr_t first_shared_byte(const struct footprint *one, const struct footprint *other)
{
    const struct run *a = one->runs, *b = other->runs;
    while (a < one->runs + one->count && b < other->runs + other->count) {
        if (a->end <= b->start)
            a++;
        else if (b->end <= a->start)
            b++;
        else
            return a->start > b->start ? a->start : b->start;
    }
    return 0;
}

static bool conflict(unsigned one, unsigned other)
{
    return (one | other) & TOUCH_WRITES && !(one & other & TOUCH_ATOMIC);
}

/* Whatever conflicts with the earlier conflicts with the later too. */
static bool covers(const struct footprint *later, const struct footprint *earlier)
{
    if (earlier->kind & ~later->kind & TOUCH_WRITES ||
        later->kind & ~earlier->kind & (TOUCH_ATOMIC | TOUCH_GUESSED))
        return false;
    if (later->count == 1)
        return later->span.start <= earlier->span.start && earlier->span.end <= later->span.end;
    return later->count == earlier->count &&
           !memcmp(later->runs, earlier->runs, later->count * sizeof(struct run));
}

static void note_side(struct report *report, const struct footprint *side)
{
    report_note(report, NULL, "%s%s by %s", side->kind & TOUCH_ATOMIC ? "atomic " : "",
                side->kind & TOUCH_WRITES ? "write" : "read", report_command(report, &side->by));
}

static uint64_t hash_side(const struct footprint *side)
{
    uint64_t hash = XXH3_64bits(side->by.call, strlen(side->by.call));
    hash = XXH3_64bits_withSeed(side->by.kernel, strlen(side->by.kernel), hash);
    return XXH3_64bits_withSeed(side->name, strlen(side->name), hash);
}

static void report_commands(const struct footprint *one, const struct footprint *other,
                            uintptr_t address)
{
    const struct footprint *first = one->by.number < other->by.number ? one : other,
                           *second = first == one ? other : one;
    const struct footprint *named = *second->name || !*first->name ? second : first;
    bool is_guess = (one->kind | other->kind) & TOUCH_GUESSED;
    struct report report = {.kind = is_guess ? "incomplete check" : "data race",
                            .kernel = *named->by.kernel ? named->by.kernel : NULL,
                            .is_notice = is_guess,
                            .site = (hash_side(one) + hash_side(other)) << 1 | is_guess,
                            .variable = *named->name ? named->name : NULL,
                            .occasion.test = second->by.test};
    const char *object =
        *named->name ? report_phrase(&report, "'%s'", named->name) : "the second one's range";
    if (is_guess)
        report_summary(
            &report,
            "two commands that nothing orders may touch the same bytes of %s; which "
            "bytes was not noted, as for a native kernel or while a context has one queue",
            object);
    else
        report_summary(&report, "two commands that nothing orders touch offset %" PRIuPTR " of %s",
                       address - (uintptr_t)named->base, object);
    note_side(&report, first);
    note_side(&report, second);
    report_note(
        &report, NULL,
        "put the first one's event in the wait list of the second, or wait for it before that");
    report_send(&report);
}

static void report_overlap(const struct footprint *child, const struct footprint *parent)
{
    struct report report = {.kind = "incomplete check",
                            .kernel = child->by.kernel,
                            .is_notice = true,
                            .site = hash_side(child) + hash_side(parent),
                            .occasion.test = child->by.test};
    report_summary(&report,
                   "it touches bytes of '%s' that kernel %s does, and may start before that has "
                   "ended; races between the two are not sought",
                   parent->name, parent->by.kernel);
    report_note(&report, NULL,
                "CLK_ENQUEUE_FLAGS_WAIT_KERNEL or the event of that launch would order them");
    report_send(&report);
}

static void drop(struct footprint *footprint)
{
    if (footprint->is_dropped)
        return;
    footprint->is_dropped = true;
    footprint->next = dropped;
    dropped = footprint;
}

static void free_dropped(void)
{
    for (struct footprint *next; dropped; dropped = next) {
        next = dropped->next;
        spans_remove(&kept[dropped->kind & TOUCH_WRITES], &dropped->span);
        kept_bytes -= bytes_for(dropped->capacity);
        free(dropped);
    }
}

struct visit {
    const struct followed_command *command;
    const struct footprint *own;
    const struct knowledge *all_know;
    uint64_t partner;
};

/* Until one is accepted. */
static bool visit_all(struct span range, bool (*accepts)(const struct span *, const void *),
                      const void *data)
{
    return spans_overlapping(kept[0], range, accepts, data) ||
           spans_overlapping(kept[1], range, accepts, data);
}

static bool is_partner(const struct span *span, const void *data)
{
    const struct visit *visit = data;
    const struct footprint *other = (const struct footprint *)span;
    return other->by.number == visit->partner && other->kind & TOUCH_ATOMIC &&
           (other->kind | visit->own->kind) & TOUCH_MAY_ACQUIRE &&
           first_shared_byte(visit->own, other);
}

/* Launches that run side by side may order their accesses by an atomic that they share. */
static bool may_synchronise(const struct followed_command *command, uint64_t partner)
{
    for (const struct footprint *own = command->footprints; own; own = own->next)
        if (own->kind & TOUCH_ATOMIC &&
            visit_all(own->span, is_partner, &(struct visit){command, own, NULL, partner}))
            return true;
    return false;
}

static bool compare(const struct span *span, const void *data)
{
    const struct visit *visit = data;
    struct footprint *other = (struct footprint *)span;
    if (knows_command(visit->command->known, other->by.number)) {
        if (knows_command(visit->command->may_overlap, other->by.number) &&
            conflict(visit->own->kind, other->kind) && first_shared_byte(visit->own, other))
            report_overlap(visit->own, other);
        else if (covers(visit->own, other) || knows_command(visit->all_know, other->by.number))
            drop(other);
        return false;
    }
    uintptr_t address =
        conflict(visit->own->kind, other->kind) ? first_shared_byte(visit->own, other) : 0;
    if (address && !may_synchronise(visit->command, other->by.number))
        report_commands(visit->own, other, address);
    return false;
}

static bool drop_if_known(const struct span *span, const void *all_know)
{
    if (knows_command(all_know, ((const struct footprint *)span)->by.number))
        drop((struct footprint *)span);
    return false;
}

static bool drop_any(const struct span *span, const void *unused)
{
    (void)unused;
    drop((struct footprint *)span);
    return false;
}

void footprints_hand_in(struct followed_command *command, const struct knowledge *all_know)
{
    for (const struct footprint *own = command->footprints; own && !command->has_lost_touches;
         own = own->next) {
        struct visit visit = {command, own, .all_know = all_know};
        spans_overlapping(kept[1], own->span, compare, &visit);
        if (own->kind & TOUCH_WRITES)
            spans_overlapping(kept[0], own->span, compare, &visit);
    }
    for (struct footprint *own; (own = command->footprints);) {
        command->footprints = own->next;
        spans_add(&kept[own->kind & TOUCH_WRITES], &own->span);
        kept_bytes += bytes_for(own->capacity);
    }
    bool sweeps = kept_bytes > next_sweep;
    if (sweeps)
        visit_all(span_at(NULL, SIZE_MAX), drop_if_known, all_know);
    free_dropped();
    if (sweeps)
        next_sweep = 2 * kept_bytes + FIRST_SWEEP_BYTES;
}

void footprints_forget(struct span freed)
{
    visit_all(freed, drop_any, NULL);
    free_dropped();
}
