/* Names the cure for a race across an atomic. If the later work-item has read a word that was
 * written after the earlier access, the program most likely meant that word to order the two, and
 * the ops around it show what is missing. */
#include "device/check/races.h"

enum { REMEMBERED_WRITES = 4093 };

void note_handovers(struct group_races *group, const struct step *step,
                    const struct accessed *target, uint64_t wrote)
{
    struct races *launch = group->launch;
    struct check *check = launch->check;
    if (!launch->writes)
        launch->writes = ARENA_NEW(check->arena, struct handover, REMEMBERED_WRITES);
    EACH_LANE (lane, target->valid) {
        uint64_t address = operand_values(step, 0)[lane];
        struct handover *last = &launch->writes[address / sizeof(uint32_t) % REMEMBERED_WRITES];
        if (last->address == address && launch->order.is_used[step->op->id]) {
            if (!group->reads)
                group->reads = ARENA_NEW(&group->order.arena, struct handover, check->items + 1);
            last->read = step->op;
            struct handover *own = &group->reads[step->lanes.base + lane];
            *own = *last;
            own->write = launch->order.stale_source ?: last->write;
            group->reads[check->items] = *own;
        }
        if (wrote >> lane & 1 && write_alters(step, lane))
            *last = (struct handover){address, target->object, .write = step->op};
    }
}

/* Of the fences between two ops: one that serves, or else the last that nearly does. */
static struct lack lack_of_fences(const struct order *order, const struct race *race,
                                  const struct ir_op *from, const struct ir_op *to,
                                  struct lack lack)
{
    bool takes_barrier = lack.what == LACKS_RELEASE && has_no_order(lack.op);
    bool releases = lack.what == LACKS_RELEASE;
    for (uint32_t id = from->id + 1; id < to->id; id++) {
        const struct ir_op *op = order->check->module->ops[id];
        bool is_barrier = takes_barrier && ir_effect_of(op) == EFFECT_GATEWAY;
        if ((!is_barrier && !is_fence(op)) ||
            !(releases ? op_releases(op) : op_acquires(order, op)))
            continue;
        if (!(fenced_domains(order, op) >> domain_of(race->object) & 1))
            lack = (struct lack){op, LACKS_FLAG};
        else if (!is_barrier && level_of(op) < (int)race->level)
            lack = (struct lack){op, LACKS_SCOPE};
        else
            return (struct lack){0};
    }
    return lack;
}

static struct lack lack_of_scope(const struct race *race, const struct ir_op *op)
{
    return (struct lack){level_of(op) < (int)race->level ? op : NULL, LACKS_SCOPE};
}

static struct cure cure_of_handover(const struct order *order, const struct race *race,
                                    const struct handover *handover)
{
    const struct ir_op *write = handover->write, *read = handover->read;
    struct cure cure = {{lack_of_scope(race, write), lack_of_scope(race, read)}, handover->object};
    if (!cure.lacks[0].op && !op_releases(write))
        cure.lacks[0] =
            lack_of_fences(order, race, race->earlier, write, (struct lack){write, LACKS_RELEASE});
    if (!cure.lacks[1].op && !op_acquires(order, read))
        cure.lacks[1] =
            lack_of_fences(order, race, read, race->later, (struct lack){read, LACKS_ACQUIRE});
    return cure;
}

struct cure find_cure(struct group_races *group, const struct race *race)
{
    struct races *launch = group->launch;
    struct cure of_scopes = {{lack_of_scope(race, race->earlier), lack_of_scope(race, race->later)},
                             race->object};
    if (ir_communicates(race->earlier) && ir_communicates(race->later) && cause_of(&of_scopes))
        return of_scopes;
    if (!group->reads)
        return (struct cure){0};
    const struct handover *handover = &group->reads[race->later_actor.item];
    handover = handover->read ? handover : &group->reads[launch->check->items];
    if (race->earlier->id >= handover->write->id || handover->read->id >= race->later->id)
        return (struct cure){0};

    struct map_key key = {(uint64_t)race->earlier->id << 32 | race->later->id,
                          (uint64_t)handover->write->id << 34 | handover->read->id << 2 |
                              race->level};
    struct cure *cure = map_find(&launch->cures, key);
    if (!cure) {
        cure = ARENA_NEW(launch->check->arena, struct cure, 1);
        *cure = cure_of_handover(&launch->order, race, handover);
        map_insert(launch->check->arena, &launch->cures, key, cure);
    }
    return *cure;
}

/* The callers do not count, so that a faulty function is one cause. Nor does the line of a narrow
 * scope, which the atomics of one lock most often share. */
uint64_t cause_of(const struct cure *cure)
{
    const struct lack *lack = &cure->lacks[!cure->lacks[0].op];
    if (!lack->op)
        return 0;
    const struct ir_location *location = location_near(lack->op);
    return 1 +
           (lack->what != LACKS_SCOPE && location && location->line ? location->line->number : 0);
}

static const char *noun_for(const struct ir_op *op)
{
    if (op->code == IR_LOAD || op->code == IR_STORE)
        return op->code == IR_LOAD ? "volatile load" : "volatile store";
    if (op->code != IR_ATOMIC)
        return op->code == IR_FENCE ? "fence" : "barrier";
    enum ir_combine what = IR_ATOMIC_WHAT(op->immediate);
    return what == IR_ATOMIC_LOAD ? "load" : what == IR_ATOMIC_STORE ? "store" : "atomic";
}

static const char *what_it_needs(struct report *report, const struct race *race, struct lack lack)
{
    static const char *const scopes[] = {"work-item", "sub-group", "work-group", "device"};
    const char *flag = fence_flag_name(domain_of(race->object));
    bool is_relaxed = IR_ATOMIC_ORDER(lack.op->immediate) == IR_RELAXED;
    if (lack.what == LACKS_SCOPE)
        return report_phrase(report, "has %s scope; it needs %s scope",
                             scopes[level_of(lack.op) + 1], scopes[race->level + 1]);
    if (lack.what == LACKS_FLAG)
        return report_phrase(report, "lacks %s", flag);
    if (lack.what == LACKS_ACQUIRE)
        return is_relaxed ? "is relaxed; it needs acquire" : "only releases; it needs acquire too";
    if (has_no_order(lack.op))
        return report_phrase(report, "releases nothing; it needs mem_fence(%s) before it", flag);
    return is_relaxed ? "is relaxed; it needs release" : "only acquires; it needs release too";
}

void report_cure(struct report *report, const struct race *race)
{
    const struct lack *lacks = race->cure.lacks;
    report->has_cure = true;
    for (unsigned i = 0; i < 2; i++) {
        if (!lacks[i].op || (i && lacks[0].op == lacks[1].op && lacks[0].what == lacks[1].what))
            continue;
        const struct ir_location *location = location_near(lacks[i].op);
        const char *line = location && location->line
                               ? report_phrase(report, " at line %u", location->line->number)
                               : "";
        report_note(report, location, "the %s%s %s", noun_for(lacks[i].op), line,
                    what_it_needs(report, race, lacks[i]));
    }
}
