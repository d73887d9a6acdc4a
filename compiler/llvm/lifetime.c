/* Keeps LLVM whole until the process ends. Its static destructors would run at exit, while another
 * of the host's threads may be compiling or one of its exit handlers may be about to. */
#include <dlfcn.h>
#include <llvm-c/Core.h>
#include <stddef.h>

typedef int register_function(void (*destructor)(void *), void *object, void *library);

static void *library_of(void *address)
{
    struct dl_find_object found;
    return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : NULL;
}

/* C++ registers destructors by this name. The libraries that are loaded with this module find it
 * before the C library's, if the module is bound deeply. */
__attribute__((visibility("default")))
register_function register_destructor __asm__("__cxa_atexit");

int register_destructor(void (*destructor)(void *), void *object, void *library)
{
    if (library_of(library) == library_of(LLVMContextCreate))
        return 0;
    register_function *next = dlsym(RTLD_NEXT, "__cxa_atexit");
    return next(destructor, object, library);
}
