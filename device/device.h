/* The device as the runtime sees it: it takes a launch and runs it to its end. */
#pragma once

#include "device/base/commands.h"
#include "device/base/request.h"
#include "device/check/screen.h"
#include "device/host/launch.h"
#include "device/observers.h"
#include "device/options/limits.h"
#include "device/options/options.h"

struct device {
    struct options options;
    struct device_limits limits;
    struct observers observers;
    struct host host;
    struct activity activity;
    bool samples; /* the model watches only samples, and launches themselves run as vector code */
    enum screening screening;
    struct screens screens;
    struct solitude solitude;
};

/* These two, in turn, set a zeroed device up as the environment asks. It must not move afterwards.
 * A program that only lists devices needs just the first. */
void device_read_options(struct device *device);
void device_init(struct device *device);

/* In the child of a fork, which has none of the device's threads or commands. */
void device_start_afresh(struct device *device);

/* Sets the fields that follow from the options: the engine, the width and so on. */
void device_choose_variant(const struct device *device, const char *kernel,
                           struct variant *variant);

/* Any thread may call this, several at once. It serves as one of the launch's cores. */
enum launch_result device_run(struct device *device, const struct launch_request *request);

/* Bracket any other command that writes memory. No spin is a deadlock while one runs. */
void device_begin_transfer(struct device *device);
void device_end_transfer(struct device *device);

/* Tells the observers what the host or a command has done to memory. */
void device_tell(const struct device *device, struct memory_event event);
