/* Fuzzes the reader of build and link options. Clang must never be given a word that it could take
 * for a file. */
#include "compiler/base/build_options.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    char *text = strndup((const char *)data, size);
    struct build_options options;
    check_link_options(&arena, text);
    if (!read_build_options(&arena, text, size % 2, &options))
        LIST_EACH (argument, options.arguments)
            if (**argument != '-' || !(*argument)[1])
                abort();
    free(text);
    arena_free(&arena);
    return 0;
}
