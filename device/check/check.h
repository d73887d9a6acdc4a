/* What the checkers of one launch share: the objects that it can reach, the objects that the access
 * in hand is meant for, and the findings so far.
 *
 * A checked launch runs on one core. So nothing here needs a lock, the order in which observers are
 * told of atomics is the order in which they happen, and a run repeats exactly. */
#pragma once

#include "compiler/base/map.h"
#include "device/engines/observer.h"
#include "device/report/report.h"

struct image_view;

/* A buffer, an image, a shared allocation, a local or by-value argument, or a variable. */
struct checked_object {
    const char *kind;    /* "buffer", "local variable" and so on */
    const char *name;    /* may be NULL */
    enum ir_space space; /* private, local, or else global */
    uint64_t start;      /* an address if it is global, else an offset in that memory */
    uint64_t size;
    unsigned flags;      /* enum memory_flag */
    const char *made_by; /* for want of a name; may be NULL */
    uint32_t origin;     /* that stands for it */
    bool is_memory;      /* other commands can reach it */
    bool is_ours;        /* it serves a built-in, and the user has never seen it */
    bool overlaps;       /* another object, as a sub-buffer may */
    /* Of an image's pixels, and of the description that its parameter points at. */
    const struct image_view *view;
    struct checked_object *pixels; /* of that description */

    /* The checkers' own. */
    struct region *region; /* whose history it shares; see races.c */
    uint8_t *written_bits; /* of a global object; NULL if all of it has been written */
};

/* Where a value came from, taken as a pointer. */
enum {
    ORIGIN_NONE,
    ORIGIN_SEVERAL, /* of an op: it is known only at run time; of a value: it is a mixture */
    FIRST_OBJECT,   /* and up: a place in the list of objects */
};

/* The lanes of an access that are meant for one object. */
struct accessed {
    struct checked_object *object; /* NULL if their pointers are of none */
    uint64_t lanes;
    uint64_t valid;       /* those that lie inside it, and that no checker has refused */
    uint64_t offset_bits; /* all their offsets, ored */
};

struct accessed_objects {
    struct accessed items[IR_MAX_WIDTH];
    uint32_t count;
    uint64_t offsets[IR_MAX_WIDTH]; /* by lane, from the start of its object */
};

#define EACH_ACCESSED(target, check)                       \
    for (struct accessed *target = (check)->targets.items; \
         target < (check)->targets.items + (check)->targets.count; target++)

struct check {
    const struct launch_request *request;
    const struct ir_module *module;
    unsigned wanted; /* the bits of --check */
    const struct slots *slots;
    struct arena *arena;
    uint32_t items; /* in a whole work-group */

    LIST(struct checked_object *) objects;
    uint32_t named_objects; /* those before the ones that were found by their address */
    uint32_t *parameter_origins, *variable_origins;
    struct span *host_runs;
    struct map found_objects;
    struct checked_object *last_found;

    uint32_t *origins;               /* by op id */
    bool *is_async;                  /* by op id: it is an access of an async copy */
    struct accessed_objects targets; /* from the `access` hook to `after_op` */

    struct map findings;
    struct finding *first_finding, **next_finding;
    /* Called before findings are sent, for those that the race checker has held back. */
    void (*settle)(void *settled);
    void *settled;
    uint64_t findings_since; /* when the oldest that has not been sent was made, or 0 */
};

/* The first of the checkers, which makes the struct check and finds the targets. */
extern const struct observer origins_observer;
extern const struct observer footprint_observer, bounds_checker, race_checker,
    uninitialized_checker;
extern const struct observer barrier_checker, argument_checker, async_copy_checker, number_checker,
    reservation_checker;

/* For a checker's begin_launch. */
struct check *check_of(const struct observed_launch *launch);

static inline bool is_note(const struct ir_op *op, enum ir_note note)
{
    return op->code == IR_NOTE && op->immediate == note;
}

static inline const uint64_t *operand_values(const struct step *step, unsigned index)
{
    return values_of(&step->values, step->op->operands[index]);
}

static inline unsigned first_lane(uint64_t lanes)
{
    return (unsigned)__builtin_ctzll(lanes);
}

/* The op that sent a signal. One that was held goes out while another op is in hand, but its lanes
 * still stand after their own. */
static inline const struct ir_op *signalling_op(const struct ir_module *module,
                                                const struct group_place *group,
                                                const struct core_event *signal)
{
    uint32_t item = signal->lanes.base + first_lane(signal->lanes.mask);
    return module->ops[table_find(&group->scheduler->table, item) - 1];
}

/* The events of an IR_NOTE_COPY_WAIT, as far as they lie inside their variable. */
struct bytes events_awaited(struct check *check, const struct step *step, unsigned lane);

/* reachable.c */

void list_objects(struct check *check);

/* NULL for ORIGIN_NONE and ORIGIN_SEVERAL. */
static inline struct checked_object *object_from(const struct check *check, uint32_t origin)
{
    return origin < FIRST_OBJECT ? NULL : check->objects.items[origin - FIRST_OBJECT];
}

/* The object that every access through this pointer is meant for, or NULL if that is not known. */
static inline struct checked_object *fixed_object(const struct check *check,
                                                  const struct ir_op *pointer)
{
    return object_from(check, check->origins[pointer->id]);
}

static inline uint64_t object_address(const struct check *check, const struct group_place *group,
                                      uint32_t item, const struct checked_object *object)
{
    if (object->space == IR_PRIVATE)
        return (uintptr_t)group->private_memory + item * check->slots->private_stride +
               object->start;
    return object->start + (object->space == IR_LOCAL ? (uintptr_t)group->local_memory : 0);
}

/* The largest object that holds the address as that work-item sees it, or NULL. */
struct checked_object *object_at(struct check *check, const struct group_place *group,
                                 uint32_t item, uint64_t address);

/* findings.c */

/* A work-item of the launch. */
struct actor {
    uint64_t group; /* its linear index */
    uint32_t item;
};

static inline struct actor actor_of(const struct step *step, uint64_t lane)
{
    return (struct actor){step->group->index, step->lanes.base + (uint32_t)lane};
}

/* Faults that agree in all this share a report, even if their ops only have the same lines. */
struct fault_site {
    const char *kind;    /* of the report */
    const char *variety; /* a literal that tells faults of one kind apart */
    const struct ir_op *op;
    const struct ir_op *other;           /* may be NULL; the order of the two does not count */
    const struct checked_object *object; /* may be NULL */
    uint64_t cause;                      /* unless it is 0, it counts in place of the ops */
};

/* Counts a fault. The first time at a site it returns an empty report to fill in, else NULL. */
struct report *count_fault(struct check *check, struct fault_site site, uint64_t times);

/* Sends the reports. A launch that goes on for long does so now and then, since it may never end.
 */
void send_findings(struct check *check);
void send_overdue_findings(struct check *check);

/* A notice, once for each kernel and reason, that a limit has kept a check from being exact. */
void say_incomplete(const struct check *check, const char *reason);

/* Adds "ACTION by work-item 5 of work-group 2 (global ID 133)", at the op's line. */
void report_actor(struct report *report, const struct check *check, const struct ir_op *op,
                  struct actor actor, const char *action);
/* "buffer 'out'" */
const char *report_object(struct report *report, const struct checked_object *object);
/* "offset 256 of buffer 'out', which has 256 bytes". It also tells tools. */
const char *report_offset(struct report *report, const struct checked_object *object,
                          uint64_t offset);
/* "atomic write of 4 bytes" */
const char *report_access(struct report *report, const struct ir_op *op);
