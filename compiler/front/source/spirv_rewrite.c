/* The translator knows neither the other byte order nor named barriers. Their instructions become
 * calls of the built-ins in kernels/builtins/barriers.cl, and their type a local pointer.
 *
 * The translator does not mind a type that is declared twice or a decoration among the types, so
 * all that the calls need is declared where the barrier's type was. */
#include "compiler/front/source/spirv_rewrite.h"

#include "compiler/base/spirv_words.h"

enum { STORAGE_WORK_GROUP = 4, DECORATION_LINKAGE = 41, LINKAGE_IMPORT = 1 };

enum { IMAGE_OPERANDS_WORD = 5, NONTEMPORAL = 0x4000 };

struct rewriter {
    struct front *front;
    LIST(uint32_t) words;
    uint32_t bound; /* the next free ID */

    /* IDs, which are 0 until the module declares the type of named barriers. */
    uint32_t barrier, integer, nothing;
    uint32_t initialize, initialize_type, wait, wait_type;
    bool functions_are_declared;
};

static void put_word(struct rewriter *rewriter, uint32_t word)
{
    LIST_PUSH(rewriter->front->scratch, rewriter->words, word);
}

static void put_instruction(struct rewriter *rewriter, uint16_t opcode, const uint32_t *operands,
                            size_t count)
{
    put_word(rewriter, (count + 1) << 16 | opcode);
    for (size_t i = 0; i < count; i++)
        put_word(rewriter, operands[i]);
}

#define PUT(rewriter, opcode, ...)                               \
    put_instruction(rewriter, opcode, (uint32_t[]){__VA_ARGS__}, \
                    COUNT_OF(((uint32_t[]){__VA_ARGS__})))

static uint32_t new_import(struct rewriter *rewriter, const char *symbol)
{
    uint32_t operands[32] = {rewriter->bound, DECORATION_LINKAGE};
    size_t last = 2 + strlen(symbol) / sizeof(uint32_t) + 1;
    memcpy(operands + 2, symbol, strlen(symbol) + 1);
    operands[last] = LINKAGE_IMPORT;
    put_instruction(rewriter, SPIRV_DECORATE, operands, last + 1);
    return rewriter->bound++;
}

static void declare_types(struct rewriter *rewriter, uint32_t barrier)
{
    rewriter->initialize = new_import(rewriter, "_Z18named_barrier_initi");
    rewriter->wait = new_import(rewriter, "_Z24work_group_named_barrierPU3AS314__namedBarrierj");
    rewriter->barrier = barrier;
    uint32_t integer = rewriter->integer = rewriter->bound++;
    rewriter->nothing = rewriter->bound++;
    rewriter->initialize_type = rewriter->bound++;
    rewriter->wait_type = rewriter->bound++;
    PUT(rewriter, SPIRV_TYPE_INT, integer, 32, 0);
    PUT(rewriter, SPIRV_TYPE_VOID, rewriter->nothing);
    PUT(rewriter, SPIRV_TYPE_POINTER, barrier, STORAGE_WORK_GROUP, integer);
    PUT(rewriter, SPIRV_TYPE_FUNCTION, rewriter->initialize_type, barrier, integer);
    PUT(rewriter, SPIRV_TYPE_FUNCTION, rewriter->wait_type, rewriter->nothing, barrier, integer);
}

static void declare_functions(struct rewriter *rewriter)
{
    uint32_t parameter = rewriter->bound;
    rewriter->bound += 3;
    PUT(rewriter, SPIRV_FUNCTION, rewriter->barrier, rewriter->initialize, 0,
        rewriter->initialize_type);
    PUT(rewriter, SPIRV_FUNCTION_PARAMETER, rewriter->integer, parameter);
    put_instruction(rewriter, SPIRV_FUNCTION_END, NULL, 0);
    PUT(rewriter, SPIRV_FUNCTION, rewriter->nothing, rewriter->wait, 0, rewriter->wait_type);
    PUT(rewriter, SPIRV_FUNCTION_PARAMETER, rewriter->barrier, parameter + 1);
    PUT(rewriter, SPIRV_FUNCTION_PARAMETER, rewriter->integer, parameter + 2);
    put_instruction(rewriter, SPIRV_FUNCTION_END, NULL, 0);
    rewriter->functions_are_declared = true;
}

static void rewrite_instruction(struct rewriter *rewriter, struct bytes module, size_t at)
{
    uint16_t opcode = spirv_opcode(module, at);
    uint32_t first = spirv_word(module, at + 1), second = spirv_word(module, at + 2),
             third = spirv_word(module, at + 3);
    if (opcode == SPIRV_FUNCTION && rewriter->barrier && !rewriter->functions_are_declared)
        declare_functions(rewriter);
    switch (opcode) {
    case SPIRV_TYPE_NAMED_BARRIER:
        declare_types(rewriter, first);
        break;
    case SPIRV_NAMED_BARRIER_INITIALIZE:
        PUT(rewriter, SPIRV_FUNCTION_CALL, first, second, rewriter->initialize, third);
        break;
    case SPIRV_MEMORY_NAMED_BARRIER: /* it fences all memory, whatever the scope and semantics */
        PUT(rewriter, SPIRV_FUNCTION_CALL, rewriter->nothing, rewriter->bound, rewriter->wait,
            first, third);
        rewriter->bound++;
        break;
    case SPIRV_SIZE_OF:
        fail(rewriter->front, BUILD_FAILED, "the SPIR-V translator cannot read OpSizeOf");
    default:
        for (size_t i = at; i < spirv_next(module, at); i++)
            put_word(rewriter, spirv_word(module, i));
    }
    /* With this hint, the translator takes the read for one of a mipmap. */
    size_t length = spirv_next(module, at) - at;
    if (opcode == SPIRV_SAMPLE_IMAGE && length > IMAGE_OPERANDS_WORD)
        rewriter->words.items[rewriter->words.count - length + IMAGE_OPERANDS_WORD] &= ~NONTEMPORAL;
}

struct bytes rewrite_spirv(struct front *front, struct bytes module)
{
    struct rewriter rewriter = {.front = front, .bound = spirv_word(module, SPIRV_BOUND_WORD)};
    for (size_t i = 0; i < SPIRV_START; i++)
        put_word(&rewriter, spirv_word(module, i));
    for (size_t at = SPIRV_START; at < spirv_length(module); at = spirv_next(module, at))
        rewrite_instruction(&rewriter, module, at);
    rewriter.words.items[SPIRV_BOUND_WORD] = rewriter.bound;
    return (struct bytes){rewriter.words.items, rewriter.words.count * sizeof(uint32_t)};
}
