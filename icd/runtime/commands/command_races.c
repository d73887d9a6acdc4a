/* Passes knowledge along queues, events and the host's waits. */
#include "icd/runtime/commands/command_races.h"

#include "icd/runtime/base/platform.h"
#include "icd/runtime/commands/followed.h"
#include "icd/runtime/commands/runners.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_COMMANDS (UINT64_C(1) << 56)

struct knowledge_store command_knowledge;

static struct arena arena;
static struct knowledge *host_knows;
static TAILQ_HEAD(, followed_command) pending = TAILQ_HEAD_INITIALIZER(pending);
static struct span *pending_uses[2]; /* those that only read, and those that write */
static uint64_t command_count;
static unsigned queue_count;
static _Atomic uint64_t open_user_events;
static bool has_given_up; /* memory ran out, so knowledge is missing */

bool commands_are_followed(void)
{
    return platform_options()->check & CHECKS_OF_RACES;
}

const char *report_command(struct report *report, const struct command_name *name)
{
    return report_phrase(report, "%s%s%s (command %" PRIu64 ", on queue %u)", name->call,
                         *name->kernel ? " of kernel " : "", name->kernel, name->number,
                         name->queue);
}

void say_unfollowed(const char *reason)
{
    report_send(&(struct report){.kind = "incomplete check", .summary = reason, .is_notice = true});
}

static void give_up(void)
{
    has_given_up = true;
    say_unfollowed("memory ran out, so races between commands are no longer sought");
}

/* Adds `from`, or else the command `number`. */
static void pass_on(struct knowledge **into, struct knowledge *from, uint64_t number)
{
    jmp_buf no_memory;
    arena.escape = &no_memory;
    if (setjmp(no_memory)) {
        give_up();
        return;
    }
    if (!command_knowledge.arena)
        knowledge_store_init(&command_knowledge, &arena, MOST_COMMANDS);
    if (number)
        learn_of_agents(&command_knowledge, into, number, 1, 1);
    else
        learn(&command_knowledge, into, from);
}

static void host_learns(struct knowledge *known)
{
    pass_on(&host_knows, known, 0);
    lent_after_wait(host_knows);
}

static bool is_disturbed(struct span span, const struct use *use)
{
    return spans_overlapping(pending_uses[true], span, NULL, NULL) ||
           (use->writes && spans_overlapping(pending_uses[false], span, NULL, NULL));
}

static void add_uses(struct followed_command *followed, struct command *command)
{
    struct pending_use *uses = followed->uses;
    for (size_t i = 0; i < followed->use_count; i++) {
        command->get_use(command, i, &uses[i].use);
        uses[i].span = rows_span(uses[i].use.rows);
    }
    /* A buffer that uses the host's memory may be copied to or from that very memory. */
    bool is_in_place = followed->use_count == 2 && uses[0].span.start < uses[1].span.end &&
                       uses[1].span.start < uses[0].span.end;
    for (size_t i = 0; i < followed->use_count && !is_in_place; i++) {
        struct use use = uses[i].use;
        use.writes &= !use.is_unmapped;
        /* Until a user event lets an unmap run, the host may go on writing. */
        bool is_watched = use.is_lent || (use.is_unmapped && !open_user_events);
        if (is_watched && use.rows.bytes && !is_disturbed(uses[i].span, &use))
            lend(followed, command, &use);
    }
    for (size_t i = 0; i < followed->use_count; i++)
        spans_add(&pending_uses[uses[i].use.writes], &uses[i].span);
}

void follow_enqueue(struct event *event)
{
    if (!commands_are_followed())
        return;
    struct command *command = event->command;
    size_t count = 0;
    for (struct use use; command && command->get_use && command->get_use(command, count, &use);)
        count++;
    struct followed_command *followed =
        calloc(1, sizeof(*followed) + count * sizeof(struct pending_use));
    if (!(event->followed = followed)) {
        give_up();
        return;
    }
    struct queue *queue = event->queue;
    /* A child is not enqueued on the program's threads, and knows only what its parent does. */
    const struct followed_command *parent = event->parent ? event->parent->followed : NULL;
    followed->name =
        (struct command_name){++command_count, .test = parent ? parent->name.test : running_test()};
    followed->use_count = count;
    pass_on(&followed->known, parent ? NULL : host_knows, 0);
    pass_on(&followed->host_knew, parent ? parent->host_knew : host_knows, 0);
    TAILQ_INSERT_TAIL(&pending, followed, pending);
    if (!queue)
        return;
    pass_on(&followed->known, event->parent ? NULL : queue->barriers_knew, 0);
    followed->name.queue = queue->number = queue->number ?: ++queue_count;
    if (!command)
        return;
    followed->name.call = command->call;
    snprintf(followed->name.kernel, sizeof(followed->name.kernel), "%s", command->kernel ?: "");
    command->followed = followed;
    add_uses(followed, command);
}

void follow_user_event(void)
{
    open_user_events++;
}

void follow_dependency(struct event *event, const struct event *ended)
{
    if (!event->followed || !ended->followed)
        return;
    pass_on(&event->followed->known, ended->followed->known, 0);
    /* A kernel's user event ends only once that kernel has, but could have ended at the call. */
    const struct event *setter = ended->type == CL_COMMAND_USER ? ended->parent : NULL;
    if (setter && setter != event && setter != event->parent && ended->followed->parent)
        pass_on(&event->followed->may_overlap, NULL, ended->followed->parent);
}

void follow_parent(struct event *child)
{
    const struct followed_command *parent = child->parent->followed;
    if (!child->followed || !parent)
        return;
    pass_on(&child->followed->known, parent->known, 0);
    pass_on(&child->followed->known, NULL, parent->name.number);
    pass_on(&child->followed->may_overlap, parent->may_overlap, 0);
    child->followed->parent = parent->name.number;
    if (child->may_overlap_parent)
        pass_on(&child->followed->may_overlap, NULL, parent->name.number);
}

void follow_start(struct event *event, struct command *command)
{
    struct followed_command *followed = event->followed;
    if (!followed)
        return;
    if (event->needs_front)
        pass_on(&followed->known, event->queue->ended_knew, 0);
    /* Code of the host runs, as in a callback. It may free memory or end a user event. */
    if (event->type == CL_COMMAND_SVM_FREE || event->type == CL_COMMAND_NATIVE_KERNEL)
        host_learns(followed->known);
    for (size_t i = 0; command && i < followed->use_count; i++)
        lent_before_use(followed, &followed->uses[i]);
}

void follow_touch(struct command *command, const struct touch *touch)
{
    if (command->followed)
        footprint_add(command->followed, touch);
}

static void add_exact_touches(struct followed_command *followed, const struct use *use)
{
    for (size_t row = 0; use->is_exact && use->rows.bytes && row < rows_count(use->rows); row++)
        footprint_add(followed, &(struct touch){use->rows.start, NULL,
                                                rows_at(use->rows, row) - use->rows.start,
                                                use->rows.bytes, use->writes ? TOUCH_WRITES : 0});
}

static void add_user(struct users *users, const struct followed_command *followed, bool needs_wait)
{
    if (!users)
        return;
    pass_on(&users->known, followed->known, 0);
    pass_on(&users->known, NULL, followed->name.number);
    users->last = needs_wait ? followed->name.number : users->last;
}

void follow_run(struct event *event, cl_int status)
{
    struct followed_command *followed = event->followed;
    if (!followed)
        return;
    pthread_mutex_lock(&schedule_lock);
    for (size_t i = 0; i < followed->use_count && status == CL_COMPLETE; i++)
        add_exact_touches(followed, &followed->uses[i].use);
    for (size_t i = 0; i < followed->use_count; i++)
        add_user(followed->uses[i].use.users, followed, !followed->uses[i].use.is_borrowed);
    if (event->command && event->command->sharing == SHARES_ANY)
        add_user(&event->object.context->indirect_users, followed, false);
    if (followed->has_lost_touches)
        give_up();
    followed->has_lost_touches = has_given_up;
    footprints_hand_in(followed, TAILQ_FIRST(&pending)->host_knew);
    pthread_mutex_unlock(&schedule_lock);
}

void follow_end(struct event *event)
{
    /* The host has ended a user event, which knows what the host does just then. */
    if (!event->queue) {
        open_user_events--;
        follow_enqueue(event);
    }
    struct followed_command *followed = event->followed;
    if (!followed)
        return;
    for (size_t i = 0; i < followed->use_count; i++)
        spans_remove(&pending_uses[followed->uses[i].use.writes], &followed->uses[i].span);
    TAILQ_REMOVE(&pending, followed, pending);
    know_only(&command_knowledge, &followed->host_knew, NULL);
    pass_on(&followed->known, NULL, followed->name.number);
    lent_after_end(followed);
    if (!event->queue || event->parent)
        return;
    pass_on(&event->queue->ended_knew, followed->known, 0);
    if (event->type == CL_COMMAND_BARRIER)
        pass_on(&event->queue->barriers_knew, followed->known, 0);
}

void follow_wait(const struct event *ended)
{
    if (ended->followed)
        host_learns(ended->followed->known);
}

void follow_finish(const struct queue *queue)
{
    if (queue->ended_knew)
        host_learns(queue->ended_knew);
}

void follow_await_users(const struct users *users)
{
    if (users->known)
        host_learns(users->known);
}

bool host_has_awaited(const struct users *users)
{
    return !users->last || has_given_up || knows_command(host_knows, users->last);
}

void follow_forget_event(struct event *event)
{
    know_only(&command_knowledge, &event->followed->may_overlap, NULL);
    know_only(&command_knowledge, &event->followed->known, NULL);
    free(event->followed);
}

void follow_forget_queue(struct queue *queue)
{
    know_only(&command_knowledge, &queue->ended_knew, NULL);
    know_only(&command_knowledge, &queue->barriers_knew, NULL);
}

void follow_forget_users(struct users *users)
{
    if (!users->known)
        return;
    pthread_mutex_lock(&schedule_lock);
    know_only(&command_knowledge, &users->known, NULL);
    pthread_mutex_unlock(&schedule_lock);
}

void follow_forget_memory(const void *start, size_t size)
{
    if (!commands_are_followed())
        return;
    pthread_mutex_lock(&schedule_lock);
    footprints_forget(span_at(start, size));
    lent_forget(span_at(start, size));
    pthread_mutex_unlock(&schedule_lock);
}
