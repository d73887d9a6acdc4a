/* Reads and writes core descriptions, and holds the built-in ones. */
#include "device/options/description.h"

#include <string.h>

enum steps { ANY, POWERS };

static const struct key {
    size_t offset;
    const char *name;
    uint32_t initial, least, most;
    enum steps steps;
    const char *meaning;
} keys[] = {
#define KEY(field, ...) {offsetof(struct description, field), __VA_ARGS__},
#include "device/options/description.def"
#undef KEY
};

_Static_assert(COUNT_OF(keys) <= 64, "a description has a bit for each key that it gives");

/* docs/model.md says which figures have a source, and which are fitted. */
static const struct preset {
    const char *name, *text;
} presets[] = {
    {"heddle", "version = 1\n"},
    {"xe-hpc", "cores = 56\n engines = 8\n sub_groups_per_engine = 8\n local_memory = 128K\n"
               "named_barriers = 32\n sub_group_size = 32\n"},
    {"xe-lp", "engines = 16\n sub_groups_per_engine = 7\n engine_lanes = 8\n local_memory = 128K\n"
              "transaction_cycles = 1\n sub_group_size = 16\n"},
    {"volta",
     "cores = 80\n engines = 4\n sub_groups_per_engine = 16\n sub_group_size = 32\n"
     "named_barriers = 16\n local_memory = 96K\n local_banks = 32\n cache_line = 128\n"
     "clock = 1530\n launch_cycles = 3000\n groups_per_core = 32\n group_local_memory = 48K\n"
     "registers = 64K\n spare_registers = 16\n compiler_window = 16\n transaction_cycles = 1\n"
     "lanes.integer = 64\n lanes.float = 64\n lanes.double = 32\n lanes.math = 16\n"
     "phase_bytes = 128\n l1_cache = 128K\n l2_cache = 6M\n l2_port_bytes = 32\n"
     "dram_bandwidth = 900\n dram_efficiency = 94\n latency.divide = 39\n latency.math = 18\n"
     "latency.local = 19\n latency.l1 = 28\n latency.l2 = 193\n latency.global = 375\n"
     "latency.branch = 10\n lanes.memory = 16\n l1_cycles = 2\n spill_cycles = 20\n"},
    {"rtx-2080-ti",
     "base = volta\n cores = 68\n sub_groups_per_engine = 8\n groups_per_core = 16\n"
     "clock = 1770\n local_memory = 64K\n l1_cache = 96K\n l2_cache = 5632K\n"
     "lanes.double = 2\n dram_bandwidth = 616\n latency.double = 48\n latency.l1 = 32\n"
     "latency.l2 = 188\n latency.global = 434\n pass_cycles = 2\n l1_cycles = 4\n"},
    {"a100", "base = volta\n cores = 108\n clock = 1410\n local_memory = 164K\n l1_cache = 192K\n"
             "l2_cache = 40M\n dram_bandwidth = 1555\n host_bandwidth = 24\n latency.local = 29\n"
             "latency.l1 = 38\n latency.l2 = 262\n latency.global = 466\n"},
    {"rtx-3090",
     "base = a100\n cores = 82\n sub_groups_per_engine = 12\n groups_per_core = 16\n"
     "clock = 1695\n local_memory = 100K\n l1_cache = 128K\n l2_cache = 6M\n"
     "lanes.float = 128\n lanes.double = 2\n dram_bandwidth = 936\n latency.double = 48\n"},
    {"h100", "base = a100\n cores = 132\n clock = 1980\n local_memory = 228K\n l1_cache = 256K\n"
             "l2_cache = 50M\n lanes.float = 128\n lanes.double = 64\n dram_bandwidth = 3352\n"
             "host_bandwidth = 48\n latency.l1 = 41\n latency.l2 = 263\n latency.global = 479\n"},
};

/* Part of a text. */
struct span {
    const char *start;
    int length;
};

enum { MOST_QUOTED = 60 };

#define QUOTED(span) ((span).length < MOST_QUOTED ? (span).length : MOST_QUOTED), (span).start
#define REFUSE(...) (snprintf(fault->text, sizeof(fault->text), __VA_ARGS__), false)

static uint32_t *field_of(const struct description *description, const struct key *key)
{
    return (uint32_t *)((const char *)description + key->offset);
}

static bool is(struct span span, const char *word)
{
    return strlen(word) == (size_t)span.length && !memcmp(span.start, word, span.length);
}

/* Takes what comes before the separator, or else everything. */
static struct span cut(struct span *rest, char separator)
{
    const char *found = memchr(rest->start, separator, rest->length);
    struct span first = {rest->start, found ? (int)(found - rest->start) : rest->length};
    int taken = first.length + (found != NULL);
    *rest = (struct span){rest->start + taken, rest->length - taken};
    return first;
}

/* A line ends with LF, CR or both. */
static struct span cut_line(struct span *rest)
{
    struct span line = {rest->start, 0};
    while (line.length < rest->length && !strchr("\r\n", line.start[line.length]))
        line.length++;
    int taken = line.length + (line.length < rest->length);
    taken += taken < rest->length && !memcmp(line.start + line.length, "\r\n", 2);
    *rest = (struct span){rest->start + taken, rest->length - taken};
    return line;
}

/* Text that was copied from a page may have no-break spaces. */
static bool is_space(struct span span)
{
    return is(span, " ") || is(span, "\t") || is(span, "\u00a0");
}

static struct span trimmed(struct span span)
{
    for (int size = 1; size <= 2 && size <= span.length; size++) {
        bool is_first = is_space((struct span){span.start, size});
        if (is_first || is_space((struct span){span.start + span.length - size, size})) {
            span = (struct span){span.start + (is_first ? size : 0), span.length - size};
            size = 0;
        }
    }
    return span;
}

/* Decimal, and perhaps in units of K or M, which are powers of 1024. */
static bool read_number(struct span text, uint64_t *number)
{
    struct span rest = text;
    for (*number = 0; rest.length && *rest.start >= '0' && *rest.start <= '9'; rest.length--) {
        *number = *number * 10 + (uint64_t)(*rest.start++ - '0');
        if (*number > UINT32_MAX)
            return false;
    }
    if (rest.length == text.length)
        return false;
    rest = trimmed(rest);
    unsigned shift = is(rest, "K") || is(rest, "KB") ? 10 : 0;
    shift = is(rest, "M") || is(rest, "MB") ? 20 : shift;
    *number <<= shift;
    return shift || !rest.length;
}

static bool allows(const struct key *key, uint64_t value)
{
    return value == key->initial || (value >= key->least && value <= key->most &&
                                     (key->steps == ANY || !(value & (value - 1))));
}

/* `given` has a bit for each key that has been set. */
static bool set_key(struct span name, struct span value, struct description *into, uint64_t *given,
                    struct description_fault *fault)
{
    const struct key *key = keys;
    while (key < keys + COUNT_OF(keys) && !is(name, key->name))
        key++;
    if (key == keys + COUNT_OF(keys))
        return REFUSE("there is no key '%.*s'; heddle --print-core lists them", QUOTED(name));
    uint64_t number, bit = UINT64_C(1) << (key - keys);
    if (*given & bit)
        return REFUSE("%s is given twice", key->name);
    if (!read_number(value, &number) || !allows(key, number))
        return REFUSE("%s is '%.*s': expected %s%s from %u to %u", key->name, QUOTED(value),
                      key->initial ? "" : "0, or ",
                      key->steps == POWERS ? "a power of two" : "a whole number", key->least,
                      key->most);
    *given |= bit;
    *field_of(into, key) = (uint32_t)number;
    return true;
}

static bool split_line(struct span line, struct span *name, struct span *value,
                       struct description_fault *fault)
{
    if (!memchr(line.start, '=', line.length))
        return REFUSE("expected key = value, not '%.*s'", QUOTED(line));
    *name = trimmed(cut(&line, '='));
    *value = trimmed(line);
    return true;
}

static struct span whole(const char *text)
{
    return (struct span){text, (int)strnlen(text, MOST_DESCRIPTION_BYTES)};
}

static bool take_preset(struct span name, struct description *into)
{
    struct description_fault none;
    for (const struct preset *preset = presets; preset < presets + COUNT_OF(presets); preset++)
        if (is(name, preset->name))
            return description_parse((struct bytes){preset->text, strlen(preset->text)}, into,
                                     &none);
    return false;
}

static bool read_line(struct span line, struct description *into, uint64_t *given,
                      struct description_fault *fault)
{
    struct span name, value;
    uint64_t version;
    if (!split_line(line, &name, &value, fault))
        return false;
    if (is(name, "version"))
        return (read_number(value, &version) && version >= 1 && version <= DESCRIPTION_VERSION) ||
               REFUSE("version is '%.*s', and this Heddle reads up to version %d", QUOTED(value),
                      DESCRIPTION_VERSION);
    if (!is(name, "base"))
        return set_key(name, value, into, given, fault);
    if (*given)
        return REFUSE("base must come before the figures that change it");
    return take_preset(value, into) ||
           REFUSE("base is '%.*s': expected one of " PRESET_NAMES, QUOTED(value));
}

bool description_parse(struct bytes text, struct description *into, struct description_fault *fault)
{
    fault->line = 0;
    if (text.size > MOST_DESCRIPTION_BYTES)
        return REFUSE("a core description has at most %d bytes", MOST_DESCRIPTION_BYTES);
    if (!text.size)
        return REFUSE("the core description is empty");
    if (memchr(text.data, 0, text.size))
        return REFUSE("a core description is text in UTF-8, but this holds a zero byte");
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        *field_of(into, key) = key->initial;

    int mark = text.size >= 3 && !memcmp(text.data, "\xef\xbb\xbf", 3) ? 3 : 0;
    struct span rest = {(const char *)text.data + mark, (int)text.size - mark};
    for (uint64_t given = 0; rest.length;) {
        struct span line = cut_line(&rest);
        line = trimmed(cut(&line, '#'));
        fault->line++;
        if (line.length && !read_line(line, into, &given, fault))
            return false;
    }
    return true;
}

bool description_preset(const char *name, struct description *into)
{
    return take_preset(whole(name), into);
}

bool description_set(const char *setting, struct description *into, struct description_fault *fault)
{
    struct span name, value;
    uint64_t given = 0;
    fault->line = 0;
    return split_line(whole(setting), &name, &value, fault) &&
           set_key(name, value, into, &given, fault);
}

void description_print(FILE *out, const struct description *description)
{
    fprintf(out, "version = %d\n", DESCRIPTION_VERSION);
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        fprintf(out, "%-21s = %-6u # %s\n", key->name, *field_of(description, key), key->meaning);
}

const char *description_figure(const struct description *description, size_t index, uint32_t *value)
{
    if (index >= COUNT_OF(keys))
        return NULL;
    *value = *field_of(description, &keys[index]);
    return keys[index].name;
}
