/* Starts, keeps, resumes and retires work-groups, and takes stock after each rotation. */
#include "device/progress/residency.h"

#include "device/progress/failure.h"
#include "device/progress/polling.h"

enum { FIRST_INTERVAL = 8, MOST_KEPT_BYTES = 8 << 20 /* of a register file, between launches */ };

void residency_enter(struct residency *residency, struct launch *launch, uint32_t core)
{
    if (residency->spares && !work_group_suits(residency->spares, launch)) {
        work_group_free(residency->spares);
        residency->spares = NULL;
    }
    *residency = (struct residency){
        .launch = launch,
        .core = core,
        .engine_core = residency->engine_core,
        .turns = turns_from_seed(launch->options->seed ^ (uint64_t)core << 48),
        .groups_end = &residency->groups,
        .spares = residency->spares,
        .interval = FIRST_INTERVAL,
        .first_interval = FIRST_INTERVAL,
    };
    launch->engine->begin_core(residency->engine_core, launch, &residency->turns);
    deadlock_enter(residency);
}

/* Keeps one work-group's memory for the next launch, unless it is large. */
void residency_leave(struct residency *residency)
{
    deadlock_leave(residency);
    if (residency->spares)
        residency_retire(residency, &residency->spares);
    while (residency->groups)
        residency_retire(residency, &residency->groups);
    for (struct work_group **link = &residency->spares, *group; (group = *link);) {
        if (link == &residency->spares && group->is_fenced &&
            group->most_register_bytes <= MOST_KEPT_BYTES) {
            link = &group->next;
        } else {
            *link = group->next;
            work_group_free(group);
        }
    }
}

/* A core may always hold one work-group, whatever the limits. */
bool residency_can_start(const struct residency *residency)
{
    const struct launch *launch = residency->launch;
    bool has_room = !residency->count ||
                    (launch->queue->suspended_bytes >> 20 < launch->options->suspended_memory &&
                     residency->count != launch->options->resident_groups);
    return has_room && (residency->chunk.next < residency->chunk.end ||
                        queue_has_more(launch->queue, residency->core));
}

static bool claim_chunk(struct residency *residency)
{
    const struct launch *launch = residency->launch;
    struct chunk *chunk = &residency->chunk;
    if (!queue_claim(launch->queue, residency->core, chunk))
        return false;
    if (launch->request->sample) {
        chunk->next = launch->request->sample->groups[chunk->next];
        chunk->end = chunk->next + 1;
    }
    const uint64_t *counts = launch->request->range.group_count;
    chunk->next_id[0] = chunk->next % counts[0];
    chunk->next_id[1] = chunk->next / counts[0] % counts[1];
    chunk->next_id[2] = chunk->next / counts[0] / counts[1];
    return true;
}

struct work_group *residency_start(struct residency *residency)
{
    struct launch *launch = residency->launch;
    if (residency->chunk.next == residency->chunk.end && !claim_chunk(residency))
        return NULL;
    if (!residency->spares && !(residency->spares = work_group_new(launch, !residency->count))) {
        launch_fail(launch, LAUNCH_NO_MEMORY);
        return NULL;
    }
    struct work_group *group = residency->spares;
    group->place.core = residency->core;
    turn_start(&residency->turns, &residency->turns.current, false);
    residency->turns.progress++;
    return launch->engine->start_groups(residency->engine_core, &residency->chunk, group) ? group
                                                                                          : NULL;
}

void residency_keep(struct residency *residency, struct work_group *group)
{
    struct group_queue *queue = residency->launch->queue;
    residency->spares = group->next;
    group->next = NULL;
    *residency->groups_end = group;
    residency->groups_end = &group->next;
    residency->count++;
    queue->suspended_bytes += work_group_bytes(residency->launch);
    /* Work-groups that wait for one another are best started in order, and spread over cores. */
    if (queue->most_in_chunk > 1)
        queue->most_in_chunk = 1;
}

void residency_retire(struct residency *residency, struct work_group **link)
{
    const struct launch *launch = residency->launch;
    struct work_group *group = *link;
    if (launch->engine->end_group)
        launch->engine->end_group(launch, group);
    if (link == &residency->spares)
        return;
    *link = group->next;
    if (!*link)
        residency->groups_end = link;
    group->next = residency->spares;
    residency->spares = group;
    launch->queue->suspended_bytes -= work_group_bytes(launch);
    residency->has_retired = true;
    if (--residency->count == 0)
        residency->interval = residency->first_interval;
}

/* A long finite loop looks like a spin. One that plainly goes in a circle need not wait for the
 * interval, if its work-group is at hand to be looked at. */
static bool has_waited_enough(struct residency *residency)
{
    return ++residency->rotations >= residency->interval ||
           (residency->rotations == FIRST_INTERVAL && !residency->set_all_aside &&
            goes_in_circles(residency, residency->groups, NULL));
}

uint64_t residency_end_rotation(struct residency *residency)
{
    struct turns *turns = &residency->turns;
    bool is_quiet = turns->progress == residency->old_progress;
    uint64_t wanted = 0;
    turns->quiet_rotations = is_quiet ? turns->quiet_rotations + 1 : 0;
    if (!is_quiet)
        deadlock_note_progress(residency);

    if (residency->has_retired) {
        residency->rotations = 0;
    } else if (!residency_can_start(residency)) {
        deadlock_look(residency, is_quiet);
    } else if (has_waited_enough(residency)) {
        wanted = residency->count;
        residency->interval += residency->interval < UINT32_MAX ? residency->interval / 2 : 0;
        residency->rotations = 0;
    }
    residency->has_retired = false;
    residency->old_progress = turns->progress;
    return wanted;
}

void residency_end_round(struct residency *residency, struct work_group *group)
{
    group->state = scheduler_round_end(&group->scheduler);
    residency->turns.progress += group->state == ROUND_FINISHED;
    if (group->state == ROUND_DEADLOCK && launch_fail(residency->launch, LAUNCH_FAILED))
        report_barrier_deadlock(residency->launch, group);
}

void residency_run_round(struct residency *residency, struct work_group *group)
{
    struct launch *launch = residency->launch;
    uint64_t progress = residency->turns.progress;
    for (struct entry entry; !launch_is_interrupted(launch);) {
        if (scheduler_take(&group->scheduler, &entry)) {
            launch->engine->run_entry(residency->engine_core, group, entry);
        } else if (!go_without_spinners(launch, &group->scheduler, ANY_SUB_GROUP)) {
            residency_end_round(residency, group);
            break;
        }
    }
    group->was_busy = residency->turns.progress != progress;
}

void residency_resume(struct residency *residency, struct work_group *group)
{
    struct turns *turns = &residency->turns;
    /* Lanes that only read cannot get in each other's way, and once split they may never run as one
     * again. */
    turns_wake(turns, group, 0, group->place.items, group->was_busy);
    turn_start(turns, &turns->current, group->restless);
    residency_run_round(residency, group);
}
