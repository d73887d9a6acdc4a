/* Chooses the local size for a launch that gives none. */
#pragma once

#include "device/device.h"

/* Sets `enqueued_size` from `global_size`, which has no zero. With `may_leave_remainder`, the last
 * work-group of a row may be smaller than the others. */
void choose_local_size(const struct ir_signature *signature, const struct device_limits *limits,
                       bool may_leave_remainder, struct range *range);
/* Makes the work-groups long in their second dimension, if `code` runs along that one and the
 * kernel cannot tell. False if it leaves the range as it is. */
bool turn_local_size(const struct kernel_code *code, const struct device_limits *limits,
                     struct range *range);
/* Replaces a size that would leave lanes idle, if neither the kernel nor an observer could tell. */
void improve_local_size(const struct ir_signature *signature, const struct device_limits *limits,
                        struct range *range);
