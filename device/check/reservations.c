/* The checker of reservations in pipes: each must be valid, be used within its packets, and be
 * committed once by the launch that made it. */
#include "device/check/check.h"
#include "kernels/builtins/pipe_view.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

/* The first of those that are open with one ID. Only empty ones can share it. */
struct reservation {
    uint64_t open;
    const struct ir_op *op;
    struct actor maker;
};

struct reservations {
    struct check *check;
    struct map by_id; /* and by the pipe's end */
    LIST(struct reservation *) all;
};

static void add_reservation(struct reservations *launch, struct map_key key,
                            struct reservation made)
{
    struct reservation *known = map_find(&launch->by_id, key);
    if (!known) {
        known = ARENA_NEW(launch->check->arena, struct reservation, 1);
        map_insert(launch->check->arena, &launch->by_id, key, known);
        LIST_PUSH(launch->check->arena, launch->all, known);
    }
    if (!known->open++)
        *known = made;
}

static void judge_use(struct reservations *launch, const struct step *step, unsigned lane,
                      struct map_key key, int64_t what)
{
    struct reservation *known = map_find(&launch->by_id, key);
    uint64_t length = key.second >> 32;
    bool is_open = known && known->open;
    if (is_open && (what == PIPE_COMMITS || (uint64_t)what < length)) {
        known->open -= what == PIPE_COMMITS;
        return;
    }
    const char *fault = is_open ? "has no such packet"
                        : known ? "is used after its commit"
                                : "is not valid; is_valid_reserve_id tells";
    struct fault_site site = {is_open ? "out of bounds" : "API error", fault, .op = step->op};
    struct report *report = count_fault(launch->check, site, 1);
    if (!report)
        return;
    report_summary(report, "a reservation in a pipe %s", fault);
    if (is_open)
        report_note(report, NULL, "the index is %" PRId64 ", and it has %" PRIu64, what, length);
    report_actor(report, launch->check, step->op, actor_of(step, lane), "called");
}

static void before_note(void *state, const struct step *step)
{
    EACH_LANE (lane, step->lanes.mask) {
        struct map_key key = {operand_values(step, 0)[lane], operand_values(step, 1)[lane]};
        int64_t what = (int64_t)operand_values(step, 2)[lane];
        if (what != PIPE_RESERVES)
            judge_use(state, step, lane, key, what);
        else if (key.second != NO_RESERVATION)
            add_reservation(state, key, (struct reservation){1, step->op, actor_of(step, lane)});
    }
}

static enum launch_result end_launch(void *state, enum launch_result result)
{
    struct reservations *launch = state;
    const char *kernel = launch->check->module->signature.name;
    struct report report = {.kind = "API error",
                            .kernel = kernel,
                            .summary = "a reservation in a pipe is never committed",
                            .site = XXH3_64bits(kernel, strlen(kernel)),
                            .occasion = launch->check->request->occasion};
    LIST_EACH (each, launch->all)
        if ((*each)->open && result == LAUNCH_DONE && !report.count++)
            report_actor(&report, launch->check, (*each)->op, (*each)->maker, "reserved");
    if (report.count)
        report_send(&report);
    return result;
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    (void)state;
    return is_note(op, IR_NOTE_RESERVATION) << HOOK_BEFORE_OP;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    struct reservations *launch = *state = ARENA_NEW(observed->arena, struct reservations, 1);
    launch->check = check_of(observed);
    return true;
}

static bool is_wanted(const struct options *options)
{
    return options->check & CHECK_BOUNDS;
}

const struct observer reservation_checker = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .begin_launch = begin_launch,
    .hooks_for = hooks_for,
    .before_op = before_note,
    .end_launch = end_launch,
};
