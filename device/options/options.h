/* The user's options, which reach the driver as HEDDLE_* variables. See options.def. */
#pragma once

#include "compiler/base/arena.h"
#include "compiler/target/target.h"
#include "device/options/description.h"
#include "device/options/replay.h"
#include "device/options/suppressions.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_THREADS = 1024 };

/* `instruction_set` is for target_for. */
enum { POLICY_SWITCHING, POLICY_RANDOM, POLICY_STACK };
enum { ENGINE_VECTOR, ENGINE_INTERPRETER };
enum { DEVICE_TYPE_GPU, DEVICE_TYPE_CPU };
enum {
    OPTION_DUMP_IR = 1,
    OPTION_DUMP_SEGMENTS = 2,
    OPTION_DUMP_LLVM = 4,
    OPTION_DUMP_ASM = 8,
    OPTION_DUMP_PASSES = 16,
    OPTION_DUMP_GATEWAY = 32,
};
enum {
    CHECK_BOUNDS = 1,
    CHECK_RACES = 2,
    CHECK_UNINITIALIZED = 4,
    CHECK_BARRIERS = 8,
    CHECK_API = 16,
    CHECK_LEAKS = 32,
    CHECK_SAME_VALUE = 64,
    CHECK_NUMBERS = 128,

    CHECKS_OF_RACES = CHECK_RACES | CHECK_SAME_VALUE,
    CHECKS_OF_KERNELS = ~(CHECK_API | CHECK_LEAKS),
};
enum { LOG_TEXT, LOG_JSON };
enum { MODEL_STRONG, MODEL_WEAK };
enum { DEBUG_OFF, DEBUG_PROMPT, DEBUG_DAP };

/* Of a NUMBER whose flag alone stands for a word. */
#define OPTION_AUTOMATIC UINT64_MAX

struct option_texts {
    const char *items[64];
    unsigned count;
};

#define OPTION_TYPE_SWITCH bool
#define OPTION_TYPE_CHOICE unsigned
#define OPTION_TYPE_SET unsigned
#define OPTION_TYPE_NUMBER uint64_t
#define OPTION_TYPE_SECONDS double
#define OPTION_TYPE_TEXT const char *
#define OPTION_TYPE_PATH const char *
#define OPTION_TYPE_TEXTS struct option_texts

struct options {
#define OPTION(field, kind, ...) OPTION_TYPE_##kind field;
#include "device/options/options.def"
#undef OPTION

    /* What --core, --set and --sub-group-size say; the built-in core if they are wrong. */
    struct description model;
    struct run_of_groups {
        uint64_t first, last;
    } traced[64];
    unsigned traced_count;
    const struct suppression *suppressed;
    struct replay replayed;

    /* Empty, or a sentence that names the first wrong value. That option then has its default. */
    char error[1024];
    struct arena copies; /* the host may change its environment later */
};

/* Fills zeroed options from the environment. An empty variable counts as unset. */
void options_read(struct options *options);

/* Whether a check of kernels is asked for, and the filter by name lets this one through. */
bool kernel_is_checked(const struct options *options, const char *name);

/* Whether work-items run under a schedule that may hold them back. */
bool options_interleave(const struct options *options);

static inline bool options_debug(const struct options *options)
{
    return options->debug || options->prints.count;
}

/* The table itself, for the launcher. */

enum option_kind {
    OPTION_SWITCH,
    OPTION_CHOICE,
    OPTION_SET,
    OPTION_NUMBER,
    OPTION_SECONDS,
    OPTION_TEXT,
    OPTION_PATH,
    OPTION_TEXTS,
};

struct option_row {
    enum option_kind kind;
    size_t offset; /* of its field */
    const char *flag, *variable, *help;
    const char *values;      /* the allowed words, separated by bars */
    const char *initial;     /* the default, as the user would write it */
    const char *bare;        /* what the flag alone means; a value then needs `=` */
    const char *placeholder; /* for the value in the help text, where the kind's will not do */
    const char *heading;     /* of the group in the help text that this row begins */
    uint64_t least, most;    /* a `most` of 0 is no bound */
};

extern const struct option_row option_rows[];
extern const size_t option_count;

bool option_has_value(const struct option_row *row, const char *word);

struct option_complaint {
    char text[256];
};

/* Sets the row's field from `text`, which it may cut up and keep pointers into. If the text is
 * wrong, leaves the field alone and says what was expected, as in "one of gpu|cpu". */
bool option_parse(const struct option_row *row, char *text, struct options *into,
                  struct option_complaint *expected);
