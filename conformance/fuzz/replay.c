/* Fuzzes the reader of --replay. What it accepts names a kernel, and is in order. */
#include "device/options/replay.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct arena arena = {0};
    struct replay replay = {0};
    if (replay_parse(&arena, text, &replay)) {
        if (!replay.kernel)
            abort();
        for (size_t i = 1; i < replay.count; i++)
            if (compare_departures(&replay.departures[i - 1], &replay.departures[i]) > 0)
                abort();
    }
    arena_free(&arena);
    free(text);
    return 0;
}
