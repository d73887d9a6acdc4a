/* Weak memory: RC11 with OpenCL's scopes, run forwards, so no load reads a store that is yet to
 * run.
 *
 * Each atomic word keeps its recent writes in their modification order, and memory holds the
 * newest. An access stands just after one of them, which a read then sees. That may be any that the
 * work-item's view has not passed, except that nothing comes between an update and the write that
 * it read. An atomic of OpenCL 1.x stands after the newest. */
#include "device/check/races.h"
#include "device/check/search/schedule.h"
#include "device/check/search/sequence.h"
#include "device/engines/interpreter/access.h"
#include "device/engines/interpreter/arithmetic.h"

#include <stdlib.h>

/* A store leaves room for others before it. */
enum { KEPT_WRITES = 32, TIME_PER_STORE = 256 };

struct write {
    struct spare spare;
    struct write *older;
    uint64_t value;
    uint32_t time, holders;
    bool is_update;
    const struct ir_op *op; /* NULL if no atomic or volatile access of the launch made it */
    uint64_t item;
    struct release releases[LEVEL_COUNT];
};

struct word {
    struct write *newest;
    struct word *next; /* of a work-group's local ones */
    uint32_t number, count;
    enum domain domain;
    bool is_flag;       /* atomics or polls access it, so volatile accesses count as atomics */
    bool has_forgotten; /* a write */
};

struct weak {
    const struct observed_launch *observed;
    struct views views;
    struct sequence *sequence; /* NULL unless the kernel needs one */
    void *interleaving;
    struct order *order; /* of the race checker; may be NULL */
    struct map words;
    uint32_t word_count;
    struct spare *spare_writes;
    bool has_release_fence, continues_releases;
};

/* A work-item's later stores to a word release what its last release there did. */
struct last_release {
    struct last_release *next;
    struct write *write;
};

struct weak_group {
    struct weak *launch;
    struct group_views views;
    struct map words, by_item_and_word;
    struct word *local_words;
    struct last_release *last_releases;
};

/* One lane's access. */
struct access {
    struct weak_group *group;
    const struct step *step;
    struct ordering ordering;
    struct word *word;
    struct item_views *item;
    uint32_t lane, index;
    bool is_store;
    uint64_t given;
    bool is_sequenced;
};

static void let_go(struct weak *weak, struct write *write)
{
    if (!write || --write->holders)
        return;
    for (struct release *release = write->releases; release < write->releases + LEVEL_COUNT;
         release++) {
        view_clear(&weak->views, release->view);
        EACH_DOMAIN (domain, weak->order ? weak->order->domains : 0)
            know_only(&weak->order->stores[domain], &release->order[domain], NULL);
    }
    spare_give(&weak->spare_writes, write);
}

static void keep_newest(struct weak *weak, struct word *word, uint32_t count)
{
    struct write **link = &word->newest;
    for (word->count = 0; *link && word->count < count; word->count++)
        link = &(*link)->older;
    for (struct write *write = *link, *older; write; write = older) {
        older = write->older;
        let_go(weak, write);
    }
    *link = NULL;
}

static struct write *add_write(struct weak *weak, struct word *word, struct write **link,
                               struct write fields)
{
    struct write *write = spare_take(&weak->spare_writes, weak->observed->arena, sizeof(*write));
    *write = fields;
    write->holders = 1;
    write->older = *link;
    word->count++;
    return *link = write;
}

/* If memory differs, a plain store or the host has written it, and all that came before is gone. */
static struct word *word_at(struct weak_group *group, uint64_t address, unsigned bytes)
{
    struct weak *weak = group->launch;
    uint64_t value = peek(address, bytes);
    bool is_local = address - (uintptr_t)group->views.place->local_memory <
                    weak->observed->request->local_bytes;
    struct map *words = is_local ? &group->words : &weak->words;
    struct arena *arena = is_local ? &group->views.arena : weak->observed->arena;
    struct word *word = map_find(words, (struct map_key){address, bytes});
    if (!word) {
        word = ARENA_NEW(arena, struct word, 1);
        *word = (struct word){.number = weak->word_count++,
                              .domain = is_local ? DOMAIN_LOCAL : DOMAIN_GLOBAL};
        map_insert(arena, words, (struct map_key){address, bytes}, word);
        if (is_local) {
            word->next = group->local_words;
            group->local_words = word;
        }
    }
    if (!word->newest || word->newest->value != value) {
        uint32_t time = word->newest ? word->newest->time : 0;
        keep_newest(weak, word, 0);
        word->has_forgotten = false;
        add_write(weak, word, &word->newest, (struct write){.value = value, .time = time});
    }
    return word;
}

static uint32_t oldest_time(const struct access *access)
{
    const struct word *word = access->word;
    uint32_t time = known_time(access->item->now[word->domain], word->number);
    bool follows_view = access->ordering.is_sequential && !access->is_sequenced;
    EACH_LANE (level, follows_view ? access->ordering.levels : 0) {
        struct knowledge **all = sequential_view(&access->group->views, level, access->index);
        uint32_t bound = known_time(all[word->domain], word->number);
        time = bound > time ? bound : time;
    }
    return time;
}

static uint64_t value_after(const struct access *access, const struct write *before)
{
    const struct ir_op *op = access->step->op;
    return access->is_store
               ? access->given
               : combine(IR_ATOMIC_WHAT(op->immediate), op->type, before->value, access->given);
}

static bool fails_after(const struct access *access, const struct write *before)
{
    return is_compare(access->step->op) &&
           operand_values(access->step, 1)[access->lane] != before->value;
}

static bool writes_after(const struct access *access, const struct write *before)
{
    const struct ir_op *op = access->step->op;
    if (!ir_access_writes(op) || fails_after(access, before))
        return false;
    return access->is_store || value_after(access, before) != before->value ||
           access->ordering.releases ||
           !releases_nothing(op, access->group->launch->has_release_fence);
}

static bool fits_sequence(const struct access *access, const struct write *before,
                          struct sequenced *own)
{
    *own = (struct sequenced){access->word->number, before->time,
                              .writes = writes_after(access, before)};
    return !access->is_sequenced ||
           sequence_allows(access->group->launch->sequence, access->item->now, own);
}

/* Lists the writes that it may stand after, the newest first, each with the one that follows it. */
static uint32_t find_places(const struct access *access, struct write *places[][2])
{
    const struct ir_op *op = access->step->op;
    struct schedule *schedule = access->group->launch->observed->schedule;
    bool may_lag = op->code == IR_ATOMIC ? !has_no_order(op) : access->word->is_flag;
    uint32_t oldest = oldest_time(access), count = 0;
    for (struct write *write = access->word->newest, *newer = NULL;
         write && (!newer || (may_lag && write->time >= oldest));
         newer = write, write = write->older) {
        bool has_room = !newer || newer->time - write->time > 1;
        if (newer && !fits_sequence(access, write, &(struct sequenced){0}))
            continue;
        if (has_room || !writes_after(access, write)) {
            places[count][0] = write;
            places[count++][1] = newer;
        } else {
            schedule->is_inexact |= !newer->is_update;
        }
        schedule->is_inexact |=
            may_lag && !write->older && access->word->has_forgotten && write->time > oldest;
    }
    return count;
}

static void see(const struct access *access, view own, const struct write *write)
{
    struct knowledge **known = &own[access->word->domain];
    if (write->time > known_time(*known, access->word->number))
        learn_of_agents(&access->group->launch->views.store, known, access->word->number, 1,
                        write->time);
}

static void read_from(const struct access *access, struct write *write)
{
    struct views *views = &access->group->launch->views;
    bool acquires = access->ordering.acquires &&
                    !(access->step->op->flags & IR_FAILS_RELAXED && fails_after(access, write));
    see(access, access->item->now, write);
    EACH_LANE (level, access->ordering.levels) {
        const struct release *release = release_to_acquire(write->releases, level, access->step);
        if (release && acquires)
            item_acquires(views, access->item, release->view);
        else if (release && views->has_fences)
            view_add(views, access->item->seen[level], release->view);
    }
}

static void inherit(struct weak *weak, struct write *write, const struct write *from)
{
    for (unsigned level = 0; level < LEVEL_COUNT && from; level++) {
        struct release *release = &write->releases[level];
        release->within = from->releases[level].within;
        view_add(&weak->views, release->view, from->releases[level].view);
        EACH_DOMAIN (domain, weak->order ? weak->order->domains : 0)
            know_only(&weak->order->stores[domain], &release->order[domain],
                      from->releases[level].order[domain]);
    }
}

static void continue_release(const struct access *access, struct write *write)
{
    struct weak_group *group = access->group;
    struct map_key key = {access->word->number, access->index + 1};
    struct last_release *last = map_find(&group->by_item_and_word, key);
    if (last && access->is_store)
        inherit(group->launch, write, last->write);
    if (!access->ordering.releases)
        return;
    if (!last) {
        last = ARENA_NEW(&group->views.arena, struct last_release, 1);
        last->next = group->last_releases;
        map_insert(&group->views.arena, &group->by_item_and_word, key, group->last_releases = last);
    }
    let_go(group->launch, last->write);
    last->write = write;
    write->holders++;
}

static void release_through(const struct access *access, struct write *write)
{
    struct views *views = &access->group->launch->views;
    struct item_views *item = access->item;
    EACH_LANE (level, access->ordering.levels) {
        struct knowledge **told = access->ordering.releases ? item->now : item->fenced[level];
        if (told[DOMAIN_LOCAL] || told[DOMAIN_GLOBAL])
            view_add(views, release_to_add_to(write->releases, level, access->step)->view, told);
        if (has_no_order(write->op))
            view_add(views, release_to_add_to(write->releases, level, access->step)->view,
                     item->acquired);
        if (access->ordering.is_sequential)
            see(access, sequential_view(&access->group->views, level, access->index), write);
    }
}

/* A word that runs out of times keeps only its newest write. */
static struct write *write_after(const struct access *access, struct write *before,
                                 struct write *newer)
{
    struct weak *weak = access->group->launch;
    struct word *word = access->word;
    const uint64_t *size = weak->observed->request->range.enqueued_size;
    bool has_time = newer || before->time < LAST_KNOWN_TIME - TIME_PER_STORE;
    uint32_t wait = !access->is_store ? 1
                    : newer           ? (newer->time - before->time) / 2
                                      : TIME_PER_STORE;
    struct write *write =
        add_write(weak, word, newer ? &newer->older : &word->newest,
                  (struct write){.value = value_after(access, before),
                                 .time = before->time + (has_time ? wait : 0),
                                 .is_update = !access->is_store,
                                 .op = access->step->op,
                                 .item = access->step->group->index * size[0] * size[1] * size[2] +
                                         access->index});
    if (!access->is_store)
        inherit(weak, write, before);
    if (weak->continues_releases)
        continue_release(access, write);
    see(access, access->item->now, write);
    release_through(access, write);
    return write;
}

static void forget_old_writes(struct weak *weak, struct word *word)
{
    uint32_t kept = word->newest->time < LAST_KNOWN_TIME - TIME_PER_STORE ? KEPT_WRITES : 1;
    word->has_forgotten |= word->count > kept;
    if (word->count > kept)
        keep_newest(weak, word, kept);
}

static void tell_of_lag(const struct access *access, struct record *record,
                        const struct write *before)
{
    const struct write *newest = access->word->newest;
    struct listener *listener = &((struct work_group *)access->step->group)->scheduler.listener;
    listener->op = access->step->op->id;
    ANNOUNCE(listener, .kind = CORE_STALE, .lanes = access->step->lanes);
    if (!record)
        return;
    record->value = access->is_store ? access->given : before->value;
    record->newest = newest->value;
    record->other_op = newest->op;
    record->other_item = newest->item;
}

static uint64_t carry_out(void *state, const struct step *step)
{
    struct weak_group *group = state;
    struct weak *weak = group->launch;
    const struct ir_op *op = step->op;
    uint32_t lane = first_lane(step->lanes.mask), width = weak->observed->module->width;
    if (weak->order) {
        weak->order->read = weak->order->written = NULL;
        weak->order->stale_source = NULL;
    }
    if (op->components > 1 || weak->word_count == UINT32_MAX)
        return carry_out_access(op, &step->values, step->lanes.mask, width);

    struct access access = {group,
                            step,
                            weak->views.orderings[op->id],
                            word_at(group, operand_values(step, 0)[lane], ir_access_bytes(op)),
                            &group->views.items[step->lanes.base + lane],
                            lane,
                            step->lanes.base + lane,
                            is_store(op),
                            operand_values(step, op->operand_count - 1)[lane],
                            false};
    if (weak->sequence && access.ordering.is_sequential) {
        access.is_sequenced = weak->sequence->count < SEQUENCED_ACCESSES;
        weak->observed->schedule->is_inexact |= !access.is_sequenced;
    }
    access.word->is_flag |=
        op->code == IR_ATOMIC || (op->previous->code == IR_TURN && op->previous->flags & IR_POLLS);
    forget_old_writes(weak, access.word);
    struct write *places[KEPT_WRITES][2];
    struct record *record = NULL;
    uint32_t lag = choose_lag(weak->interleaving, step, find_places(&access, places) - 1, &record);
    struct write *before = places[lag][0], *written = NULL;

    bool altered = !lag && carry_out_access(op, &step->values, step->lanes.mask, width);
    if (lag)
        tell_of_lag(&access, record, before);
    if (lag && !access.is_store)
        values_of(&step->values, op)[lane] = before->value;
    struct sequenced sequenced;
    fits_sequence(&access, before, &sequenced);
    if (access.is_sequenced)
        learn_of_agents(&weak->views.store, &access.item->now[access.word->domain],
                        weak->sequence->count, 1, 1);
    if (!access.is_store)
        read_from(&access, before);
    if (sequenced.writes)
        written = write_after(&access, before, places[lag][1]);
    if (access.is_sequenced)
        sequence_add(weak->sequence, sequenced, written ? written->time : 0);
    if (weak->order) {
        weak->order->read = before->releases;
        weak->order->stale_source = lag ? before->op : NULL;
        weak->order->written = written ? written->releases : NULL;
    }
    return altered;
}

static void after_fence(void *state, const struct step *step)
{
    views_fence(&((struct weak_group *)state)->views, step->op, step->lanes);
}

static void hear(void *state, const struct core_event *event)
{
    views_hear(&((struct weak_group *)state)->views, event);
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    (void)state;
    return ir_communicates(op) << HOOK_TAKE_OVER | (op->code == IR_FENCE) << HOOK_AFTER_OP;
}

/* It sits out a launch that has only the atomics of OpenCL 1.x. */
static bool begin_launch(const struct observed_launch *observed, void **state)
{
    bool may_lag = false, has_release = false, has_plain_store = false;
    for (uint32_t id = 0; id < observed->module->op_count; id++) {
        const struct ir_op *op = observed->module->ops[id];
        if (!ir_communicates(op) || (op->code == IR_ATOMIC && has_no_order(op)))
            continue;
        may_lag = true;
        has_release |= op_releases(op);
        has_plain_store |= !op_releases(op) && is_store(op);
    }
    if (!may_lag)
        return true;
    struct weak *weak = *state = ARENA_NEW(observed->arena, struct weak, 1);
    struct races *races = state_of_observer(observed, &race_checker);
    weak->observed = observed;
    weak->interleaving = state_of_observer(observed, &interleaver);
    weak->order = races ? &races->order : NULL;
    weak->has_release_fence = has_release_fence(observed->module);
    weak->continues_releases = has_release && has_plain_store;
    weak->word_count = SEQUENCED_ACCESSES;
    views_begin_launch(&weak->views, observed, observed->schedule->strengths);
    if (needs_sequence(&weak->views) && !observed->schedule->strengths)
        weak->sequence = ARENA_NEW(observed->arena, struct sequence, 1);
    return true;
}

static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    struct weak *weak = launch_state;
    struct group_views views = {0};
    views_begin_group(&weak->views, &views, place);
    struct weak_group *group = *state = malloc(sizeof(*group));
    if (group)
        *group = (struct weak_group){weak, .views = views};
    else
        views_end_group(&views);
    return group != NULL;
}

static void end_group(void *state, bool finished)
{
    (void)finished;
    struct weak_group *group = state;
    for (struct word *word = group->local_words; word; word = word->next)
        keep_newest(group->launch, word, 0);
    for (struct last_release *last = group->last_releases; last; last = last->next)
        let_go(group->launch, last->write);
    views_end_group(&group->views);
    free(group);
}

static bool is_wanted(const struct options *options)
{
    return options->memory_model == MODEL_WEAK && options_interleave(options);
}

const struct observer weak_memory = {
    .is_wanted = is_wanted,
    .needs_one_core = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .hooks_for = hooks_for,
    .take_over = carry_out,
    .after_op = after_fence,
    .event = hear,
    .end_group = end_group,
};
