/* Memory that the host must leave alone: the source or the destination of a copy that it has not
 * waited for, and what it has unmapped. A hash shows whether it wrote there. A read cannot be seen,
 * so a destination holds garbage until the wait, and only then gets its bytes. */
#include "icd/runtime/commands/followed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <xxhash.h>

enum { GARBAGE = 0xa5 };

struct loan {
    struct span span; /* first */
    struct use use;
    struct command_name by;
    uint64_t hash;
    uint64_t looks; /* by commands that only read it */
    char *held;     /* the bytes for a destination */
    bool has_ended;
    LIST_ENTRY(loan) awaiting; /* its command has ended, and the host has yet to wait */
    struct loan *next;         /* among those found */
};

static struct span *loans;
static LIST_HEAD(, loan) awaiting = LIST_HEAD_INITIALIZER(awaiting);

/* The host may have freed the memory, so the kernel does the reading. */
static uint64_t hash_rows(struct rows rows)
{
    static char piece[1 << 16];
    uint64_t hash = 0;
    for (size_t row = 0; row < rows_count(rows); row++)
        for (size_t done = 0, size; done < rows.bytes; done += size) {
            size = rows.bytes - done < sizeof(piece) ? rows.bytes - done : sizeof(piece);
            if (process_vm_readv(getpid(), &(struct iovec){piece, size}, 1,
                                 &(struct iovec){rows_at(rows, row) + done, size}, 1,
                                 0) != (ssize_t)size)
                return 0;
            hash = XXH3_64bits_withSeed(piece, size, hash);
        }
    return hash;
}

/* A destination's bytes are yet to come, and nothing else may see its garbage. */
static bool clashes(const struct span *span, const void *use)
{
    return ((const struct loan *)span)->held || ((const struct use *)use)->writes;
}

static bool is_alike(const struct span *span, const void *data)
{
    const struct use *one = &((const struct loan *)span)->use, *other = data;
    return one->is_unmapped == other->is_unmapped &&
           !memcmp(&one->rows, &other->rows, sizeof(one->rows));
}

/* Memory that is lent again and again has one loan, which lasts until its last command. */
static bool extend_loan(const struct followed_command *followed, const struct use *use)
{
    struct loan *loan =
        (struct loan *)spans_overlapping(loans, rows_span(use->rows), is_alike, use);
    if (!loan)
        return false;
    if (loan->has_ended)
        LIST_REMOVE(loan, awaiting);
    loan->has_ended = false;
    loan->by = followed->name;
    return true;
}

void lend(struct followed_command *followed, struct command *command, const struct use *use)
{
    struct rows rows = use->rows;
    if (spans_overlapping(loans, rows_span(rows), clashes, use) || extend_loan(followed, use))
        return;
    struct loan *loan = malloc(sizeof(*loan));
    char *held = use->writes ? malloc(rows.bytes * rows_count(rows)) : NULL;
    if (!loan || (use->writes && !held) || (!use->writes && !(loan->hash = hash_rows(rows)))) {
        say_unfollowed("the host's memory cannot be watched while a command uses it");
        free(loan);
        free(held);
        return;
    }
    if (held) {
        command->detour = held; /* if the command fails, the old bytes come back */
        for (size_t row = 0; row < rows_count(rows); row++) {
            memcpy(held + row * rows.bytes, rows_at(rows, row), rows.bytes);
            memset(rows_at(rows, row), GARBAGE, rows.bytes);
        }
        loan->hash = hash_rows(rows);
    }
    *loan = (struct loan){rows_span(rows), *use, followed->name, loan->hash, .held = held};
    spans_add(&loans, &loan->span);
}

static void report_change(const struct loan *loan, const struct command_name *finder)
{
    const char *what = loan->use.is_unmapped ? "wrote through a pointer after its unmap"
                       : loan->held ? "changed or freed the destination of a read before it waited"
                                    : "changed or freed the source of a write before it waited";
    struct report report = {.kind = "data race", .occasion.test = loan->by.test};
    report.site =
        XXH3_64bits_withSeed(loan->by.call, strlen(loan->by.call), XXH3_64bits(what, strlen(what)));
    report_summary(&report, "the host %s", what);
    report_note(&report, NULL, "%zu bytes were handed to %s",
                loan->use.rows.bytes * rows_count(loan->use.rows),
                report_command(&report, &loan->by));
    if (finder)
        report_note(&report, NULL, "they had changed when %s began",
                    report_command(&report, finder));
    if (!loan->use.is_unmapped)
        report_note(&report, NULL, "wait for the command first, or make it blocking");
    report_send(&report);
}

static void end_loan(struct loan *loan)
{
    spans_remove(&loans, &loan->span);
    if (loan->has_ended)
        LIST_REMOVE(loan, awaiting);
    free(loan->held);
    free(loan);
}

/* A destination that has changed may be someone else's by now, and does not get its bytes. */
static void settle(struct loan *loan, const struct command_name *finder)
{
    struct rows rows = loan->use.rows;
    if (hash_rows(rows) != loan->hash)
        report_change(loan, finder);
    else
        for (size_t row = 0; loan->held && row < rows_count(rows); row++)
            memcpy(rows_at(rows, row), loan->held + row * rows.bytes, rows.bytes);
    end_loan(loan);
}

static bool collect(const struct span *span, const void *first)
{
    struct loan *loan = (struct loan *)span, **list = (struct loan **)first;
    loan->next = *list;
    *list = loan;
    return false;
}

static struct loan *loans_in(struct span span)
{
    struct loan *first = NULL;
    spans_overlapping(loans, span, collect, &first);
    return first;
}

/* Readers look at what was unmapped less and less often, since each look takes all of it. */
static void meet_unmapped(struct loan *loan, const struct followed_command *command,
                          const struct use *use)
{
    loan->looks++;
    bool looks =
        use->reads && (use->writes || use->is_mapped || !(loan->looks & (loan->looks - 1)));
    bool has_changed = looks && hash_rows(loan->use.rows) != loan->hash;
    if (has_changed)
        report_change(loan, &command->name);
    if (has_changed || use->writes || use->is_mapped)
        end_loan(loan);
}

void lent_before_use(const struct followed_command *command, const struct pending_use *use)
{
    for (struct loan *loan = loans_in(use->span), *next; loan; loan = next) {
        next = loan->next;
        if (loan->by.number >= command->name.number)
            continue;
        if (loan->use.is_unmapped)
            meet_unmapped(loan, command, &use->use);
        else if (loan->held ? loan->has_ended : use->use.writes)
            settle(loan, &command->name);
    }
}

void lent_after_end(const struct followed_command *command)
{
    for (size_t i = 0; i < command->use_count; i++)
        for (struct loan *loan = command->uses[i].use.is_lent ? loans_in(command->uses[i].span)
                                                              : NULL;
             loan; loan = loan->next)
            if (loan->by.number == command->name.number) {
                loan->has_ended = true;
                LIST_INSERT_HEAD(&awaiting, loan, awaiting);
            }
}

void lent_after_wait(const struct knowledge *host_knows)
{
    for (struct loan *loan = LIST_FIRST(&awaiting), *next; loan; loan = next) {
        next = LIST_NEXT(loan, awaiting);
        if (knows_command(host_knows, loan->by.number))
            settle(loan, NULL);
    }
}

void lent_forget(struct span freed)
{
    for (struct loan *loan = loans_in(freed), *next; loan; loan = next) {
        next = loan->next;
        if (loan->use.is_unmapped)
            end_loan(loan);
    }
}
