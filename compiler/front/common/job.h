/* What the front end is given, and how it ends. */
#pragma once

#include "compiler/base/arena.h"

enum build_result {
    BUILD_DONE,
    BUILD_FAILED,
    BUILD_BAD_OPTIONS,
    BUILD_BAD_INPUT, /* not SPIR-V, or not bitcode */
    BUILD_NO_TOOL,   /* the log says what to install */
    BUILD_NO_MEMORY,
};

struct named_text {
    const char *name;
    struct bytes text;
};

struct specialization {
    uint32_t id;
    uint32_t size;
    uint64_t bits;
};

struct build_job {
    struct arena *arena;    /* needs no escape */
    const char *resources;  /* the folder that holds the built-in library */
    const char *options;    /* as the user gave them */
    const char *extensions; /* the device's extensions and OpenCL C features, between spaces */
    uint32_t named_barrier_count;
    uint32_t device_version; /* as __OPENCL_VERSION__ gives it */
    bool keeps_variables;    /* in the debug information of a source */

    const char *log;                    /* out: never NULL */
    LIST(const char *) files_read;      /* out: files that the source included, for the cache */
    LIST(const char *) other_includes;  /* out: the names of embedded and clang's own headers */
    LIST(const char *) include_folders; /* out: those of the -I options, for the cache */
};
