/* The launcher's flags, and the three texts that describe them: the help, the manual page and the
 * completion script for bash. */
#include "compiler/base/arena.h"
#include "icd/launcher/launcher.h"

#include <string.h>

static const struct option_row own_rows[OWN_FLAG_COUNT] = {
    [FLAG_GLOBAL] = {OPTION_TEXT, .flag = "global", .placeholder = "X[,Y[,Z]]",
                     .help = "The number of work-items.", .initial = "1",
                     .heading = "RUN A KERNEL FILE"},
    [FLAG_LOCAL] = {OPTION_TEXT, .flag = "local", .placeholder = "X[,Y[,Z]]",
                    .help = "The size of a work-group. Without it, the device chooses."},
    [FLAG_OFFSET] = {OPTION_TEXT, .flag = "offset", .placeholder = "X[,Y[,Z]]",
                     .help = "The first global ID."},
    [FLAG_KERNEL] = {OPTION_TEXT, .flag = "kernel", .placeholder = "NAME",
                     .help = "The kernel to run, if the file has several."},
    [FLAG_BUILD_OPTIONS] = {OPTION_TEXT, .flag = "build-options",
                            .help = "Options for the compiler, such as '-cl-std=CL3.0 -DN=4'."},
    [FLAG_QUIET] = {OPTION_SWITCH, .flag = "quiet", .help = "Do not print the buffers."},
    [FLAG_HELP] = {OPTION_SWITCH, .flag = "help", .help = "Print a summary of the options.",
                   .heading = "ASK ABOUT HEDDLE"},
    [FLAG_VERSION] = {OPTION_SWITCH, .flag = "version", .help = "Print the version."},
    [FLAG_PRINT_CORE] = {OPTION_SWITCH, .flag = "print-core",
                         .help = "Print the modelled core, as a file that --core reads."},
    [FLAG_GENERATE] = {OPTION_CHOICE, .flag = "generate", .values = "manual|completion|icd",
                       .help = "Print the manual page, the completion script for bash, or the "
                               "file that registers this driver in /etc/OpenCL/vendors."},
};

static const char *const usages[] = {
    "[OPTIONS] PROGRAM [ARGUMENTS...]",
    "[OPTIONS] FILE.cl [KERNEL-ARGUMENTS...]",
};

static const char description[] =
    "Runs a program with Heddle, an OpenCL device in software, as its only platform, or runs one "
    "kernel from a file and prints its buffers. Each option for the device can also be set by the "
    "variable named with it, which works without the launcher.";

static const struct term {
    const char *name, *meaning;
} kernel_arguments[] =
    {
        {"VALUE[,VALUE...]", "A scalar, the components of a vector, or the elements of a buffer."},
        {"zero:N", "A buffer of N zeros."},
        {"fill:N:VALUE", "A buffer of N equal elements."},
        {"count:N[:FIRST[:STEP]]",
         "A buffer of N elements that count up, from 0 by 1 unless given."},
        {"file:PATH", "A buffer that holds the bytes of a file."},
        {"text:PATH", "A buffer that holds the numbers of a list or a table, such as CSV."},
        {"local:N", "Local memory for N elements."},
        {"TYPE:ARGUMENT", "Any of the above, as elements of a built-in type such as float4. "
                          "Without it, a struct or a typedef is taken as bytes."},
        {"NAME=ARGUMENT", "Any of the above, for the parameter of that name."},
},
  exit_statuses[] = {
      {"1", "The program succeeded but Heddle made a report, or the kernel file failed."},
      {"2", "An option or a kernel argument is wrong."},
      {"126, 127", "The program cannot be run, or was not found."},
      {"otherwise", "The program's own status, or its signal."},
};

size_t flag_count(void)
{
    return option_count + OWN_FLAG_COUNT;
}

const struct option_row *flag_row(size_t index)
{
    return index < option_count ? &option_rows[index] : &own_rows[index - option_count];
}

const char *flag_bare_value(const struct option_row *row)
{
    return row->kind == OPTION_SWITCH ? "on" : row->bare;
}

static const char *placeholder_of(const struct option_row *row)
{
    static const char *const by_kind[] = {
        [OPTION_SWITCH] = "on|off", [OPTION_NUMBER] = "N",  [OPTION_SECONDS] = "SECONDS",
        [OPTION_TEXT] = "TEXT",     [OPTION_PATH] = "FILE", [OPTION_TEXTS] = "TEXT",
    };
    return row->placeholder ? row->placeholder : row->values ? row->values : by_kind[row->kind];
}

/* The help and the manual page are one document in two styles. */
struct style {
    void (*heading)(const char *title);
    void (*term)(const char *name, const char *meaning);
};

static void print_flag(const struct style *style, const struct option_row *row)
{
    char name[256], meaning[1024];
    const char *more = row->kind == OPTION_SET ? ",..." : "";
    if (row->kind == OPTION_SWITCH && !row->variable)
        snprintf(name, sizeof(name), "--%s", row->flag);
    else if (flag_bare_value(row))
        snprintf(name, sizeof(name), "--%s[=%s%s]", row->flag, placeholder_of(row), more);
    else
        snprintf(name, sizeof(name), "--%s %s%s", row->flag, placeholder_of(row), more);

    char initial[128] = "", variable[128] = "";
    if (row->initial)
        snprintf(initial, sizeof(initial), " Default: %s.", row->initial);
    if (row->variable)
        snprintf(variable, sizeof(variable), " [%s]", row->variable);
    snprintf(meaning, sizeof(meaning), "%s%s%s", row->help, initial, variable);
    style->term(name, meaning);
}

static void print_sections(const struct style *style)
{
    for (size_t i = 0; i < flag_count(); i++) {
        if (flag_row(i)->heading)
            style->heading(flag_row(i)->heading);
        print_flag(style, flag_row(i));
    }
    style->heading("KERNEL ARGUMENTS");
    for (size_t i = 0; i < COUNT_OF(kernel_arguments); i++)
        style->term(kernel_arguments[i].name, kernel_arguments[i].meaning);
    style->heading("EXIT STATUS");
    for (size_t i = 0; i < COUNT_OF(exit_statuses); i++)
        style->term(exit_statuses[i].name, exit_statuses[i].meaning);
}

static void print_wrapped(const char *text, int indent)
{
    for (int room = 80 - indent; *text; text += *text == ' ') {
        const char *space = (int)strlen(text) > room ? memrchr(text, ' ', room + 1) : NULL;
        int length = space ? space - text : (int)strlen(text);
        printf("%*s%.*s\n", indent, "", length, text);
        text += length;
    }
}

static void help_heading(const char *title)
{
    printf("\n%s\n", title);
}

static void help_term(const char *name, const char *meaning)
{
    printf("  %s\n", name);
    print_wrapped(meaning, 6);
}

void print_help(void)
{
    printf("Usage: heddle %s\n       heddle %s\n\n", usages[0], usages[1]);
    print_wrapped(description, 0);
    print_sections(&(struct style){help_heading, help_term});
}

static void print_roff_line(const char *text)
{
    for (fputs("\\&", stdout); *text; text++) {
        if (*text == '-' || *text == '\\')
            printf("\\%c", *text == '-' ? '-' : 'e');
        else
            putchar(*text);
    }
    putchar('\n');
}

static void manual_heading(const char *title)
{
    printf(".SH %s\n", title);
}

static void manual_term(const char *name, const char *meaning)
{
    fputs(".TP\n.B\n", stdout);
    print_roff_line(name);
    print_roff_line(meaning);
}

void print_manual(void)
{
    puts(".TH HEDDLE 1 \"\" \"Heddle " HEDDLE_VERSION "\"\n.SH NAME\n"
         "heddle \\- run OpenCL programs and kernels on a GPU modelled in software\n.SH SYNOPSIS");
    printf(".B heddle\n%s\n.br\n.B heddle\n%s\n.SH DESCRIPTION\n", usages[0], usages[1]);
    print_roff_line(description);
    print_sections(&(struct style){manual_heading, manual_term});
}

void print_completion(void)
{
    puts("# Completion of the heddle command, for bash.\n"
         "_heddle() {\n"
         "    local word=$2 flag=$3 words IFS=$'|\\n'\n"
         "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}=\n"
         "    [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && flag+== word=\n"
         "    case $flag in");
    for (size_t i = 0; i < flag_count(); i++) {
        const struct option_row *row = flag_row(i);
        const char *values = row->kind == OPTION_SWITCH ? placeholder_of(row) : row->values;
        printf("    --%s=", row->flag);
        if (!flag_bare_value(row))
            printf(" | --%s", row->flag);
        printf(") words='%s' ;;\n", values ? values : "");
    }
    fputs("    *)\n"
          "        [[ $word == -* ]] || { COMPREPLY=($(compgen -c -f -- \"$word\")); return; }\n"
          "        words='",
          stdout);
    for (size_t i = 0; i < flag_count(); i++)
        printf("%s--%s", i ? "|" : "", flag_row(i)->flag);
    puts("' ;;\n"
         "    esac\n"
         "    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
         "}\n"
         "complete -o default -o filenames -F _heddle heddle");
}
