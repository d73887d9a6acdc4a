/* Reads whole files for the cache. */
#include "icd/runtime/building/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool read_all(int descriptor, char *data, size_t size)
{
    while (size) {
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, data, size));
        if (count <= 0)
            return false;
        data += count;
        size -= count;
    }
    return true;
}

bool read_file(struct arena *arena, const char *path, size_t limit, struct bytes *contents,
               struct stat *status)
{
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode) || (size_t)status->st_size > limit)
        return false;
    /* Allocated first, since an arena that runs out jumps past the close. */
    size_t size = status->st_size;
    char *data = arena_array(arena, size + 1, 1);
    int descriptor = data ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor < 0)
        return false;
    bool is_whole = read_all(descriptor, data, size) && fstat(descriptor, status) == 0 &&
                    (size_t)status->st_size == size;
    close(descriptor);
    *contents = (struct bytes){data, size};
    return is_whole;
}
