/* Runs the passes of passes.def in order, and before each those that give the facts it needs. */
#include "compiler/passes/pass.h"

#include "compiler/ir/text.h"

enum fact {
    NOTHING = 0,
    ORDER = 1,        /* blocks are in order, and know their dominators and loops */
    CLOSED_LOOPS = 2, /* values leave a loop only through phis */
    CUTS = 4,         /* each stall point ends its block */
    ADDRESSES = 8,    /* ops are numbered, and the plan has their addresses */
    SHAPES = 16,      /* the plan has its values and blocks */

    ANALYSES = ADDRESSES | SHAPES,
    EVERYTHING = ORDER | CLOSED_LOOPS | CUTS | ANALYSES,
};

enum when { ON_DEMAND, BOTH, VECTOR, REPEATED, UNLESS_SKIPPED };

static const struct pass {
    const char *name;
    bool (*run)(struct vector_plan *plan);
    enum when when;
    unsigned needs, spoils, gives;
} passes[] = {
#define FACT(fact, name, needs, spoils) {#name, name, ON_DEMAND, needs, spoils, fact},
#define PASS(name, when, needs, spoils) {#name, name, when, needs, spoils, NOTHING},
#define OPTIONAL(name, needs, spoils) PASS(name, UNLESS_SKIPPED, needs, spoils)
#include "compiler/passes/passes.def"
};

struct runner {
    struct vector_plan plan;
    unsigned facts; /* that hold */
    FILE *dump;
    const char *fault;
};

static void dump_and_validate(struct runner *runner, const struct pass *pass, bool changed)
{
    const struct ir_module *module = runner->plan.module;
    const char *fault = ir_validate(module);
    fprintf(runner->dump, "; after %s%s\n", pass->name, changed ? "" : ": no change");
    if (fault)
        runner->fault = arena_format(module->arena, "after %s: %s", pass->name, fault);
    else if (changed && runner->facts & SHAPES)
        print_segments(runner->dump, &runner->plan);
    else if (changed)
        ir_print(runner->dump, module);
}

static bool run(struct runner *runner, const struct pass *pass);

/* One fact's pass may spoil another fact, so each round takes the first that is missing. */
static void provide(struct runner *runner, unsigned facts)
{
    while (!runner->fault && facts & ~runner->facts) {
        const struct pass *giver = passes;
        while (!(giver->gives & facts & ~runner->facts))
            giver++;
        run(runner, giver);
    }
}

/* Returns whether the pass changed something. */
static bool run(struct runner *runner, const struct pass *pass)
{
    provide(runner, pass->needs);
    if (runner->fault)
        return false;
    bool changed = pass->run(&runner->plan);
    runner->facts = (runner->facts & ~(changed ? pass->spoils : NOTHING)) | pass->gives;
    if (runner->dump)
        dump_and_validate(runner, pass, changed);
    return changed;
}

const char *run_passes(struct ir_module *module, const struct variant *variant, FILE *dump,
                       struct vector_plan **plan)
{
    struct runner *runner = ARENA_NEW(module->arena, struct runner, 1);
    *runner = (struct runner){{.module = module, .variant = *variant}, .dump = dump};
    unsigned optional_count = 0;
    for (const struct pass *pass = passes; pass < passes + COUNT_OF(passes); pass++) {
        bool again = pass->when == BOTH || (pass->when != ON_DEMAND && variant->vector);
        if (pass->when == UNLESS_SKIPPED)
            again &= !(variant->skipped_passes >> optional_count++ & 1);
        while (again)
            again = run(runner, pass) && pass->when == REPEATED;
    }
    provide(runner, ORDER | ADDRESSES);
    *plan = variant->vector ? &runner->plan : NULL;
    return runner->fault ?: ir_validate(module);
}
