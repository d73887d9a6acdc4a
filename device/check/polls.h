/* Finds the polls of a kernel: the volatile loads on whose value the exit of their loop depends. */
#pragma once

#include "device/check/check.h"

/* By op id. */
const bool *find_polls(const struct check *check);
