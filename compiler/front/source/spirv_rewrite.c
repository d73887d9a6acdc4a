/* The translator knows neither the other byte order nor named barriers. Their instructions become
 * calls of the built-ins in kernels/builtins/barriers.cl, and their type a local pointer.
 *
 * The translator does not mind a type that is declared twice or a decoration among the types, so
 * all that the calls need is declared where the barrier's type was.
 *
 * It also fails on a shift by a count of another width, and on a set of instructions that have no
 * semantics unless it knows that. */
#include "compiler/front/source/spirv_rewrite.h"

#include "compiler/base/map.h"
#include "compiler/base/spirv_words.h"

enum { STORAGE_WORK_GROUP = 4, DECORATION_LINKAGE = 41, LINKAGE_IMPORT = 1 };

enum { IMAGE_OPERANDS_WORD = 5, NONTEMPORAL = 0x4000 };

struct rewriter {
    struct front *front;
    LIST(uint32_t) words;
    uint32_t bound;         /* the next free ID */
    struct map types;       /* by the ID of an integer, a vector or such a type itself */
    struct map unread_sets; /* by ID */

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

static uint32_t type_of(const struct rewriter *rewriter, uint32_t id)
{
    return (uintptr_t)map_find(&rewriter->types, (struct map_key){id, 1});
}

/* From the constants on, an instruction that begins with such a type has a result of it. */
static void note_type(struct rewriter *rewriter, uint16_t opcode, uint32_t first, uint32_t second)
{
    bool is_type = opcode == SPIRV_TYPE_INT || opcode == SPIRV_TYPE_VECTOR;
    bool may_have_result = opcode >= SPIRV_CONSTANT_TRUE || opcode == SPIRV_INSTRUCTION_OF_SET;
    if (is_type || (may_have_result && type_of(rewriter, first) == first))
        map_insert(rewriter->front->scratch, &rewriter->types,
                   (struct map_key){is_type ? first : second, 1}, (void *)(uintptr_t)first);
}

static bool is_unread_set(struct bytes module, size_t at)
{
    char name[24];
    spirv_text(module, at, 2, name, sizeof(name));
    return !strncmp(name, "NonSemantic.", strlen("NonSemantic.")) && !strstr(name, ".Shader.") &&
           !strstr(name, ".AuxData");
}

static void rewrite_instruction(struct rewriter *rewriter, struct bytes module, size_t at)
{
    uint16_t opcode = spirv_opcode(module, at);
    uint32_t first = spirv_word(module, at + 1), second = spirv_word(module, at + 2),
             third = spirv_word(module, at + 3);
    if (opcode == SPIRV_FUNCTION && rewriter->barrier && !rewriter->functions_are_declared)
        declare_functions(rewriter);
    if (opcode == SPIRV_IMPORT_SET && is_unread_set(module, at)) {
        map_insert(rewriter->front->scratch, &rewriter->unread_sets, (struct map_key){first, 1},
                   rewriter);
        return;
    }
    if (opcode == SPIRV_INSTRUCTION_OF_SET &&
        map_find(&rewriter->unread_sets, (struct map_key){third, 1}))
        return;
    note_type(rewriter, opcode, first, second);
    uint32_t count = spirv_word(module, at + 4);
    if (opcode >= SPIRV_SHIFT_RIGHT && opcode <= SPIRV_SHIFT_LEFT && type_of(rewriter, count) &&
        type_of(rewriter, count) != first) {
        PUT(rewriter, SPIRV_CONVERT_UNSIGNED, first, rewriter->bound, count);
        PUT(rewriter, opcode, first, second, third, rewriter->bound);
        rewriter->bound++;
        return;
    }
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
