/* The heddle command: turns flags into HEDDLE_* variables, makes Heddle the only platform, and runs
 * a program or a kernel file. */
#include "device/debug/run.h"
#include "device/model/profile.h"
#include "icd/launcher/debugger.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_FLAG_CODE = 256 }; /* getopt's code for flag_row(0), clear of all letters */

struct command {
    char *own_flags[OWN_FLAG_COUNT];
    char **operands; /* ends with NULL */
    unsigned operand_count;
};

void quit(int status, const char *format, ...)
{
    va_list arguments;
    char *reason;
    va_start(arguments, format);
    if (vasprintf(&reason, format, arguments) < 0)
        reason = "out of memory";
    va_end(arguments);
    fprintf(stderr, "heddle: %s\n", reason);
    editor_refuse_launch(reason);
    exit(status);
}

void *allocated(void *memory)
{
    if (!memory)
        quit(EXIT_FAILURE, "out of memory");
    return memory;
}

static char *joined(const char *first, char separator, const char *second)
{
    char *text;
    return allocated(asprintf(&text, "%s%c%s", first, separator, second) < 0 ? NULL : text);
}

static void set_variable(const char *name, const char *value)
{
    if (setenv(name, value, 1))
        quit(EXIT_FAILURE, "cannot set %s: %s", name, strerror(errno));
}

static void check_value(const struct option_row *row, const char *value)
{
    struct options unused;
    struct option_complaint expected;
    char *copy = allocated(strdup(value));
    if (!option_parse(row, copy, &unused, &expected))
        quit(EXIT_USAGE, "--%s is '%s': expected %s", row->flag, value, expected.text);
    free(copy);
}

static void pass_to_driver(const struct option_row *row, const char *value)
{
    char *whole = NULL;
    if (row->kind == OPTION_TEXTS && getenv(row->variable)) {
        whole = joined(getenv(row->variable), '\n', value);
    } else if (row->kind == OPTION_PATH && *value != '/' && strcmp(value, "-") &&
               !option_has_value(row, value)) {
        /* The program may change its directory before the driver opens the file. */
        char *here = get_current_dir_name();
        whole = here ? joined(here, '/', value) : NULL;
        free(here);
    }
    set_variable(row->variable, whole ? whole : value);
    free(whole);
}

static void take_flag(struct command *command, size_t index, const char *value)
{
    const struct option_row *row = flag_row(index);
    value = value ? value : flag_bare_value(row);
    if (*value || index != option_count + FLAG_BUILD_OPTIONS)
        check_value(row, value);
    if (row->variable)
        pass_to_driver(row, value);
    else
        command->own_flags[index - option_count] = (char *)value;
}

static struct option *getopt_table(void)
{
    struct option *table = allocated(calloc(flag_count() + 1, sizeof(*table)));
    for (size_t i = 0; i < flag_count(); i++) {
        const struct option_row *row = flag_row(i);
        int value = flag_bare_value(row) ? optional_argument : required_argument;
        if (row->kind == OPTION_SWITCH && !row->variable)
            value = no_argument;
        table[i] = (struct option){row->flag, value, NULL, FIRST_FLAG_CODE + i};
    }
    return table;
}

static bool is_kernel_file(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && !strcasecmp(extension, ".cl");
}

static bool is_flag(const char *word)
{
    bool is_negative_number = word[0] == '-' && (isdigit(word[1]) || word[1] == '.');
    return word[0] == '-' && word[1] && !is_negative_number;
}

/* Flags end at a program's name, but may stand anywhere around a kernel file's arguments. */
static void read_command(struct command *command, int count, char **words)
{
    struct option *table = getopt_table();
    command->operands = allocated(calloc(count + 1, sizeof(char *)));
    command->operand_count = 0;
    optind = 1;
    words[0] = "heddle"; /* getopt's own messages start with it */
    for (bool flags_ended = false; optind < count;) {
        if (flags_ended || !is_flag(words[optind])) {
            command->operands[command->operand_count++] = words[optind++];
            flags_ended |= !is_kernel_file(command->operands[0]);
            continue;
        }
        int code = getopt_long(count, words, "+h", table, NULL);
        if (code == -1)
            flags_ended = true;
        else if (code == 'h')
            take_flag(command, option_count + FLAG_HELP, NULL);
        else if (code >= FIRST_FLAG_CODE)
            take_flag(command, code - FIRST_FLAG_CODE, optarg);
        else
            quit(EXIT_USAGE, "see 'heddle --help'");
    }
    free(table);
}

static char *beside_launcher(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        quit(EXIT_CANNOT_RUN, "cannot find the launcher's own folder: %s", strerror(errno));
    char *path = joined(dirname(self), '/', name);
    free(self);
    return path;
}

static char *driver_path(void)
{
    return beside_launcher("libheddle.so");
}

static void offer_pytest_plug_in(void)
{
    char *folder = beside_launcher("python");
    const char *before = getenv("PYTHONPATH");
    char *both = before && *before ? joined(before, ':', folder) : NULL;
    set_variable("PYTHONPATH", both ?: folder);
    free(both);
    free(folder);
}

static void generate(const char *kind)
{
    if (!strcmp(kind, "manual")) {
        print_manual();
    } else if (!strcmp(kind, "completion")) {
        print_completion();
    } else {
        char *driver = driver_path();
        puts(driver);
        free(driver);
    }
}

static bool answer_question(char *const *flags)
{
    if (flags[FLAG_HELP])
        print_help();
    else if (flags[FLAG_VERSION])
        puts("heddle " HEDDLE_VERSION);
    else if (flags[FLAG_GENERATE])
        generate(flags[FLAG_GENERATE]);
    else
        return false;
    return true;
}

static void make_heddle_the_only_platform(void)
{
    char *driver = driver_path();
    if (access(driver, R_OK))
        quit(EXIT_CANNOT_RUN, "cannot read the driver %s: %s", driver, strerror(errno));
    /* ocl-icd takes the first as its one library. The Khronos loader takes it for a folder with no
     * drivers in it, and loads the second. */
    set_variable("OCL_ICD_VENDORS", driver);
    set_variable("OCL_ICD_FILENAMES", driver);
    /* DPC++ lists only Intel's OpenCL devices unless it is told otherwise. */
    if (!getenv("SYCL_DEVICE_ALLOWLIST"))
        set_variable("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl");
    offer_pytest_plug_in();
    free(driver);
}

/* Every process under the launcher then adds to it. */
static void start_file(const char *what, const char *path)
{
    FILE *file = path ? fopen(path, "we") : NULL;
    if (file)
        fclose(file);
    else if (path)
        quit(EXIT_USAGE, "cannot write the %s %s: %s", what, path, strerror(errno));
}

static _Noreturn void run_program(const struct command *command)
{
    for (size_t flag = 0; flag < FLAG_HELP; flag++)
        if (command->own_flags[flag])
            quit(EXIT_USAGE, "--%s is for a kernel file, and '%s' does not end in .cl",
                 flag_row(option_count + flag)->flag, command->operands[0]);
    execvp(command->operands[0], command->operands);
    quit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run '%s': %s",
         command->operands[0], strerror(errno));
}

/* The editor's request may add options, and name the program. */
static void read_editor_command(struct command *command)
{
    char **words = editor_await_launch();
    struct command before = *command;
    int count = 0;
    while (words[count])
        count++;
    read_command(command, count, words);
    free(command->operand_count ? before.operands : command->operands);
    if (!command->operand_count) {
        command->operands = before.operands;
        command->operand_count = before.operand_count;
    }
}

int main(int count, char **words)
{
    static struct command command;
    read_command(&command, count, words);
    if (answer_question(command.own_flags))
        return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
    if (!strcmp(getenv("HEDDLE_DEBUG") ?: "", "dap"))
        read_editor_command(&command);
    static struct options options;
    options_read(&options);
    report_log_open(&options);
    if (*options.error)
        quit(EXIT_USAGE, "%s", options.error);
    static struct inquiry inquiry;
    if (!check_prints(&inquiry, &options))
        quit(EXIT_USAGE, "--print: %s", inquiry.reason);
    if (command.own_flags[FLAG_PRINT_CORE]) {
        description_print(stdout, &options.model);
        return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    if (!command.operands[0])
        quit(EXIT_USAGE, "no program or kernel file to run; see 'heddle --help'");

    if (options.profile_baseline && !options.profile_html)
        quit(EXIT_USAGE, "--profile-baseline is for --profile-html");
    if (options.profile_baseline && !profile_read_json(options.profile_baseline))
        quit(EXIT_USAGE, "cannot read the baseline %s: %s", options.profile_baseline,
             errno == EILSEQ ? "it is not from --profile-json" : strerror(errno));
    start_file("log", options.log);
    start_file("coverage", options.coverage);
    if (options.sarif && !sarif_add(options.sarif, NULL))
        quit(EXIT_USAGE, "cannot write the SARIF file %s: %s", options.sarif, strerror(errno));
    program_invocation_short_name = ""; /* its own reports need not say who made them */
    make_heddle_the_only_platform();
    continue_as_supervised_child(&options);
    if (!is_kernel_file(command.operands[0]))
        run_program(&command);
    return run_kernel_file(command.operands[0], command.own_flags, command.operands + 1,
                           command.operand_count - 1);
}
