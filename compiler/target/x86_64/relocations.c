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
