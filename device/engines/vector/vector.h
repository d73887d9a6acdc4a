/* The vector engine: runs a kernel's machine code. */
#pragma once

#include "device/progress/engine.h"

extern const struct engine vector_engine;
