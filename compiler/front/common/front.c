/* The state of one call of the front end, and its units: reading, writing and linking them. */
#include "compiler/base/build_options.h"
#include "compiler/front/common/llvm.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void add_to_log(struct front *front, const char *text)
{
    front->job->log = arena_format(front->job->arena, "%s%s", front->job->log, text);
}

void fail(struct front *front, enum build_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(front->scratch, format, arguments);
    va_end(arguments);
    add_to_log(front, arena_format(front->scratch, "error: %s\n", message));
    front->failure = result;
    longjmp(front->escape, 1);
}

/* Without a handler, LLVM prints its warnings and exits on an error. */
static void keep_first_error(LLVMDiagnosticInfoRef diagnostic, void *state)
{
    struct front *front = state;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError && !front->diagnostic)
        front->diagnostic = LLVMGetDiagInfoDescription(diagnostic);
}

static const char *llvm_error(const struct front *front)
{
    return front->diagnostic ? front->diagnostic : "no reason given";
}

void start_llvm(struct front *front)
{
    front->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(front->context, keep_first_error, front);
    front->builder = LLVMCreateBuilderInContext(front->context);
}

void release_front(struct front *front)
{
    LIST_EACH (descriptor, front->descriptors)
        if (*descriptor >= 0)
            close(*descriptor);
    if (front->context) {
        LLVMDisposeMessage(front->diagnostic);
        LLVMDisposeBuilder(front->builder);
        LLVMContextDispose(front->context); /* and its modules */
    }
    arena_free(front->scratch);
}

struct bytes read_text_file(struct front *front, const char *path)
{
    enum { LARGEST_SOURCE = 1 << 28 };
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > LARGEST_SOURCE)
        return (struct bytes){"", 0};
    char *text = arena_array(front->scratch, status.st_size + 1, 1);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, status.st_size, file) : 0;
    if (file)
        fclose(file);
    return (struct bytes){text, size};
}

LLVMModuleRef read_unit(struct front *front, struct bytes unit)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(unit.data, unit.size, "unit", false);
    LLVMModuleRef module;
    if (LLVMGetBitcodeModuleInContext2(front->context, buffer, &module)) {
        LLVMDisposeMemoryBuffer(buffer);
        fail(front, BUILD_BAD_INPUT, "cannot read the compiled program: %s", llvm_error(front));
    }
    /* C leaves the definition of an `inline` function to another file. GPU drivers need none. */
    EACH_FUNCTION (function, module)
        if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
            LLVMSetLinkage(function, LLVMInternalLinkage);
        else if (LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(function, LLVMWeakODRLinkage); /* a later unit may need it */
    return module;
}

struct bytes write_unit(struct front *front, LLVMModuleRef module)
{
    struct arena *arena = front->job->arena;
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    size_t size = LLVMGetBufferSize(buffer);
    arena->escape = NULL; /* a jump would leak the buffer */
    const void *copy = arena_copy(arena, LLVMGetBufferStart(buffer), size);
    arena->escape = &front->escape;
    LLVMDisposeMemoryBuffer(buffer);
    if (!copy)
        fail(front, BUILD_NO_MEMORY, "out of memory");
    return (struct bytes){copy, size};
}

void link_into(struct front *front, LLVMModuleRef into, LLVMModuleRef from)
{
    if (LLVMLinkModules2(into, from))
        fail(front, BUILD_FAILED, "%s", llvm_error(front));
}

struct bytes link_units(struct front *front, const struct bytes *units, size_t count)
{
    const char *error = check_link_options(front->scratch, front->job->options);
    if (error)
        fail(front, BUILD_BAD_OPTIONS, "%s", error);
    start_llvm(front);
    LLVMModuleRef linked = LLVMModuleCreateWithNameInContext("linked", front->context);
    for (size_t i = 0; i < count; i++)
        link_into(front, linked, read_unit(front, units[i]));
    return write_unit(front, linked);
}
