/* The debugger of one process: its breakpoints, and the stop that the user is looking at.
 *
 * A thread of its own answers the launcher's requests, with the lock held. A launch that stops
 * waits on `resumed`, so that thread can read all of its state. */
#pragma once

#include "device/debug/run.h"

#include <jansson.h>
#include <pthread.h>

struct breakpoint {
    struct breakpoint *next;
    struct arena arena;
    unsigned number;
    const char *text, *condition; /* the second may be NULL */
    struct place place;
    bool is_of_editor;
};

/* A launch that runs at full speed. */
struct fast_launch {
    struct fast_launch *next;
    struct launch *launch;
    uint64_t commands_begun; /* by all queues, before it; UINT64_MAX if it cannot be repeated */
    bool is_interrupted;
};

/* What an editor may ask for the parts of. */
struct handle {
    uint32_t item, frame;
    const char *expression; /* NULL for all variables */
    bool by_lane;
};

struct session {
    pthread_mutex_t lock;
    pthread_cond_t resumed;
    pid_t process; /* that has tried to reach the launcher */
    int link;
    _Atomic bool is_attached, wants_pause;

    struct breakpoint *breakpoints; /* in the order of their numbers */
    unsigned last_number;
    _Atomic uint64_t generation; /* grows when they change */

    struct fast_launch *fast_launches;
    unsigned slow_launches;
    bool steps_into_launch;

    /* The stop. Outside a launch `run` is NULL, or has no work-group. */
    bool is_stopped;
    uint64_t resumptions;
    struct debug_run *run;
    struct focus focus;
    uint32_t frame;                    /* 0 is the innermost call */
    const struct ir_line *next_listed; /* may be NULL */
    struct arena handles;              /* lasts until it resumes */
    LIST(struct handle) references;
};

extern struct session session;

/* session.c. These take the lock themselves. */

/* Before each launch. Reaches the launcher and waits for the user, if it is the first. */
void session_meet(struct debug_run *run);
/* Binds the breakpoints as they are now. */
void session_bind(struct debug_run *run);
/* Returns when the user goes on. */
void session_stop(struct debug_run *run, const struct halt *halt);

/* These need the lock. */
void session_resume(void);
void session_pause(void);
void session_detach(void);
struct breakpoint *add_breakpoint(struct inquiry *inquiry, const char *text, const char *file,
                                  uint32_t line, const char *condition);
void remove_breakpoint(struct breakpoint *breakpoint);
bool fast_launch_can_repeat(const struct fast_launch *fast);

/* The group of the focus. It refuses if there is none. */
struct live_group *group_in_focus(struct inquiry *inquiry);
struct viewpoint view_in_frame(struct inquiry *inquiry, uint32_t item, uint32_t frame);

/* commands.c */

struct outcome {
    bool resumes;
    bool lasts; /* the command is for later processes too */
};

struct outcome run_command(struct inquiry *inquiry, FILE *out, const char *line);
bool is_command_word(const char *word);
/* Adds each word that could follow the line's last whole word to the array. */
void complete_command(const char *line, json_t *words);

/* describe.c */

/* An entry of the divergence table, or the part of one that is in one state. */
struct listed_entry {
    struct item_set items;
    uint32_t first;
    const char *state;
};

typedef LIST(struct listed_entry) entry_list;

entry_list list_entries(struct inquiry *inquiry, const struct live_group *group);
void write_source_line(FILE *out, const struct ir_line *line);
void write_position(struct inquiry *inquiry, FILE *out);
void write_frame(struct inquiry *inquiry, FILE *out, uint32_t frame);
void write_variables(struct inquiry *inquiry, FILE *out, bool only_arguments);
void write_across(struct inquiry *inquiry, FILE *out, const struct viewpoint *own,
                  struct item_set items, const char *title, const char *expression, char form);
void write_divergence(struct inquiry *inquiry, FILE *out);
void write_barriers(struct inquiry *inquiry, FILE *out);

/* requests.c */

/* The thread that answers requests, until the link closes. */
void *serve_requests(void *unused);
void send_stopped(const struct halt *halt, bool is_first);
