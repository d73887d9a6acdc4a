/* The one form of all reports about kernels, and their one writer.
 *
 *     heddle: KIND in kernel NAME: SUMMARY
 *     FILE:LINE: a note with a location
 *        LINE | its source line
 *       a note without one
 *
 * Building a report cannot fail: when memory runs out, parts of it are left out. */
#pragma once

#include "device/base/item_set.h"
#include "device/base/request.h"

#include <stdio.h>

/* A report speaks of an address this close to 0 as an offset from a null pointer. */
enum { NEAR_NULL = 1 << 20 };

struct work_item_name {
    uint64_t local_id[3], group_id[3], global_id[3];
};

struct report_note {
    const struct ir_location *location; /* may be NULL */
    const char *text;
    struct report_note *next;
    const struct work_item_name *work_item; /* that the text speaks of, for tools; may be NULL */
    const char *values;                     /* of its variables on that line; may be NULL */
};

struct report {
    struct arena arena;
    const char *kind;   /* "deadlock" */
    const char *kernel; /* may be NULL */
    const char *summary;
    struct report_note *notes, *last_note;
    struct occasion occasion;
    const char *replay;      /* the schedule that shows it, for --replay; may be NULL */
    const char *suppression; /* the entry for it, if that is to be shown */
    bool has_cure;           /* a note says what to change */
    bool is_notice; /* of something that may be no fault: it does not count, or fail the program */

    /* Reports with the same site, unless it is 0, are written once in a process and then counted.
     * One that has nothing but its summary has that for its site. */
    uint64_t site;
    uint64_t count; /* of the times that it happened; 0 counts as 1 */

    /* For tools: the variable or argument that the summary speaks of, if any, and where in it. */
    const char *variable;
    int64_t offset;
    uint64_t size; /* 0 if there is no offset */
};

void report_summary(struct report *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void report_note(struct report *report, const struct ir_location *location, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Says which work-item the last note speaks of. */
void report_note_work_item(struct report *report, struct work_item_name name);

/* Writes it to the log in one piece, tells the launcher, and frees it. */
void report_send(struct report *report);

/* Until it is called with NULL, the reports of this thread go to `take` in place of the log. If
 * that returns true, the report is its own to send or to free. */
struct report_taker {
    bool (*take)(struct report_taker *taker, struct report *report);
};
void report_divert(struct report_taker *taker);

/* Whether a report with this site has been sent. */
bool report_site_is_known(uint64_t site);
/* Whether --next-error waits for one, even at such a site. */
bool report_is_awaited(void);
/* Sets that option, even if the others have been read. */
void report_await_in(const char *path);

/* Writes a line that closes the log: this text, or the JSON, which it frees. */
struct json_t;
void report_closing_line(const char *text, struct json_t *json);

/* Before the first report of the process: the options say where reports go, and in what form. */
struct options;
void report_log_open(const struct options *wanted);

/* The two forms of a report. Each ends with a newline. */
void report_write_text(FILE *out, struct report *report, bool coloured);
void report_write_json(FILE *out, struct report *report);
void report_add_occasion(struct json_t *object, const struct report *report);
/* Adds the report to a SARIF file, or with NULL starts the file afresh. Failure sets `errno`. */
bool sarif_add(const char *path, struct report *report);

struct suppression;
bool report_is_suppressed(struct report *report, const struct suppression *entries);
/* The entry that would suppress it. */
const char *report_suppression(struct report *report);

/* The test that pytest says is running, or NULL. Call it only on the program's own threads, which
 * may be changing the environment. The C library never frees the text. */
const char *running_test(void);
/* That of the report, or else the program's name. */
const char *report_test(const struct report *report);
/* Users' text, made harmless to a terminal. */
void report_write_words(FILE *out, const char *text);

/* Phrases for a report's text. They last until it is sent, and are never NULL. */
const char *report_phrase(struct report *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* "work-item 5", "work-items 0-15, 17-63 by 2" */
const char *report_items(struct report *report, const struct item_set *items);
const char *report_lanes(struct report *report, struct lanes lanes);
/* "7" or "(7, 2)", by the dimensions of the range */
const char *report_id(struct report *report, const struct range *range, const uint64_t id[3]);
/* "FILE:LINE" */
const char *report_place(struct report *report, const struct ir_location *location);

/* From the linear IDs of a work-group, and of a work-item in it. */
struct work_item_name report_work_item(const struct range *range, uint64_t group, uint64_t item);

/* The op's location, or else that of the nearest op of its block. May be NULL. */
const struct ir_location *location_near(const struct ir_op *op);
