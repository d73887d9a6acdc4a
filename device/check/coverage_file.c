/* Counts are written whenever something is reached for the first time, so that a process which is
 * killed loses only repeats, and again when the process ends. */
#include "device/check/coverage_file.h"

#include "compiler/base/map.h"
#include "device/model/output_file.h"
#include "device/options/options.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

struct tally {
    struct covered place; /* its count is what has not been written; its line is not kept */
    uint32_t number;
    bool was_reached;
};

struct source {
    const char *path;
    struct map tallies_by_place;
    LIST(struct tally *) tallies;
    bool has_news, has_counts;
};

static struct coverage {
    pthread_mutex_t lock;
    struct arena arena;
    const struct options *options;
    struct map sources_by_text;
    LIST(struct source *) sources;
} coverage = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void fail_to_write(const char *path)
{
    output_file_fail(&(struct output_file){"coverage not written", .path = path});
}

/* The lines of one file lie together in a module, in their order. */
struct lines {
    struct ir_line *const *first, *const *end;
};

static bool follows(const struct ir_line *before, const struct ir_line *line)
{
    return before->number < line->number && !strcmp(before->file, line->file);
}

/* What follows the last brace holds no code, and PyOpenCL puts something new there each time. */
static uint64_t hash_code(struct lines lines)
{
    uint64_t hash = XXH3_64bits((*lines.first)->file, strlen((*lines.first)->file)), of_code = hash;
    for (struct ir_line *const *line = lines.first; line < lines.end; line++) {
        hash = XXH3_64bits_withSeed((*line)->text, strlen((*line)->text), hash + (*line)->number);
        of_code = strchr((*line)->text, '}') ? hash : of_code;
    }
    return of_code;
}

/* A text that is no file is saved beside the coverage, for genhtml to show. */
static const char *save_text(struct lines lines, uint64_t hash)
{
    const char *folder = arena_format(&coverage.arena, "%s.sources", coverage.options->coverage);
    const char *path = arena_format(&coverage.arena, "%s/%016" PRIx64 ".cl", folder, hash);
    mkdir(folder, 0777);
    FILE *file = fopen(path, "wxe");
    if (!file && access(path, F_OK) != 0)
        fail_to_write(path);
    if (!file)
        return path;
    uint32_t number = 1;
    for (struct ir_line *const *line = lines.first; line < lines.end; line++, number++) {
        for (; number < (*line)->number; number++)
            fputc('\n', file);
        fprintf(file, "%s\n", (*line)->text);
    }
    if (fclose(file))
        fail_to_write(path);
    return path;
}

static struct source *source_of(struct lines lines)
{
    struct map_key key = {hash_code(lines), 0};
    struct source *source = map_find(&coverage.sources_by_text, key);
    if (source)
        return source;
    char path[PATH_MAX];
    bool is_file = realpath((*lines.first)->file, path) && !strpbrk(path, "\r\n");
    source = ARENA_NEW(&coverage.arena, struct source, 1);
    source->path = is_file ? arena_string(&coverage.arena, path) : save_text(lines, key.first);
    LIST_PUSH(&coverage.arena, coverage.sources, source);
    map_insert(&coverage.arena, &coverage.sources_by_text, key, source);
    return source;
}

static void add_count(struct source *source, struct covered item)
{
    struct map_key key = {item.line->number, (uint64_t)item.branch << 32 | item.arm};
    struct tally *tally = map_find(&source->tallies_by_place, key);
    if (!tally) {
        tally = ARENA_NEW(&coverage.arena, struct tally, 1);
        *tally = (struct tally){{NULL, item.branch, item.arm, 0}, .number = item.line->number};
        LIST_PUSH(&coverage.arena, source->tallies, tally);
        map_insert(&coverage.arena, &source->tallies_by_place, key, tally);
        source->has_news = true;
    }
    tally->place.count += item.count;
    source->has_news |= item.count && !tally->was_reached;
    source->has_counts |= item.count != 0;
    tally->was_reached |= item.count != 0;
}

static void write_record(FILE *out, struct source *source)
{
    fprintf(out, "SF:%s\n", source->path);
    LIST_EACH (each, source->tallies) {
        struct tally *tally = *each;
        if (tally->place.branch)
            fprintf(out, "BRDA:%u,%u,%u,%" PRIu64 "\n", tally->number, tally->place.branch - 1,
                    tally->place.arm, tally->place.count);
        else
            fprintf(out, "DA:%u,%" PRIu64 "\n", tally->number, tally->place.count);
        tally->place.count = 0;
    }
    fputs("end_of_record\n", out);
    source->has_news = source->has_counts = false;
}

/* One write keeps the records of several processes apart. */
static void append_record(struct source *source)
{
    char *text = NULL;
    size_t size = 0;
    FILE *buffer = open_memstream(&text, &size);
    if (buffer)
        write_record(buffer, source);
    int file = buffer && !fclose(buffer) ? open(coverage.options->coverage,
                                                O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)
                                         : -1;
    if (file < 0 || write(file, text, size) != (ssize_t)size)
        fail_to_write(coverage.options->coverage);
    if (file >= 0)
        close(file);
    free(text);
}

static void add_all(const struct ir_module *module, const struct covered *items, size_t count)
{
    struct ir_line *const *end = module->lines.items + module->lines.count;
    for (struct lines lines = {module->lines.items, NULL}; lines.first < end;
         lines.first = lines.end) {
        for (lines.end = lines.first + 1; lines.end < end && follows(lines.end[-1], *lines.end);)
            lines.end++;
        struct source *source = NULL;
        for (const struct covered *item = items; item < items + count; item++)
            if (item->line->id >= (*lines.first)->id && item->line->id <= lines.end[-1]->id)
                add_count(source = source ?: source_of(lines), *item);
        if (source && source->has_news)
            append_record(source);
    }
}

bool coverage_add(const struct options *options, const struct ir_module *module,
                  const struct covered *items, size_t count)
{
    jmp_buf no_memory;
    pthread_mutex_lock(&coverage.lock);
    coverage.options = options;
    coverage.arena.escape = &no_memory;
    if (setjmp(no_memory)) {
        pthread_mutex_unlock(&coverage.lock);
        return false;
    }
    add_all(module, items, count);
    pthread_mutex_unlock(&coverage.lock);
    return true;
}

__attribute__((destructor)) static void write_the_rest(void)
{
    pthread_mutex_lock(&coverage.lock);
    LIST_EACH (source, coverage.sources)
        if ((*source)->has_counts)
            append_record(*source);
    pthread_mutex_unlock(&coverage.lock);
}

static void forget_counts(void)
{
    coverage = (struct coverage){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_counts);
}
