/* Reads whole files, up to a limit. */
#include "icd/launcher/files.h"

#include "icd/launcher/launcher.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_FILE_BYTES (UINT64_C(1) << 31)
#define MOST_STREAM_BYTES (UINT64_C(1) << 27)

/* Returns an error number. A pipe or a device has no size, and may never end. */
static int copy_file(FILE *file, FILE *copy)
{
    struct stat status;
    if (fstat(fileno(file), &status))
        return errno;
    size_t most = S_ISREG(status.st_mode) ? MOST_FILE_BYTES : MOST_STREAM_BYTES;
    char block[1 << 16];
    for (size_t total = 0; total <= most && (size_t)status.st_size <= most;) {
        size_t got = fread(block, 1, sizeof block, file);
        if (ferror(file))
            return errno;
        if (fwrite(block, 1, got, copy) < got)
            return ENOMEM;
        if (feof(file))
            return 0;
        total += got;
    }
    return EFBIG;
}

char *read_file(const char *path, size_t *size, const char **fault)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        *fault = strerror(errno);
        return NULL;
    }
    char *text;
    FILE *copy = allocated(open_memstream(&text, size));
    int error = copy_file(file, copy);
    fclose(file);
    fclose(copy);
    if (!error)
        return text;
    free(text);
    *fault = strerror(error);
    return NULL;
}

/* Frees the text, and gives NULL if it is not UTF-16. */
static char *from_utf_16(char *text, size_t *size)
{
    size_t room = *size * 2;
    char *converted = allocated(calloc(room + 1, 1)), *in = text, *out = converted;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if (decoder == (iconv_t)-1)
        quit(EXIT_FAILURE, "cannot read UTF-16: %s", strerror(errno));
    bool is_whole = iconv(decoder, &in, size, &out, &room) != (size_t)-1;
    iconv_close(decoder);
    free(text);
    *size = out - converted;
    if (is_whole)
        return converted;
    free(converted);
    return NULL;
}

char *read_text(const char *path, const char **fault)
{
    static const char mark[] = "\xef\xbb\xbf";
    size_t size;
    char *text = read_file(path, &size, fault);
    if (!text)
        return NULL;
    if (!strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2))
        text = from_utf_16(text, &size);
    /* Old tools end a file with zeros or with Ctrl-Z. */
    while (text && size && (!text[size - 1] || text[size - 1] == '\x1a'))
        text[--size] = '\0';
    if (!text || strlen(text) < size) {
        free(text);
        *fault = "the file is not text in UTF-8, or in UTF-16 with a byte-order mark";
        return NULL;
    }
    if (!strncmp(text, mark, strlen(mark)))
        memmove(text, text + strlen(mark), size + 1 - strlen(mark));
    return text;
}
