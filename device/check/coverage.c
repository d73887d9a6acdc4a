/* Counts the lanes at the notes of lines and branches. A line with several pieces of code, such as
 * the head of a loop, has the count of its busiest. */
#include "device/check/coverage.h"

#include "device/check/check.h"
#include "device/check/coverage_file.h"

enum { NUMBER, ARMS, TAKEN };

struct counts {
    const struct options *options;
    const struct ir_module *module;
    LIST(struct covered) items; /* inlined copies of a note share theirs */
    uint32_t *firsts;           /* by op id: 1 + its first item, or 0 */
    uint32_t *busiest;          /* by line: the same */
};

static bool is_counted(const struct ir_op *op)
{
    return (is_note(op, IR_NOTE_LINE) || is_note(op, IR_NOTE_BRANCH)) && op->location &&
           op->location->line;
}

static void list_items(struct counts *counts, struct arena *arena)
{
    const struct ir_module *module = counts->module;
    struct map known = {0};
    counts->firsts = ARENA_NEW(arena, uint32_t, module->op_count);
    counts->busiest = ARENA_NEW(arena, uint32_t, module->lines.count);
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (!is_counted(op))
            continue;
        bool branches = is_note(op, IR_NOTE_BRANCH);
        uint32_t number = op->operands[NUMBER]->immediate,
                 arms = branches ? op->operands[ARMS]->immediate : 1;
        struct map_key key = {(uint64_t)op->location->line->id << 32 | number,
                              (uint64_t)arms << 1 | branches};
        if (!map_find(&known, key)) {
            map_insert(arena, &known, key, (void *)(uintptr_t)(counts->items.count + 1));
            for (uint32_t arm = 0; arm < arms; arm++)
                LIST_PUSH(arena, counts->items,
                          {op->location->line, branches ? 1 + number : 0, arm, 0});
        }
        counts->firsts[id] = (uintptr_t)map_find(&known, key);
    }
}

static bool hand_in(struct counts *counts)
{
    LIST_EACH (item, counts->items) {
        uint32_t *busiest = &counts->busiest[item->line->id];
        struct covered *rival = *busiest ? &counts->items.items[*busiest - 1] : NULL;
        if (item->branch)
            continue;
        if (rival && rival->count >= item->count) {
            item->count = 0;
            continue;
        }
        if (rival)
            rival->count = 0;
        *busiest = item - counts->items.items + 1;
    }
    return coverage_add(counts->options, counts->module, counts->items.items, counts->items.count);
}

static void list_module(const struct options *options, const struct ir_module *module,
                        struct arena *arena)
{
    struct counts counts = {options, .module = module};
    list_items(&counts, arena);
    hand_in(&counts);
}

void coverage_list(const struct options *options, const struct ir_module *module)
{
    jmp_buf no_memory;
    struct arena arena = {.escape = &no_memory};
    if (!setjmp(no_memory))
        list_module(options, module, &arena);
    arena_free(&arena);
}

static void count_lanes(void *state, const struct step *step)
{
    struct counts *counts = state;
    struct covered *items = &counts->items.items[counts->firsts[step->op->id] - 1];
    if (is_note(step->op, IR_NOTE_LINE))
        items->count += __builtin_popcountll(step->lanes.mask);
    else
        EACH_LANE (lane, step->lanes.mask)
            items[operand_values(step, TAKEN)[lane]].count++;
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    (void)state;
    return is_counted(op) << HOOK_BEFORE_OP;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    struct counts *counts = ARENA_NEW(observed->arena, struct counts, 1);
    *counts = (struct counts){observed->options, .module = observed->module};
    list_items(counts, observed->arena);
    *state = counts;
    return true;
}

static enum launch_result end_launch(void *state, enum launch_result result)
{
    return hand_in(state) || result != LAUNCH_DONE ? result : LAUNCH_NO_MEMORY;
}

static bool is_wanted(const struct options *options)
{
    return options->coverage;
}

const struct observer coverage_observer = {
    .is_wanted = is_wanted,
    .needs_one_core = true,
    .begin_launch = begin_launch,
    .hooks_for = hooks_for,
    .before_op = count_lanes,
    .end_launch = end_launch,
};
