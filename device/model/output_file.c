/* Opens and writes the files of --trace and --profile-json. */
#include "device/model/output_file.h"

#include "device/report/launcher_link.h"
#include "device/report/report.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_file_fail(const struct output_file *file)
{
    struct report report = {.kind = file->failure};
    report_summary(&report, "cannot write %s: %s", file->path, strerror(errno));
    report_send(&report);
    return false;
}

bool output_file_open(struct output_file *file, const char *path, bool is_stray)
{
    char beside[PATH_MAX + 16];
    struct stat status;
    file->path = path;
    if (is_stray && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        snprintf(beside, sizeof(beside), "%s.%d", path, getpid());
        write_message("heddle: the launcher cannot take this process's part, which goes to %s\n",
                      beside);
        path = beside;
    }
    file->stream = fopen(path, "we");
    return file->stream || output_file_fail(file);
}

/* Of processes that have no launcher and share a file, the last to end owns it. */
static bool take_over(int descriptor)
{
    flock(descriptor, LOCK_EX);
    return ftruncate(descriptor, 0) == 0 || errno == EINVAL; /* a pipe or a device */
}

bool output_file_write(struct output_file *file, bool (*write_to)(FILE *out))
{
    FILE *out = file->stream;
    file->stream = NULL;
    bool is_whole = (out == stdout || take_over(fileno(out))) && write_to(out) &&
                    fflush(out) == 0 && !ferror(out);
    if (!is_whole)
        output_file_fail(file);
    if (out != stdout) {
        flock(fileno(out), LOCK_UN); /* a forked child may keep the file open */
        fclose(out);
    }
    return is_whole;
}
