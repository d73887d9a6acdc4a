/* The words and instructions of a SPIR-V module, in either byte order. */
#pragma once

#include "compiler/base/arena.h"

#include <string.h>

enum { SPIRV_MAGIC = 0x07230203, SPIRV_VERSION_WORD = 1, SPIRV_BOUND_WORD = 3, SPIRV_START = 5 };

enum spirv_opcode {
    SPIRV_NAME = 5,
    SPIRV_IMPORT_SET = 11,
    SPIRV_INSTRUCTION_OF_SET = 12,
    SPIRV_MEMORY_MODEL = 14,
    SPIRV_TYPE_VOID = 19,
    SPIRV_TYPE_INT = 21,
    SPIRV_TYPE_FLOAT = 22,
    SPIRV_TYPE_VECTOR = 23,
    SPIRV_TYPE_POINTER = 32,
    SPIRV_TYPE_FUNCTION = 33,
    SPIRV_CONSTANT_TRUE = 41,
    SPIRV_SPEC_CONSTANT_TRUE = 48,
    SPIRV_SPEC_CONSTANT_FALSE = 49,
    SPIRV_SPEC_CONSTANT = 50,
    SPIRV_FUNCTION = 54,
    SPIRV_FUNCTION_PARAMETER = 55,
    SPIRV_FUNCTION_END = 56,
    SPIRV_FUNCTION_CALL = 57,
    SPIRV_DECORATE = 71,
    SPIRV_CONVERT_UNSIGNED = 113,
    SPIRV_SHIFT_RIGHT = 194,
    SPIRV_SHIFT_RIGHT_SIGNED = 195,
    SPIRV_SHIFT_LEFT = 196,
    SPIRV_SIZE_OF = 321,
    SPIRV_SAMPLE_IMAGE = 88,
    SPIRV_TYPE_NAMED_BARRIER = 327,
    SPIRV_NAMED_BARRIER_INITIALIZE = 328,
    SPIRV_MEMORY_NAMED_BARRIER = 329,
};

static inline size_t spirv_length(struct bytes module)
{
    return module.size / sizeof(uint32_t);
}

/* 0 past the end. */
static inline uint32_t spirv_word(struct bytes module, size_t index)
{
    uint32_t first, word;
    if (index >= spirv_length(module))
        return 0;
    memcpy(&first, module.data, sizeof(first));
    memcpy(&word, (const char *)module.data + index * sizeof(word), sizeof(word));
    return first == SPIRV_MAGIC ? word : __builtin_bswap32(word);
}

/* An instruction is named by the index of its first word. */
static inline uint16_t spirv_opcode(struct bytes module, size_t instruction)
{
    return (uint16_t)spirv_word(module, instruction);
}

static inline size_t spirv_next(struct bytes module, size_t instruction)
{
    return instruction + (spirv_word(module, instruction) >> 16);
}

/* Gives `text`, with as much as fits of the string that starts at a word of an instruction. */
static inline char *spirv_text(struct bytes module, size_t instruction, size_t word, char *text,
                               size_t room)
{
    size_t first = instruction + word, length = 0;
    for (; length < room - 1 && first + length / 4 < spirv_next(module, instruction); length++)
        text[length] = (char)(spirv_word(module, first + length / 4) >> length % 4 * 8);
    text[length] = '\0';
    return text;
}
