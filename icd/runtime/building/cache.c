/* The disk cache as one folder with a file for each entry. Processes share it without locks: a file
 * gets its name only once it is whole, and a checksum catches whatever damages it later. */
#include "icd/runtime/building/cache.h"
#include "icd/runtime/base/platform.h"

#include "icd/runtime/building/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    KEY_DIGITS = 32,
    NAME_LIMIT = 48,
    BLOCK = 4096,     /* what the smallest file takes of the disk */
    SHARES = 8,       /* a trim leaves room for one share, and no entry is larger */
    STALE_USE = 3600, /* seconds after which a hit marks the entry as used again */
};

static char folder[PATH_MAX - NAME_LIMIT]; /* empty if there is no cache */

static void find_folder(void)
{
    const char *base = secure_getenv("XDG_CACHE_HOME"), *below = "";
    if (!base || base[0] != '/') {
        base = secure_getenv("HOME");
        below = "/.cache";
    }
    if (!platform_options()->cache || !base || base[0] != '/' ||
        snprintf(folder, sizeof(folder), "%s%s/heddle", base, below) >= (int)sizeof(folder))
        folder[0] = 0;
}

bool cache_is_on(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_folder);
    return folder[0];
}

static uint64_t share_bytes(void)
{
    return (platform_options()->cache_size << 20) / SHARES;
}

static void entry_path(char path[PATH_MAX], digest key, const char *suffix)
{
    snprintf(path, PATH_MAX, "%s/%016lx%016lx%s", folder, key.high64, key.low64, suffix);
}

bool cache_load(struct arena *arena, digest key, struct bytes *parts, unsigned part_count)
{
    if (!cache_is_on())
        return false;
    char path[PATH_MAX];
    entry_path(path, key, "");
    struct bytes file;
    struct stat status;
    struct container entry;
    /* An entry holds machine code, so only the user's own will do. */
    if (!read_file(arena, path, share_bytes(), &file, &status) || status.st_uid != geteuid() ||
        container_read(file, &entry) || entry.kind != CONTAINER_CACHE_ENTRY ||
        entry.part_count != part_count + 1 || entry.parts[0].size != sizeof(key) ||
        memcmp(entry.parts[0].data, &key, sizeof(key)) != 0)
        return false;
    if (status.st_mtime + STALE_USE < time(NULL))
        utimensat(AT_FDCWD, path, NULL, 0);
    memcpy(parts, entry.parts + 1, part_count * sizeof(*parts));
    return true;
}

struct cached_file {
    char name[NAME_LIMIT];
    double used;
    uint64_t size;
};

typedef LIST(struct cached_file) cached_files;

/* Entries, and what a process left when it was killed while writing one. Nothing else is ours. */
static void list_files(struct arena *arena, DIR *directory, cached_files *files)
{
    int descriptor = dirfd(directory);
    for (struct dirent *item; descriptor >= 0 && (item = readdir(directory));) {
        struct stat status;
        size_t length = strlen(item->d_name);
        if (strspn(item->d_name, "0123456789abcdef") != KEY_DIGITS || length >= NAME_LIMIT ||
            fstatat(descriptor, item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        struct cached_file file = {.used = status.st_mtime + status.st_mtim.tv_nsec * 1e-9,
                                   .size = round_up(status.st_size + 1, BLOCK)};
        memcpy(file.name, item->d_name, length);
        LIST_PUSH(arena, *files, file);
    }
}

static int newest_first(const void *left, const void *right)
{
    const struct cached_file *a = left, *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

static void remove_oldest(struct arena *arena, DIR *directory)
{
    if (setjmp(*arena->escape))
        return;
    int descriptor = dirfd(directory);
    cached_files files = {0};
    list_files(arena, directory, &files);
    if (files.count)
        qsort(files.items, files.count, sizeof(*files.items), newest_first);
    uint64_t total = 0;
    LIST_EACH (file, files) {
        total += file->size;
        if (total > (SHARES - 1) * share_bytes() && descriptor >= 0)
            unlinkat(descriptor, file->name, 0);
    }
}

static void trim(void)
{
    DIR *directory = opendir(folder);
    if (!directory)
        return;
    jmp_buf escape;
    struct arena arena = {.escape = &escape};
    remove_oldest(&arena, directory);
    arena_free(&arena);
    closedir(directory);
}

/* The ledger grows by a byte for each block stored, so that the folder is listed only once for
 * each share. Appends are atomic between processes. */
static void account_for(size_t size)
{
    static const char marks[BLOCK] = {0};
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/ledger", folder);
    int ledger = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    bool is_due = ledger < 0;
    for (size_t left = size / BLOCK + 1, count; left && !is_due; left -= count) {
        count = left < sizeof(marks) ? left : sizeof(marks);
        is_due = write(ledger, marks, count) != (ssize_t)count ||
                 (uint64_t)lseek(ledger, 0, SEEK_CUR) * BLOCK >= share_bytes();
    }
    if (ledger >= 0)
        close(ledger);
    if (is_due) {
        unlink(path);
        trim();
    }
}

static void make_folders(void)
{
    char path[sizeof(folder)];
    memcpy(path, folder, sizeof(path));
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0700);
    }
    mkdir(path, 0700);
}

static int create_draft(char path[PATH_MAX], digest key)
{
    entry_path(path, key, ".XXXXXX");
    return mkostemp(path, O_CLOEXEC);
}

static bool write_entry(digest key, const void *data, size_t size)
{
    char draft[PATH_MAX], path[PATH_MAX];
    int descriptor = create_draft(draft, key);
    if (descriptor < 0 && errno == ENOENT) {
        make_folders();
        descriptor = create_draft(draft, key);
    }
    if (descriptor < 0)
        return false;
    bool is_whole = write(descriptor, data, size) == (ssize_t)size;
    entry_path(path, key, "");
    if (close(descriptor) == 0 && is_whole && rename(draft, path) == 0)
        return true;
    unlink(draft);
    return false;
}

/* A write past the host's limit on file sizes would end it with a signal. */
static bool may_write(size_t size)
{
    struct rlimit limit;
    return size <= share_bytes() && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           limit.rlim_cur > size + share_bytes() / BLOCK;
}

void cache_store(digest key, const struct bytes *parts, unsigned part_count)
{
    struct container entry = {CONTAINER_CACHE_ENTRY, part_count + 1, {{&key, sizeof(key)}}};
    memcpy(entry.parts + 1, parts, part_count * sizeof(*parts));
    size_t size = container_size(&entry);
    void *data = cache_is_on() && may_write(size) ? malloc(size) : NULL;
    if (!data)
        return;
    container_write(&entry, data);
    if (write_entry(key, data, size))
        account_for(size);
    free(data);
}
