/* The outside programs that a build runs. The driver looks for them too, without the compiler. The
 * top CMakeLists.txt has their versions. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define CLANG_PROGRAM "clang-" LLVM_VERSION
#define TRANSLATOR_PROGRAM "llvm-spirv-" TRANSLATOR_VERSION
#define SPIRV_TOOLS_PACKAGE "the packages " TRANSLATOR_PROGRAM " and spirv-tools"

/* Looks in the driver's folder, then along the PATH. */
bool find_program(const char *resources, const char *program, char path[PATH_MAX]);

struct spirv_tools {
    char validator[PATH_MAX], translator[PATH_MAX];
};

/* False if either program is missing. */
bool find_spirv_tools(const char *resources, struct spirv_tools *tools);
