/* The one writer for the answers to all clGet*Info queries. */
#pragma once

#include "icd/runtime/base/platform.h"
#include "icd/runtime/building/extensions.h"

/* The last three arguments of the call. */
struct query {
    size_t capacity;
    void *value;
    size_t *size_out;
};

cl_int answer_bytes(struct query query, const void *bytes, size_t size);
cl_int answer_string(struct query query, const char *text);
cl_int answer_names(struct query query, struct name_list names);

/* Checks the room and reports the size, for an answer that the caller writes to `query.value`. */
cl_int answer_size(struct query query, size_t size);

/* Refuses a name that the call does not know. */
cl_int refuse_query(cl_uint name);

/* One or more values of a type: ANSWER(query, size_t, 1, 1, 1). */
#define ANSWER(query, type, ...) \
    answer_bytes(query, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
