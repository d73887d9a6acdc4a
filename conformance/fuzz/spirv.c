/* Fuzzes what the driver itself reads of SPIR-V. */
#include "icd/runtime/building/spirv.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes module = {data, size};
    for (uint32_t id = 0; id < 3 && !spirv_fault(module); id++)
        spirv_constant_size(module, id);
    return 0;
}
