/* Calls the observers' hooks that are not about a step, and notes who wants which of the others. */
#include "device/engines/interpreter/observing.h"

static void hook_up(struct launch *launch, unsigned place)
{
    const struct observer *observer = launch->observers[place];
    unsigned has = (observer->before_op != NULL) << HOOK_BEFORE_OP |
                   (observer->access != NULL) << HOOK_ACCESS |
                   (observer->after_op != NULL) << HOOK_AFTER_OP |
                   (observer->edge != NULL) << HOOK_EDGE;
    for (uint32_t id = 0; id < launch->module->op_count && has; id++) {
        unsigned wanted = has;
        if (observer->hooks_for)
            wanted &= observer->hooks_for(launch->observer_states[place], launch->module->ops[id]);
        EACH_LANE (hook, wanted)
            launch->hooked[id][hook] |= 1 << place;
    }
}

static bool begin_each(struct launch *launch)
{
    struct observed_launch *observed = ARENA_NEW(&launch->arena, struct observed_launch, 1);
    *observed = (struct observed_launch){
        .request = launch->request,
        .module = launch->module,
        .slots = launch->slots,
        .cores = launch->cores,
        .arena = &launch->arena,
        .states = launch->observer_states,
    };
    launch->hooked = arena_array(&launch->arena, launch->module->op_count, sizeof(*launch->hooked));
    for (unsigned i = 0; launch->observers[i]; i++) {
        const struct observer *observer = launch->observers[i];
        if (observer->begin_launch &&
            !observer->begin_launch(observed, &launch->observer_states[i]))
            return false;
        if (launch->observer_states[i]) {
            launch->watchers |= 1 << i;
            hook_up(launch, i);
        }
    }
    return true;
}

bool begin_observing(struct launch *launch)
{
    launch->observers = wanted_observers(launch->module->signature.name);
    for (unsigned i = 0; launch->observers[i]; i++)
        if (launch->observers[i]->needs_one_core)
            launch->cores = 1;
    launch->arena.escape = &launch->out_of_memory;
    if (setjmp(launch->out_of_memory))
        return false;
    return begin_each(launch);
}

static void hear(void *context, const struct core_event *event)
{
    const struct work_group *group = context;
    EACH_LANE (i, group->watchers)
        if (group->observers[i]->event)
            group->observers[i]->event(group->observer_states[i], event);
}

bool begin_watching(const struct launch *launch, struct work_group *group)
{
    group->observers = launch->observers;
    EACH_LANE (i, launch->watchers) {
        const struct observer *observer = launch->observers[i];
        void **state = &group->observer_states[i];
        *state = observer->begin_group ? NULL : launch->observer_states[i];
        if (observer->begin_group &&
            !observer->begin_group(launch->observer_states[i], &group->place, state))
            return false;
        if (!*state)
            continue;
        group->watchers |= 1 << i;
        if (observer->event)
            group->scheduler.listener = (struct listener){.hear = hear, .context = group};
    }
    return true;
}

void end_watching(struct work_group *group)
{
    EACH_LANE (i, group->watchers)
        if (group->observers[i]->end_group)
            group->observers[i]->end_group(group->observer_states[i],
                                           group->state == ROUND_FINISHED);
    group->watchers = 0;
}

enum launch_result end_observing(struct launch *launch)
{
    enum launch_result result = launch->result;
    EACH_LANE (i, launch->watchers)
        if (launch->observers[i]->end_launch)
            result = launch->observers[i]->end_launch(launch->observer_states[i], result);
    return result;
}
