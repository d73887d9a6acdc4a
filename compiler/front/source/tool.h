/* Runs another program, so that its crashes stay out of the host. Files are passed in memory. */
#pragma once

#include "compiler/base/build_options.h"
#include "compiler/front/common/front.h"

struct tool {
    struct front *front;
    const char *package; /* what to install if the program is missing */
    word_list arguments; /* the first is the program */
};

#define ADD_ARGUMENTS(tool, ...) add_arguments(tool, (const char *[]){__VA_ARGS__, NULL})
void add_arguments(struct tool *tool, const char *const *arguments);

/* A file without a name, which every tool that runs later can open by its path. */
int new_memory_file(struct front *front, struct bytes contents);
const char *memory_file_path(struct front *front, int file);
/* The contents are in the job's arena, with a zero after them. */
struct bytes read_memory_file(struct front *front, int file);

/* Adds what the tool says on its standard error to the log, and returns its standard output, which
 * is empty if it failed. */
struct bytes run_tool(struct tool *tool);
