/* Records and checks the files behind a cached unit. A record is a run of a digest and a path that
 * ends in a zero byte. The digest is zero for a file that does not exist. */
#include "icd/runtime/building/includes.h"

#include "icd/runtime/building/digest.h"
#include "icd/runtime/building/files.h"

#include <stdlib.h>

enum { FILE_BYTES_LIMIT = 1 << 30, PATH_COUNT_LIMIT = 1 << 14 };

typedef LIST(const char *) paths;

struct file_state {
    digest contents;
    struct timespec changed;
    bool is_repeatable;
};

/* Past any backslashes that join lines. */
static const char *unspliced(const char *text, const char *end)
{
    while (text < end && *text == '\\')
        for (text++; text < end && strchr(" \t\r\n", *text);)
            text++;
    return text;
}

/* Where the word ends if it starts here, or NULL. */
static const char *after(const char *text, const char *end, const char *word)
{
    for (; *word; word++, text++)
        if ((text = unspliced(text, end)) == end || *text != *word)
            return NULL;
    return text;
}

/* A comment may stand between a directive's sign and its name, and then counts as the sign. */
static bool starts_embed(const char *text, const char *end)
{
    const char *rest = after(text, end, "#") ?: after(text, end, "%:") ?: after(text, end, "*/");
    for (const char *next; rest && (next = after(rest, end, " ") ?: after(rest, end, "\t"));)
        rest = next;
    rest = rest ? after(rest, end, "embed") : NULL;
    return rest && !after(rest, end, "d");
}

bool text_is_repeatable(struct bytes text)
{
    static const char *const words[] = {"__DATE__", "__TIME", "__has_include", "__has_embed"};
    for (size_t offset = 0; offset < text.size; offset++) {
        const char *start = text.data, *next = start + offset, *end = start + text.size;
        if ((*next == '#' || *next == '%' || *next == '*') && starts_embed(next, end))
            return false;
        for (size_t i = 0; *next == '_' && i < COUNT_OF(words); i++)
            if (after(next, end, words[i]))
                return false;
    }
    return true;
}

struct timespec includes_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now); /* the clock that stamps files */
    return now;
}

static struct file_state state_of(const char *path, bool for_recording)
{
    struct arena arena = {0};
    struct file_state state = {.is_repeatable = true};
    struct bytes contents;
    struct stat status;
    if (read_file(&arena, path, FILE_BYTES_LIMIT, &contents, &status)) {
        digest_add_bytes(&state.contents, contents);
        state.changed = status.st_ctim;
        state.is_repeatable = !for_recording || text_is_repeatable(contents);
    } else if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode)) {
        state.is_repeatable = false;
    }
    arena_free(&arena);
    return state;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void remove_duplicates(paths *list)
{
    if (!list->count)
        return;
    qsort(list->items, list->count, sizeof(*list->items), compare_paths);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < list->count; i++)
        if (strcmp(list->items[i], list->items[kept - 1]) != 0)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

/* Wherever an include may have been looked for, each with a slash at its end. */
static paths searched_folders(const struct build_job *job)
{
    paths folders = {0};
    LIST_PUSH(job->arena, folders, "./");
    LIST_EACH (folder, job->include_folders) {
        size_t length = strlen(*folder);
        LIST_PUSH(job->arena, folders,
                  length && (*folder)[length - 1] == '/'
                      ? *folder
                      : arena_format(job->arena, "%s/", *folder));
    }
    LIST_EACH (file, job->files_read) {
        const char *slash = strrchr(*file, '/');
        if (slash)
            LIST_PUSH(job->arena, folders,
                      arena_format(job->arena, "%.*s", (int)(slash + 1 - *file), *file));
    }
    remove_duplicates(&folders);
    return folders;
}

/* The names that the files may have been included by. */
static paths included_names(const struct build_job *job, const paths *folders)
{
    paths names = {0};
    LIST_EACH (file, job->files_read) {
        if (**file != '/')
            LIST_PUSH(job->arena, names, *file);
        LIST_EACH (folder, *folders)
            if (strncmp(*file, *folder, strlen(*folder)) == 0)
                LIST_PUSH(job->arena, names, *file + strlen(*folder));
    }
    LIST_EACH (name, job->other_includes)
        LIST_PUSH(job->arena, names, *name);
    remove_duplicates(&names);
    return names;
}

static bool list_paths(const struct build_job *job, paths *list)
{
    paths folders = searched_folders(job), names = included_names(job, &folders);
    if ((uint64_t)folders.count * names.count > PATH_COUNT_LIMIT)
        return false;
    LIST_EACH (file, job->files_read)
        LIST_PUSH(job->arena, *list, *file);
    LIST_EACH (folder, folders)
        LIST_EACH (name, names)
            LIST_PUSH(job->arena, *list, arena_format(job->arena, "%s%s", *folder, *name));
    remove_duplicates(list);
    return true;
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

bool record_includes(const struct build_job *job, struct timespec start, struct bytes *record)
{
    struct stat status;
    LIST_EACH (file, job->files_read)
        if (stat(*file, &status) != 0)
            return false;
    paths list = {0};
    if (!list_paths(job, &list))
        return false;
    size_t size = 0;
    LIST_EACH (path, list)
        size += sizeof(digest) + strlen(*path) + 1;
    char *next = arena_array(job->arena, size, 1);
    *record = (struct bytes){next, size};
    LIST_EACH (path, list) {
        struct file_state state = state_of(*path, true);
        if (!state.is_repeatable || !is_before(state.changed, start))
            return false;
        next = stpcpy(mempcpy(next, &state.contents, sizeof(digest)), *path) + 1;
    }
    return true;
}

bool includes_are_unchanged(struct bytes record)
{
    const char *next = record.data, *end = next + record.size;
    while ((size_t)(end - next) > sizeof(digest)) {
        const char *path = next + sizeof(digest), *path_end = memchr(path, 0, end - path);
        if (!path_end)
            return false;
        digest recorded;
        memcpy(&recorded, next, sizeof(recorded));
        struct file_state state = state_of(path, false);
        if (!state.is_repeatable || !XXH128_isEqual(state.contents, recorded))
            return false;
        next = path_end + 1;
    }
    return next == end;
}
