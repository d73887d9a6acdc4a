/* The source and the embedded headers lie in one folder that only clang sees, through an overlay of
 * its file system. So nothing on disk is beside the source, where it would be found first. */
#include "compiler/front/source/source_files.h"

#include "compiler/front/common/llvm.h"

#include <limits.h>
#include <unistd.h>

#define SOURCE_NAME "<source>"
#define HEADER_FOLDER "/<headers>"
#define IN_MEMORY "/<"
#define CLANGS_HEADER "/opencl-c-base.h"

enum { LONG_LINE = 4096 };

/* Clang counts columns from the start of the line each time, on a last line that has no end. */
static struct bytes with_long_line_ended(struct arena *arena, struct bytes text)
{
    if (text.size < LONG_LINE ||
        memchr((const char *)text.data + text.size - LONG_LINE, '\n', LONG_LINE))
        return text;
    char *ended = arena_array(arena, text.size + 1, 1);
    *(char *)mempcpy(ended, text.data, text.size) = '\n';
    return (struct bytes){ended, text.size + 1};
}

/* A source is often several files in a row, each with a byte-order mark. */
static struct bytes named_source(struct front *front, struct bytes source)
{
    static const char heading[] = "#line 1 \"" SOURCE_NAME "\"\n", mark[] = "\xef\xbb\xbf";
    const char *rest = source.data, *limit = rest + source.size;
    if (source.size >= 2 && (!memcmp(rest, "\xff\xfe", 2) || !memcmp(rest, "\xfe\xff", 2)))
        fail(front, BUILD_FAILED, "the source is in UTF-16, and must be in UTF-8");
    char *text = arena_array(front->scratch, sizeof(heading) + source.size, 1);
    char *end = stpcpy(text, heading);
    while (rest < limit) {
        if (*rest == *mark && (end[-1] == '\n' || end[-1] == '\r') &&
            limit - rest >= (ptrdiff_t)strlen(mark) && !memcmp(rest, mark, strlen(mark)))
            rest += strlen(mark);
        else
            *end++ = *rest++;
    }
    return (struct bytes){text, end - text};
}

struct overlay {
    struct front *front;
    LIST(char) text; /* YAML */
};

static void append(struct overlay *overlay, const char *text, bool in_quotes)
{
    for (; *text; text++) {
        if (in_quotes && (*text == '"' || *text == '\\'))
            LIST_PUSH(overlay->front->scratch, overlay->text, '\\');
        LIST_PUSH(overlay->front->scratch, overlay->text, *text);
    }
}

/* Of two files with one path, the first counts. */
static void place_file(struct overlay *overlay, const char *folder, const char *name, int file)
{
    append(overlay, "{type: file, name: \"", false);
    append(overlay, arena_format(overlay->front->scratch, "%s/%s", folder, name), true);
    append(overlay, "\", external-contents: ", false);
    append(overlay, memory_file_path(overlay->front, file), false);
    append(overlay, "},\n", false);
}

static int new_text_file(struct front *front, struct bytes text)
{
    return new_memory_file(front, with_long_line_ended(front->scratch, text));
}

/* A header also takes the place of its namesake in the current folder, for the files there. */
static int new_overlay(struct front *front, struct bytes source, const struct named_text *headers,
                       size_t count)
{
    struct overlay overlay = {.front = front};
    char here[PATH_MAX];
    bool has_here = getcwd(here, sizeof(here));
    append(&overlay, "{version: 0, use-external-names: false, roots: [\n", false);
    place_file(&overlay, HEADER_FOLDER, SOURCE_NAME,
               new_text_file(front, named_source(front, source)));
    for (const struct named_text *header = headers; header < headers + count; header++) {
        if (!header->name[strspn(header->name, "./")])
            continue; /* it names a folder, and nothing can include that */
        int file = new_text_file(front, header->text);
        place_file(&overlay, *header->name == '/' ? "" : HEADER_FOLDER,
                   header->name + strspn(header->name, "/"), file);
        if (has_here && *header->name != '/')
            place_file(&overlay, strcmp(here, "/") ? here : "", header->name, file);
    }
    append(&overlay, "]}\n", false);
    return new_memory_file(front, (struct bytes){overlay.text.items, overlay.text.count});
}

void add_source_files(struct tool *clang, struct bytes source, const struct named_text *headers,
                      size_t header_count, const word_list *folders)
{
    struct front *front = clang->front;
    ADD_ARGUMENTS(clang, "-ivfsoverlay",
                  memory_file_path(front, new_overlay(front, source, headers, header_count)),
                  HEADER_FOLDER "/" SOURCE_NAME, "-I" HEADER_FOLDER, "-iquote" HEADER_FOLDER);
    LIST_EACH (folder, *folders)
        ADD_ARGUMENTS(clang, arena_format(front->scratch, "-iquote%s", *folder));
    ADD_ARGUMENTS(clang, "-iquote.");
}

/* Any header can declare itself the system's, and one that is skipped today may differ tomorrow. */
int ask_for_files_read(struct tool *clang)
{
    int list = new_memory_file(clang->front, (struct bytes){0});
    ADD_ARGUMENTS(clang, "-sys-header-deps", "-fshow-skipped-includes", "-header-include-file",
                  memory_file_path(clang->front, list));
    return list;
}

static void remove_escapes(char *text)
{
    char *end = text;
    for (; *text; text++)
        *end++ = *text == '\\' && text[1] ? *++text : *text;
    *end = '\0';
}

/* What follows the folder and its slash, or NULL. */
static const char *name_in(const char *path, const char *folder)
{
    return folder && starts_with(path, folder) && path[strlen(folder)] == '/'
               ? path + strlen(folder) + 1
               : NULL;
}

/* A cached unit must not need clang's own headers, of which it reads one first, or ours. */
void note_files_read(struct front *front, int list, const word_list *folders)
{
    struct build_job *job = front->job;
    char *rest = (char *)read_memory_file(front, list).data;
    const char *clangs_folder = NULL;
    for (char *path; (path = strtok_r(rest, "\n", &rest));) {
        remove_escapes(path);
        const char *slash = strrchr(path, '/');
        if (!clangs_folder && *path == '/' && strcmp(slash, CLANGS_HEADER) == 0)
            clangs_folder = arena_format(front->scratch, "%.*s", (int)(slash - path), path);
        const char *name = name_in(path, HEADER_FOLDER) ?: name_in(path, clangs_folder) ?: name_in(name_in(path, job->resources) ?: "", OWN_HEADERS);
        if (name)
            LIST_PUSH(job->arena, job->other_includes, name);
        else if (!starts_with(path, IN_MEMORY) &&
                 strcmp(name_in(path, job->resources) ?: "", "prelude.h") != 0)
            LIST_PUSH(job->arena, job->files_read, path);
    }
    LIST_EACH (folder, *folders)
        LIST_PUSH(job->arena, job->include_folders, arena_string(job->arena, *folder));
}
