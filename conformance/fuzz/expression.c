/* Fuzzes the debugger's parser of expressions. It must give a tree, or a reason. */
#include "device/debug/values.h"

#include <stdlib.h>
#include <string.h>

static void parse(struct inquiry *inquiry, void *text)
{
    if (!parse_whole(inquiry, &inquiry->words.arena, text))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct inquiry inquiry = {0};
    if (!attempt(&inquiry, parse, text) && !*inquiry.reason)
        abort();
    arena_free(&inquiry.words.arena);
    free(text);
    return 0;
}
