/* Running a kernel with no host program: its parameters, and their values as text and as bytes. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300

#include "icd/launcher/launcher.h"

#include <CL/cl.h>

/* A scalar or a vector of scalars. A type that the user defined is taken as bytes. */
struct element_type {
    enum { SIGNED, UNSIGNED, FLOATING } family;
    unsigned scalar_bytes;
    unsigned components;
    unsigned slots; /* scalars that it takes in memory: 4 for 3 components */
};

struct parameter {
    char *name, *type_name;
    cl_kernel_arg_address_qualifier space;
    bool is_constant; /* the kernel cannot write what it points to */
    struct element_type type;
    const char *text; /* the user's argument */
    /* The value, or the buffer's contents. Local memory has only a size. */
    unsigned char *bytes;
    size_t size;
    cl_mem buffer;
};

/* Fills in `type`, `bytes` and `size` from `text`. Returns NULL, or what is wrong with it. */
const char *read_argument(struct parameter *parameter);

void print_buffer(const struct parameter *parameter);
