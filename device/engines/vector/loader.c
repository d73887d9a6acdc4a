/* A loader for relocatable ELF objects. Sections go into three runs of pages, for code, constants
 * and data, so that no page is ever both writable and executable. Each symbol has a slot that holds
 * its address and a stub that jumps through the slot, since libraries may lie out of reach. */
#include "device/engines/vector/loader.h"

#include "compiler/target/target.h"

#include <dlfcn.h>
#include <elf.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { IMAGE_LIMIT = 1 << 30 };
enum area { AREA_CODE, AREA_CONSTANTS, AREA_DATA, AREA_COUNT, AREA_NONE = AREA_COUNT };

struct loader {
    struct arena *scratch;
    struct bytes file;
    struct loaded_object *object;
    const Elf64_Shdr *sections;
    unsigned section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    struct bytes names;

    /* From the start of the object's memory. */
    size_t *section_offsets;
    size_t area_starts[AREA_COUNT + 1], stubs, slots;
};

/* Asked by name, so that a host's own functions of the same names are passed over. */
static const char *const library_names[] = {"libsleef.so.3", LIBM_SO, LIBC_SO};
static void *libraries[COUNT_OF(library_names)];

static void open_libraries(void)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        libraries[i] = dlopen(library_names[i], RTLD_LAZY | RTLD_LOCAL);
}

static void *find_outside(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_libraries);
    void *address = runtime_function(name);
    for (size_t i = 0; !address && i < COUNT_OF(libraries); i++)
        address = libraries[i] ? dlsym(libraries[i], name) : NULL;
    return address;
}

/* NULL unless the bytes are in the file and aligned. */
static const void *file_part(const struct loader *loader, uint64_t offset, uint64_t size,
                             size_t alignment)
{
    if (offset > loader->file.size || size > loader->file.size - offset)
        return NULL;
    const char *part = (const char *)loader->file.data + offset;
    return (uintptr_t)part % alignment ? NULL : part;
}

static const void *contents_of(const struct loader *loader, const Elf64_Shdr *section,
                               size_t alignment)
{
    return file_part(loader, section->sh_offset, section->sh_size, alignment);
}

static const char *read_tables(struct loader *loader)
{
    const Elf64_Ehdr *header = file_part(loader, 0, sizeof(*header), 8);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_type != ET_REL ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != ELF_MACHINE)
        return "it is not a relocatable object for this processor";
    loader->section_count = header->e_shnum;
    loader->sections = file_part(loader, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 8);
    for (unsigned i = 0; loader->sections && i < loader->section_count; i++) {
        const Elf64_Shdr *table = &loader->sections[i];
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= loader->section_count)
            continue;
        const Elf64_Shdr *strings = &loader->sections[table->sh_link];
        const char *names = contents_of(loader, strings, 1);
        loader->symbols = contents_of(loader, table, 8);
        loader->symbol_count = table->sh_size / sizeof(Elf64_Sym);
        loader->names = (struct bytes){names, strings->sh_size};
        if (loader->symbols && names && strings->sh_size && !names[strings->sh_size - 1])
            return NULL;
    }
    return "it has no symbol table";
}

static enum area area_of(const struct loader *loader, unsigned index)
{
    if (index == SHN_UNDEF || index >= loader->section_count)
        return AREA_NONE;
    const Elf64_Shdr *section = &loader->sections[index];
    if (!(section->sh_flags & SHF_ALLOC) || section->sh_type >= SHT_LOPROC)
        return AREA_NONE;
    if (section->sh_flags & SHF_EXECINSTR)
        return AREA_CODE;
    return section->sh_flags & SHF_WRITE ? AREA_DATA : AREA_CONSTANTS;
}

static size_t reserve(size_t *end, size_t size, size_t alignment)
{
    size_t start = round_up(*end, alignment ? alignment : 1);
    *end = start + size;
    return start;
}

static const char *lay_out(struct loader *loader)
{
    size_t end = 0;
    loader->section_offsets = ARENA_NEW(loader->scratch, size_t, loader->section_count);
    for (enum area area = 0; area < AREA_COUNT; area++) {
        loader->area_starts[area] = reserve(&end, 0, getpagesize());
        for (unsigned i = 0; i < loader->section_count; i++) {
            const Elf64_Shdr *section = &loader->sections[i];
            if (area_of(loader, i) != area)
                continue;
            if (section->sh_size > IMAGE_LIMIT || section->sh_addralign > (size_t)getpagesize())
                return "a section is too large or too strictly aligned";
            loader->section_offsets[i] = reserve(&end, section->sh_size, section->sh_addralign);
        }
        if (area == AREA_CODE)
            loader->stubs = reserve(&end, loader->symbol_count * STUB_BYTES, STUB_BYTES);
        if (area == AREA_CONSTANTS)
            loader->slots = reserve(&end, loader->symbol_count * sizeof(void *), sizeof(void *));
    }
    loader->area_starts[AREA_COUNT] = round_up(end, getpagesize());
    return end > IMAGE_LIMIT ? "it is too large" : NULL;
}

static const char *copy_sections(struct loader *loader)
{
    size_t size = loader->area_starts[AREA_COUNT];
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        arena_run_out(loader->scratch);
        return "there is no memory for it";
    }
    *loader->object = (struct loaded_object){.memory = memory, .size = size};
    for (unsigned i = 0; i < loader->section_count; i++) {
        const Elf64_Shdr *section = &loader->sections[i];
        if (area_of(loader, i) == AREA_NONE || section->sh_type == SHT_NOBITS)
            continue;
        const void *contents = contents_of(loader, section, 1);
        if (!contents)
            return "a section lies outside the file";
        memcpy(memory + loader->section_offsets[i], contents, section->sh_size);
    }
    return NULL;
}

static uintptr_t *slot_of(const struct loader *loader, size_t symbol)
{
    return (uintptr_t *)(loader->object->memory + loader->slots) + symbol;
}

static char *stub_of(const struct loader *loader, size_t symbol)
{
    return loader->object->memory + loader->stubs + symbol * STUB_BYTES;
}

static const char *resolve_symbols(struct loader *loader)
{
    struct loaded_object *object = loader->object;
    for (size_t i = 1; i < loader->symbol_count; i++) {
        const Elf64_Sym *symbol = &loader->symbols[i];
        if (symbol->st_name >= loader->names.size)
            return "a symbol's name lies outside the file";
        const char *name = (const char *)loader->names.data + symbol->st_name;
        uintptr_t *slot = slot_of(loader, i);
        if (symbol->st_shndx == SHN_UNDEF) {
            *slot = (uintptr_t)find_outside(name);
            if (!*slot)
                return arena_format(loader->scratch, "no library defines %s", name);
            write_stub(stub_of(loader, i), slot);
        } else if (area_of(loader, symbol->st_shndx) != AREA_NONE) {
            *slot = (uintptr_t)object->memory + loader->section_offsets[symbol->st_shndx] +
                    symbol->st_value;
            if (strcmp(name, RUN_GROUP_SYMBOL) == 0)
                object->run_group = (run_group_function *)*slot;
            if (strcmp(name, RUN_ENTRY_SYMBOL) == 0)
                object->run_entry = (run_entry_function *)*slot;
        }
    }
    return object->run_group ? NULL : "it does not define " RUN_GROUP_SYMBOL;
}

static const char *relocate_one(struct loader *loader, const Elf64_Rela *entry, unsigned section)
{
    size_t symbol = ELF64_R_SYM(entry->r_info), size = loader->sections[section].sh_size;
    if (symbol >= loader->symbol_count || !*slot_of(loader, symbol) || entry->r_offset > size)
        return "a relocation has no symbol, or lies outside its section";
    const uintptr_t *slot = slot_of(loader, symbol);
    bool is_outside = loader->symbols[symbol].st_shndx == SHN_UNDEF;
    return apply_relocation(&(struct relocation){
        .type = ELF64_R_TYPE(entry->r_info),
        .place = loader->object->memory + loader->section_offsets[section] + entry->r_offset,
        .room = size - entry->r_offset,
        .symbol = *slot,
        .slot = (uintptr_t)slot,
        .callee = is_outside ? (uintptr_t)stub_of(loader, symbol) : *slot,
        .addend = entry->r_addend,
    });
}

static const char *relocate(struct loader *loader)
{
    for (unsigned i = 0; i < loader->section_count; i++) {
        const Elf64_Shdr *table = &loader->sections[i];
        if (table->sh_type != SHT_RELA || area_of(loader, table->sh_info) == AREA_NONE)
            continue;
        const Elf64_Rela *relocations = contents_of(loader, table, 8);
        if (!relocations)
            return "a section lies outside the file";
        for (size_t j = 0; j < table->sh_size / sizeof(*relocations); j++) {
            const char *fault = relocate_one(loader, &relocations[j], table->sh_info);
            if (fault)
                return fault;
        }
    }
    return NULL;
}

static const char *protect(struct loader *loader)
{
    static const int rights[] = {[AREA_CODE] = PROT_READ | PROT_EXEC, [AREA_CONSTANTS] = PROT_READ};
    const size_t *starts = loader->area_starts;
    __builtin___clear_cache(loader->object->memory, loader->object->memory + starts[AREA_CODE + 1]);
    for (size_t area = 0; area < COUNT_OF(rights); area++)
        if (mprotect(loader->object->memory + starts[area], starts[area + 1] - starts[area],
                     rights[area]) != 0)
            return "the system does not allow generated code; the interpreter needs none";
    return NULL;
}

const char *load_object(struct arena *scratch, struct bytes file, struct loaded_object *object)
{
    static const char *(*const steps[])(struct loader *) = {
        read_tables, lay_out, copy_sections, resolve_symbols, relocate, protect,
    };
    struct loader loader = {.scratch = scratch, .file = file, .object = object};
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < COUNT_OF(steps); i++)
        fault = steps[i](&loader);
    return fault;
}

void unload_object(struct loaded_object *object)
{
    if (object->memory)
        munmap(object->memory, object->size);
    *object = (struct loaded_object){0};
}
