/* A variant: what one compilation of a kernel may assume about the launches that use it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Below this, an ID or an offset inside an object stays clear of the ends of a 32-bit integer. */
#define VARIANT_LARGE ((UINT64_C(1) << 31) - (UINT64_C(1) << 24))

/* Bytes that may be read on both sides of a core's own memory, and of a padded buffer. */
enum { VARIANT_PADDING = 16 << 10 };

/* How the buffers lie, the formats of the first images, and the values of the first samplers. */
struct known_arguments {
    bool buffers_apart;  /* no two buffer arguments overlap */
    bool buffers_padded; /* each has VARIANT_PADDING */
    uint16_t count;
    struct known_argument {
        uint16_t parameter, sampler;
        uint16_t pixel_size, channel_order, channel_type;
    } items[12];
};

/* What the guards of a faithful variant for vector code look at; see device/check/screen.h. */
enum screening { SCREENS_NOTHING, SCREENS_BOUNDS, SCREENS_ALL };

struct variant {
    uint32_t local_size[3];   /* of every work-group; zeros if they may have any size */
    uint32_t width;           /* 8, 16, 32 or 64, or 0 to let the passes choose */
    uint32_t instruction_set; /* for target_for */
    struct known_arguments arguments;
    uint32_t named_barriers; /* of a work-group */
    uint32_t skipped_passes; /* a bit for each OPTIONAL row of passes.def */
    enum screening screening;
    bool one_row;         /* with any size: the local size is 1 in dimensions 1 and 2 */
    bool has_offset;      /* the global offset may be other than zero */
    bool large;           /* a global ID or the size of a reachable object may pass VARIANT_LARGE */
    bool faithful;        /* every access and unwritten value stays as in the source, for checks */
    bool notes_numbers;   /* in a faithful variant: for --check=numbers */
    bool notes_lines;     /* for coverage and the debugger */
    bool notes_variables; /* a debug variant, which is faithful and notes lines too */
    bool interleaved;     /* the interpreter may hold lanes back wherever others could tell */
    bool interruptible;   /* every loop looks for an interrupt */
    bool vector;          /* for the vector engine, not the interpreter */
};
