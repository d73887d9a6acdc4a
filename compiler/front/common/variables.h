/* LLVM's globals and allocas as variables of SIMT IR. */
#pragma once

#include "compiler/front/common/front.h"

/* The metadata of a global that holds ir_variable.host_name. */
#define HOST_NAME "heddle.host_name"

struct variable_table {
    struct front *front;
    ir_variables *variables;
    struct map indices;
    LIST(LLVMValueRef) unread; /* globals whose initial values are still to be read */
};

/* Adds the global or the alloca when it is first seen. */
uint32_t variable_index(struct variable_table *table, LLVMValueRef value);
/* Also adds the variables that those values point at. */
void read_initial_values(struct variable_table *table);

/* 64 bits of a constant integer or float, counted from the lowest. */
uint64_t constant_word(struct front *front, LLVMValueRef constant, unsigned index);

/* Where one index of a getelementptr leads. `type` goes from what is indexed to what is chosen,
 * and starts as NULL. An index of a struct gives a fixed offset, and any other a stride. */
struct index_step {
    uint64_t offset, stride;
};
struct index_step follow_index(struct front *front, LLVMValueRef address, unsigned operand,
                               LLVMTypeRef *type);

/* The name that the user gave to a variable. */
const char *source_name(struct arena *arena, LLVMValueRef value);
