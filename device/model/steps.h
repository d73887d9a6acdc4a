/* The observer behind --steps. */
#pragma once

#include "device/engines/observer.h"

extern const struct observer steps_observer;
