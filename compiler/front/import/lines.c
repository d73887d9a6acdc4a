/* Debug locations as lines and chains of inlined calls. A line's text comes from the source that
 * clang embeds in the unit. SPIR-V has only paths: its text is read from those files, and the calls
 * inside libraries' headers are left out, so that a chain starts at the user's own line. */
#include "compiler/front/common/declarations.h"
#include "compiler/front/import/importer.h"

#include <limits.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_TEXT = 400, SCOPE_OPERAND = 1, NAME_OPERAND = 2 };

struct source_file {
    const char *name;
    bool is_of_library, is_of_language;
    struct map texts; /* by line number */
    LIST(uint32_t) numbers;
};

/* Follows `#line 7 "name"` and `# 7 "name"`: a file that they name has the text of the file that
 * they stand in. `in_file` says whether the lines that follow belong to `name`. */
static void follow_directive(const char *line, const char *name, uint64_t *number, bool *in_file)
{
    line += strspn(line, " \t");
    if (*line++ != '#')
        return;
    line += strspn(line, " \t");
    line += starts_with(line, "line") ? strlen("line") : 0;
    char *rest;
    uint64_t given = strtoull(line, &rest, 10);
    if (rest == line)
        return;
    *number = given;
    char *opening = strchr(rest, '"'), *closing = strrchr(rest, '"');
    if (opening == closing)
        return;
    /* LLVM may have moved the start of the path to the file's directory. */
    size_t length = strlen(name);
    *in_file = (size_t)(closing - opening) > length && strncmp(closing - length, name, length) == 0;
}

static void index_lines(struct arena *arena, struct source_file *file, char *text)
{
    const char *byte_order_mark = "\xef\xbb\xbf";
    text += starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    bool in_file = true;
    for (uint64_t number = 1; *text;) {
        char *line = text;
        text += strcspn(text, "\r\n");
        size_t ending = starts_with(text, "\r\n") ? 2 : *text != '\0';
        *text = '\0';
        text += ending;
        if (in_file) {
            map_insert(arena, &file->texts, (struct map_key){number, 0}, line);
            LIST_PUSH(arena, file->numbers, number);
        }
        number++;
        follow_directive(line, file->name, &number, &in_file);
    }
}

static const struct ir_line *line_of(struct importer *importer, LLVMMetadataRef node,
                                     uint32_t number);

static const char *path_of(struct arena *arena, LLVMMetadataRef file)
{
    unsigned length, folder_length;
    const char *name = LLVMDIFileGetFilename(file, &length);
    const char *folder = LLVMDIFileGetDirectory(file, &folder_length);
    if (!length)
        return "";
    folder_length = *name == '/' ? 0 : folder_length;
    const char *path = arena_format(arena, "%.*s%s%.*s", (int)folder_length, folder ?: "",
                                    folder_length ? "/" : "", (int)length, name);
    char real[PATH_MAX];
    return realpath(path, real) ? arena_string(arena, real) : path;
}

/* A header is a library's if it is in the system's folder `include`, or in one that has been
 * installed: that stands beside a folder `lib` or is gone, and its parent holds no main file. */
static bool is_of_library(struct front *front, const char *path)
{
    const char *list = "llvm.dbg.cu", *folder = strstr(path, "/include/");
    if (!folder || starts_with(path, "/usr/include/") || strstr(path, "/include/c++/"))
        return folder;
    if (!access(path, F_OK) &&
        access(arena_format(front->scratch, "%.*s/lib", (int)(folder - path), path), F_OK))
        return false;
    unsigned count = LLVMGetNamedMetadataNumOperands(front->module, list);
    LLVMValueRef *units = ARENA_NEW(front->scratch, LLVMValueRef, count + 1);
    LLVMGetNamedMetadataOperands(front->module, list, units);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef main = LLVMDIScopeGetFile(LLVMValueAsMetadata(units[i]));
        if (main && strncmp(path_of(front->scratch, main), path, folder - path + 1) == 0)
            return false;
    }
    return true;
}

/* For coverage, a module has all the lines of each file, together and in their order. */
static struct source_file *file_of(struct importer *importer, LLVMMetadataRef node)
{
    struct arena *scratch = importer->front->scratch;
    struct source_file *file = map_get(&importer->files, node);
    if (file)
        return file;
    file = ARENA_NEW(scratch, struct source_file, 1);
    map_set(scratch, &importer->files, node, file);
    unsigned length;
    const char *name = LLVMDIFileGetFilename(node, &length);
    file->name = arena_format(importer->module->arena, "%.*s", (int)length, length ? name : "");

    const char *source = LLVMDIFileGetSource(node, &length);
    if (!length) {
        const char *path = path_of(scratch, node);
        struct bytes saved = read_text_file(importer->front, path);
        file->is_of_library = is_of_library(importer->front, path);
        file->is_of_language = file->is_of_library && strstr(path, "/include/sycl/");
        source = saved.data;
        length = saved.size;
    }
    char *text = arena_array(scratch, length + 1, 1);
    for (unsigned i = 0; i < length; i++)
        text[i] = source[i] ?: ' ';
    index_lines(scratch, file, text);
    for (uint32_t i = 0; importer->variant->notes_lines && i < file->numbers.count; i++)
        line_of(importer, node, file->numbers.items[i]);
    return file;
}

static const struct ir_line *line_of(struct importer *importer, LLVMMetadataRef node,
                                     uint32_t number)
{
    struct ir_module *module = importer->module;
    struct map_key key = {(uintptr_t)node, number};
    const struct source_file *file = file_of(importer, node);
    struct ir_line *line = map_find(&importer->lines, key);
    if (line)
        return line;
    const char *text = map_find(&file->texts, (struct map_key){number, 0});
    line = ARENA_NEW(module->arena, struct ir_line, 1);
    *line = (struct ir_line){module->lines.count, file->name, number,
                             arena_format(module->arena, "%.*s", LONGEST_TEXT, text ? text : "")};
    LIST_PUSH(module->arena, module->lines, line);
    map_insert(importer->front->scratch, &importer->lines, key, line);
    return line;
}

static const char *function_of(struct importer *importer, LLVMMetadataRef scope)
{
    struct front *front = importer->front;
    LLVMValueRef node = LLVMMetadataAsValue(front->context, scope);
    while (LLVMGetMetadataKind(LLVMValueAsMetadata(node)) != LLVMDISubprogramMetadataKind)
        node = node_operand(node, SCOPE_OPERAND);
    LLVMValueRef name_node = node_operand(node, NAME_OPERAND);
    char *name = map_get(&importer->scopes, name_node);
    if (!name) {
        name = (char *)node_text(front, name_node);
        map_set(front->scratch, &importer->scopes, name_node, name);
    }
    return name;
}

static const struct ir_location *make_location(struct importer *importer, LLVMMetadataRef node,
                                               const struct ir_location *caller)
{
    struct ir_module *module = importer->module;
    struct ir_location *location;
    LLVMMetadataRef scope = LLVMDILocationGetScope(node), file = LLVMDIScopeGetFile(scope);
    uint32_t number = LLVMDILocationGetLine(node);
    if (!number || !file)
        return caller;

    const char *function = function_of(importer, scope);
    /* Clang's kernel is a stub that calls a function of the same name. */
    if (caller && !caller->caller && caller->function == function)
        caller = NULL;
    const struct ir_line *line = line_of(importer, file, number);
    uint32_t declared =
        importer->variant->notes_variables ? declaration_of(importer->front, scope) : 0;
    struct map_key key = {declared ?: (uintptr_t)function,
                          (uint64_t)(caller ? caller->id + 1 : 0) << 32 | line->id};
    if (!(location = map_find(&importer->locations, key))) {
        location = ARENA_NEW(module->arena, struct ir_location, 1);
        *location = (struct ir_location){module->locations.count, line, function, caller, declared};
        LIST_PUSH(module->arena, module->locations, location);
        map_insert(importer->front->scratch, &importer->locations, key, location);
    }
    return location;
}

static const struct ir_location *import_location(struct importer *importer, LLVMMetadataRef node)
{
    const struct ir_location *location = node ? map_get(&importer->locations, node) : NULL;
    if (location || !node)
        return location;
    location = import_location(importer, LLVMDILocationGetInlinedAt(node));
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(node));
    if (file && !file_of(importer, file)->is_of_library)
        location = make_location(importer, node, location);
    if (location)
        map_set(importer->front->scratch, &importer->locations, node, (void *)location);
    return location;
}

bool is_only_of_language(struct importer *importer, LLVMValueRef instruction)
{
    LLVMMetadataRef innermost = LLVMInstructionGetDebugLoc(instruction);
    for (LLVMMetadataRef node = innermost; node; node = LLVMDILocationGetInlinedAt(node)) {
        LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(node));
        if (LLVMDILocationGetLine(node) ? !file || !file_of(importer, file)->is_of_language
                                        : node == innermost)
            return false;
    }
    return innermost;
}

const struct ir_location *location_of(struct importer *importer, LLVMValueRef instruction)
{
    LLVMMetadataRef node = LLVMInstructionGetDebugLoc(instruction);
    if (!node || !LLVMDILocationGetLine(node))
        return NULL;
    return import_location(importer, node) ?: make_location(importer, node, NULL);
}
