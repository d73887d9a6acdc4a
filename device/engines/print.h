/* OpenCL C's printf. */
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

/* Formats one call as the C locale would, into `text`. `arguments` is a run of struct
 * ir_print_argument. Returns the length, which may pass `size` as with snprintf, or -1 if the
 * format is wrong or does not suit the arguments. The text is not terminated if it is cut. */
int64_t format_print(char *text, size_t size, const char *format, const void *arguments);

/* Collects what a launch prints. It goes to standard output, in whole calls, when the launch ends
 * or the device's buffer is full. */
struct printer {
    pthread_mutex_t lock;
    size_t size; /* of the buffer; with 0, all is thrown away */
    char *text;
    size_t length;
};

/* Returns 0, or -1 if the call is wrong or memory runs out. */
int32_t printer_print(struct printer *printer, const char *format, const void *arguments);
/* Writes what it has, and is then empty. */
void printer_finish(struct printer *printer);
