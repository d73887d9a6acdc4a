/* Builds an LLVM module from a plan, optimises it and emits it for the host. */
#include "compiler/codegen/codegen.h"

#include "compiler/codegen/emitter.h"
#include "compiler/llvm/lists.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* The front end has optimised the scalar code. This is for what widening adds. */
#define PIPELINE                                                                          \
    "mem2reg,instsimplify,simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>," \
    "simplifycfg,loop-mssa(licm),early-cse<memssa>,adce"

/* A loop that one lane runs alone can still use vectors, across its trips. */
#define FOR_SCALAR_LOOPS ",loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg"

static const char no_memory[] = "out of memory";

struct generation {
    struct emitter emitter;
    struct arena scratch, *results;
    LLVMTargetMachineRef machine;
    const char *error;
    jmp_buf gave_up;
};

static void fail(struct generation *generation, const char *message)
{
    const char *copy = arena_string(generation->results, message);
    generation->error = copy ? copy : no_memory;
}

/* Without a handler, LLVM ends the process at an error. */
static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *generation)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *message = LLVMGetDiagInfoDescription(diagnostic);
    fail(generation, message);
    LLVMDisposeMessage(message);
}

static _Thread_local struct generation *emitting;

/* Such as an instruction that LLVM cannot select. It ends the process if this returns, as it would
 * for any other user of the same library. */
static void on_fatal_error(const char *reason)
{
    if (!emitting) {
        fprintf(stderr, "LLVM ERROR: %s\n", reason);
        return;
    }
    fail(emitting, reason);
    longjmp(emitting->gave_up, 1);
}

static void initialize_llvm(void)
{
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInstallFatalErrorHandler(on_fatal_error);
}

static LLVMTargetMachineRef create_machine(const struct target *target)
{
    LLVMTargetRef architecture;
    LLVMGetTargetFromTriple(TARGET_TRIPLE, &architecture, NULL);
    char *cpu = LLVMGetHostCPUName(), *features = LLVMGetHostCPUFeatures();
    char tuned[4096];
    snprintf(tuned, sizeof(tuned), "%s,%s," TARGET_TUNING, target->processor ? "" : features,
             target->features ?: "");
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(architecture, TARGET_TRIPLE, target->processor ?: cpu, tuned,
                                LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
    return machine;
}

static void name_areas(struct emitter *e)
{
    static const char *const names[AREA_COUNT] = {
        [IR_PRIVATE] = "private", [IR_GLOBAL] = "global",         [IR_LOCAL] = "local",
        [AREA_FRAME] = "frame",   [AREA_REGISTERS] = "registers",
    };
    LLVMMetadataRef zero = LLVMValueAsMetadata(integer(e->i64, 0));
    LLVMMetadataRef root = LLVMMDStringInContext2(e->context, "memory", 6);
    root = LLVMMDNodeInContext2(e->context, &root, 1);
    for (unsigned area = 0; area < AREA_COUNT; area++) {
        if (!names[area])
            continue;
        LLVMMetadataRef name = LLVMMDStringInContext2(e->context, names[area], strlen(names[area]));
        LLVMMetadataRef type =
            LLVMMDNodeInContext2(e->context, (LLVMMetadataRef[]){name, root, zero}, 3);
        LLVMMetadataRef tag =
            LLVMMDNodeInContext2(e->context, (LLVMMetadataRef[]){type, type, zero}, 3);
        e->areas[area] = LLVMMetadataAsValue(e->context, tag);
    }
}

static void open_module(struct generation *generation, const struct vector_plan *plan)
{
    struct emitter *e = &generation->emitter;
    e->plan = plan;
    e->arena = &generation->scratch;
    e->width = plan->width;
    e->rows = plan->rows;
    e->row_length = plan->row_length;
    e->target = target_of(plan);
    e->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(e->context, on_diagnostic, generation);
    e->module = LLVMModuleCreateWithNameInContext(plan->module->signature.name, e->context);
    e->builder = LLVMCreateBuilderInContext(e->context);
    e->prologue = LLVMCreateBuilderInContext(e->context);
    e->i1 = LLVMInt1TypeInContext(e->context);
    e->i8 = LLVMInt8TypeInContext(e->context);
    e->i32 = LLVMInt32TypeInContext(e->context);
    e->i64 = LLVMInt64TypeInContext(e->context);
    e->pointer = LLVMPointerTypeInContext(e->context, 0);
    e->mask_type = LLVMVectorType(e->i1, e->width);
    name_areas(e);

    generation->machine = create_machine(e->target);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(generation->machine);
    LLVMSetTarget(e->module, TARGET_TRIPLE);
    LLVMSetModuleDataLayout(e->module, layout);
    LLVMDisposeTargetData(layout);
}

static void optimise(struct generation *generation)
{
    char *message = NULL;
    if (LLVMVerifyModule(generation->emitter.module, LLVMReturnStatusAction, &message))
        fail(generation, message);
    LLVMDisposeMessage(message);
    if (generation->error)
        return;

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    const char *passes = generation->emitter.plan->has_scalar_loops
                             ? "function(" PIPELINE FOR_SCALAR_LOOPS ")"
                             : "function(" PIPELINE ")";
    LLVMErrorRef error =
        LLVMRunPasses(generation->emitter.module, passes, generation->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        message = LLVMGetErrorMessage(error);
        fail(generation, message);
        LLVMDisposeErrorMessage(message);
    }
    for (LLVMValueRef function = LLVMGetFirstFunction(generation->emitter.module); function;
         function = LLVMGetNextFunction(function)) {
        limit_constant_pool(&generation->emitter, function);
        cut_long_blocks(&generation->emitter, function);
    }
}

static void build_functions(struct generation *generation)
{
    struct emitter *e = &generation->emitter;
    e->held = ARENA_NEW(e->arena, struct held, e->plan->module->op_count);
    e->places = ARENA_NEW(e->arena, struct place, e->plan->module->blocks.count);
    emit_run_group(e);
    if (e->plan->has_stops)
        emit_run_entry(e);
    for (uint32_t i = 0; i < e->plan->functions.count; i++)
        if (e->plan->functions.items[i].entry)
            emit_function(e, i);
    optimise(generation);
    if (generation->error)
        return;
    EACH_FUNCTION (function, e->module) {
        keep_blended_stores(function);
        use_native_masks(e, function);
    }
}

static void build_module(struct generation *generation)
{
    jmp_buf escape;
    generation->scratch.escape = &escape;
    if (setjmp(escape))
        generation->error = no_memory;
    else
        build_functions(generation);
    generation->scratch.escape = NULL;
    arena_free(&generation->scratch);
}

static struct bytes keep(struct generation *generation, const char *data, size_t size)
{
    struct bytes copy = {arena_copy(generation->results, data, size), size};
    if (!copy.data)
        generation->error = no_memory;
    return copy;
}

static void write_code(struct generation *generation, enum code_form form, struct bytes *code)
{
    char *text = NULL;
    LLVMMemoryBufferRef buffer;
    if (form == CODE_LLVM) {
        text = LLVMPrintModuleToString(generation->emitter.module);
        *code = keep(generation, text, strlen(text));
    } else if (LLVMTargetMachineEmitToMemoryBuffer(
                   generation->machine, generation->emitter.module,
                   form == CODE_OBJECT ? LLVMObjectFile : LLVMAssemblyFile, &text, &buffer)) {
        fail(generation, text);
    } else {
        *code = keep(generation, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
        LLVMDisposeMemoryBuffer(buffer);
    }
    LLVMDisposeMessage(text);
}

/* False if LLVM gave up. Its objects are then in no state to be freed. */
static bool try_to_generate(struct generation *generation, enum code_form form, struct bytes *code)
{
    emitting = generation;
    if (setjmp(generation->gave_up)) {
        emitting = NULL;
        arena_free(&generation->scratch);
        return false;
    }
    build_module(generation);
    if (!generation->error)
        write_code(generation, form, code);
    emitting = NULL;
    return true;
}

const char *generate_code(struct arena *arena, const struct vector_plan *plan, enum code_form form,
                          struct bytes *code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_llvm);

    jmp_buf *escape = arena->escape;
    arena->escape = NULL;
    struct generation generation = {.results = arena};
    open_module(&generation, plan);
    if (try_to_generate(&generation, form, code)) {
        LLVMDisposeBuilder(generation.emitter.builder);
        LLVMDisposeBuilder(generation.emitter.prologue);
        LLVMContextDispose(generation.emitter.context);
        LLVMDisposeTargetMachine(generation.machine);
    }
    arena->escape = escape;
    if (generation.error == no_memory)
        arena_run_out(arena);
    return generation.error;
}
