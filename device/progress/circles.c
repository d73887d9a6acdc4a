/* Steps work-groups and compares their states. */
#include "device/progress/circles.h"

#include "device/progress/find_object.h"
#include "device/progress/residency.h"

#include <xxhash.h>

enum { FEWEST_ROUNDS = 16, MOST_ROUNDS = 4096 };

bool next_spin(const struct launch *launch, const struct work_group *group, struct spin *spin)
{
    const struct divergence_table *table = &group->scheduler.table;
    for (uint32_t sub_group = spin->entry.sub_group; sub_group < table->sub_groups;
         sub_group++, spin->place = 0)
        while (spin->place < table->counts[sub_group]) {
            spin->entry = table_entries(table, sub_group)[spin->place++];
            spin->entry.lanes = item_set_among(&table->resting, table_lanes(table, spin->entry));
            if (!spin->entry.lanes)
                continue;
            const struct ir_op *op =
                spin->entry.next ? launch->module->ops[spin->entry.next - 1] : NULL;
            spin->turn = op && op->code == IR_TURN && op->immediate ? op : NULL;
            spin->addresses =
                spin->turn ? launch->engine->turn_addresses(launch, group, sub_group, op) : NULL;
            return true;
        }
    return false;
}

uint64_t fingerprint_group(const struct launch *launch, const struct work_group *group)
{
    const struct divergence_table *table = &group->scheduler.table;
    const struct gateway *gateway = &group->scheduler.gateway;
    /* A loop that asks, as for the time, may get another answer in its next lap. */
    uint64_t hash =
        XXH3_64bits_withSeed(group->registers, launch->register_bytes, launch->questions);
    hash = XXH3_64bits_withSeed(group->place.local_memory, launch->request->local_bytes, hash);
    hash = XXH3_64bits_withSeed(&table->resting, sizeof(table->resting), hash);
    for (uint32_t i = 0; i < table->sub_groups; i++)
        hash = XXH3_64bits_withSeed(table_entries(table, i),
                                    table->counts[i] * sizeof(struct entry), hash);
    for (uint32_t i = 0; i < gateway->barrier_count; i++)
        hash = XXH3_64bits_withSeed(&gateway->barriers[i], offsetof(struct barrier, phase), hash);
    return hash;
}

/* Atomic and volatile writes are counted as they happen. */
static bool may_repeat_a_plain_store(const struct ir_module *module)
{
    bool has_calls = ir_has_op(module, IR_CALL);
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (op->code == IR_STORE && !ir_communicates(op) && op->space != IR_PRIVATE &&
            op->space != IR_LOCAL && (op->block->loop || has_calls))
            return true;
    }
    return false;
}

uint64_t fingerprint_memory(const struct launch *launch, bool is_thorough)
{
    const struct launch_request *request = launch->request;
    if (!may_repeat_a_plain_store(launch->module))
        return 0;
    uint64_t hash = is_thorough ? request->hash_unnamed(request) : 0;
    for (size_t i = 0; i < request->object_count; i++)
        hash = XXH3_64bits_withSeed(request->objects[i].base, request->objects[i].size, hash);
    return hash;
}

/* Memory that belongs to no object that we know can only be the host's. */
static enum reach reach_of(const struct launch *launch, const struct work_group *group,
                           uint64_t address)
{
    if (address - (uintptr_t)group->registers < launch->register_bytes ||
        address - (uintptr_t)group->place.local_memory < launch->request->local_bytes)
        return REACH_NOBODY;
    struct found_object found = find_object(launch, &group->place, address);
    return !found.holds_address || found.flags & MEMORY_HOST_SEES ? REACH_HOST : REACH_COMMANDS;
}

void widen_reach(enum reach *reach, const struct launch *launch, const struct work_group *group)
{
    for (struct spin spin = {0}; next_spin(launch, group, &spin);)
        EACH_LANE (lane, spin.turn ? spin.entry.lanes : 0) {
            enum reach own = reach_of(launch, group, spin.addresses[lane]);
            *reach = own > *reach ? own : *reach;
        }
}

/* Brent's search for a cycle. The longer a core has been quiet, the longer a cycle it looks for. */
bool goes_in_circles(struct residency *residency, struct work_group *group, enum reach *reach)
{
    const struct launch *launch = residency->launch;
    uint64_t rounds = FEWEST_ROUNDS + residency->suspicion.quiet_rotations / 4,
             progress = residency->turns.progress;
    uint64_t earlier = 0;
    bool found = false;
    residency->turns.single_steps = true;
    for (uint64_t round = 1; !found && round <= rounds && round <= MOST_ROUNDS; round++) {
        if (group->state == ROUND_RESTING)
            residency_resume(residency, group);
        if (group->state != ROUND_RESTING || residency->turns.progress != progress ||
            launch_is_interrupted(launch))
            break;
        if (reach)
            widen_reach(reach, launch, group);
        uint64_t now = fingerprint_group(launch, group);
        found = round > 1 && now == earlier;
        if ((round & (round - 1)) == 0)
            earlier = now;
    }
    residency->turns.single_steps = false;
    return found;
}
