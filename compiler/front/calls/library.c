/* Links a unit into the built-in library, and resolves calls as kernels/builtins/primitives.h
 * says. The library is the larger part, so it stays where it is and is read only as needed. */
#include "compiler/front/calls/library.h"

#include "compiler/front/calls/primitives.h"
#include "compiler/front/common/llvm.h"
#include "compiler/front/common/mangling.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>

/* Instcombine widens arithmetic to any type that the layout calls native. Lanes of 64 bits cost
 * twice as much as lanes of 32. */
#define NATIVE_INTEGERS "-n8:16:32"

enum { MOST_PARAMETERS = 16 };

struct overload {
    const char *symbol;
    LLVMValueRef function;
};

static void read_library(struct library *library, const char *file)
{
    struct front *front = library->front;
    const char *path = arena_format(front->scratch, "%s/%s", front->job->resources, file);
    LLVMMemoryBufferRef buffer;
    char *message = NULL;
    bool missing = LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message);
    LLVMDisposeMessage(message);
    if (missing || LLVMGetBitcodeModuleInContext2(front->context, buffer, &front->module)) {
        if (!missing)
            LLVMDisposeMemoryBuffer(buffer);
        fail(front, BUILD_NO_TOOL, "cannot read %s; install Heddle again", path);
    }

    library->overloads.count = 0;
    EACH_FUNCTION (function, front->module)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LIST_PUSH(front->scratch, library->overloads, {name_of(function), function});
    /* The user's variables must keep their symbols, whatever is linked beside them. */
    EACH_GLOBAL (variable, front->module)
        rename_value(variable, arena_format(front->scratch, "__heddle_%s", name_of(variable)));
}

/* The next overload of a function after `previous`, or the first after NULL. */
static const struct overload *next_overload(const struct library *library, const char *base,
                                            const struct overload *previous)
{
    const char *prefix = arena_format(library->front->scratch, "_Z%zu%s", strlen(base), base);
    size_t length = strlen(prefix);
    const struct overload *end = library->overloads.items + library->overloads.count;
    for (const struct overload *each = previous ? previous + 1 : library->overloads.items;
         each < end; each++)
        if (strncmp(each->symbol, prefix, length) == 0)
            return each;
    return NULL;
}

/* A library that has one overload of a name has them all. */
static bool serves(const struct library *library, LLVMModuleRef unit)
{
    struct front *front = library->front;
    EACH_FUNCTION (function, unit)
        if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
            !primitive_of(front, function).kind &&
            !next_overload(library, base_name(front->scratch, name_of(function)), NULL))
            return false;
    return true;
}

/* The linker brings in an internal definition only if it is used, and lets it share its name. */
static void keep_only(LLVMModuleRef unit, const char *kernel)
{
    EACH_FUNCTION (function, unit) {
        bool kept = is_kernel(function) && (!kernel || strcmp(name_of(function), kernel) == 0);
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, kept ? LLVMExternalLinkage : LLVMInternalLinkage);
    }
    EACH_GLOBAL (variable, unit) {
        bool kept = !kernel && space_of(variable) == IR_GLOBAL;
        if (!LLVMIsDeclaration(variable))
            LLVMSetLinkage(variable, kept ? LLVMExternalLinkage : LLVMInternalLinkage);
    }
}

/* A call that passes a built-in's types in another way, as those from SPIR-V do, must not be linked
 * to it but forwarded. */
static void set_other_types_apart(struct front *front, LLVMModuleRef unit)
{
    EACH_FUNCTION (function, unit) {
        LLVMValueRef own = LLVMGetNamedFunction(front->module, name_of(function));
        if (own && LLVMIsDeclaration(function) &&
            LLVMGlobalGetValueType(own) != LLVMGlobalGetValueType(function))
            rename_value(function, arena_format(front->scratch, "%s.other", name_of(function)));
    }
}

void load_with_library(struct library *library, struct bytes unit, const char *kernel)
{
    struct front *front = library->front;
    start_llvm(front);
    LLVMModuleRef program = read_unit(front, unit);
    read_library(library, "builtins-basic.bc");
    if (!serves(library, program)) {
        LLVMDisposeModule(front->module);
        read_library(library, "builtins.bc");
    }
    keep_only(program, kernel);
    set_other_types_apart(front, program);
    LLVMSetTarget(front->module, LLVMGetTarget(program)); /* the library names none */
    link_into(front, front->module, program);
    LLVMSetDataLayout(front->module, arena_format(front->scratch, "%s" NATIVE_INTEGERS,
                                                  LLVMGetDataLayoutStr(front->module)));
    front->layout = LLVMGetModuleDataLayout(front->module);
}

/* SPIR-V's integers have no sign, so its translator guesses one where the result is the same for
 * both. After the first parameter, a count or an index may have any width. */
static bool may_stand_for(const struct mangled_type *given, const struct mangled_type *taken,
                          bool is_first)
{
    static const char integers[] = "chstijlm"; /* signed and unsigned, by size */
    const char *from = given->element[1] ? NULL : strchr(integers, *given->element);
    const char *to = taken->element[1] ? NULL : strchr(integers, *taken->element);
    if (given->pointer && strcmp(taken->element, "v") == 0)
        return true;
    bool any_width = !is_first && !given->pointer && given->components == 1;
    return from && to && (any_width || (from - integers) / 2 == (to - integers) / 2);
}

/* How well a function serves a call: 0 for not at all, and more for each exact type, from the first
 * on, and then for each exact address space. */
static uint64_t fit(const struct mangled_name *call, const struct mangled_name *function,
                    bool per_component)
{
    if (call->parameters.count != function->parameters.count)
        return 0;
    uint64_t types = 1, spaces = 0;
    for (uint32_t i = 0; i < call->parameters.count; i++) {
        const struct mangled_type *given = &call->parameters.items[i];
        const struct mangled_type *taken = &function->parameters.items[i];
        bool exact = strcmp(given->element, taken->element) == 0;
        if (!(exact || may_stand_for(given, taken, i == 0)) || given->pointer != taken->pointer ||
            taken->components != (per_component ? 1 : given->components) ||
            (given->pointer && taken->space != given->space && taken->space != IR_GENERIC))
            return 0;
        types = 2 * types + exact;
        spaces += given->pointer && taken->space == given->space;
    }
    return types * (MOST_PARAMETERS + 1) + spaces;
}

static LLVMValueRef find_overload(struct library *library, const char *base,
                                  const struct mangled_name *call, bool per_component)
{
    struct arena *arena = library->front->scratch;
    LLVMValueRef best = NULL;
    uint64_t best_score = 0;
    for (const struct overload *overload = NULL;
         (overload = next_overload(library, base, overload));) {
        struct mangled_name name;
        if (!demangle(arena, overload->symbol, &name))
            continue;
        uint64_t score = fit(call, &name, per_component);
        if (score > best_score) {
            best = overload->function;
            best_score = score;
        }
    }
    return best;
}

/* convert_int4_sat_rtz is convert_int_sat_rtz on each component, or else convert_int_sat. */
static LLVMValueRef find_conversion(struct library *library, const struct mangled_name *call)
{
    char *base = arena_string(library->front->scratch, call->base);
    char *digits = base + strcspn(base, "0123456789");
    char *suffix = digits + strspn(digits, "0123456789");
    memmove(digits, suffix, strlen(suffix) + 1);
    LLVMValueRef found = find_overload(library, base, call, true);
    char *rounding = strstr(base, "_rt");
    if (found || !rounding)
        return found;
    *rounding = '\0';
    return find_overload(library, base, call, true);
}

/* Converts between two ways to pass one OpenCL C type. NULL if they are not. */
static LLVMValueRef adapt(struct front *front, LLVMValueRef value, LLVMTypeRef type)
{
    LLVMTypeRef given = LLVMTypeOf(value);
    if (is_kind(given, LLVMPointerTypeKind) && is_kind(type, LLVMPointerTypeKind))
        return LLVMBuildPointerCast(front->builder, value, type, "");
    if (is_kind(given, LLVMIntegerTypeKind) && is_kind(type, LLVMIntegerTypeKind))
        return LLVMBuildIntCast2(front->builder, value, type, false, "");
    if ((is_kind(given, LLVMPointerTypeKind) && is_kind(type, LLVMTargetExtTypeKind)) ||
        (is_kind(given, LLVMTargetExtTypeKind) && is_kind(type, LLVMPointerTypeKind)))
        return build_primitive(front, RETYPE_NAME, type, value);
    return given == type ? value : NULL;
}

static LLVMValueRef call_adapted(struct front *front, LLVMValueRef function,
                                 LLVMValueRef *arguments, LLVMTypeRef result_type)
{
    unsigned count = LLVMCountParams(function);
    for (unsigned i = 0; i < count; i++)
        if (!(arguments[i] = adapt(front, arguments[i], LLVMTypeOf(LLVMGetParam(function, i)))))
            return NULL;
    return adapt(front, build_call(front, function, arguments, count), result_type);
}

static LLVMValueRef component_of(struct front *front, LLVMValueRef argument,
                                 const struct mangled_type *type, LLVMValueRef index)
{
    if (type->components == 1)
        return argument;
    if (!type->pointer)
        return LLVMBuildExtractElement(front->builder, argument, index, "");
    unsigned bytes = strchr("cah", *type->element)   ? 1
                     : strchr("stD", *type->element) ? 2
                     : strchr("ijf", *type->element) ? 4
                                                     : 8;
    return LLVMBuildInBoundsGEP2(front->builder, LLVMIntTypeInContext(front->context, 8 * bytes),
                                 argument, &index, 1, "");
}

static LLVMValueRef call_per_component(struct front *front, LLVMValueRef function,
                                       const struct mangled_name *call, LLVMValueRef *parameters,
                                       LLVMTypeRef type)
{
    LLVMValueRef result = LLVMGetPoison(type), arguments[MOST_PARAMETERS] = {0};
    for (unsigned component = 0; component < LLVMGetVectorSize(type); component++) {
        LLVMValueRef index = long_constant(front, component);
        for (uint32_t i = 0; i < call->parameters.count; i++)
            arguments[i] = component_of(front, parameters[i], &call->parameters.items[i], index);
        LLVMValueRef part = call_adapted(front, function, arguments, LLVMGetElementType(type));
        if (!part)
            return NULL;
        result = LLVMBuildInsertElement(front->builder, result, part, index, "");
    }
    return result;
}

/* The library's function that a name which is not mangled was set apart from, or NULL. */
static LLVMValueRef find_namesake(struct front *front, LLVMValueRef function)
{
    char *name = arena_string(front->scratch, name_of(function)), *mark = strstr(name, ".other");
    if (!mark)
        return NULL;
    *mark = '\0';
    LLVMValueRef own = LLVMGetNamedFunction(front->module, name);
    return own && !LLVMIsDeclaration(own) && LLVMCountParams(own) == LLVMCountParams(function)
               ? own
               : NULL;
}

static bool build_forwarder(struct library *library, LLVMValueRef function)
{
    struct front *front = library->front;
    struct mangled_name call = {0};
    bool is_mangled = demangle(front->scratch, name_of(function), &call);
    if (LLVMCountParams(function) > MOST_PARAMETERS ||
        (is_mangled && call.parameters.count != LLVMCountParams(function)))
        return false;
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    LLVMValueRef whole = is_mangled ? find_overload(library, call.base, &call, false)
                                    : find_namesake(front, function);
    LLVMValueRef target = whole || !is_mangled ? whole
                          : starts_with(call.base, "convert_")
                              ? find_conversion(library, &call)
                              : find_overload(library, call.base, &call, true);
    if (!target)
        return false;

    LLVMValueRef parameters[MOST_PARAMETERS];
    LLVMGetParams(function, parameters);
    LLVMSetSubprogram(function, NULL);
    LLVMPositionBuilderAtEnd(front->builder,
                             LLVMAppendBasicBlockInContext(front->context, function, ""));
    LLVMSetCurrentDebugLocation2(front->builder, NULL);
    LLVMValueRef result = !whole && is_kind(type, LLVMVectorTypeKind)
                              ? call_per_component(front, target, &call, parameters, type)
                              : call_adapted(front, target, parameters, type);
    if (result)
        LLVMBuildRet(front->builder, is_kind(type, LLVMVoidTypeKind) ? NULL : result);
    else
        LLVMDeleteBasicBlock(LLVMGetFirstBasicBlock(function));
    return result;
}

bool provide_body(struct library *library, LLVMValueRef function)
{
    if (LLVMIsDeclaration(function))
        return build_forwarder(library, function);
    if (!LLVMGetFirstBasicBlock(function)) {
        /* The C API has no call that reads one body, but running no passes on it does. */
        LLVMPassManagerRef none = LLVMCreateFunctionPassManagerForModule(library->front->module);
        LLVMRunFunctionPassManager(none, function);
        LLVMDisposePassManager(none);
    }
    return true;
}
