/* A family's table of events. A user event is a child that nobody has adopted: the launch that sets
 * its status does so. */
#include "icd/runtime/kernels/family.h"

#include "device/report/report.h"

#include <search.h>
#include <stdlib.h>

struct known_event {
    uint64_t number; /* first */
    struct event *event;
    int references;
    bool is_open; /* a user event that has no status yet */
    bool has_ended;
    uint64_t *times; /* where they are wanted, or NULL */
};

struct family {
    struct command rescue; /* first */
    struct event *rescue_event;
    struct launch_command *owner;
    pthread_mutex_t lock; /* it is taken before the schedule's */
    void *events;         /* a search tree */
    uint64_t event_count;
    _Atomic uint64_t refusals; /* for want of room in a queue */
    bool waits_for_status;     /* as the rescue finds */
};

static int compare_numbers(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static struct known_event *lock_event(struct family *family, uint64_t number)
{
    pthread_mutex_lock(&family->lock);
    struct known_event **node = tfind(&number, &family->events, compare_numbers);
    return node ? *node : NULL;
}

static void free_event(void *known)
{
    object_release(&((struct known_event *)known)->event->object);
    free(known);
}

/* An event stays after its last release for as long as something has yet to be done with it. */
static bool unlock_event(struct family *family, struct known_event *known)
{
    bool is_gone = known && known->references <= 0 && known->has_ended && !known->times;
    if (is_gone)
        tdelete(known, &family->events, compare_numbers);
    pthread_mutex_unlock(&family->lock);
    if (is_gone)
        free_event(known);
    return known;
}

static _Thread_local struct family *rescued; /* glibc 2.28 cannot pass it through a walk */

static void fail_dependents(const void *node, VISIT visit, int depth)
{
    (void)depth;
    struct known_event *known = *(struct known_event *const *)node;
    if ((visit == postorder || visit == leaf) && event_fail_dependents(known->event))
        rescued->waits_for_status |= known->is_open;
}

static cl_int run_rescue(struct command *command)
{
    struct family *family = rescued = (struct family *)command;
    pthread_mutex_lock(&family->lock);
    twalk(family->events, fail_dependents);
    pthread_mutex_unlock(&family->lock);
    report_send(&(struct report){
        .kind = "deadlock",
        .kernel = family->owner->kernel->signature->name,
        .summary = family->waits_for_status
                       ? "what it has enqueued waits for an event of create_user_event(), and no "
                         "kernel is left to call set_user_event_status()"
                       : "what it has enqueued waits in a circle; an event ends only when all the "
                         "descendants of its kernel have",
        .occasion = family->owner->request.occasion});
    return CL_OUT_OF_RESOURCES;
}

static void keep_rescue(struct command *command)
{
    (void)command;
}

static struct family *create_family(struct launch_command *owner)
{
    struct event *root = owner->command.event;
    struct family *family = root ? malloc(sizeof(*family)) : NULL;
    struct event *rescue = family ? event_create_child(root->queue, CL_COMMAND_MARKER, 0) : NULL;
    if (!rescue) {
        free(family);
        return NULL;
    }
    *family = (struct family){{run_rescue, keep_rescue, .call = "set_user_event_status"},
                              rescue,
                              owner,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    return family;
}

struct family *family_of(struct launch_command *launch)
{
    struct family *family = launch->family ? NULL : create_family(launch), *none = NULL;
    if (family && atomic_compare_exchange_strong(&launch->family, &none, family))
        event_set_rescue(launch->command.event, family->rescue_event, &family->rescue);
    else if (family)
        family_free(family);
    return launch->family;
}

const struct launch_command *family_owner(const struct family *family)
{
    return family->owner;
}

uint64_t family_add_refusals(struct family *family, unsigned more)
{
    return family->refusals += more;
}

void family_free(struct family *family)
{
    tdestroy(family->events, free_event);
    object_release(&family->rescue_event->object);
    free(family);
}

uint64_t family_add_event(struct family *family, struct event *event)
{
    struct known_event *known = malloc(sizeof(*known));
    uint64_t number = 0;
    pthread_mutex_lock(&family->lock);
    if (known) {
        *known = (struct known_event){++family->event_count, event, 1,
                                      .is_open = event->type == CL_COMMAND_USER};
        number = tsearch(known, &family->events, compare_numbers) ? known->number : 0;
    }
    pthread_mutex_unlock(&family->lock);
    if (!number) {
        object_release(&event->object);
        free(known);
    }
    return number;
}

uint64_t family_add_user_event(struct family *family)
{
    struct event *event = event_create_child(family->rescue_event->queue, CL_COMMAND_USER, 0);
    return event ? family_add_event(family, event) : 0;
}

struct event *family_hold_event(struct family *family, uint64_t number)
{
    struct known_event *known = lock_event(family, number);
    struct event *event = known && known->references > 0 ? known->event : NULL;
    object_hold((struct object *)event);
    unlock_event(family, known);
    return event;
}

bool family_count_reference(struct family *family, uint64_t number, int change)
{
    struct known_event *known = lock_event(family, number);
    bool is_valid = known && known->references > 0;
    if (is_valid)
        known->references += change;
    return unlock_event(family, known) && is_valid;
}

bool family_set_status(struct family *family, uint64_t number, struct event *setter, cl_int status)
{
    struct known_event *known = lock_event(family, number);
    bool is_valid = known && known->is_open;
    if (is_valid) {
        known->is_open = false;
        known->has_ended = true;
        known->event->outcome = status < 0 ? status : CL_COMPLETE;
        event_adopt(setter, known->event, NULL, 0, NULL);
    }
    return unlock_event(family, known) && is_valid;
}

static void write_times(struct known_event *known)
{
    if (!known->times || !known->has_ended)
        return;
    const uint64_t *moments = known->event->times;
    uint64_t times[] = {moments[MOMENT_ENDED] - moments[MOMENT_STARTED],
                        moments[MOMENT_COMPLETED] - moments[MOMENT_STARTED]};
    memcpy(known->times, times, sizeof(times));
    device_tell(platform_device(),
                (struct memory_event){MEMORY_WRITTEN, known->times, .size = sizeof(times)});
    known->times = NULL;
}

bool family_capture_times(struct family *family, uint64_t number, uint64_t *times)
{
    struct known_event *known = lock_event(family, number);
    bool is_valid = known && known->references > 0;
    if (is_valid) {
        known->times = times;
        write_times(known);
    }
    return unlock_event(family, known) && is_valid;
}

void family_note_end(struct family *family, uint64_t number)
{
    struct known_event *known = lock_event(family, number);
    if (known) {
        known->has_ended = true;
        write_times(known);
    }
    unlock_event(family, known);
}
