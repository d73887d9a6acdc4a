/* Stopping and resuming, and the list of breakpoints. */
#include "device/debug/session.h"

#include "device/engines/print.h"
#include "device/host/workers.h"
#include "device/report/launcher_link.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct session session = {PTHREAD_MUTEX_INITIALIZER, .resumed = PTHREAD_COND_INITIALIZER};

/* The child of a fork gets a link of its own, and its breakpoints over that. */
static void forget_session(void)
{
    if (session.is_attached)
        close(session.link);
    session = (struct session){PTHREAD_MUTEX_INITIALIZER, .resumed = PTHREAD_COND_INITIALIZER};
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_session);
}

static void wait_while_stopped(void)
{
    while (session.is_stopped)
        pthread_cond_wait(&session.resumed, &session.lock);
}

static void begin_stop(struct debug_run *run, const struct halt *halt, bool is_first)
{
    session.is_stopped = true;
    session.wants_pause = session.steps_into_launch = false;
    session.run = run;
    session.focus = halt->focus;
    session.frame = 0;
    session.next_listed = NULL;
    send_stopped(halt, is_first);
}

static void stop(struct debug_run *run, const struct halt *halt, bool is_first)
{
    wait_while_stopped();
    run->goal = (struct goal){.kind = GO_ON};
    run->deadline = 0;
    if (!session.is_attached)
        return;
    begin_stop(run, halt, is_first);
    for (uint64_t before = session.resumptions; session.resumptions == before;)
        pthread_cond_wait(&session.resumed, &session.lock);
}

static void attach(struct debug_run *run)
{
    pthread_t thread;
    session.process = getpid();
    ask_launcher(LAUNCHER_LEND_DEBUGGER, (struct bytes){0}, &session.link);
    if (session.link < 0 || !start_quiet_thread(&thread, serve_requests, NULL)) {
        write_message("heddle: cannot reach a debugger; run the program under 'heddle --debug'\n");
        return;
    }
    pthread_detach(thread);
    session.is_attached = true;
    struct halt halt = {.reason = "entry"};
    snprintf(halt.text, sizeof(halt.text),
             "Kernel %s is about to start. Try 'break LINE', then 'continue'; or 'help'.",
             run->symbols.module->signature.name);
    stop(run, &halt, true);
}

void session_meet(struct debug_run *run)
{
    pthread_mutex_lock(&session.lock);
    if (!session.process)
        attach(run);
    wait_while_stopped();
    if (session.steps_into_launch)
        run->goal.kind = GO_TO_ANY_LINE;
    pthread_mutex_unlock(&session.lock);
}

static void bind_all(struct inquiry *inquiry, void *subject)
{
    struct debug_run *run = subject;
    struct arena *arena = &inquiry->words.arena;
    run->bindings = ARENA_NEW(arena, struct binding *, run->symbols.module->op_count);
    for (const struct breakpoint *each = session.breakpoints; each; each = each->next) {
        note_list notes = notes_of_place(arena, &run->symbols, &each->place);
        LIST_EACH (note, notes) {
            struct binding **end = &run->bindings[(*note)->id];
            while (*end)
                end = &(*end)->next;
            struct binding binding = {NULL, each->number,
                                      each->condition ? parse_whole(inquiry, arena, each->condition)
                                                      : NULL};
            *end = arena_copy(arena, &binding, sizeof(binding));
            run->has_bindings = true;
        }
    }
}

void session_bind(struct debug_run *run)
{
    pthread_mutex_lock(&session.lock);
    run->generation = session.generation;
    run->has_bindings = false;
    if (session.breakpoints && !attempt(&run->inquiry, bind_all, run))
        write_message("heddle: cannot set the breakpoints: %s\n", run->inquiry.reason);
    pthread_mutex_unlock(&session.lock);
}

void session_stop(struct debug_run *run, const struct halt *halt)
{
    for (struct live_group *group = run->groups; group; group = group->next)
        write_prints(group);
    if (run->launch)
        printer_finish(run->launch->printer);
    pthread_mutex_lock(&session.lock);
    stop(run, halt, false);
    pthread_mutex_unlock(&session.lock);
}

void session_resume(void)
{
    session.is_stopped = false;
    session.run = NULL;
    session.resumptions++;
    session.references = (__typeof__(session.references)){0};
    arena_free(&session.handles);
    pthread_cond_broadcast(&session.resumed);
}

/* Its buffers can be put back only if no other command has been at them. */
bool fast_launch_can_repeat(const struct fast_launch *fast)
{
    return fast->commands_begun != UINT64_MAX &&
           fast->launch->activity->begun <= fast->commands_begun + 1;
}

void session_pause(void)
{
    if (session.is_stopped)
        return;
    struct halt halt = {"pause",
                        .text = "No kernel is running. The next will wait for 'continue'."};
    bool will_stop = session.wants_pause = session.slow_launches;
    for (struct fast_launch *fast = session.fast_launches; fast; fast = fast->next)
        if (fast_launch_can_repeat(fast)) {
            will_stop = fast->is_interrupted = true;
            struct printer *printer = fast->launch->printer;
            pthread_mutex_lock(&printer->lock);
            printer->size = printer->length = 0; /* it will all be printed again */
            pthread_mutex_unlock(&printer->lock);
            launch_fail(fast->launch, LAUNCH_FAILED);
        } else {
            const char *name = fast->launch->module->signature.name;
            snprintf(halt.text, sizeof(halt.text),
                     "Kernel %s runs on at full speed. Others share its memory, so it cannot start "
                     "again. To look at it, set a breakpoint in it before it starts.",
                     name);
        }
    if (!will_stop)
        begin_stop(NULL, &halt, false);
}

void session_detach(void)
{
    session.is_attached = session.wants_pause = session.steps_into_launch = false;
    while (session.breakpoints)
        remove_breakpoint(session.breakpoints);
    session_resume();
}

struct new_breakpoint {
    struct breakpoint *breakpoint;
    const char *text, *file, *condition;
    uint32_t line;
};

static void fill_breakpoint(struct inquiry *inquiry, void *subject)
{
    const struct new_breakpoint *given = subject;
    struct breakpoint *breakpoint = given->breakpoint;
    struct arena *arena = &breakpoint->arena;
    const char *rest = given->text, *condition = given->condition;
    arena->escape = inquiry->words.arena.escape;
    breakpoint->text = arena_string(arena, given->text);
    breakpoint->place = given->file ? place_in_file(arena, given->file, given->line)
                                    : read_place(inquiry, arena, &rest);
    rest += strspn(rest, " \t");
    if (!given->file && *rest && (strncmp(rest, "if", 2) != 0 || !strchr(" \t(", rest[2])))
        turn_down(inquiry, "expected 'if CONDITION' at '%.40s'", rest);
    condition = !given->file && *rest ? rest + 2 : condition;
    if (condition) {
        parse_whole(inquiry, &inquiry->words.arena, condition);
        breakpoint->condition = arena_string(arena, condition);
    }
}

struct breakpoint *add_breakpoint(struct inquiry *inquiry, const char *text, const char *file,
                                  uint32_t line, const char *condition)
{
    struct breakpoint *breakpoint = calloc(1, sizeof(*breakpoint)), **end = &session.breakpoints;
    if (!breakpoint)
        turn_down(inquiry, "out of memory");
    if (!attempt(inquiry, fill_breakpoint,
                 &(struct new_breakpoint){breakpoint, text, file, condition, line})) {
        arena_free(&breakpoint->arena);
        free(breakpoint);
        turn_down(inquiry, "%s", PHRASE(inquiry, "%s", inquiry->reason));
    }
    while (*end)
        end = &(*end)->next;
    breakpoint->number = ++session.last_number;
    session.generation++;
    return *end = breakpoint;
}

void remove_breakpoint(struct breakpoint *breakpoint)
{
    struct breakpoint **link = &session.breakpoints;
    while (*link != breakpoint)
        link = &(*link)->next;
    *link = breakpoint->next;
    arena_free(&breakpoint->arena);
    free(breakpoint);
    session.generation++;
}

struct live_group *group_in_focus(struct inquiry *inquiry)
{
    struct live_group *group = session.run ? find_group(session.run, session.focus.group) : NULL;
    if (!group)
        turn_down(inquiry, session.is_stopped ? "no work-item is running; 'step' starts one"
                                              : "the program is running");
    return group;
}

struct viewpoint view_in_frame(struct inquiry *inquiry, uint32_t item, uint32_t frame)
{
    const struct live_group *group = group_in_focus(inquiry);
    if (item >= group->place->items)
        turn_down(inquiry, "the work-group has no work-item %u", item);
    struct viewpoint view = view_of(group, item);
    if (!view.location)
        turn_down(inquiry, "work-item %u has %s", item,
                  position_of(group, item) ? "no line; build with -g" : "returned");
    for (uint32_t i = 0; i < frame; i++)
        if (!(view.location = view.location->caller))
            turn_down(inquiry, "there is no frame %u", frame);
    return view;
}
