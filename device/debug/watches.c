/* Watches: a run stops when the bytes of a variable or of a place in memory change. */
#include "device/check/check.h"
#include "device/debug/session.h"
#include "device/engines/interpreter/observing.h"

#include <string.h>

static const uint8_t *start_of_area(const struct watch *watch, const struct live_group *group)
{
    return watch->area == IN_RECORDS          ? group->records
           : watch->area == IN_LOCAL_MEMORY   ? group->place->local_memory
           : watch->area == IN_PRIVATE_MEMORY ? group->place->private_memory
                                              : NULL;
}

void add_watch(struct inquiry *inquiry, struct debug_run *run, const struct viewpoint *view,
               const char *text, unsigned number)
{
    struct value value = evaluate(inquiry, view, parse_whole(inquiry, &inquiry->words.arena, text));
    if (!value.is_in_memory && !value.is_in_record)
        turn_down(inquiry, "only a variable or a place in memory can be watched");
    if (run->watch_count == MOST_WATCHES || value.type->size > MOST_VALUE_BYTES)
        turn_down(inquiry, "there may be %d watches, of %d bytes each", MOST_WATCHES,
                  MOST_VALUE_BYTES);
    const struct interpretation *engine = view->launch->engine_state;
    const struct group_place *place = view->group;
    uintptr_t home = (uintptr_t)value.home;
    struct watch watch = {number, .type = *without_aliases(value.type), .group = place->index,
                          .is_known = true};
    watch.area =
        value.is_in_record ? IN_RECORDS
        : home - (uintptr_t)place->local_memory < view->launch->request->local_bytes
            ? IN_LOCAL_MEMORY
        : home - (uintptr_t)place->private_memory < place->items * engine->slots->private_stride
            ? IN_PRIVATE_MEMORY
            : IN_GLOBAL_MEMORY;
    watch.offset = home - (uintptr_t)start_of_area(&watch, find_group(run, place->index));
    memcpy(watch.bytes, fetch(inquiry, view, value).bytes, sizeof(watch.bytes));
    snprintf(watch.text, sizeof(watch.text), "%s", text);
    /* The type of `p[0]@4` ends with this inquiry, and so may that of its elements. */
    watch.element = *(watch.type.type ?: &watch.type);
    if (watch.element.kind == IR_ARRAY_TYPE && strchr(text, '@'))
        turn_down(inquiry, "watch one row at a time");
    run->watches[run->watch_count++] = watch;
}

struct change {
    struct viewpoint view;
    struct value before, after;
    char text[300];
};

static void describe_change(struct inquiry *inquiry, void *subject)
{
    struct change *change = subject;
    snprintf(change->text, sizeof(change->text), "from %s to %s",
             show_value(inquiry, &change->view, change->before, 0),
             show_value(inquiry, &change->view, change->after, 0));
}

/* Of several lanes that write one place, the last counts. */
static uint64_t writer_of(const struct debug_run *run, const struct watch *watch, uintptr_t home,
                          const uint64_t *addresses)
{
    uint64_t writer = lane_of(
        run, (struct focus){watch->group, watch->offset / (run->symbols.record_bytes ?: 1)});
    EACH_LANE (lane, addresses ? run->in_hand.lanes.mask : 0)
        if (addresses[lane] < home + watch->type.size &&
            home < addresses[lane] + ir_access_bytes(run->in_hand.op))
            writer = lane_bit(lane);
    return writer ?: run->in_hand.lanes.mask;
}

/* A vector's components are noted one by one, and make one change. */
static bool is_half_done(const struct ir_op *op)
{
    for (const struct ir_op *next = op->next; is_note(op, IR_NOTE_VALUE) && next; next = next->next)
        if (ir_effect_of(next) != EFFECT_NONE)
            return is_note(next, IR_NOTE_VALUE) && next->operands[1]->immediate;
    return false;
}

void look_at_watches(struct debug_run *run, const uint64_t *addresses)
{
    const struct live_group *group = run->in_hand.group;
    for (unsigned i = 0;
         i < run->watch_count && !run->must_repeat && !is_half_done(run->in_hand.op); i++) {
        struct watch *watch = &run->watches[i];
        if (watch->area != IN_GLOBAL_MEMORY && watch->group != group->place->index)
            continue;
        const uint8_t *home =
            (const uint8_t *)((uintptr_t)start_of_area(watch, group) + watch->offset);
        if (watch->is_known && !memcmp(home, watch->bytes, watch->type.size))
            continue;
        watch->type.type = &watch->element;
        uint64_t writer = writer_of(run, watch, (uintptr_t)home, addresses);
        struct change change = {view_of(group, focus_on(run, writer).item),
                                {.type = &watch->type},
                                .after = {.type = &watch->type}};
        memcpy(change.before.bytes, watch->bytes, watch->type.size);
        memcpy(watch->bytes, home, watch->type.size);
        memcpy(change.after.bytes, home, watch->type.size);
        bool was_known = watch->is_known;
        watch->is_known = true;
        if (!was_known || run->goal.kind == GO_TO_TIME || !session.is_attached)
            continue;
        struct inquiry inquiry = {0};
        attempt(&inquiry, describe_change, &change);
        arena_free(&inquiry.words.arena);
        halt_for(run, "data breakpoint", writer, "Watch %u: %s changed %s", watch->number,
                 watch->text, change.text);
    }
}
