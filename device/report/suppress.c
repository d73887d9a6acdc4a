/* Holds reports against the entries of --suppressions, and writes the entry for a report. */
#include "device/options/options.h"
#include "device/report/report.h"

#include <fnmatch.h>
#include <string.h>

/* As a pattern is read: on one line, and with no space at its ends. */
static const char *plain_text(struct report *report, const char *text)
{
    char *copy = text ? arena_string(&report->arena, text + strspn(text, " \t")) : NULL;
    if (!copy)
        return "";
    for (char *at = copy; (at = strpbrk(at, "\t\r\n"));)
        *at = ' ';
    for (char *end = copy + strlen(copy); end > copy && end[-1] == ' ';)
        *--end = '\0';
    return copy;
}

static const char *text_for(struct report *report, const struct ir_location *place,
                            enum suppression_key key)
{
    const struct ir_line *line = place ? place->line : NULL;
    const char *texts[SUPPRESSION_KEYS] = {report->kind,
                                           report->kernel,
                                           report->variable,
                                           report->summary,
                                           line ? line->file : NULL,
                                           place ? place->function : NULL,
                                           line ? line->text : NULL};
    return plain_text(report, texts[key]);
}

static bool matches(const struct suppression *entry, struct report *report,
                    const struct ir_location *place)
{
    for (unsigned key = 0; key < SUPPRESSION_KEYS; key++)
        if (entry->patterns[key] && fnmatch(entry->patterns[key], text_for(report, place, key), 0))
            return false;
    return true;
}

bool report_is_suppressed(struct report *report, const struct suppression *entries)
{
    for (const struct suppression *entry = entries; entry; entry = entry->next) {
        if (matches(entry, report, NULL))
            return true;
        for (const struct report_note *note = report->notes; note; note = note->next)
            for (const struct ir_location *place = note->location; place; place = place->caller)
                if (matches(entry, report, place))
                    return true;
    }
    return false;
}

/* A control character, and the rest of a long text, become wildcards. */
static const char *pattern_for(struct report *report, const char *text)
{
    enum { LONGEST = 1000 };
    char pattern[2 * LONGEST + 2], *end = pattern;
    for (unsigned i = 0; text[i] && i <= LONGEST; i++) {
        bool is_wild = i == LONGEST || (unsigned char)text[i] < ' ' || text[i] == 0x7f;
        if (!is_wild && strchr("*?[\\", text[i]))
            *end++ = '\\';
        *end++ = is_wild ? '*' : text[i];
    }
    return report_phrase(report, "%.*s", (int)(end - pattern), pattern);
}

const char *report_suppression(struct report *report)
{
    const struct report_note *note = report->notes;
    while (note && !(note->location && note->location->line))
        note = note->next;
    const char *entry = "{\n";
    for (unsigned key = 0; key < SUPPRESSION_KEYS; key++) {
        const char *text = text_for(report, note ? note->location : NULL, key);
        bool is_steady = key != SUPPRESS_FILE &&
                         (key != SUPPRESS_SUMMARY || (!report->kernel && !report->variable));
        if (*text && is_steady)
            entry = report_phrase(report, "%s  %s: %s\n", entry, suppression_keys[key],
                                  pattern_for(report, text));
    }
    return report_phrase(report, "%s}\n", entry);
}
