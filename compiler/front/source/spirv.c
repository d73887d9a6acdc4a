/* SPIR-V to a unit, by the Khronos validator and translator. The translator turns most instructions
 * into calls of OpenCL C's built-ins; kernels/builtins/spirv.cl and this file have the others. */
#include "compiler/base/programs.h"
#include "compiler/base/spirv_words.h"
#include "compiler/front/common/llvm.h"
#include "compiler/front/common/mangling.h"
#include "compiler/front/common/variables.h"
#include "compiler/front/source/source.h"
#include "compiler/front/source/spirv_rewrite.h"
#include "compiler/front/source/tool.h"

#include <stdio.h>

/* Released compilers break small rules of SPIR-V, and other drivers accept what they write. So the
 * validator only speaks, and the translator decides. It cannot judge a module that has a capability
 * which it does not know, nor one at whose vendor's instructions or debug information it stops. */
static void validate(struct front *front, const char *program, struct bytes spirv)
{
    struct tool validator = {.front = front, .package = SPIRV_TOOLS_PACKAGE};
    ADD_ARGUMENTS(&validator, program, memory_file_path(front, new_memory_file(front, spirv)));
    run_tool(&validator);
    const char *complaint = front->job->log, *label = "error: ";
    if (strstr(complaint, "Invalid capability operand") || strstr(complaint, "INTEL") ||
        strstr(complaint, "= OpExtInst %void"))
        front->job->log = "";
    else if (starts_with(complaint, label))
        front->job->log = arena_format(front->job->arena, "warning: invalid SPIR-V: %s",
                                       complaint + strlen(label));
}

/* The translator checks only the size of a value, so each is given as an integer. */
static const char *constant_list(struct front *front, const struct specialization *constants,
                                 size_t count)
{
    enum { LONGEST_ITEM = 40 };
    char *list = arena_array(front->scratch, count, LONGEST_ITEM), *end = list;
    for (const struct specialization *each = constants; each < constants + count; each++)
        end += snprintf(end, LONGEST_ITEM, "%u:i%u:%lu ", each->id, 8 * each->size, each->bits);
    return list;
}

/* `mangled` is the types of two equal integer parameters, which the translator calls signed. */
static LLVMValueRef build_high_product(struct front *front, const char *mangled, bool is_signed,
                                       LLVMValueRef *factors)
{
    static const char signed_types[] = "csil", unsigned_types[] = "htjm";
    char *types = arena_string(front->scratch, mangled);
    for (char *letter = types; !is_signed && (letter = strpbrk(letter, signed_types));)
        *letter = unsigned_types[strchr(signed_types, *letter) - signed_types];
    LLVMTypeRef type = LLVMTypeOf(factors[0]);
    LLVMValueRef function =
        declare_function(front, arena_format(front->scratch, "_Z6mul_hi%s", types),
                         LLVMFunctionType(type, (LLVMTypeRef[]){type, type}, 2, false));
    return build_call(front, function, factors, 2);
}

/* OpIAddCarry and its kin give a struct of a low and a high part, of any type of integers. */
static void define_extended_arithmetic(struct front *front, LLVMValueRef function)
{
    const char *name = base_name(front->scratch, name_of(function));
    bool adds = strcmp(name, "__spirv_IAddCarry") == 0;
    bool subtracts = strcmp(name, "__spirv_ISubBorrow") == 0;
    bool is_signed = strcmp(name, "__spirv_SMulExtended") == 0;
    bool multiplies = is_signed || strcmp(name, "__spirv_UMulExtended") == 0;
    if (!(adds || subtracts || multiplies) || LLVMCountParams(function) != 3)
        return;

    LLVMBuilderRef builder = front->builder;
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(front->context, function, ""));
    LLVMValueRef operands[] = {LLVMGetParam(function, 1), LLVMGetParam(function, 2)}, high;
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    LLVMOpcode code = adds ? LLVMAdd : subtracts ? LLVMSub : LLVMMul;
    LLVMValueRef low = LLVMBuildBinOp(builder, code, operands[0], operands[1], "");
    if (multiplies) {
        const char *types = strstr(name_of(function), name) + strlen(name);
        high = build_high_product(front, types, is_signed, operands);
    } else {
        LLVMValueRef wraps =
            LLVMBuildICmp(builder, LLVMIntULT, adds ? low : operands[0], operands[1], "");
        high = LLVMBuildZExt(builder, wraps, type, "");
    }
    LLVMTypeRef pair = LLVMStructTypeInContext(front->context, (LLVMTypeRef[]){type, type}, 2, 0);
    LLVMValueRef result = LLVMGetParam(function, 0);
    LLVMBuildStore(builder, low, result);
    LLVMBuildStore(builder, high, LLVMBuildStructGEP2(builder, pair, result, 1, ""));
    LLVMBuildRetVoid(builder);
    LLVMSetLinkage(function, LLVMInternalLinkage);
}

/* A module may bring a silent stand-in, for devices that lack the built-in. */
static void prefer_built_in(struct front *front, LLVMValueRef function)
{
    if (LLVMIsDeclaration(function))
        return;
    const char *name = arena_string(front->scratch, name_of(function));
    rename_value(function, "");
    LLVMValueRef own = LLVMAddFunction(front->module, name, LLVMGlobalGetValueType(function));
    LLVMSetFunctionCallConv(own, LLVMGetFunctionCallConv(function));
    LLVMReplaceAllUsesWith(function, own);
    LLVMDeleteFunction(function);
}

static const char *text_at(struct front *front, struct bytes module, size_t at, size_t word)
{
    size_t room = (spirv_next(module, at) - at) * sizeof(uint32_t) + 1;
    return spirv_text(module, at, word, arena_array(front->scratch, room, 1), room);
}

/* The translator drops the names by which the host asks for variables. */
static void keep_host_names(struct front *front, struct bytes module)
{
    enum { LINKAGE = 41, FIRST_HOST_ACCESS = 6147, HOST_ACCESS = 6188 };
    struct map symbols = {0};
    for (int round = 0; round < 2; round++)
        for (size_t at = SPIRV_START; at < spirv_length(module); at = spirv_next(module, at)) {
            struct map_key id = {spirv_word(module, at + 1), round};
            uint16_t opcode = spirv_opcode(module, at);
            uint32_t decoration = opcode == SPIRV_DECORATE ? spirv_word(module, at + 2) : 0;
            if (!round && (opcode == SPIRV_NAME || decoration == LINKAGE))
                map_insert(front->scratch, &symbols,
                           (struct map_key){id.first, decoration == LINKAGE},
                           (void *)text_at(front, module, at, decoration ? 3 : 2));
            if (!round || (decoration != FIRST_HOST_ACCESS && decoration != HOST_ACCESS))
                continue;
            const char *symbol =
                map_find(&symbols, id) ?: map_find(&symbols, (struct map_key){id.first, 0});
            const char *name = text_at(front, module, at, 4);
            LLVMValueRef variable = symbol ? LLVMGetNamedGlobal(front->module, symbol) : NULL;
            LLVMMetadataRef text = LLVMMDStringInContext2(front->context, name, strlen(name));
            if (variable)
                LLVMGlobalSetMetadata(variable, metadata_kind(front, HOST_NAME),
                                      LLVMMDNodeInContext2(front->context, &text, 1));
        }
}

/* A module may have the names of its private variables only in its debug information. */
static void name_variables(struct front *front, LLVMValueRef function)
{
    EACH_INSTRUCTION (instruction, function)
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record;
             record = LLVMGetNextDbgRecord(record)) {
            LLVMValueRef place = LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare
                                     ? LLVMDbgVariableRecordGetValue(record, 0)
                                     : NULL;
            LLVMValueRef variable = place ? LLVMIsAAllocaInst(base_of(place)) : NULL;
            if (variable && !*name_of(variable))
                rename_value(variable, recorded_name(front, record));
        }
}

/* Makes the translator's module as clang would have written it. */
static struct bytes conform(struct front *front, struct bytes spirv, struct bytes translated)
{
    start_llvm(front);
    front->module = LLVMModuleCreateWithNameInContext("translated", front->context);
    link_into(front, front->module, read_unit(front, translated)); /* which reads every body */
    EACH_FUNCTION (function, front->module) {
        if (starts_with(name_of(function), "llvm.lifetime")) {
            EACH_USE (use, function)
                LLVMInstructionEraseFromParent(LLVMGetUser(use));
            LLVMDeleteFunction(function);
        } else if (strcmp(name_of(function), "__devicelib_assert_fail") == 0) {
            prefer_built_in(front, function);
        } else if (LLVMIsDeclaration(function)) {
            define_extended_arithmetic(front, function);
        } else {
            name_variables(front, function);
        }
    }
    keep_host_names(front, spirv);
    /* Kernels find a shared variable by its symbol. */
    EACH_GLOBAL (variable, front->module)
        if (!*name_of(variable))
            rename_value(variable, "variable");
    return write_unit(front, front->module);
}

struct bytes translate_spirv(struct front *front, struct bytes spirv,
                             const struct specialization *constants, size_t constant_count)
{
    const char *error =
        read_build_options(front->scratch, front->job->options, false, &(struct build_options){0});
    if (error)
        fail(front, BUILD_BAD_OPTIONS, "%s", error);
    struct spirv_tools tools;
    if (!find_spirv_tools(front->job->resources, &tools))
        fail(front, BUILD_NO_TOOL, "SPIR-V needs a translator; install " SPIRV_TOOLS_PACKAGE);
    validate(front, tools.validator, spirv);

    spirv = rewrite_spirv(front, spirv);
    struct tool translator = {.front = front, .package = SPIRV_TOOLS_PACKAGE};
    ADD_ARGUMENTS(&translator, tools.translator, "-r", "--spirv-target-env=CL2.0",
                  "--spirv-gen-kernel-arg-name-md", "-o", "-",
                  memory_file_path(front, new_memory_file(front, spirv)));
    if (constant_count)
        ADD_ARGUMENTS(&translator, "--spec-const", constant_list(front, constants, constant_count));
    struct bytes translated = run_tool(&translator);
    if (!translated.size)
        fail(front, BUILD_FAILED, "the SPIR-V cannot be translated");
    return conform(front, spirv, translated);
}
