/* What the launcher's files share. */
#pragma once

#include "device/options/options.h"

#include <stdio.h>

enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Prints "heddle: ..." to standard error and exits. */
_Noreturn void quit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Returns its argument, or quits if that is NULL for lack of memory. */
void *allocated(void *memory);

/* Forks, and returns only in the child. The parent passes signals on and ends as the child does,
 * except that a report from any process under it turns success into failure. */
void continue_as_supervised_child(const struct options *options);

/* The launcher's end of device/report/launcher_link.h, in the order of their calls: before the
 * fork, in the child, and in the parent. The last writes the trace and the profile, and is false if
 * there has been any report. */
void prepare_to_serve(const struct options *wanted);
bool become_served(void);
void start_serving(void);
bool finish_serving(void);

/* The flags that are the launcher's own and never reach the driver. */
enum own_flag {
    FLAG_GLOBAL,
    FLAG_LOCAL,
    FLAG_OFFSET,
    FLAG_KERNEL,
    FLAG_BUILD_OPTIONS,
    FLAG_QUIET,
    FLAG_HELP, /* the ones before this are for kernel files */
    FLAG_VERSION,
    FLAG_PRINT_CORE,
    FLAG_GENERATE,
    OWN_FLAG_COUNT
};

/* The rows of options.def, then the launcher's own, which have no variable. */
size_t flag_count(void);
const struct option_row *flag_row(size_t index);

/* What the flag means without a value, or NULL if it needs one. */
const char *flag_bare_value(const struct option_row *row);

void print_help(void);
void print_manual(void);
void print_completion(void);

/* `flags` holds the value of each enum own_flag, or NULL. Returns the exit status. */
int run_kernel_file(const char *path, char *const *flags, char **arguments, unsigned count);
