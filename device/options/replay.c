/* Reads and writes the text of --replay. */
#include "device/options/replay.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEPARTURES = 1 << 16 };

int compare_departures(const void *left, const void *right)
{
    const struct departure *a = left, *b = right;
    uint64_t first[] = {a->at.item, a->at.pause, a->at.visit, a->lag != 0};
    uint64_t second[] = {b->at.item, b->at.pause, b->at.visit, b->lag != 0};
    for (unsigned i = 0; i < COUNT_OF(first); i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

/* The mark, and then a number. */
static bool take(const char **text, char mark, uint64_t most, uint64_t *number)
{
    if (**text != mark || !isdigit((unsigned char)(*text)[1]))
        return false;
    errno = 0;
    *number = strtoull(*text + 1, (char **)text, 10);
    return !errno && *number <= most;
}

/* Counts them, and stores them if the replay has room. */
static bool read_departures(const char *text, struct replay *replay)
{
    replay->count = 0;
    for (uint32_t rank = 1; *text;) {
        char kind = *text;
        uint64_t first, last, pause, visit, lag = 0;
        if ((kind != 'h' && kind != 's') || !take(&text, kind, INT64_MAX, &first))
            return false;
        last = first;
        if ((*text == '-' && !take(&text, '-', INT64_MAX, &last)) ||
            last - first >= MOST_DEPARTURES - replay->count ||
            !take(&text, '.', UINT32_MAX, &pause) || !take(&text, '.', UINT32_MAX, &visit) ||
            (kind == 's' && (!take(&text, '.', UINT32_MAX, &lag) || !lag)))
            return false;
        for (uint64_t item = first; item <= last; item++, replay->count++)
            if (replay->departures)
                replay->departures[replay->count] =
                    (struct departure){{item, pause, visit}, lag, rank};
        if (*text && ((*text != ',' && *text != '+') || !text[1]))
            return false;
        rank += *text == ',';
        text += *text != 0;
    }
    return true;
}

bool replay_parse(struct arena *arena, const char *text, struct replay *replay)
{
    size_t length = strcspn(text, ":");
    char *kernel = arena_array(arena, length + 1, 1);
    if (!kernel || !length)
        return false;
    *replay = (struct replay){.kernel = memcpy(kernel, text, length)};
    text += length;
    if (!take(&text, ':', UINT64_MAX, &replay->launch) || *text++ != ':')
        return false;
    if ((replay->is_random = *text == 'r'))
        return take(&text, 'r', UINT64_MAX, &replay->seed) && !*text;
    if (!read_departures(text, replay) ||
        !(replay->departures = ARENA_NEW(arena, struct departure, replay->count + 1)))
        return false;
    read_departures(text, replay);
    qsort(replay->departures, replay->count, sizeof(struct departure), compare_departures);
    return true;
}

size_t run_of_holds(const struct departure *first, size_t count)
{
    size_t run = 1;
    while (run < count && !first->lag && !first[run].lag && first[run].rank == first->rank &&
           first[run].at.item == first->at.item + run && first[run].at.pause == first->at.pause &&
           first[run].at.visit == first->at.visit)
        run++;
    return run;
}

void replay_print(FILE *out, const struct replay *replay)
{
    fprintf(out, "%s:%" PRIu64 ":", replay->kernel, replay->launch);
    if (replay->is_random) {
        fprintf(out, "r%" PRIu64, replay->seed);
        return;
    }
    for (size_t i = 0, run; i < replay->count; i += run) {
        const struct departure *own = &replay->departures[i];
        run = run_of_holds(own, replay->count - i);
        if (i)
            fputc(!own->lag && !own[-1].lag && own[-1].rank == own->rank ? '+' : ',', out);
        fprintf(out, "%c%" PRIu64, own->lag ? 's' : 'h', own->at.item);
        if (run > 1)
            fprintf(out, "-%" PRIu64, own->at.item + run - 1);
        fprintf(out, ".%u.%u", own->at.pause, own->at.visit);
        if (own->lag)
            fprintf(out, ".%u", own->lag);
    }
}
