/* Reads SIMT IR from standard input, and prints what `heddle --dump passes` would.
 *
 *     dump_passes LOCAL_X LOCAL_Y LOCAL_Z WIDTH LARGE FAITHFUL SKIPPED_PASSES
 *
 * The passes plan for the oldest instruction set, so that their result is the same on every host.
 */
#include "compiler/ir/text.h"
#include "compiler/passes/passes.h"
#include "compiler/target/target.h"

#include <stdlib.h>

int main(int count, char **words)
{
    uint32_t numbers[7];
    if (count != 1 + COUNT_OF(numbers))
        return 2;
    for (unsigned i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = strtoul(words[1 + i], NULL, 10);
    struct variant variant = {
        .local_size = {numbers[0], numbers[1], numbers[2]},
        .width = numbers[3],
        .large = numbers[4],
        .faithful = numbers[5],
        .interleaved = numbers[5] == 2,
        .vector = !numbers[5],
        .named_barriers = 256,
        .skipped_passes = numbers[6],
        .instruction_set = OLDEST_INSTRUCTION_SET,
    };

    static char text[1 << 20];
    static struct arena arena;
    struct bytes input = {text, fread(text, 1, sizeof(text), stdin)};
    const char *fault;
    struct vector_plan *plan;
    struct ir_module *module = ir_parse(&arena, input, &fault);
    if (module)
        fault = ir_validate(module) ?: run_passes(module, &variant, stdout, &plan);
    if (fault)
        fprintf(stderr, "%s\n", fault);
    return fault != NULL;
}
