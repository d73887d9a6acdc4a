/* Splits the user's build options into words, and checks and translates each. Nothing reaches
 * clang that is not listed here. */
#include "compiler/base/build_options.h"

#include <string.h>

#define SPACES " \t\r\n\f\v"
#define NAME_START "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$"

/* Relaxed math allows fusing and reciprocals only. A program that asks for it still tests for NaN,
 * and assuming that there is none would gain nothing in vector code. */
static const struct flag {
    const char *name;
    const char *arguments[3];
} flags[] = {
    {"-cl-single-precision-constant", {"-cl-single-precision-constant"}},
    {"-cl-uniform-work-group-size", {"-cl-uniform-work-group-size"}},
    {"-cl-mad-enable", {"-ffp-contract=fast"}},
    {"-cl-unsafe-math-optimizations", {"-ffp-contract=fast", "-freciprocal-math"}},
    {"-cl-fast-relaxed-math",
     {"-ffp-contract=fast", "-freciprocal-math", "-D__FAST_RELAXED_MATH__=1"}},
    {"-w", {"-w"}},
    {"-Werror", {"-Werror"}},
    {"-Wall", {"-Wall"}},
    {"-Wextra", {"-Wextra"}},
    /* These permit something, or ask for what is always so. */
    {"-cl-denorms-are-zero", {0}},
    {"-cl-finite-math-only", {0}},
    {"-cl-fp32-correctly-rounded-divide-sqrt", {0}},
    {"-cl-kernel-arg-info", {0}},
    {"-cl-no-signed-zeros", {0}},
    {"-cl-no-signed-zeroes", {0}}, /* as OpenCL 1.2 spells it for the linker */
    {"-cl-no-subgroup-ifp", {0}},
    {"-cl-opt-disable", {0}},
    {"-cl-strict-aliasing", {0}},
    {"-g", {0}},
    {"-O0", {0}},
    {"-O1", {0}},
    {"-O2", {0}},
    {"-O3", {0}},
};

static const struct standard {
    const char *option;
    unsigned version;
    bool is_cxx;
} standards[] = {
    {"-cl-std=CL1.0", 100, false},    {"-cl-std=CL1.1", 110, false},
    {"-cl-std=CL1.2", 120, false},    {"-cl-std=CL2.0", 200, false},
    {"-cl-std=CL3.0", 300, false},    {"-cl-std=CL3.1", 310, false},
    {"-cl-std=CLC++", 200, true},     {"-cl-std=CLC++1.0", 200, true},
    {"-cl-std=CLC++2021", 300, true},
};

/* The length of the character constant that starts here, as in -DSEPARATOR=',', or 0. */
static size_t character_constant(const char *text)
{
    if (text[0] != '\'' || !text[1] || !text[2])
        return 0;
    size_t last = text[1] == '\\' ? 3 + strspn(text + 3, "0123456789abcdefABCDEF") : 2;
    return text[last] == '\'' ? last + 1 : 0;
}

/* Elsewhere, a single quote is an apostrophe in a path. */
static bool opens_quote(char character, const char *word, size_t length)
{
    return character == '"' || (character == '\'' && (length == 0 || word[length - 1] == '=' ||
                                                      (length == 2 && word[0] == '-')));
}

/* Copies the word at `*text` without its quotes. False if a quote is left open. */
static bool read_word(const char **text, char *word)
{
    const char *next = *text;
    size_t length = 0;
    char quote = 0;
    for (; *next && (quote || !strchr(SPACES, *next)); next++) {
        size_t constant = !quote && length > 2 ? character_constant(next) : 0;
        if (constant) {
            memcpy(word + length, next, constant);
            length += constant;
            next += constant - 1;
        } else if (*next == '\\' && next[1] && strchr(quote ? "\"" : "\" ", next[1])) {
            word[length++] = *++next;
        } else if (quote && *next == quote) {
            quote = 0;
        } else if (!quote && opens_quote(*next, word, length)) {
            quote = *next;
        } else {
            word[length++] = *next;
        }
    }
    *text = next;
    return !quote;
}

static bool split_words(struct arena *arena, const char *text, word_list *words)
{
    char *storage = arena_array(arena, strlen(text) + 1, 1);
    while (*(text += strspn(text, SPACES))) {
        if (!read_word(&text, storage))
            return false;
        LIST_PUSH(arena, *words, storage);
        storage += strlen(storage) + 1;
    }
    return true;
}

static bool read_flag(struct arena *arena, const char *word, struct build_options *options)
{
    for (const struct standard *each = standards; each < standards + COUNT_OF(standards); each++)
        if (strcmp(word, each->option) == 0) {
            options->version = each->version;
            options->is_cxx = each->is_cxx;
            return true;
        }
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if (strcmp(word, flag->name) == 0) {
            for (size_t i = 0; i < COUNT_OF(flag->arguments) && flag->arguments[i]; i++)
                LIST_PUSH(arena, options->arguments, flag->arguments[i]);
            options->warnings_are_errors |= strcmp(word, "-Werror") == 0;
            return true;
        }
    if (strncmp(word, "-Wno-", strlen("-Wno-")) != 0)
        return false;
    LIST_PUSH(arena, options->arguments, word);
    return true;
}

static bool takes_value(const char *word)
{
    return word[0] == '-' && word[1] && strchr("DUI", word[1]);
}

/* How many words here say that the program is SPIR, as programs also say of SPIR-V. */
static uint32_t spir_words(const word_list *words, uint32_t index)
{
    const char *word = words->items[index];
    if (strcmp(word, "-x") == 0 && index + 1 < words->count)
        return strcmp(words->items[index + 1], "spir") == 0 ? 2 : 0;
    return strncmp(word, "-spir-std=", strlen("-spir-std=")) == 0;
}

const char *read_build_options(struct arena *arena, const char *text, bool is_for_source,
                               struct build_options *options)
{
    *options = (struct build_options){.version = 120};
    word_list words = {0};
    if (!split_words(arena, text, &words))
        return "a quote in the build options is not closed";

    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (!is_for_source && spir_words(&words, i)) {
            i += spir_words(&words, i) - 1;
            continue;
        }
        if (!takes_value(word)) {
            if (*word && !read_flag(arena, word, options))
                return arena_format(arena, "unknown build option '%s'", word);
            continue;
        }
        const char *value = word[2] || i + 1 == words.count ? word + 2 : words.items[++i];
        if (!*value || (word[1] != 'I' && !strchr(NAME_START, *value)))
            return arena_format(arena, "the build option '%.2s' needs %s", word,
                                word[1] == 'I' ? "a folder" : "a macro's name");
        /* One word, so that clang cannot take the value for an option or a response file. */
        LIST_PUSH(arena, options->arguments, arena_format(arena, "%.2s%s", word, value));
        if (word[1] == 'I')
            LIST_PUSH(arena, options->include_folders, value);
    }
    return NULL;
}

const char *check_link_options(struct arena *arena, const char *text)
{
    word_list words = {0};
    if (!split_words(arena, text, &words))
        return "a quote in the link options is not closed";
    /* Programs often pass the linker all the flags that they gave the compiler. */
    struct build_options ignored = {0};
    bool creates_library = false, enables_options = false;
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (strcmp(word, "-create-library") == 0)
            creates_library = true;
        else if (strcmp(word, "-enable-link-options") == 0)
            enables_options = true;
        else if (spir_words(&words, i))
            i += spir_words(&words, i) - 1;
        else if (*word && !read_flag(arena, word, &ignored))
            return arena_format(arena, "unknown link option '%s'", word);
    }
    return enables_options && !creates_library
               ? "the link option '-enable-link-options' needs '-create-library'"
               : NULL;
}
