/* Keeps LLVM whole until the process ends. Its static destructors would run at exit, while another
 * of the host's threads may be compiling or one of its exit handlers may be about to. */
#include <dlfcn.h>
#include <link.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

typedef int register_function(void (*destructor)(void *), void *object, void *library);

static bool holds(const struct dl_phdr_info *library, const void *address)
{
    for (unsigned i = 0; i < library->dlpi_phnum; i++)
        if ((uintptr_t)address - library->dlpi_addr - library->dlpi_phdr[i].p_vaddr <
            library->dlpi_phdr[i].p_memsz)
            return true;
    return false;
}

static int is_llvm_and_holds(struct dl_phdr_info *library, size_t size, void *address)
{
    (void)size;
    return holds(library, LLVMContextCreate) && holds(library, address);
}

/* C++ registers destructors by this name. The libraries that are loaded with this module find it
 * before the C library's, if the module is bound deeply. */
__attribute__((visibility("default")))
register_function register_destructor __asm__("__cxa_atexit");

int register_destructor(void (*destructor)(void *), void *object, void *library)
{
    if (dl_iterate_phdr(is_llvm_and_holds, library))
        return 0;
    register_function *next = dlsym(RTLD_NEXT, "__cxa_atexit");
    return next(destructor, object, library);
}
