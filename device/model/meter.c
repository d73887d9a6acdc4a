/* Writes the meter's line, and leaves the cursor at its start for whatever is printed next. */
#include "device/model/meter.h"

#include "device/base/clock.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define FIRST_DELAY (1 * SECONDS)
#define DELAY (200 * MILLISECONDS)
#define ERASE "\033[K"

struct meter meter_start(const char *kernel)
{
    return (struct meter){kernel, .due = isatty(STDERR_FILENO) ? clock_now() + FIRST_DELAY : 0};
}

bool meter_is_due(const struct meter *meter)
{
    return meter->due && clock_now() >= meter->due;
}

void meter_show(struct meter *meter, const char *format, ...)
{
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    fprintf(stderr, "heddle: %.20s: %s" ERASE "\r", meter->kernel, text);
    meter->due = clock_now() + DELAY;
    meter->is_shown = true;
}

void meter_stop(const struct meter *meter)
{
    if (meter->is_shown)
        fputs(ERASE, stderr);
}
