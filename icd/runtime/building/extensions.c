/* The lists of what the device supports. */
#include "icd/runtime/building/extensions.h"

#include "icd/runtime/building/toolchain.h"

#include <pthread.h>
#include <string.h>

#define EXTENSION(name) {CL_MAKE_VERSION(1, 0, 0), #name}
#define FEATURE(name) {CL_MAKE_VERSION(3, 0, 0), "__opencl_c_" #name}

/* The last few need the SPIR-V translator. */
enum { SPIRV_EXTENSION_COUNT = 8 };

static const cl_name_version extensions[] = {
    {CL_MAKE_VERSION(1, 0, 2), "cl_ext_buffer_device_address"},
    EXTENSION(cl_ext_cxx_for_opencl),
    EXTENSION(cl_ext_float_atomics),
    EXTENSION(cl_heddle_named_barrier),
    EXTENSION(cl_intel_global_variable_access),
    EXTENSION(cl_intel_required_subgroup_size),
    EXTENSION(cl_intel_split_work_group_barrier),
    EXTENSION(cl_intel_subgroup_local_block_io),
    EXTENSION(cl_intel_subgroups),
    EXTENSION(cl_intel_subgroups_char),
    EXTENSION(cl_intel_subgroups_long),
    EXTENSION(cl_intel_subgroups_short),
    {CL_MAKE_VERSION(1, 2, 0), "cl_intel_unified_shared_memory"},
    EXTENSION(cl_khr_3d_image_writes),
    EXTENSION(cl_khr_byte_addressable_store),
    {CL_MAKE_VERSION(0, 9, 8), "cl_khr_command_buffer"},
    {CL_MAKE_VERSION(0, 9, 5), "cl_khr_command_buffer_mutable_dispatch"},
    EXTENSION(cl_khr_create_command_queue),
    EXTENSION(cl_khr_depth_images),
    EXTENSION(cl_khr_device_uuid),
    EXTENSION(cl_khr_extended_bit_ops),
    EXTENSION(cl_khr_extended_versioning),
    EXTENSION(cl_khr_fp16),
    EXTENSION(cl_khr_fp64),
    EXTENSION(cl_khr_global_int32_base_atomics),
    EXTENSION(cl_khr_global_int32_extended_atomics),
    EXTENSION(cl_khr_icd),
    EXTENSION(cl_khr_image2d_from_buffer),
    EXTENSION(cl_khr_int64_base_atomics),
    EXTENSION(cl_khr_int64_extended_atomics),
    {CL_MAKE_VERSION(2, 0, 0), "cl_khr_integer_dot_product"},
    EXTENSION(cl_khr_kernel_clock),
    EXTENSION(cl_khr_local_int32_base_atomics),
    EXTENSION(cl_khr_local_int32_extended_atomics),
    EXTENSION(cl_khr_subgroup_ballot),
    EXTENSION(cl_khr_subgroup_clustered_reduce),
    EXTENSION(cl_khr_subgroup_extended_types),
    EXTENSION(cl_khr_subgroup_non_uniform_arithmetic),
    EXTENSION(cl_khr_subgroup_non_uniform_vote),
    EXTENSION(cl_khr_subgroup_rotate),
    EXTENSION(cl_khr_subgroup_shuffle),
    EXTENSION(cl_khr_subgroup_shuffle_relative),
    EXTENSION(cl_khr_subgroups),
    EXTENSION(cl_khr_suggested_local_work_size),
    EXTENSION(cl_khr_work_group_uniform_arithmetic),

    EXTENSION(cl_intel_devicelib_assert),
    EXTENSION(cl_intel_spirv_subgroups),
    EXTENSION(cl_khr_expect_assume),
    EXTENSION(cl_khr_il_program),
    EXTENSION(cl_khr_spirv_linkonce_odr),
    EXTENSION(cl_khr_spirv_no_integer_wrap_decoration),
    EXTENSION(cl_khr_spirv_queries),
    EXTENSION(cl_khr_subgroup_named_barrier),
};

static const cl_name_version c_features[] = {
    FEATURE(3d_image_writes),
    FEATURE(atomic_order_acq_rel),
    FEATURE(atomic_order_seq_cst),
    FEATURE(atomic_scope_all_devices),
    FEATURE(atomic_scope_device),
    FEATURE(device_enqueue),
    FEATURE(ext_fp32_global_atomic_add),
    FEATURE(ext_fp32_global_atomic_min_max),
    FEATURE(ext_fp32_local_atomic_add),
    FEATURE(ext_fp32_local_atomic_min_max),
    FEATURE(ext_fp64_global_atomic_add),
    FEATURE(ext_fp64_global_atomic_min_max),
    FEATURE(ext_fp64_local_atomic_add),
    FEATURE(ext_fp64_local_atomic_min_max),
    FEATURE(fp64),
    FEATURE(generic_address_space),
    FEATURE(images),
    FEATURE(int64),
    FEATURE(integer_dot_product_input_4x8bit),
    FEATURE(integer_dot_product_input_4x8bit_packed),
    FEATURE(kernel_clock_scope_device),
    FEATURE(kernel_clock_scope_sub_group),
    FEATURE(kernel_clock_scope_work_group),
    FEATURE(pipes),
    FEATURE(program_scope_global_variables),
    FEATURE(read_write_images),
    FEATURE(subgroups),
    FEATURE(work_group_collective_functions),
};

cl_version platform_version(void)
{
    return CL_MAKE_VERSION(3, toolchain_has_spirv(), 0);
}

const char *platform_version_text(void)
{
    return toolchain_has_spirv() ? "OpenCL 3.1 Heddle " HEDDLE_VERSION
                                 : "OpenCL 3.0 Heddle " HEDDLE_VERSION;
}

struct name_list platform_extensions(void)
{
    size_t absent = toolchain_has_spirv() ? 0 : SPIRV_EXTENSION_COUNT;
    return (struct name_list){extensions, COUNT_OF(extensions) - absent};
}

struct name_list platform_c_features(void)
{
    return (struct name_list){c_features, COUNT_OF(c_features)};
}

/* A name and its space take less room than its row. */
static char extension_text[sizeof(extensions)];
static char compiler_text[sizeof(extensions) + sizeof(c_features)];

static void append_names(char *text, struct name_list names)
{
    char *end = text + strlen(text);
    for (size_t i = 0; i < names.count; i++)
        end = stpcpy(end == text ? end : stpcpy(end, " "), names.items[i].name);
}

static void write_texts(void)
{
    append_names(extension_text, platform_extensions());
    append_names(compiler_text, platform_extensions());
    append_names(compiler_text, platform_c_features());
}

static pthread_once_t texts_once = PTHREAD_ONCE_INIT;

const char *platform_extension_text(void)
{
    pthread_once(&texts_once, write_texts);
    return extension_text;
}

const char *platform_compiler_extensions(void)
{
    pthread_once(&texts_once, write_texts);
    return compiler_text;
}
