/* Fuzzes the reader of suppressions. A file that it refuses must suppress nothing. */
#include "device/options/options.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("suppressions", MFD_CLOEXEC);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
    struct options options = {.suppressions = path};
    suppressions_read(&options);
    if (*options.error && options.suppressed)
        abort();
    arena_free(&options.copies);
    close(file);
    return 0;
}
