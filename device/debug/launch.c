/* Chooses how a launch runs. One that the user has chosen runs its debug variant. Any other runs at
 * full speed from a copy of its buffers, and again under the debugger if it fails or is
 * interrupted. */
#include "device/base/clock.h"
#include "device/debug/debug.h"
#include "device/debug/session.h"
#include "device/engines/interpreter/interpreter.h"
#include "device/engines/print.h"
#include "device/report/launcher_link.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_CATCHING_UP (2 * SECONDS)

struct saved {
    void *base, *copy;
    size_t size;
};

struct debugged_launch {
    struct debug_run run;
    struct launch *usual;
    const struct launch_runner *runner;
    struct launch_request request;
    const struct observer *observers[MAX_OBSERVERS + 1];
    LIST(struct saved) saved;
};

static void prepare(struct inquiry *inquiry, void *subject)
{
    struct debugged_launch *own = subject;
    struct arena *arena = &inquiry->words.arena;
    const struct launch_request *request = own->usual->request;
    const struct kernel_code *code = request->debug_code(request);
    if (!code)
        turn_down(inquiry, "its debug variant cannot be compiled");
    own->request = *request;
    own->request.debug_run = &own->run;
    request_use_code(&own->request, code,
                     ARENA_NEW(arena, uint64_t, code->module->signature.parameters.count + 1));
    read_symbols(&own->run.symbols, arena, code->module);
    unsigned count = 0;
    for (; own->usual->observers && own->usual->observers[count]; count++)
        own->observers[count] = own->usual->observers[count];
    own->observers[count] = &debug_observer;
    own->run.can_repeat = own->usual->options->debug && !ir_has_op(code->module, IR_ASK);
}

static void save_range(struct debugged_launch *own, void *base, size_t size)
{
    struct arena *arena = &own->run.inquiry.words.arena;
    LIST_PUSH(arena, own->saved, {base, arena_copy(arena, base, size), size});
}

static void save_memory(struct inquiry *inquiry, void *subject)
{
    struct debugged_launch *own = subject;
    const struct launch_request *request = &own->request;
    const ir_variables *variables = &request->code->module->variables;
    const struct activity *activity = own->usual->activity;
    if (!own->run.can_repeat || request->is_of_runtime || activity->begun != activity->ended)
        turn_down(inquiry, "others may use its memory");
    for (size_t i = 0; i < request->object_count; i++) {
        const struct memory_object *object = &request->objects[i];
        if (object->flags & (MEMORY_MAPPED | MEMORY_HOST_SYNCS))
            turn_down(inquiry, "the host may use its memory");
        if (!(object->flags & MEMORY_READ_ONLY))
            save_range(own, object->base, object->size);
    }
    for (uint32_t i = 0; i < variables->count; i++)
        if (variables->items[i].space == IR_GLOBAL)
            save_range(own, request->code->variables[i], variables->items[i].size);
}

enum launch_result run_pass(struct debug_run *run, struct launch launch,
                            const struct launch_runner *runner)
{
    struct printer printer = {PTHREAD_MUTEX_INITIALIZER, .size = 0};
    launch.printer = &printer;
    launch.module = launch.request->code->module;
    launch.engine = &interpreter_engine;
    launch.interrupt = INTERRUPT_NONE;
    launch.result = LAUNCH_DONE;
    run->taker.take = take_report_in_run;
    run->launch = &launch;
    run->time = run->findings = 0;
    run->must_repeat = false;
    for (unsigned i = 0; i < run->watch_count; i++)
        run->watches[i].is_known = false;
    report_divert(&run->taker);
    enum launch_result result = runner->run(runner->context, &launch);
    report_divert(NULL);
    run->launch = NULL;
    run->inquiry.words.arena.escape = NULL;
    return result;
}

/* Returns whether the user goes back from the end of the launch. */
static bool stop_at_end(struct debug_run *run, enum launch_result result)
{
    struct halt halt = {"step", .text = "The launch has ended"};
    if (run->has_failed && result == LAUNCH_DONE)
        halt = (struct halt){
            "exception",
            .text =
                "Run again, the launch did not fail: that depends on the schedule. Try --explore."};
    else if (run->goal.kind == GO_ON && !session.wants_pause && !run->deadline)
        return false;
    run->furthest = ++run->time;
    session_stop(run, &halt);
    return run->is_looking_back;
}

static void count_slow_launch(int change)
{
    pthread_mutex_lock(&session.lock);
    session.slow_launches += change;
    pthread_mutex_unlock(&session.lock);
}

static enum launch_result run_slowly(struct debugged_launch *own)
{
    struct debug_run *run = &own->run;
    struct launch launch = *own->usual;
    launch.request = &own->request;
    launch.observers = own->observers;
    enum launch_result result;
    count_slow_launch(1);
    for (bool repeats = true; repeats;) {
        bool looks_back = run->is_looking_back;
        result = run_pass(run, launch, own->runner);
        if (looks_back) {
            run->is_looking_back = false;
            run->earlier = run->earlier.reason ? run->earlier : run->first_line;
            run->goal = (struct goal){run->earlier.reason ? GO_TO_TIME : GO_TO_ANY_LINE,
                                      .time = run->earlier.time};
        }
        repeats = looks_back || run->must_repeat || stop_at_end(run, result);
        if (repeats)
            undo_all(&run->undo);
    }
    count_slow_launch(-1);
    return run->has_failed && result == LAUNCH_DONE ? LAUNCH_FAILED : result;
}

static enum launch_result run_at_full_speed(struct debugged_launch *own)
{
    struct debug_run *run = &own->run;
    struct launch fresh = *own->usual;
    struct fast_launch fast = {.launch = &fresh, fresh.activity->begun};
    if (!attempt(&run->inquiry, save_memory, own))
        fast.commands_begun = UINT64_MAX;
    pthread_mutex_lock(&session.lock);
    fast.next = session.fast_launches;
    session.fast_launches = &fast;
    pthread_mutex_unlock(&session.lock);

    uint64_t start = clock_now();
    enum launch_result result = own->runner->run(own->runner->context, &fresh);
    uint64_t spent = clock_now() - start;

    pthread_mutex_lock(&session.lock);
    struct fast_launch **link = &session.fast_launches;
    while (*link != &fast)
        link = &(*link)->next;
    *link = fast.next;
    pthread_mutex_unlock(&session.lock);
    if (result != LAUNCH_FAILED && !fast.is_interrupted)
        return result;
    if (!fast.is_interrupted && (!session.is_attached || !fast_launch_can_repeat(&fast))) {
        session_stop(
            run, &(struct halt){
                     "exception",
                     .text = "The launch has failed. Others share its memory, so it cannot start "
                             "again. To look at it, set a breakpoint in it before it starts."});
        return result;
    }
    LIST_EACH (saved, own->saved)
        memcpy(saved->base, saved->copy, saved->size);
    write_message("heddle: running the launch again under the debugger\n");
    run->has_failed = !fast.is_interrupted;
    run->print_bytes = run->has_failed ? 0 : run->print_bytes;
    run->deadline = run->has_failed
                        ? 0
                        : clock_now() + (spent < LONGEST_CATCHING_UP ? spent : LONGEST_CATCHING_UP);
    return run_slowly(own);
}

static enum launch_result choose_and_run(struct debugged_launch *own)
{
    struct debug_run *run = &own->run;
    struct launch *usual = own->usual;
    const struct launch_runner *runner = own->runner;
    bool is_prepared = attempt(&run->inquiry, prepare, own);
    if (!is_prepared) {
        write_message("heddle: cannot debug kernel %s: %s\n", usual->module->signature.name,
                      run->inquiry.reason);
        return runner->run(runner->context, usual);
    }
    bind_prints(run, usual->options);
    if (usual->options->debug) {
        session_meet(run);
        session_bind(run);
    }
    if (run->prints || run->has_bindings || run->goal.kind != GO_ON)
        return run_slowly(own);
    if (runner->screen(runner->context, usual))
        return LAUNCH_DONE;
    if (!session.is_attached)
        return run_with_second_look(usual, runner);
    return usual->request->code->plan ? run_at_full_speed(own) : run_slowly(own);
}

enum launch_result debug_launch(struct launch *launch, const struct launch_runner *runner)
{
    struct debugged_launch *own = calloc(1, sizeof(*own));
    if (!own)
        return LAUNCH_NO_MEMORY;
    own->usual = launch;
    own->runner = runner;
    own->run.print_bytes = launch->printer->size;
    enum launch_result result = choose_and_run(own);
    arena_free(&own->run.inquiry.words.arena);
    free(own);
    return result;
}
