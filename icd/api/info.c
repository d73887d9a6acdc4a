/* The one writer for the answers to all clGet*Info queries. */
#include "icd/api/info.h"

#include "icd/api/call.h"

#include <stdio.h>
#include <string.h>

cl_int answer_size(struct query query, size_t size)
{
    if (query.value && query.capacity < size)
        return refuse(CL_INVALID_VALUE, "param_value_size is %zu, and the answer takes %zu bytes",
                      query.capacity, size);
    if (query.size_out)
        *query.size_out = size;
    return CL_SUCCESS;
}

cl_int answer_bytes(struct query query, const void *bytes, size_t size)
{
    cl_int error = answer_size(query, size);
    if (!error && query.value && size)
        memcpy(query.value, bytes, size);
    return error;
}

cl_int answer_string(struct query query, const char *text)
{
    return answer_bytes(query, text, strlen(text) + 1);
}

cl_int answer_names(struct query query, struct name_list names)
{
    return answer_bytes(query, names.items, names.count * sizeof(*names.items));
}

cl_int refuse_query(cl_uint name)
{
    char cause[64];
    snprintf(cause, sizeof(cause), "param_name 0x%x is not a query of this call", name);
    return decline(CL_INVALID_VALUE, cause);
}
