/* The extensions and the OpenCL C features that the device offers. */
#pragma once

#include "icd/runtime/base/opencl.h"

struct name_list {
    const cl_name_version *items;
    size_t count;
};

/* OpenCL 3.1, or without the SPIR-V that it demands, 3.0. */
cl_version platform_version(void);
const char *platform_version_text(void);

struct name_list platform_extensions(void);
struct name_list platform_c_features(void);

/* The extensions, between spaces. */
const char *platform_extension_text(void);

/* The extensions and the OpenCL C features, between spaces: `build_job.extensions`. */
const char *platform_compiler_extensions(void);
