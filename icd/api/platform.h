/* What the platform shares with the device and with contexts. */
#pragma once

#include "icd/runtime/base/opencl.h"

/* Refuses a type that is not valid, or that the device is not of. */
cl_int check_device_type(cl_device_type type);
