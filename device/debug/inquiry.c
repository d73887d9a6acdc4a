/* A question that cannot be answered ends with its reason, and harms nothing. */
#include "device/debug/values.h"

#include <stdlib.h>

void turn_down(struct inquiry *inquiry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(inquiry->reason, sizeof(inquiry->reason), format, arguments);
    va_end(arguments);
    longjmp(*inquiry->words.arena.escape, 1);
}

bool attempt(struct inquiry *inquiry, void (*work)(struct inquiry *inquiry, void *subject),
             void *subject)
{
    jmp_buf escape, *outer = inquiry->words.arena.escape;
    inquiry->words.arena.escape = &escape;
    *inquiry->reason = '\0';
    if (setjmp(escape)) {
        inquiry->words.arena.escape = outer;
        if (!*inquiry->reason)
            snprintf(inquiry->reason, sizeof(inquiry->reason), "out of memory");
        return false;
    }
    work(inquiry, subject);
    inquiry->words.arena.escape = outer;
    *inquiry->reason = '\0';
    return true;
}

struct writing {
    text_writer *write;
    void *subject;
    FILE *out;
    char *text;
    const char *copy;
};

static void write_and_copy(struct inquiry *inquiry, void *subject)
{
    struct writing *writing = subject;
    writing->write(inquiry, writing->out, writing->subject);
    if (fflush(writing->out))
        arena_run_out(&inquiry->words.arena);
    writing->copy = arena_string(&inquiry->words.arena, writing->text);
}

const char *attempt_text(struct inquiry *inquiry, text_writer *write, void *subject)
{
    size_t size;
    struct writing writing = {write, .subject = subject};
    if (!(writing.out = open_memstream(&writing.text, &size))) {
        snprintf(inquiry->reason, sizeof(inquiry->reason), "out of memory");
        return NULL;
    }
    attempt(inquiry, write_and_copy, &writing);
    fclose(writing.out);
    free(writing.text);
    return writing.copy;
}
