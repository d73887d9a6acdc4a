/* Gives global and constant variables their memory and their initial values. */
#include "icd/runtime/building/variables.h"

#include "icd/runtime/base/platform.h"

#include <stdlib.h>
#include <string.h>

static int compare_symbols(const void *left, const void *right, void *list)
{
    const struct ir_variable *variables = ((const ir_variables *)list)->items;
    return strcmp(variables[*(const uint32_t *)left].symbol,
                  variables[*(const uint32_t *)right].symbol);
}

static void *find_shared(const struct placed_variables *shared, const char *symbol)
{
    for (uint32_t low = 0, high = shared && *symbol ? shared->list->count : 0; low < high;) {
        uint32_t middle = (low + high) / 2, index = shared->by_symbol[middle];
        int order = strcmp(symbol, shared->list->items[index].symbol);
        if (order == 0)
            return shared->addresses[index];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

static void *allocate(struct arena *arena, const struct ir_variable *variable)
{
    size_t alignment =
        variable->alignment > MEMORY_ALIGNMENT ? variable->alignment : MEMORY_ALIGNMENT;
    char *block = arena_array(arena, variable->size / alignment + 2, alignment);
    char *data = block + -(uintptr_t)block % alignment;
    if (variable->initial.size)
        memcpy(data, variable->initial.data, variable->initial.size);
    return data;
}

struct placed_variables place_variables(struct arena *arena, const ir_variables *list,
                                        const struct placed_variables *shared)
{
    struct placed_variables placed = {list, ARENA_NEW(arena, void *, list->count),
                                      ARENA_NEW(arena, uint32_t, list->count)};
    bool *is_new = ARENA_NEW(arena, bool, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const struct ir_variable *variable = &list->items[i];
        placed.by_symbol[i] = i;
        if (variable->space != IR_GLOBAL && variable->space != IR_CONSTANT_SPACE)
            continue;
        void *address = find_shared(shared, variable->symbol);
        is_new[i] = !address;
        placed.addresses[i] = address ? address : allocate(arena, variable);
    }
    for (uint32_t i = 0; i < list->count; i++) {
        if (!is_new[i])
            continue;
        LIST_EACH (relocation, list->items[i].relocations) {
            uintptr_t pointer =
                (uintptr_t)placed.addresses[relocation->target] + relocation->addend;
            memcpy((char *)placed.addresses[i] + relocation->offset, &pointer, sizeof(pointer));
        }
    }
    qsort_r(placed.by_symbol, list->count, sizeof(uint32_t), compare_symbols, (void *)list);
    return placed;
}
