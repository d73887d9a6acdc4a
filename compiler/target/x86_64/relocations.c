/* The relocations that LLVM leaves in position-independent x86-64 code. */
#include "compiler/target/target.h"

#include <elf.h>
#include <string.h>

void write_stub(char *stub, const uintptr_t *slot)
{
    static const unsigned char indirect_jump[] = {0xff, 0x25};
    char *operand = mempcpy(stub, indirect_jump, sizeof(indirect_jump));
    int32_t distance = (const char *)slot - (operand + sizeof(distance));
    memcpy(operand, &distance, sizeof(distance));
}

/* The C compiler's conversions of halves, for processors that have none. */
void half_to_float(void) __asm__("__extendhfsf2");
void half_to_double(void) __asm__("__extendhfdf2");
void float_to_half(void) __asm__("__truncsfhf2");
void double_to_half(void) __asm__("__truncdfhf2");

void *runtime_function(const char *name)
{
    static const struct {
        const char *name;
        void (*function)(void);
    } conversions[] = {
        {"__extendhfsf2", half_to_float},
        {"__extendhfdf2", half_to_double},
        {"__truncsfhf2", float_to_half},
        {"__truncdfhf2", double_to_half},
    };
    for (size_t i = 0; i < sizeof(conversions) / sizeof(*conversions); i++)
        if (strcmp(name, conversions[i].name) == 0)
            return (void *)conversions[i].function;
    return NULL;
}

const char *apply_relocation(const struct relocation *relocation)
{
    uint32_t type = relocation->type;
    uintptr_t value = relocation->addend - (type == R_X86_64_64 ? 0 : (uintptr_t)relocation->place);
    if (type == R_X86_64_64 || type == R_X86_64_PC32 || type == R_X86_64_PC64)
        value += relocation->symbol;
    else if (type == R_X86_64_PLT32)
        value += relocation->callee;
    else if (type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX ||
             type == R_X86_64_REX_GOTPCRELX)
        value += relocation->slot;
    else
        return "a relocation is of an unknown type";
    size_t size = type == R_X86_64_64 || type == R_X86_64_PC64 ? 8 : 4;
    if (size > relocation->room || (size == 4 && (int64_t)value != (int32_t)value))
        return "a relocation lies outside its section, or cannot reach its symbol";
    memcpy(relocation->place, &value, size);
    return NULL;
}
