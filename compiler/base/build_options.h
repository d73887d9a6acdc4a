/* The build options of clBuildProgram and clCompileProgram, as arguments for clang. */
#pragma once

#include "compiler/base/arena.h"

#include <stdbool.h>

typedef LIST(const char *) word_list;

struct build_options {
    word_list arguments;
    word_list include_folders;
    unsigned version; /* of OpenCL C, as __OPENCL_C_VERSION__ gives it */
    bool is_cxx;      /* it is the C++ for OpenCL that builds on that version */
    bool warnings_are_errors;
};

/* Returns NULL, or a message that names the bad option. */
const char *read_build_options(struct arena *arena, const char *text, bool is_for_source,
                               struct build_options *options);
/* The same for the options of clLinkProgram, none of which changes what is linked. */
const char *check_link_options(struct arena *arena, const char *text);
