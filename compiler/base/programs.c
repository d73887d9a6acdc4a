/* Finds the outside programs. */
#include "compiler/base/programs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_in(const char *folder, size_t length, const char *program, char path[PATH_MAX])
{
    return length && snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folder, program) < PATH_MAX &&
           access(path, X_OK) == 0;
}

bool find_program(const char *resources, const char *program, char path[PATH_MAX])
{
    if (is_in(resources, strlen(resources), program, path))
        return true;
    const char *folder = getenv("PATH");
    for (folder = folder ? folder : "/bin:/usr/bin"; *folder; folder += strspn(folder, ":")) {
        size_t length = strcspn(folder, ":");
        if (is_in(folder, length, program, path))
            return true;
        folder += length;
    }
    return false;
}

bool find_spirv_tools(const char *resources, struct spirv_tools *tools)
{
    return find_program(resources, TRANSLATOR_PROGRAM, tools->translator) &&
           find_program(resources, "spirv-val", tools->validator);
}
