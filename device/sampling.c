/* Runs each try of a sample on the launch's own memory, and undoes its writes. */
#include "device/sampling.h"

#include "device/check/screen.h"
#include "device/check/search/undo.h"
#include "device/engines/interpreter/interpreter.h"
#include "device/engines/print.h"
#include "device/model/timing.h"
#include "device/progress/find_object.h"
#include "device/report/report.h"

#include <stdlib.h>

/* For other commands to end. One of them may be waiting for this launch. */
#define LONGEST_WAIT (5 * SECONDS)

struct sampling {
    struct sample sample; /* first */
    struct report_taker taker;
    struct arena arena;
    struct undo undo;
    const struct observed_launch *observed;
    struct launch *launch;
};

/* The host may use an atomic meanwhile, and a generic pointer that is in no object may lie beside a
 * work-group's memory, which is gone after the try. */
static bool can_undo(const struct launch *launch, const struct step *step, uint64_t address)
{
    const struct ir_op *op = step->op;
    if (!ir_communicates(op) && op->space != IR_GENERIC)
        return true;
    unsigned with_host =
        ir_communicates(op) ? MEMORY_MAPPED | MEMORY_HOST_SYNCS | MEMORY_HOST_MAY_SYNC : 0;
    struct found_object object = find_object(launch, step->group, address);
    return object.holds_address && !(object.flags & with_host);
}

static uint64_t log_write(void *state, const struct step *step)
{
    struct sampling *sampling = state;
    const struct observed_launch *launch = sampling->observed;
    const uint64_t *addresses = values_of(&step->values, step->op->operands[0]);
    EACH_LANE (lane, step->lanes.mask) {
        if (space_at(launch, step->group, addresses[lane]) != IR_GLOBAL)
            continue;
        if (!can_undo(sampling->launch, step, addresses[lane])) {
            launch_fail(sampling->launch, LAUNCH_FAILED);
            return 0;
        }
        undo_log(&sampling->undo, &sampling->arena, addresses[lane], ir_access_bytes(step->op),
                 false);
    }
    return step->lanes.mask;
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    (void)state;
    return (ir_access_writes(op) && op->space != IR_PRIVATE && op->space != IR_LOCAL)
           << HOOK_ACCESS;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    struct sampling *sampling = *state = observed->request->sample;
    sampling->arena.escape = observed->arena->escape;
    sampling->observed = observed;
    return true;
}

static const struct observer writes_observer = {
    .begin_launch = begin_launch, .hooks_for = hooks_for, .access = log_write};

/* The launch's own run makes it again. */
static bool drop_report(struct report_taker *taker, struct report *report)
{
    (void)taker;
    arena_free(&report->arena);
    return true;
}

/* Work-groups that may wait for others, or share work out, cannot run without them. */
static bool can_sample(const struct launch_request *request)
{
    const struct ir_module *module = request->code->module;
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        bool may_wait = op->code == IR_TURN && (!op->immediate || op->flags & IR_POLLS) &&
                        !(op->next && op->next->space == IR_LOCAL);
        if (may_wait || op->code == IR_ASK)
            return false;
    }
    return !launch_is_short(work_of_launch(module, &request->range), module->width);
}

static bool take_sample(struct launch modelled, const struct launch_runner *runner,
                        enum launch_result (*run_alone)(void *context, struct launch *launch))
{
    static const struct observer *const observers[] = {&timing_observer, &writes_observer, NULL};
    struct sampling sampling = {.taker = {drop_report}};
    struct launch_request request = *modelled.request;
    request.sample = &sampling.sample;
    modelled.request = &request;
    modelled.observers = observers;
    modelled.printer = &(struct printer){PTHREAD_MUTEX_INITIALIZER, .size = 0};
    modelled.is_trial = true;
    report_divert(&sampling.taker);
    for (bool is_done = true; is_done && sampling.sample.verdict == SAMPLE_IS_TOO_SMALL;) {
        struct launch each = modelled;
        sampling.launch = &each;
        is_done = run_alone(runner->context, &each) == LAUNCH_DONE;
        undo_all(&sampling.undo);
    }
    report_divert(NULL);
    arena_free(&sampling.arena);
    return sampling.sample.verdict == SAMPLE_IS_ENOUGH;
}

enum launch_result run_with_sample(struct launch *launch, const struct launch_runner *runner,
                                   struct solitude *solitude,
                                   enum launch_result (*run_alone)(void *context,
                                                                   struct launch *launch))
{
    static const struct observer *const observers[] = {&timing_observer, NULL};
    struct launch_request request = *launch->request;
    const struct kernel_code *code = request.modelled_code(&request);
    uint64_t *arguments =
        calloc(launch->module->signature.parameters.count + 1, sizeof(*arguments));
    if (!code || !arguments) {
        free(arguments);
        return LAUNCH_NO_MEMORY;
    }
    request_use_code(&request, code, arguments);
    struct launch modelled = *launch;
    modelled.request = &request;
    modelled.module = code->module;
    modelled.engine = &interpreter_engine;
    modelled.observers = observers;
    bool is_sampled = can_sample(&request) && solitude_enter(solitude, LONGEST_WAIT);
    if (is_sampled) {
        is_sampled = take_sample(modelled, runner, run_alone);
        solitude_leave(solitude);
    }
    enum launch_result result = runner->run(runner->context, is_sampled ? launch : &modelled);
    free(arguments);
    return result;
}
