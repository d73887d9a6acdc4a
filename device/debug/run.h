/* One launch under the debugger. It runs its debug variant on the interpreter and on one core, so
 * it repeats exactly, and going back in it is running it again up to an earlier time. */
#pragma once

#include "device/check/search/undo.h"
#include "device/debug/debug.h"
#include "device/debug/places.h"
#include "device/engines/observer.h"

/* A work-group that has started and not finished. */
struct live_group {
    struct live_group *next;
    struct debug_run *run;
    const struct group_place *place;
    uint8_t *records; /* by work-item */
    struct trail {
        uint32_t arrival, last; /* ids of the notes on its present line, plus 1 */
    } *trails;                  /* by work-item, and then by the depth of calls */
    struct printed *printed;    /* see prints.c */
};

/* A work-item of the launch. */
struct focus {
    uint64_t group;
    uint32_t item;
};

/* Where a run stops next, if no breakpoint comes first. */
struct goal {
    enum {
        GO_ON,
        GO_TO_ANY_LINE,
        GO_TO_LINE,     /* of the focus, with at most `depth` calls above it */
        GO_OUT_OF_CALL, /* of the focus, to fewer calls than that */
        GO_TO_TIME,     /* past everything else */
    } kind;
    struct focus focus;
    uint32_t depth;
    uint64_t time;
    const struct ir_op *own_line; /* a note that the focus stands just before; may be NULL */
};

/* Why a run would stop. */
struct halt {
    const char *reason; /* in the words of the Debug Adapter Protocol; NULL for no halt */
    char text[400];
    struct focus focus;
    uint64_t time;
};

/* Its bytes lie where they do again when the launch is repeated. */
struct watch {
    unsigned number;
    char text[80];
    struct symbol type, element;
    enum { IN_GLOBAL_MEMORY, IN_LOCAL_MEMORY, IN_PRIVATE_MEMORY, IN_RECORDS } area;
    uint64_t group, offset;
    bool is_known;
    uint8_t bytes[MOST_VALUE_BYTES];
};

/* A breakpoint, at one note. */
struct binding {
    struct binding *next;
    unsigned number;
    struct node *condition; /* may be NULL */
};

enum { MOST_WATCHES = 8 };

struct debug_run {
    struct report_taker taker;
    struct inquiry inquiry; /* of the kernel's thread; its arena lasts as long as the run */
    struct symbols symbols;
    struct launch *launch; /* NULL unless it is running */
    size_t print_bytes;    /* of its printer, while that is not silenced */
    struct check *check;   /* NULL without checkers */
    struct live_group *groups;
    struct {
        const struct live_group *group;
        const struct ir_op *op;
        struct lanes lanes;
    } in_hand;

    /* Time counts the steps that the debugger sees. */
    uint64_t time, furthest;
    uint64_t deadline; /* on the host's clock, or 0 */
    struct goal goal;
    bool has_failed; /* and that has been reported */

    /* Going back takes two passes: one looks for the last halt before a time, one goes there. */
    struct undo undo;
    bool can_repeat, must_repeat, is_looking_back;
    uint64_t look_until;
    struct halt first_line, earlier;
    uint64_t findings, most_findings; /* sent by the checkers: in this pass, and in any */

    uint64_t generation;       /* of the breakpoints that are bound */
    struct binding **bindings; /* by op id */
    bool has_bindings;
    struct watch watches[MOST_WATCHES];
    unsigned watch_count;
    struct prints *prints; /* NULL if no --print is for this kernel */

    struct held_reports *held; /* whose values are all that this run is for; or NULL */
};

extern const struct observer debug_observer;

/* observer.c */

struct live_group *find_group(const struct debug_run *run, uint64_t index);
/* The op that a work-item stands at. NULL once it has returned. */
const struct ir_op *position_of(const struct live_group *group, uint32_t item);
/* In its innermost call. The location is NULL once it has returned. */
struct viewpoint view_of(const struct live_group *group, uint32_t item);
/* Ends the present pass in silence. */
void abandon_pass(struct debug_run *run);

/* halts.c */

struct focus focus_on(const struct debug_run *run, uint64_t lanes);
/* Its lane, if it is in hand. */
uint64_t lane_of(const struct debug_run *run, struct focus focus);
void stop_here(struct debug_run *run, const struct halt *halt);
/* Stops with the first of the lanes in focus. A pass that looks back only remembers it. */
void halt_for(struct debug_run *run, const char *reason, uint64_t lanes, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* `arrived` are the lanes in hand that have just come to a line. */
void consider_halting(struct debug_run *run, uint64_t arrived);

/* watches.c */

/* After a write by the lanes in hand. `addresses` is NULL for one to their records. */
void look_at_watches(struct debug_run *run, const uint64_t *addresses);
void add_watch(struct inquiry *inquiry, struct debug_run *run, const struct viewpoint *view,
               const char *text, unsigned number);

/* reports.c */

bool take_report_in_run(struct report_taker *taker, struct report *report);
/* Gives the notes of a trap, an overrun or a hang the values on their lines. */
bool wants_values(const struct report *report);
void add_values(struct debug_run *run, struct report *report);

/* prints.c */

/* Whether every --print is well formed. If not, the inquiry has the reason. */
bool check_prints(struct inquiry *inquiry, const struct options *options);
void bind_prints(struct debug_run *run, const struct options *options);
void take_prints(struct live_group *group, const struct ir_op *note, struct lanes lanes,
                 bool is_new);
void write_prints(struct live_group *group);

/* launch.c */

/* Runs the launch once, from its start. It has a debug variant, and the debugger's observer. */
enum launch_result run_pass(struct debug_run *run, struct launch launch,
                            const struct launch_runner *runner);

/* second_look.c */

bool take_values_for_held(struct debug_run *run, struct report *report);
