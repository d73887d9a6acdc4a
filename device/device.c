/* Puts the device's parts together, and chooses the engine for a kernel. */
#include "device/device.h"

#include "device/check/search/explore.h"
#include "device/debug/debug.h"
#include "device/engines/interpreter/interpreter.h"
#include "device/engines/print.h"
#include "device/engines/vector/vector.h"
#include "device/model/timing.h"
#include "device/report/kernel_filter.h"
#include "device/report/report.h"
#include "device/sampling.h"

void device_read_options(struct device *device)
{
    options_read(&device->options);
    report_log_open(&device->options);
}

void device_init(struct device *device)
{
    device->limits = find_limits(&device->options);
    observers_choose(&device->observers, &device->options);
    host_init(&device->host, device->limits.cores);
    if (!*device->observers.without_checkers)
        device->screening = screening_for(&device->options);
    const struct options *options = &device->options;
    device->samples = options->sample && !options->timing && !options->trace &&
                      !options_debug(options) && device->observers.all[0] == &timing_observer &&
                      !device->observers.all[1] && options->engine == ENGINE_VECTOR &&
                      options->scheduler == POLICY_SWITCHING && !options->resident_groups;
    device->solitude = NEW_SOLITUDE;
    device->screens.solitude = &device->solitude;
}

void device_start_afresh(struct device *device)
{
    device->solitude = NEW_SOLITUDE;
    device->screens = (struct screens){.solitude = &device->solitude};
    host_init(&device->host, device->limits.cores);
    device->activity.ended = device->activity.begun;
    device->activity.stuck = 0;
}

static const struct observer *const *observers_of(const struct device *device, const char *kernel)
{
    return kernel_is_checked(&device->options, kernel) ? device->observers.all
                                                       : device->observers.without_checkers;
}

void device_choose_variant(const struct device *device, const char *kernel, struct variant *variant)
{
    const struct options *options = &device->options;
    const struct observer *const *observers = observers_of(device, kernel);
    variant->width = device->limits.width;
    variant->instruction_set = options->instruction_set;
    variant->named_barriers = device->limits.named_barriers;
    variant->skipped_passes = options->skip_passes;
    variant->interruptible = options->timeout > 0 || options->debug;
    variant->vector = options->engine == ENGINE_VECTOR && (!*observers || device->samples) &&
                      options->scheduler == POLICY_SWITCHING;
    variant->faithful = false;
    variant->interleaved = *observers == &interleaver;
    for (; *observers; observers++)
        variant->faithful |= (*observers)->is_checker;
    variant->notes_lines = options->coverage;
    variant->notes_numbers = variant->faithful && options->check & CHECK_NUMBERS;
}

static void run_screen(void *context, struct launch *launch)
{
    struct device *device = context;
    launch->engine = &vector_engine;
    launch->observers = NULL;
    launch->schedule = NULL;
    device->activity.begun++;
    host_run(&device->host, launch);
    device->activity.ended++;
}

static enum launch_result run_to_end(void *context, struct launch *launch)
{
    host_run(&((struct device *)context)->host, launch);
    return launch->engine->end_launch ? launch->engine->end_launch(launch) : launch->result;
}

static bool try_screen(void *context, struct launch *launch)
{
    const struct kernel_code *code = launch->request->code;
    return launch->request->screening_code &&
           !(code->variant.interleaved && has_schedules(launch)) &&
           screen_launch(&((struct device *)context)->screens, launch, run_screen, context);
}

static enum launch_result run_once(void *context, struct launch *launch)
{
    struct device *device = context;
    struct own_schedule schedule;
    if (launch->request->code->variant.interleaved)
        launch->schedule = choose_own_schedule(&schedule, launch);
    device_begin_transfer(device);
    host_run(&device->host, launch);
    device_end_transfer(device);
    printer_finish(launch->printer);
    enum launch_result result =
        launch->engine->end_launch ? launch->engine->end_launch(launch) : launch->result;
    launch->schedule = NULL;
    return result;
}

enum launch_result device_run(struct device *device, const struct launch_request *request)
{
    const struct kernel_code *code = request->code;
    struct printer printer = {PTHREAD_MUTEX_INITIALIZER, .size = device->limits.print_bytes};
    struct launch launch = {
        .request = request,
        .module = code->module,
        .options = &device->options,
        .limits = &device->limits,
        .activity = &device->activity,
        .engine = code->plan ? &vector_engine : &interpreter_engine,
        .observers = code->plan ? NULL : observers_of(device, code->module->signature.name),
        .printer = &printer,
    };
    if (!range_items(&request->range))
        return LAUNCH_DONE;
    filter_note_launch(&device->options, code->module->signature.name);
    if (code->variant.faithful && device->options.explore)
        explore_launch(&launch, &(struct trial_runner){run_to_end, device, &device->solitude,
                                                       device->observers.in_trials});
    /* A kernel that is not checked may write anything in its buffers. */
    for (size_t i = 0;
         *device->observers.all && !code->variant.faithful && i < request->object_count; i++) {
        const struct memory_object *object = &request->objects[i];
        if (!(object->flags & MEMORY_READ_ONLY))
            device_tell(device,
                        (struct memory_event){MEMORY_WRITTEN, object->base, .size = object->size});
    }
    struct launch_runner runner = {try_screen, run_once, device};
    if (device->samples)
        return run_with_sample(&launch, &runner, &device->solitude, run_to_end);
    if (options_debug(&device->options))
        return debug_launch(&launch, &runner);
    return try_screen(device, &launch) ? LAUNCH_DONE : run_with_second_look(&launch, &runner);
}

void device_tell(const struct device *device, struct memory_event event)
{
    for (const struct observer *const *observer = device->observers.all; *observer; observer++)
        if ((*observer)->memory_event)
            (*observer)->memory_event(&event);
}

void device_begin_transfer(struct device *device)
{
    device->activity.begun++;
    if (device->screening || device->samples || device->options.explore)
        pthread_rwlock_rdlock(&device->solitude.commands);
}

void device_end_transfer(struct device *device)
{
    if (device->screening || device->samples || device->options.explore)
        pthread_rwlock_unlock(&device->solitude.commands);
    device->activity.ended++;
}
