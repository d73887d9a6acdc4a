/* Happens-before, among the work-items of a launch.
 *
 * A work-item's clock ticks when it releases, and a work-group barrier sets all to the latest. An
 * access is named by its agent and the time. It happens before what its own work-item does later,
 * before what its work-group does after a work-group barrier, and before what a work-item does that
 * has come to know of it through other barriers or atomics. Local and global memory are ordered
 * apart, since a fence may name only one. */
#pragma once

#include "device/check/check.h"
#include "device/check/knowledge.h"

enum domain { DOMAIN_LOCAL, DOMAIN_GLOBAL, DOMAIN_COUNT };

/* The scopes within which work-items can synchronise, narrowest first. */
enum level { LEVEL_SUB_GROUP, LEVEL_GROUP, LEVEL_DEVICE, LEVEL_COUNT };

/* Under weak memory each write keeps what was released through it, in one of these for each level.
 */
struct release {
    uint64_t within; /* which sub-group or work-group it is for; 0 while it is empty */
    struct knowledge *order[DOMAIN_COUNT], *view[DOMAIN_COUNT];
};

#define WITHIN_SEVERAL UINT64_MAX

/* The release at that level, for the step's work-items to take from, or NULL; and to add to. */
struct release *release_to_acquire(struct release *releases, enum level level,
                                   const struct step *step);
struct release *release_to_add_to(struct release *releases, enum level level,
                                  const struct step *step);

struct order {
    struct check *check;
    unsigned item_bits; /* an agent is a work-group's index, then these bits of a linear local ID */
    unsigned domains;   /* a bit for each in which the launch could race */
    struct knowledge_store stores[DOMAIN_COUNT];

    /* What the kernel can do. */
    bool *is_used;             /* by op id */
    const bool *is_poll;       /* by op id */
    bool has_flags;            /* atomics or polls; without any, a volatile access is a plain one */
    bool has_volatiles;        /* that are no polls */
    bool has_partial_barriers; /* that are not for the whole work-group, or are split */
    bool has_acquires;         /* by atomics or fences; without any, releases mean nothing */
    bool has_relaxed_reads, has_fences;
    unsigned levels; /* a bit for each that some atomic or fence has */

    /* If weak memory has carried out the access in hand, the releases of the write that it read,
     * and of the one that it made. */
    struct release *read, *written;
    const struct ir_op *stale_source; /* that made the former, unless it is the newest */
};

/* One work-group's side of a domain. The arrays are by work-item, and hold what they point at. */
struct outlook {
    uint64_t
        barrier_time; /* all that the work-group did before it is known to all its work-items */
    struct knowledge **known;
    bool knows_any;
    /* Relaxed writes pass on what the last release fence has `fenced`. Relaxed reads collect what
     * they have `seen` for the next acquire fence. */
    struct knowledge **fenced[LEVEL_COUNT], **seen[LEVEL_COUNT];
};

struct group_order {
    struct order *launch;
    const struct group_place *place;
    uint64_t first_agent;
    uint64_t now;    /* the time of the last work-group barrier */
    uint32_t *ticks; /* by work-item, since then; may be NULL */
    uint32_t most_ticks;
    struct outlook outlooks[DOMAIN_COUNT];
    struct item_set only_polled; /* since their last release */
    unsigned barrier_domains;    /* that the open phase of the work-group's barrier fences */
    const struct ir_op *barrier_call;

    /* What waits in barriers and atomic objects. It ends with the work-group. */
    struct arena arena;
    struct map barriers, objects;
    LIST(struct deposit) deposits;
};

void order_begin_launch(struct order *order, struct check *check, unsigned domains);
/* `group` is zeroed, or has served another work-group of the launch. */
void order_begin_group(struct order *order, struct group_order *group,
                       const struct group_place *place);
void order_end_group(struct group_order *group);

/* Whether an access by another work-item happens before what `item` does now. */
static inline bool is_ordered(const struct group_order *group, enum domain domain, uint32_t item,
                              uint64_t agent, uint64_t time)
{
    const struct outlook *outlook = &group->outlooks[domain];
    if (time < outlook->barrier_time &&
        (agent ^ group->first_agent) >> group->launch->item_bits == 0)
        return true;
    return outlook->knows_any &&
           knows(&group->launch->stores[domain], outlook->known[item], agent, time);
}

static inline const char *fence_flag_name(enum domain domain)
{
    return domain == DOMAIN_LOCAL ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
}

/* The domains that the flags of a fence or barrier name. */
unsigned named_domains(const struct ir_op *op);
unsigned fenced_domains(const struct order *order, const struct ir_op *op);
/* -1 for a work-item's own scope. */
int level_of(const struct ir_op *op);
bool is_fence(const struct ir_op *op);
/* Plain or atomic: it writes, and does not read. */
bool is_store(const struct ir_op *op);
/* A volatile access or an atomic of OpenCL 1.x. It acquires at device scope, and releases what a
 * fence or a barrier before it has fenced. */
bool has_no_order(const struct ir_op *op);
bool has_acquire_order(const struct ir_op *op);
bool has_sequential_order(const struct ir_op *op);
bool op_acquires(const struct order *order, const struct ir_op *op);
bool op_releases(const struct ir_op *op);
/* Of a lane that wrote: false if its update left the object as it was. A store always counts. */
bool write_alters(const struct step *step, unsigned lane);

/* Whether another launch could order itself before this one's accesses, by atomics. */
bool may_acquire(const struct ir_module *module);

/* order_barriers.c */
void order_hear(struct group_order *group, const struct core_event *event);

/* order_atomics.c */

/* Whether order_access or order_fence has anything to do for this op. */
bool order_cares_for(const struct order *order, const struct ir_op *op);
/* An atomic or volatile access has been carried out for `lane`. `published` is where the launch
 * keeps what was released through that address, if it is global. */
void order_access(struct group_order *group, const struct step *step, unsigned lane, bool wrote,
                  struct knowledge **published);
void order_begin_accesses(struct group_order *group, const struct step *step);
void order_end_accesses(struct group_order *group);
/* The halves of a fence, or of a barrier that is one too. */
void order_acquire_fence(struct group_order *group, const struct ir_op *op, struct lanes lanes);
void order_release_fence(struct group_order *group, const struct ir_op *op, struct lanes lanes);

/* For those two files. */

struct deposit {
    enum domain domain;
    struct knowledge **holders;
    uint32_t count;
};

#define EACH_DOMAIN(domain, domains) EACH_LANE (domain, domains)

/* Places for knowledge, which is let go when the work-group ends. */
struct knowledge **new_deposit(struct group_order *group, enum domain domain, uint32_t count);

void item_learns(struct group_order *group, enum domain domain, uint32_t item,
                 struct knowledge *from);
/* Adds all that the lanes know to `*into`. With `and_did`, also all that they have done; their
 * clocks must then tick before they do more. */
void lanes_tell(struct group_order *group, enum domain domain, struct lanes lanes, bool and_did,
                struct knowledge **into);
void lanes_tick(struct group_order *group, struct lanes lanes);
