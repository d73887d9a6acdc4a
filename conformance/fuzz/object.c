/* Fuzzes the loader of the machine code in cache entries. Nothing that it loads is run. */
#include "device/engines/vector/loader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct loaded_object object = {0};
    load_object(&arena, (struct bytes){data, size}, &object);
    unload_object(&object);
    arena_free(&arena);
    return 0;
}
