/* One launch's profile as bytes, which can pass from a process to the launcher. They start with the
 * settings that they were made under: the path of --profile-json as a string, then the others. */
#pragma once

#include "device/model/profile.h"

/* From malloc, or empty if memory runs out. With `timing` NULL, it has only the settings. */
struct bytes profile_record(const struct options *options, const struct timing *timing,
                            const struct counters *total, bool finished);

/* Of what follows the settings. The texts stay in the record. The last line stands for code with no
 * line, and the others are in no order. False if the record is cut short. */
bool profile_read_record(struct arena *arena, const struct description *core, struct bytes rest,
                         struct kernel_profile *launch);
