/* What fills the dispatch table's slots for Direct3D, which have no types outside Windows. */
#pragma once

#include "icd/runtime/base/opencl.h"

cl_int absent_windows_call(void);
void *absent_windows_creation(void);
