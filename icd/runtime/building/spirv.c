/* Checks the frame of a SPIR-V module, and finds its specialization constants. */
#include "icd/runtime/building/spirv.h"

#include "compiler/base/spirv_words.h"

enum { NEWEST_VERSION = 0x10600, DECORATION_SPEC_ID = 1 };
enum { ADDRESSING_PHYSICAL_64 = 2, MEMORY_MODEL_OPENCL = 2 };

/* The first instruction from `start` on with that opcode and that value in a word, or 0. */
static size_t find(struct bytes module, size_t start, uint16_t opcode, unsigned word,
                   uint32_t value)
{
    for (size_t at = start; at < spirv_length(module); at = spirv_next(module, at))
        if (spirv_opcode(module, at) == opcode && spirv_word(module, at + word) == value)
            return at;
    return 0;
}

const char *spirv_fault(struct bytes module)
{
    if (module.size % 4 || spirv_length(module) < SPIRV_START ||
        spirv_word(module, 0) != SPIRV_MAGIC)
        return "it is not SPIR-V";
    if (spirv_word(module, SPIRV_VERSION_WORD) > NEWEST_VERSION)
        return "its SPIR-V version is above 1.6";
    for (size_t at = SPIRV_START; at != spirv_length(module); at = spirv_next(module, at))
        if (spirv_next(module, at) == at || spirv_next(module, at) > spirv_length(module))
            return "an instruction is cut short";
    size_t model = find(module, SPIRV_START, SPIRV_MEMORY_MODEL, 2, MEMORY_MODEL_OPENCL);
    if (!model || spirv_word(module, model + 1) != ADDRESSING_PHYSICAL_64)
        return "it is not for OpenCL with 64-bit addresses";
    return NULL;
}

static uint32_t size_of_result(struct bytes module, uint32_t result)
{
    if (find(module, SPIRV_START, SPIRV_SPEC_CONSTANT_TRUE, 2, result) ||
        find(module, SPIRV_START, SPIRV_SPEC_CONSTANT_FALSE, 2, result))
        return 1;
    size_t constant = find(module, SPIRV_START, SPIRV_SPEC_CONSTANT, 2, result);
    if (!constant)
        return 0;
    uint32_t type = spirv_word(module, constant + 1);
    size_t definition = find(module, SPIRV_START, SPIRV_TYPE_INT, 1, type);
    if (!definition)
        definition = find(module, SPIRV_START, SPIRV_TYPE_FLOAT, 1, type);
    uint32_t size = definition ? spirv_word(module, definition + 2) / 8 : 0;
    return size <= sizeof(uint64_t) ? size : 0;
}

uint32_t spirv_constant_size(struct bytes module, uint32_t id)
{
    for (size_t at = SPIRV_START; (at = find(module, at, SPIRV_DECORATE, 3, id));
         at = spirv_next(module, at))
        if (spirv_word(module, at + 2) == DECORATION_SPEC_ID)
            return size_of_result(module, spirv_word(module, at + 1));
    return 0;
}
