/* Fuzzes the launcher's reader of lists and tables. The first byte chooses the type of element. */
#include "icd/launcher/table.h"

#include "icd/launcher/launcher.h"

#include <stdlib.h>
#include <string.h>

void *allocated(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static const char *take_number(const char *word, void *unused)
{
    (void)unused;
    char *end;
    strtod(word, &end);
    return *end ? "not a number" : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    char *text = strndup((const char *)data + 1, size - 1);
    const char *fault =
        read_table(text, (struct table_use){*data & 1, 1 + (*data >> 1) % 4, .take = take_number});
    if (fault && !*fault)
        abort();
    free(text);
    return 0;
}
