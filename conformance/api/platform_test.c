/* The platform, the device, contexts, samplers, and what all handles have in common. */
#include "conformance/api/support.h"

TEST(every_slot_of_the_dispatch_table_is_filled)
{
    void *const *slots = *(void *const **)platform;
    for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof(void *); i++)
        assert_non_null(slots[i]);
}

TEST(the_device_is_the_default_and_a_gpu)
{
    cl_uint count;
    assert_success(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count));
    assert_int_equal(count, 1);
    assert_success(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 0, NULL, &count));
    assert_int_equal(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, NULL, &count),
                     CL_DEVICE_NOT_FOUND);
    assert_int_equal(count, 0);
    assert_int_equal(clGetDeviceIDs(platform, 1 << 20, 0, NULL, &count), CL_INVALID_DEVICE_TYPE);
}

TEST(both_lists_of_extensions_agree)
{
    char text[4096], joined[4096] = "";
    cl_name_version names[64];
    size_t size;
    assert_success(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof(text), text, NULL));
    assert_success(
        clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof(names), names, &size));
    char *end = joined;
    for (size_t i = 0; i < size / sizeof(*names); i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), names[i].name);
    assert_string_equal(text, joined);
    assert_non_null(strstr(text, "cl_heddle_named_barrier"));
}

TEST(a_query_without_room_writes_nothing)
{
    char name[4] = "old";
    assert_int_equal(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(name), name, NULL),
                     CL_INVALID_VALUE);
    assert_string_equal(name, "old");
    assert_int_equal(clGetDeviceInfo(device, CL_QUEUE_CONTEXT, 0, NULL, NULL), CL_INVALID_VALUE);
}

TEST(wrong_handles_are_refused_by_kind)
{
    char byte;
    assert_int_equal(clFinish((cl_command_queue)context), CL_INVALID_COMMAND_QUEUE);
    assert_int_equal(clRetainContext((cl_context)queue), CL_INVALID_CONTEXT);
    assert_int_equal(clRetainDevice((cl_device_id)platform), CL_INVALID_DEVICE);
    assert_int_equal(clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 1, &byte, 0, NULL, NULL),
                     CL_INVALID_MEM_OBJECT);
    assert_string_equal(last_message, "clEnqueueReadBuffer gives CL_INVALID_MEM_OBJECT: "
                                      "the memory object is NULL");
    cl_event not_an_event = (cl_event)queue;
    assert_int_equal(clEnqueueMarkerWithWaitList(queue, 1, &not_an_event, NULL),
                     CL_INVALID_EVENT_WAIT_LIST);
}

TEST(a_released_handle_is_refused_though_others_have_come_and_gone)
{
    char byte;
    cl_mem buffer = make_buffer(1, NULL);
    assert_success(clReleaseMemObject(buffer));
    for (int i = 0; i < 1000; i++) {
        cl_mem other = make_buffer(1, NULL);
        assert_ptr_not_equal(other, buffer);
        assert_success(clReleaseMemObject(other));
    }
    assert_int_equal(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &byte, 0, NULL, NULL),
                     CL_INVALID_MEM_OBJECT);
    assert_non_null(strstr(last_message, "has been released"));
}

static char destructions[8];

static void note_context(cl_context gone, void *letter)
{
    (void)gone;
    destructions[strlen(destructions)] = *(char *)letter;
}

static void note_memory(cl_mem gone, void *letter)
{
    note_context((cl_context)gone, letter);
}

TEST(a_context_outlives_its_objects_and_destructors_run_newest_first)
{
    cl_context own = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    cl_mem buffer = clCreateBuffer(own, 0, 1, NULL, NULL);
    assert_success(clSetContextDestructorCallback(own, note_context, "c"));
    assert_success(clSetContextDestructorCallback(own, note_context, "b"));
    assert_success(clSetMemObjectDestructorCallback(buffer, note_memory, "a"));
    assert_success(clReleaseContext(own));
    assert_int_equal(clReleaseContext(own), CL_INVALID_CONTEXT);
    assert_string_equal(destructions, "");

    char byte;
    assert_int_equal(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &byte, 0, NULL, NULL),
                     CL_INVALID_CONTEXT);
    assert_success(clReleaseMemObject(buffer));
    assert_string_equal(destructions, "abc");
}

TEST(repeated_properties_are_refused)
{
    cl_int error;
    cl_context_properties on_platform = (cl_context_properties)platform;
    cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, on_platform, CL_CONTEXT_PLATFORM,
                                     on_platform, 0};
    assert_null(clCreateContext(twice, 1, &device, NULL, NULL, &error));
    assert_int_equal(error, CL_INVALID_PROPERTY);
    cl_queue_properties modes[] = {CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0};
    assert_null(clCreateCommandQueueWithProperties(context, device, modes, &error));
    assert_int_equal(error, CL_INVALID_VALUE);
    cl_sampler_properties filters[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR,
                                       CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    assert_null(clCreateSamplerWithProperties(context, filters, &error));
    assert_int_equal(error, CL_INVALID_VALUE);
}

TEST(a_sampler_keeps_its_properties_and_the_defaults)
{
    cl_sampler_properties given[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0}, kept[8];
    cl_sampler sampler = clCreateSamplerWithProperties(context, given, NULL);
    size_t size;
    assert_success(clGetSamplerInfo(sampler, CL_SAMPLER_PROPERTIES, sizeof(kept), kept, &size));
    assert_int_equal(size, sizeof(given));
    assert_memory_equal(kept, given, size);
    cl_addressing_mode mode;
    assert_success(
        clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof(mode), &mode, NULL));
    assert_int_equal(mode, CL_ADDRESS_CLAMP);
    assert_success(clReleaseSampler(sampler));
}

TEST(absent_features_give_their_errors)
{
    cl_int error;
    assert_null(clCreateFromGLBuffer(context, 0, 1, &error));
    assert_int_equal(error, CL_INVALID_CONTEXT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_slot_of_the_dispatch_table_is_filled),
        cmocka_unit_test(the_device_is_the_default_and_a_gpu),
        cmocka_unit_test(both_lists_of_extensions_agree),
        cmocka_unit_test(a_query_without_room_writes_nothing),
        cmocka_unit_test(wrong_handles_are_refused_by_kind),
        cmocka_unit_test(a_released_handle_is_refused_though_others_have_come_and_gone),
        cmocka_unit_test(a_context_outlives_its_objects_and_destructors_run_newest_first),
        cmocka_unit_test(repeated_properties_are_refused),
        cmocka_unit_test(a_sampler_keeps_its_properties_and_the_defaults),
        cmocka_unit_test(absent_features_give_their_errors),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
