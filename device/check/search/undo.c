/* The observer that logs a trial's writes to memory that outlasts it. */
#include "device/check/check.h"
#include "device/check/search/trial.h"
#include "device/engines/interpreter/access.h"

struct logger {
    struct check *check;
    struct schedule *schedule;
};

void undo_log(struct undo *undo, struct arena *arena, uint64_t address, uint64_t count,
              bool is_shadow)
{
    for (uint64_t end = address + count; address < end; address++) {
        uint8_t *start = (uint8_t *)(address - address % UNDO_LINE);
        struct undo_line *line = undo->last;
        if (!line || line->start != start || line->is_shadow != is_shadow)
            line = map_find(&undo->by_address, (struct map_key){(uintptr_t)start, is_shadow});
        if (!line) {
            line = ARENA_NEW(arena, struct undo_line, 1);
            *line = (struct undo_line){undo->lines, start, .is_shadow = is_shadow};
            map_insert(arena, &undo->by_address, (struct map_key){(uintptr_t)start, is_shadow},
                       line);
            undo->lines = line;
        }
        undo->last = line;
        unsigned byte = address % UNDO_LINE;
        if (!(line->written >> byte & 1))
            line->before[byte] = line->usual[byte] = peek(address, 1);
        line->written |= lane_bit(byte);
    }
}

/* A write that faulted has changed nothing, and so is not repeated. */
void undo_all(const struct undo *undo)
{
    for (const struct undo_line *line = undo->lines; line; line = line->next)
        EACH_LANE (byte, line->written)
            if (line->start[byte] != line->before[byte])
                line->start[byte] = line->before[byte];
}

void remember_results(struct undo *undo)
{
    for (struct undo_line *line = undo->lines; line; line = line->next)
        EACH_LANE (byte, line->written)
            line->usual[byte] = line->start[byte];
}

uint64_t first_difference(const struct undo *undo)
{
    uint64_t lowest = UINT64_MAX;
    for (const struct undo_line *line = undo->lines; line; line = line->next)
        EACH_LANE (byte, line->is_shadow ? 0 : line->written)
            if (line->start[byte] != line->usual[byte] && (uintptr_t)line->start + byte < lowest)
                lowest = (uintptr_t)line->start + byte;
    return lowest == UINT64_MAX ? 0 : lowest;
}

/* Without the check of bounds, an access may lie outside its object. A work-group's own memory is
 * gone after the trial. */
static uint64_t log_access(void *state, const struct step *step)
{
    const struct logger *logger = state;
    struct check *check = logger->check;
    struct search *search = logger->schedule->search;
    uint64_t bytes = ir_access_bytes(step->op);
    EACH_ACCESSED (target, check) {
        const struct checked_object *object = target->object;
        if (object && object->space != IR_GLOBAL)
            continue;
        unsigned with_host = MEMORY_HOST_SYNCS | MEMORY_MAPPED |
                             (check->request->host_is_waiting ? 0 : MEMORY_HOST_MAY_SYNC);
        logger->schedule->meets_host |= ir_communicates(step->op) &&
                                        target->lanes & step->lanes.mask &&
                                        (!object || object->flags & with_host);
        if (logger->schedule->meets_host)
            return 0;
        EACH_LANE (lane, ir_access_writes(step->op) ? target->lanes & step->lanes.mask : 0) {
            undo_log(&search->undo, &search->arena, operand_values(step, 0)[lane], bytes, false);
            if (target->valid >> lane & 1 && object && object->written_bits)
                undo_log(&search->undo, &search->arena,
                         (uintptr_t)object->written_bits + check->targets.offsets[lane], bytes,
                         true);
        }
    }
    return step->lanes.mask;
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    (void)state;
    return (op->space != IR_PRIVATE && op->space != IR_LOCAL &&
            (ir_access_writes(op) || ir_communicates(op)))
           << HOOK_ACCESS;
}

/* While the trial runs, its own escape serves the search's arena too. */
static bool begin_launch(const struct observed_launch *observed, void **state)
{
    if (!observed->schedule->search)
        return true;
    observed->schedule->search->arena.escape = observed->arena->escape;
    *state = arena_copy(observed->arena, &(struct logger){check_of(observed), observed->schedule},
                        sizeof(struct logger));
    return true;
}

static bool is_wanted(const struct options *options)
{
    return options->explore;
}

const struct observer undo_observer = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .begin_launch = begin_launch,
    .hooks_for = hooks_for,
    .access = log_access,
};
