/* The files that clang reads: the source, the embedded headers, and those that it finds on disk. */
#pragma once

#include "compiler/front/source/tool.h"

/* The folder of the headers that kernels may include, among the job's resources. */
#define OWN_HEADERS "include"

/* Before the user's options. A name in quotes is looked for beside the header that includes it,
 * among the embedded headers, in the folders of -I, and then in the current folder. */
void add_source_files(struct tool *clang, struct bytes source, const struct named_text *headers,
                      size_t header_count, const word_list *folders);

/* Has clang list what it includes in a memory file, which this returns. */
int ask_for_files_read(struct tool *clang);
/* Tells the job, for the cache. What was passed in memory under a name in /<...> is left out. */
void note_files_read(struct front *front, int list, const word_list *folders);
