/* Turns a SPIR-V module into one that the translator can read. */
#pragma once

#include "compiler/front/common/front.h"

/* The module is a header and whole instructions. The result is in the host's byte order. */
struct bytes rewrite_spirv(struct front *front, struct bytes module);
