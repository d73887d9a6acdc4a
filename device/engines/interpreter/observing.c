/* Calls the observers' hooks that are not about a step, and notes who wants which of the others. */
#include "device/engines/interpreter/observing.h"

#include "device/engines/interpreter/interpreter.h"
#include "device/progress/residency.h"

#include <stdlib.h>

static void hook_up(const struct launch *launch, unsigned place)
{
    struct interpretation *own = launch->engine_state;
    const struct observer *observer = launch->observers[place];
    unsigned has =
        (observer->before_op != NULL) << HOOK_BEFORE_OP |
        (observer->access != NULL) << HOOK_ACCESS | (observer->after_op != NULL) << HOOK_AFTER_OP |
        (observer->edge != NULL) << HOOK_EDGE | (observer->take_over != NULL) << HOOK_TAKE_OVER;
    for (uint32_t id = 0; id < launch->module->op_count && has; id++) {
        unsigned wanted = has;
        if (observer->hooks_for)
            wanted &= observer->hooks_for(own->watchers.states[place], launch->module->ops[id]);
        EACH_LANE (hook, wanted)
            own->hooked[id][hook] |= 1 << place;
    }
}

static bool begin_each(struct launch *launch)
{
    struct interpretation *own = launch->engine_state;
    struct observed_launch *observed = ARENA_NEW(&own->arena, struct observed_launch, 1);
    *observed = (struct observed_launch){
        .request = launch->request,
        .module = launch->module,
        .options = launch->options,
        .slots = own->slots,
        .schedule = launch->schedule,
        .cores = launch->cores,
        .arena = &own->arena,
        .observers = launch->observers,
        .states = own->watchers.states,
    };
    own->hooked = arena_array(&own->arena, launch->module->op_count, sizeof(*own->hooked));
    for (unsigned i = 0; launch->observers[i]; i++) {
        const struct observer *observer = launch->observers[i];
        if (observer->begin_launch && !observer->begin_launch(observed, &own->watchers.states[i]))
            return false;
        if (own->watchers.states[i]) {
            own->watchers.present |= 1 << i;
            hook_up(launch, i);
        }
    }
    return true;
}

bool begin_observing(struct launch *launch)
{
    struct interpretation *own = launch->engine_state;
    for (unsigned i = 0; launch->observers[i]; i++)
        if (launch->observers[i]->needs_one_core)
            launch->cores = 1;
    own->arena.escape = &own->out_of_memory;
    if (setjmp(own->out_of_memory))
        return false;
    return begin_each(launch);
}

/* Only on one core may observers use the arena, whose escape must then lead here. */
void serve_observed(struct residency *residency, void (*run_groups)(struct residency *residency))
{
    struct launch *launch = residency->launch;
    struct interpretation *own = launch->engine_state;
    if (launch->cores == 1 && setjmp(own->out_of_memory)) {
        launch_fail(launch, LAUNCH_NO_MEMORY);
        return;
    }
    EACH_LANE (i, own->watchers.present)
        if (launch->observers[i]->drive) {
            launch->observers[i]->drive(own->watchers.states[i], residency);
            return;
        }
    run_groups(residency);
}

static void hear(void *context, const struct core_event *event)
{
    const struct watchers *watchers = context;
    EACH_LANE (i, watchers->present)
        if (watchers->observers[i]->event)
            watchers->observers[i]->event(watchers->states[i], event);
}

bool begin_watching(const struct launch *launch, struct work_group *group)
{
    const struct watchers *of_launch = &((struct interpretation *)launch->engine_state)->watchers;
    if (!of_launch->present)
        return true;
    struct watchers *watchers = group->engine_state = calloc(1, sizeof(*watchers));
    if (!watchers)
        return false;
    watchers->observers = launch->observers;
    EACH_LANE (i, of_launch->present) {
        const struct observer *observer = launch->observers[i];
        void **state = &watchers->states[i];
        *state = observer->begin_group ? NULL : of_launch->states[i];
        if (observer->begin_group &&
            !observer->begin_group(of_launch->states[i], &group->place, state))
            return false;
        if (!*state)
            continue;
        watchers->present |= 1 << i;
        if (observer->event)
            group->scheduler.listener = (struct listener){.hear = hear, .context = watchers};
    }
    return true;
}

void end_watching(const struct launch *launch, struct work_group *group)
{
    struct watchers *watchers = group->engine_state;
    EACH_LANE (i, watchers ? watchers->present : 0)
        if (launch->observers[i]->end_group)
            launch->observers[i]->end_group(watchers->states[i], group->state == ROUND_FINISHED);
    free(watchers);
    group->engine_state = NULL;
}

enum launch_result end_observing(const struct launch *launch)
{
    const struct watchers *watchers = &((struct interpretation *)launch->engine_state)->watchers;
    enum launch_result result = launch->result;
    EACH_LANE (i, watchers->present)
        if (launch->observers[i]->end_launch)
            result = launch->observers[i]->end_launch(watchers->states[i], result);
    return result;
}

static void *state_among(const struct observer *const *observers, void *const *states,
                         const struct observer *observer)
{
    for (unsigned i = 0; observers[i]; i++)
        if (observers[i] == observer)
            return states[i];
    return NULL;
}

void *state_of_observer(const struct observed_launch *launch, const struct observer *observer)
{
    return state_among(launch->observers, launch->states, observer);
}

void *interpreter_state_of(const struct launch *launch, const struct work_group *group,
                           const struct observer *observer)
{
    return state_among(launch->observers, ((struct watchers *)group->engine_state)->states,
                       observer);
}
