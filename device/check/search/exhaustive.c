/* A depth-first search, which keeps only the path of the last trial. */
#include "device/check/search/exhaustive.h"

#include "device/check/order.h"

/* A set of work-items that take part is a word, and a set of steps is a struct item_set. */
enum { MOST_ACTORS = 64, MOST_STEPS = IR_MAX_GROUP };

struct action {
    uint64_t start, end; /* its bytes, or a number for its barrier */
    bool writes, is_sequential, is_fence;
};

struct node {
    uint64_t ready, asleep, to_try; /* actors */
    uint32_t actor, lag, most_lag;
    struct action action;
    struct item_set before; /* the steps that happen before it */
};

struct actor_state {
    uint64_t item;
    struct action next;
    uint32_t last, cause; /* 1 + its last step, and 1 + the step in which it came to its next */
};

struct exhaustive {
    struct chooser chooser;
    struct actor_state actors[MOST_ACTORS];
    uint32_t actor_count;
    struct node path[MOST_STEPS];
    uint32_t depth, given; /* steps so far, and those that repeat the last trial's */
    uint32_t settled;      /* steps whose `before` is known */
    bool is_over, is_redundant, is_too_large;
};

static bool conflict(const struct action *a, const struct action *b)
{
    if (a->is_fence || b->is_fence)
        return a->is_sequential && b->is_sequential;
    return (a->writes || b->writes) && a->start < b->end && b->start < a->end;
}

/* False if its order among others cannot matter. */
static bool find_action(const struct pause *pause, unsigned lane, struct action *action)
{
    const struct ir_op *op = pause->op;
    const struct values *values = &pause->step->values;
    bool is_sequential = (op->code == IR_ATOMIC || op->code == IR_FENCE) &&
                         IR_ATOMIC_ORDER(op->immediate) == IR_SEQUENTIAL;
    *action = (struct action){.is_sequential = is_sequential, .is_fence = op->code == IR_FENCE};
    if (!pause->number)
        return false;
    if (ir_communicates(op)) {
        action->start = values_of(values, op->operands[0])[lane];
        action->end = action->start + ir_access_bytes(op);
        action->writes = ir_access_writes(op);
    } else if (ir_has_trait(op, COUNTED)) {
        action->start = UINT64_C(1) << 63 | pause->step->group->index << 32 |
                        (uint32_t)values_of(values, op->operands[0])[lane];
        action->end = action->start + 1;
        action->writes = true;
    }
    return action->end || is_sequential;
}

static uint64_t hold(struct chooser *chooser, const struct pause *pause, uint64_t *due)
{
    struct exhaustive *own = (struct exhaustive *)chooser;
    uint64_t held = 0;
    EACH_LANE (lane, own->is_over ? 0 : pause->lanes & ~pause->spinning) {
        struct action action;
        if (!find_action(pause, lane, &action))
            break;
        uint32_t number = 0;
        while (number < own->actor_count && own->actors[number].item != pause->first_item + lane)
            number++;
        if ((own->is_too_large |= number == MOST_ACTORS))
            break;
        own->actor_count += number == own->actor_count;
        own->actors[number].item = pause->first_item + lane;
        own->actors[number].next = action;
        own->actors[number].cause = own->depth;
        due[lane] = number;
        held |= lane_bit(lane);
    }
    return held;
}

static void follow(struct exhaustive *own, struct node *node, uint32_t step)
{
    item_set_add(&node->before, one_item(step));
    item_set_add_all(&node->before, &own->path[step].before);
}

/* To put step `later` before step `earlier`, try there an actor that can start the steps between
 * them that do not follow `earlier`. */
static void plan_reversal(struct exhaustive *own, uint32_t earlier, uint32_t later)
{
    struct item_set between = NO_ITEMS;
    uint64_t starters = 0;
    for (uint32_t step = earlier + 1; step <= later; step++) {
        const struct node *node = &own->path[step];
        if (step < later && item_set_has(&node->before, earlier))
            continue;
        struct item_set free = item_set_without(&between, &node->before);
        starters |= item_set_covers(&free, &between) ? lane_bit(node->actor) : 0;
        item_set_add(&between, one_item(step));
    }
    struct node *node = &own->path[earlier];
    starters &= node->ready;
    if (!(starters & (node->to_try | node->asleep)))
        node->to_try |= starters & -starters;
}

/* Once a step has run, it is known whether it wrote. Its `before` has its causes so far. */
static void settle_last_step(struct exhaustive *own)
{
    if (own->settled == own->depth)
        return;
    uint32_t last = own->settled++;
    struct node *node = &own->path[last];
    struct item_set rivals = NO_ITEMS;
    for (uint32_t step = last; step--;)
        if (!item_set_has(&node->before, step) &&
            conflict(&own->path[step].action, &node->action)) {
            item_set_add(&rivals, one_item(step));
            follow(own, node, step);
        }
    EACH_ITEM (step, &rivals)
        if (last + 1 >= own->given)
            plan_reversal(own, step, last);
}

/* An actor that has been tried here sleeps on until another does something that it could tell. */
static bool add_node(struct exhaustive *own, uint64_t ready)
{
    const struct node *parent = own->depth ? &own->path[own->depth - 1] : NULL;
    uint64_t asleep = 0;
    EACH_LANE (actor, parent ? parent->asleep : 0)
        asleep |= conflict(&own->actors[actor].next, &parent->action) ? 0 : lane_bit(actor);
    uint64_t awake = ready & ~asleep;
    if (!awake)
        return false;
    uint32_t actor = parent && awake >> parent->actor & 1 ? parent->actor : first_lane(awake);
    own->path[own->depth] = (struct node){ready, asleep, lane_bit(actor), .actor = actor};
    return true;
}

static uint32_t release(struct chooser *chooser, const struct hold *holds, uint32_t count)
{
    struct exhaustive *own = (struct exhaustive *)chooser;
    settle_last_step(own);
    uint64_t ready = 0;
    for (uint32_t i = 0; i < count; i++)
        ready |= lane_bit(holds[i].due);
    own->is_too_large |= own->depth == MOST_STEPS ||
                         (own->depth < own->given && own->path[own->depth].ready != ready);
    own->is_redundant = !own->is_too_large && own->depth >= own->given && !add_node(own, ready);
    if (own->is_too_large || own->is_redundant)
        return count;

    struct node *node = &own->path[own->depth++];
    struct actor_state *actor = &own->actors[node->actor];
    node->action = actor->next;
    node->before = NO_ITEMS;
    if (actor->last)
        follow(own, node, actor->last - 1);
    if (actor->cause)
        follow(own, node, actor->cause - 1);
    actor->last = own->depth;
    uint32_t place = 0;
    while (holds[place].due != node->actor)
        place++;
    return place;
}

static uint32_t lag(struct chooser *chooser, struct point at, uint32_t most)
{
    struct exhaustive *own = (struct exhaustive *)chooser;
    struct node *node = own->depth && !own->is_over ? &own->path[own->depth - 1] : NULL;
    if (!node || own->actors[node->actor].item != at.item)
        return 0;
    node->most_lag = most;
    return node->lag < most ? node->lag : most;
}

static void only_read(struct chooser *chooser)
{
    struct exhaustive *own = (struct exhaustive *)chooser;
    if (own->depth && !own->is_over)
        own->path[own->depth - 1].action.writes = false;
}

static void run_out(struct chooser *chooser, bool is_cut)
{
    struct exhaustive *own = (struct exhaustive *)chooser;
    own->is_too_large |= is_cut && !own->is_over;
    own->is_over = true;
}

struct exhaustive *exhaustive_new(struct arena *arena)
{
    struct exhaustive *own = ARENA_NEW(arena, struct exhaustive, 1);
    own->chooser = (struct chooser){hold, release, lag, only_read, run_out};
    return own;
}

struct chooser *exhaustive_begin(struct exhaustive *own)
{
    own->depth = own->settled = 0;
    own->is_over = own->is_redundant = false;
    for (uint32_t i = 0; i < own->actor_count; i++)
        own->actors[i].last = 0;
    return &own->chooser;
}

/* A step that fails the launch conflicts with all that were to come. */
enum exhaustion exhaustive_end(struct exhaustive *own, const struct schedule *schedule,
                               enum launch_result result)
{
    settle_last_step(own);
    if (own->is_too_large || schedule->is_inexact || own->depth < own->given ||
        (schedule->is_cut && !own->is_redundant))
        return LAUNCH_IS_TOO_LARGE;
    if (result != LAUNCH_DONE && !own->is_redundant && own->depth)
        own->path[own->depth - 1].to_try |= own->path[own->depth - 1].ready;
    for (own->given = own->depth; own->given; own->given--) {
        struct node *node = &own->path[own->given - 1];
        if (node->lag++ < node->most_lag)
            return SCHEDULES_ARE_LEFT;
        node->asleep |= lane_bit(node->actor);
        if (node->to_try & ~node->asleep) {
            node->actor = first_lane(node->to_try & ~node->asleep);
            node->lag = node->most_lag = 0;
            return SCHEDULES_ARE_LEFT;
        }
    }
    return SEARCH_IS_COMPLETE;
}
