/* The entry points that a program finds by name. Each file's list ends with an empty row. */
#pragma once

struct named_function {
    const char *name;
    void *address;
};

#define NAMED_FUNCTION(name) {#name, name}

extern const struct named_function unified_memory_functions[], pointer_argument_functions[],
    variable_functions[], command_buffer_functions[], recording_functions[], dispatch_functions[];
