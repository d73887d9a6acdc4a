/* The entry points for samplers. */
#include "icd/runtime/base/sampler.h"

#include "icd/api/call.h"
#include "icd/api/info.h"

#include <string.h>

struct settings {
    cl_sampler_properties normalized, addressing, filter;
};

static cl_int check_settings(struct settings settings)
{
    if (settings.normalized > CL_TRUE)
        return refuse(CL_INVALID_VALUE, "normalized_coords is not a cl_bool");
    if (settings.addressing < CL_ADDRESS_NONE || settings.addressing > CL_ADDRESS_MIRRORED_REPEAT)
        return refuse(CL_INVALID_VALUE, "0x%lx is not an addressing mode", settings.addressing);
    if (settings.filter != CL_FILTER_NEAREST && settings.filter != CL_FILTER_LINEAR)
        return refuse(CL_INVALID_VALUE, "0x%lx is not a filter mode", settings.filter);
    return CL_SUCCESS;
}

static cl_sampler_properties *setting_named(struct settings *settings, cl_sampler_properties name)
{
    switch (name) {
    case CL_SAMPLER_NORMALIZED_COORDS:
        return &settings->normalized;
    case CL_SAMPLER_ADDRESSING_MODE:
        return &settings->addressing;
    case CL_SAMPLER_FILTER_MODE:
        return &settings->filter;
    default:
        return NULL;
    }
}

/* `count` includes the closing zero. */
static cl_int read_properties(const cl_sampler_properties *properties, struct settings *settings,
                              size_t *count)
{
    struct settings seen = {0};
    size_t i = 0;
    for (; properties[i]; i += 2) {
        cl_sampler_properties *setting = setting_named(settings, properties[i]);
        if (!setting || (*setting_named(&seen, properties[i]))++)
            return refuse(CL_INVALID_VALUE, "property 0x%lx is unknown or repeated", properties[i]);
        *setting = properties[i + 1];
    }
    *count = i + 1;
    return CL_SUCCESS;
}

static cl_sampler create_sampler(cl_context handle, struct settings settings,
                                 const cl_sampler_properties *properties, cl_int *error_out)
{
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), error_out);
    size_t count = 0;
    cl_int error = properties ? read_properties(properties, &settings, &count) : CL_SUCCESS;
    if (error || (error = check_settings(settings)))
        return not_created(error, error_out);
    struct sampler *sampler = object_create(OBJECT_SAMPLER, sizeof(*sampler), context, NULL);
    if (sampler) {
        sampler->normalized = settings.normalized;
        sampler->addressing = settings.addressing;
        sampler->filter = settings.filter;
        sampler->property_count = count;
        if (properties)
            memcpy(sampler->properties, properties, count * sizeof(*properties));
    }
    return created_if_memory(sampler, error_out);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *error_out)
{
    API_CALL;
    struct settings settings = {normalized, addressing, filter};
    return create_sampler(context, settings, NULL, error_out);
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *properties, cl_int *error_out)
{
    API_CALL;
    struct settings defaults = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    return create_sampler(context, defaults, properties, error_out);
}

cl_int clRetainSampler(cl_sampler sampler)
{
    API_CALL;
    return retain_handle(sampler, OBJECT_SAMPLER);
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    API_CALL;
    return release_handle(sampler, OBJECT_SAMPLER);
}

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t capacity, void *value,
                        size_t *size_out)
{
    API_CALL;
    const struct sampler *sampler = sampler_from(handle);
    if (!sampler)
        return refuse_handle(handle, OBJECT_SAMPLER);
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, sampler->object.references);
    case CL_SAMPLER_CONTEXT:
        return ANSWER(query, void *, sampler->object.context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return ANSWER(query, cl_bool, sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
        return ANSWER(query, cl_addressing_mode, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return ANSWER(query, cl_filter_mode, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return answer_bytes(query, sampler->properties,
                            sampler->property_count * sizeof(*sampler->properties));
    default:
        return refuse_query(name);
    }
}
