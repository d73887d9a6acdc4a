/* The entry points for the device, and all that it says about itself. */

#include "device/base/clock.h"
#include "device/options/model.h"
#include "icd/api/call.h"
#include "icd/api/info.h"
#include "icd/api/newer.h"
#include "icd/runtime/base/platform.h"
#include "icd/runtime/building/extensions.h"
#include "icd/runtime/building/toolchain.h"

#include <unistd.h>

/* Heddle has no PCI or Khronos vendor ID. This is "HDDL", far from both ranges. */
enum { VENDOR_ID = 0x4844444C };

enum {
    FULL_FP_CONFIG = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                     CL_FP_ROUND_TO_INF | CL_FP_FMA,
    ATOMIC_CAPABILITIES = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                          CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                          CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
    UNIFIED_CAPABILITIES = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL |
                           CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                           CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                           CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL,
    /* Loads and stores, sums, and minima and maxima; in global memory, and 16 bits up in local. */
    FLOAT_ATOMIC_CAPABILITIES = 7 | 7 << 16,
};

/* The answers that never change. */
static const struct fact {
    cl_device_info name;
    size_t size;
    const void *value;
} facts[] = {
#define ROW(name, type, ...) {name, sizeof((type[]){__VA_ARGS__}), (const type[]){__VA_ARGS__}},
#define FACT(name, ...) ROW(CL_DEVICE_##name, __VA_ARGS__)
#define NEWER(name, ...) ROW(DEVICE_##name, __VA_ARGS__)
#define TEXT(name, text) FACT(name, char, text)
#include "icd/api/device_facts.def"
#undef TEXT
#undef NEWER
#undef FACT
#undef ROW
};

static cl_int answer_sub_group_sizes(struct query query)
{
    uint32_t fixed = platform_device()->limits.width;
    return fixed ? ANSWER(query, size_t, fixed) : ANSWER(query, size_t, 8, 16, 32, 64);
}

static cl_int answer_spirv_capabilities(struct query query)
{
    enum {
        ADDRESSES = 4,
        LINKAGE = 5,
        KERNEL = 6,
        VECTOR16 = 7,
        FLOAT16_BUFFER = 8,
        FLOAT16 = 9,
        FLOAT64 = 10,
        INT64 = 11,
        INT64_ATOMICS = 12,
        IMAGE_BASIC = 13,
        IMAGE_READ_WRITE = 14,
        PIPES = 17,
        GROUPS = 18,
        DEVICE_ENQUEUE = 19,
        LITERAL_SAMPLER = 20,
        INT16 = 22,
        GENERIC_POINTER = 38,
        INT8 = 39,
        SAMPLED_1D = 43,
        IMAGE_1D = 44,
        SAMPLED_BUFFER = 46,
        IMAGE_BUFFER = 47,
        SUBGROUP_DISPATCH = 58,
        NAMED_BARRIER = 59,
        NON_UNIFORM = 61,
        VOTE = 62,
        ARITHMETIC = 63,
        BALLOT = 64,
        SHUFFLE = 65,
        SHUFFLE_RELATIVE = 66,
        CLUSTERED = 67,
        UNIFORM_DECORATION = 71,
        SHADER_CLOCK = 5055,
        INTEL_SHUFFLE = 5568,
        INTEL_BUFFER_BLOCKS = 5569,
        INTEL_IMAGE_BLOCKS = 5570,
        FLOAT32_MIN_MAX = 5612,
        FLOAT64_MIN_MAX = 5613,
        EXPECT_ASSUME = 5629,
        DOT_PRODUCT_4X8 = 6017,
        DOT_PRODUCT_4X8_PACKED = 6018,
        DOT_PRODUCT = 6019,
        BIT_INSTRUCTIONS = 6025,
        ROTATE = 6026,
        FLOAT32_ADD = 6033,
        FLOAT64_ADD = 6034,
        SPLIT_BARRIER = 6141,
        UNIFORM_ARITHMETIC = 6400,
    };
    return ANSWER(query, cl_uint, ADDRESSES, LINKAGE, KERNEL, VECTOR16, FLOAT16_BUFFER, FLOAT16,
                  FLOAT64, INT64, INT64_ATOMICS, IMAGE_BASIC, IMAGE_READ_WRITE, GROUPS,
                  LITERAL_SAMPLER, INT16, GENERIC_POINTER, INT8, SAMPLED_1D, IMAGE_1D,
                  SAMPLED_BUFFER, IMAGE_BUFFER, SUBGROUP_DISPATCH, NAMED_BARRIER, NON_UNIFORM, VOTE,
                  ARITHMETIC, BALLOT, SHUFFLE, SHUFFLE_RELATIVE, CLUSTERED, DOT_PRODUCT_4X8,
                  DOT_PRODUCT_4X8_PACKED, DOT_PRODUCT, BIT_INSTRUCTIONS, ROTATE, SPLIT_BARRIER,
                  PIPES, DEVICE_ENQUEUE, SHADER_CLOCK, INTEL_SHUFFLE, INTEL_BUFFER_BLOCKS,
                  INTEL_IMAGE_BLOCKS, FLOAT32_MIN_MAX, FLOAT64_MIN_MAX, EXPECT_ASSUME, FLOAT32_ADD,
                  FLOAT64_ADD, UNIFORM_ARITHMETIC, UNIFORM_DECORATION);
}

#define SPIRV(minor) {CL_MAKE_VERSION(1, minor, 0), "SPIR-V"}

static cl_int answer_about_spirv(struct query query, cl_device_info name)
{
    bool present = toolchain_has_spirv();
    if (name == CL_DEVICE_IL_VERSION)
        return answer_string(
            query,
            present ? "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 SPIR-V_1.5 SPIR-V_1.6"
                    : "");
    if (!present)
        return name == CL_DEVICE_ILS_WITH_VERSION ? answer_size(query, 0) : refuse_query(name);
    switch (name) {
    case CL_DEVICE_ILS_WITH_VERSION:
        return ANSWER(query, cl_name_version, SPIRV(0), SPIRV(1), SPIRV(2), SPIRV(3), SPIRV(4),
                      SPIRV(5), SPIRV(6));
    case DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS:
        return ANSWER(query, const char *, "OpenCL.std");
    case DEVICE_SPIRV_EXTENSIONS:
        return ANSWER(query, const char *, "SPV_KHR_bit_instructions",
                      "SPV_KHR_integer_dot_product", "SPV_KHR_no_integer_wrap_decoration",
                      "SPV_KHR_subgroup_rotate", "SPV_INTEL_split_barrier", "SPV_INTEL_subgroups",
                      "SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float_min_max",
                      "SPV_KHR_expect_assume", "SPV_KHR_linkonce_odr", "SPV_KHR_shader_clock",
                      "SPV_KHR_uniform_group_instructions");
    default:
        return answer_spirv_capabilities(query);
    }
}

static cl_int answer_c_versions(struct query query)
{
#define OPENCL_C(major, minor) {CL_MAKE_VERSION(major, minor, 0), "OpenCL C"}
    static const cl_name_version all[] = {OPENCL_C(1, 0), OPENCL_C(1, 1), OPENCL_C(1, 2),
                                          OPENCL_C(3, 0), OPENCL_C(3, 1)};
    return answer_names(query, (struct name_list){all, COUNT_OF(all) - !toolchain_has_spirv()});
}

static cl_ulong cache_bytes(void)
{
    long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    return bytes > 0 ? bytes : 256 << 10;
}

/* The answers that depend on the host and on the options. */
static cl_int answer_from_limits(struct query query, cl_device_info name)
{
    const struct device_limits *limits = &platform_device()->limits;
    switch (name) {
    case CL_DEVICE_VERSION:
        return answer_string(query, platform_version_text());
    case CL_DEVICE_NUMERIC_VERSION:
        return ANSWER(query, cl_version, platform_version());
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return answer_c_versions(query);
    case CL_DRIVER_VERSION:
        /* Programs key their own caches on it, and a binary from another run has no variables. */
        return answer_string(query, options_debug(platform_options()) ? HEDDLE_VERSION " debug"
                                                                      : HEDDLE_VERSION);
    case CL_DRIVER_UUID_KHR:
        return answer_bytes(query, (char[CL_UUID_SIZE_KHR]){"Heddle " HEDDLE_VERSION},
                            CL_UUID_SIZE_KHR);
    case CL_DEVICE_TYPE:
        return ANSWER(query, cl_device_type, platform_device_type());
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return ANSWER(query, cl_uint,
                      core_is_described(platform_options()) ? platform_options()->model.clock
                                                            : platform_clock_megahertz());
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return ANSWER(query, size_t, limits->group_size);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return ANSWER(query, size_t, limits->group_size, limits->group_size, limits->group_size);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ANSWER(query, size_t, limits->usual_width);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return ANSWER(query, cl_uint, limits->group_size / (limits->width ? limits->width : 8));
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        return answer_sub_group_sizes(query);
    case CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR:
        return ANSWER(query, cl_uint, IR_VENDOR_BARRIERS);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return ANSWER(query, cl_ulong, platform_memory_bytes());
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(query, cl_ulong, platform_allocation_limit());
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return ANSWER(query, cl_ulong, platform_options()->model.l2_cache ?: cache_bytes());
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
        return ANSWER(query, cl_uint, limits->cache_line_bytes);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(query, cl_ulong, limits->local_bytes);
    case CL_DEVICE_PRINTF_BUFFER_SIZE:
        return ANSWER(query, size_t, limits->print_bytes);
    case CL_DEVICE_EXTENSIONS:
        return answer_string(query, platform_extension_text());
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return answer_names(query, platform_extensions());
    case CL_DEVICE_OPENCL_C_FEATURES:
        return answer_names(query, platform_c_features());
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
        return answer_size(query, 0);
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
    case DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS:
    case DEVICE_SPIRV_EXTENSIONS:
    case DEVICE_SPIRV_CAPABILITIES:
        return answer_about_spirv(query, name);
    default:
        return refuse_query(name);
    }
}

static cl_int answer_of_partition(const struct partition *device, struct query query,
                                  cl_device_info name)
{
    uint32_t units = partition_units(device);
    switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(query, cl_uint, units);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        return ANSWER(query, cl_uint, units > 1 ? units : 0);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return units > 1 ? ANSWER(query, cl_device_partition_property, CL_DEVICE_PARTITION_EQUALLY,
                                  CL_DEVICE_PARTITION_BY_COUNTS)
                         : ANSWER(query, cl_device_partition_property, 0);
    case CL_DEVICE_PARTITION_TYPE:
        return answer_bytes(query, device->properties,
                            device->property_count * sizeof(*device->properties));
    case CL_DEVICE_PARENT_DEVICE:
        return ANSWER(query, void *, device->parent);
    case CL_DEVICE_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, device->object.references);
    default:
        return answer_from_limits(query, name);
    }
}

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t capacity, void *value,
                       size_t *size_out)
{
    API_CALL;
    const struct partition *device = partition_from(handle);
    if (!device)
        return refuse_handle(handle, OBJECT_DEVICE);
    struct query query = {capacity, value, size_out};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (facts[i].name == name)
            return answer_bytes(query, facts[i].value, facts[i].size);
    return answer_of_partition(device, query, name);
}

static cl_int read_clock(cl_device_id device, cl_ulong *device_time, cl_ulong *host_time)
{
    if (!partition_from(device))
        return refuse_handle(device, OBJECT_DEVICE);
    if (!device_time || !host_time)
        return refuse(CL_INVALID_VALUE, "the pointer for a timestamp is NULL");
    *device_time = *host_time = clock_now();
    return CL_SUCCESS;
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_time, cl_ulong *host_time)
{
    API_CALL;
    return read_clock(device, device_time, host_time);
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_time)
{
    API_CALL;
    cl_ulong device_time;
    return read_clock(device, &device_time, host_time);
}
