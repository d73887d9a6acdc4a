/* Many maps of one object, and the rule that regions for writing do not overlap. */
#include "conformance/api/support.h"

static cl_int error;

static void *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    return clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, 0, NULL, NULL, &error);
}

static void *map_tile(cl_mem image, size_t x, size_t y)
{
    size_t pitch;
    return clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, (size_t[]){x, y, 0},
                             (size_t[]){4, 4, 1}, &pitch, NULL, 0, NULL, NULL, &error);
}

static cl_int unmap(cl_mem memory, void *pointer)
{
    return clEnqueueUnmapMemObject(queue, memory, pointer, 0, NULL, NULL);
}

static cl_uint map_count(cl_mem memory)
{
    cl_uint count;
    assert_success(clGetMemObjectInfo(memory, CL_MEM_MAP_COUNT, sizeof(count), &count, NULL));
    return count;
}

static cl_mem part_of(cl_mem buffer, size_t origin, size_t size)
{
    return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){origin, size}, NULL);
}

static void assert_overlaps(const void *mapped)
{
    assert_null(mapped);
    assert_int_equal(error, CL_INVALID_OPERATION);
    assert_non_null(strstr(last_message, "mapped for writing"));
}

TEST(only_regions_for_writing_must_lie_apart)
{
    cl_mem buffer = make_buffer(64, NULL);
    void *written = map(buffer, CL_MAP_WRITE, 16, 16);
    assert_overlaps(map(buffer, CL_MAP_WRITE, 16, 16));
    assert_overlaps(map(buffer, CL_MAP_READ | CL_MAP_WRITE, 31, 2));
    assert_overlaps(map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, 64));
    assert_non_null(map(buffer, CL_MAP_WRITE, 0, 16));
    assert_non_null(map(buffer, CL_MAP_WRITE, 32, 32));
    assert_non_null(map(buffer, CL_MAP_READ, 8, 40));
    assert_non_null(map(buffer, CL_MAP_READ, 8, 50));
    assert_int_equal(map_count(buffer), 5);
    assert_success(unmap(buffer, written));
    assert_non_null(map(buffer, CL_MAP_WRITE, 20, 4));
    assert_success(clReleaseMemObject(buffer));
}

TEST(the_views_of_a_buffer_share_its_regions)
{
    cl_mem buffer = make_buffer(512, NULL);
    cl_mem first = part_of(buffer, 128, 256), second = part_of(buffer, 256, 256);
    void *written = map(first, CL_MAP_WRITE, 128, 4);
    assert_overlaps(map(buffer, CL_MAP_WRITE, 259, 1));
    assert_overlaps(map(second, CL_MAP_WRITE, 0, 1));
    assert_int_equal(unmap(second, written), CL_INVALID_VALUE);
    assert_success(clReleaseMemObject(first));
    assert_non_null(map(second, CL_MAP_WRITE, 0, 1));
    assert_int_equal(map_count(buffer), 0);
    assert_success(clReleaseMemObject(second));
    assert_success(clReleaseMemObject(buffer));
}

TEST(tiles_of_an_image_overlap_only_if_they_share_a_pixel)
{
    cl_mem image =
        clCreateImage2D(context, 0, &(cl_image_format){CL_R, CL_FLOAT}, 12, 12, 0, NULL, &error);
    assert_non_null(map_tile(image, 4, 4));
    assert_overlaps(map_tile(image, 1, 7));
    assert_overlaps(map_tile(image, 7, 1));
    assert_non_null(map_tile(image, 0, 5));
    assert_non_null(map_tile(image, 8, 3));
    assert_success(clReleaseMemObject(image));
}

TEST(there_may_be_very_many_maps)
{
    enum { COUNT = 100000, STRIDE = 7919 };
    cl_mem buffer = make_buffer(COUNT, NULL);
    char *start = map(buffer, CL_MAP_READ, 0, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        assert_ptr_equal(map(buffer, CL_MAP_WRITE, i, 1), start + i);
        assert_ptr_equal(map(buffer, CL_MAP_READ, i / 2, COUNT / 2), start + i / 2);
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_success(unmap(buffer, start + i * STRIDE % COUNT));
        assert_success(unmap(buffer, start + i / 2));
        assert_success(clFinish(queue));
    }
    assert_int_equal(map_count(buffer), 1);
    assert_non_null(map(buffer, CL_MAP_WRITE, 0, COUNT));
    assert_success(clReleaseMemObject(buffer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_regions_for_writing_must_lie_apart),
        cmocka_unit_test(the_views_of_a_buffer_share_its_regions),
        cmocka_unit_test(tiles_of_an_image_overlap_only_if_they_share_a_pixel),
        cmocka_unit_test(there_may_be_very_many_maps),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
