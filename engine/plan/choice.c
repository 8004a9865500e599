// SPDX-License-Identifier: ISC
#include "plan/choice.h"

#include "base/error.h"
#include "base/numbers.h"
#include "cpu/costs.h"
#include "plan/devices.h"
#include "plan/level_fade.h"

#include <math.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>

#define DEFAULT_SLACK_MS 4.0F
// The shares of a core that a GPU must save before it is taken, and for it to be kept.
#define SAVING_TO_TAKE 0.1
#define SAVING_TO_KEEP 0.06
#define SERVICE_LOAD 0.02 // What its service thread takes.
#define SMALL_OFFLINE_LOAD 0.25
// Little of a card is left for a swap beyond this, and its queues grow long.
#define MOST_GPU_LOAD 0.85
// A stream with so many others is in a crowd, unless it is itself a large load.
enum { CROWD = 8, USUAL_LARGE_BLOCK = 1024 };
#define MOST_LOAD_IN_CROWD 0.1
// A crowd's batches queue up behind another program's time slice, and take time to work off.
#define CROWD_SLACK_ON_CUFFT_MS 5.3F
// Above this share of a core, the head of hybrid timing leaves the host too little of its period.
#define MOST_HEAD_LOAD 0.25
// What is left is for the host, and for the cost model's error.
#define USABLE_SHARE_OF_CORE 0.5
// Another process's resident kernel takes every time slice that it is given, each of about 2 ms.
#define SLACK_BESIDE_RESIDENT_MS 12.0F

static uint32_t frames_in(float ms, uint32_t rate) {
  return (uint32_t)ceil((double)ms * rate / 1000 - 1e-3);
}

uint32_t settings_latency(const PinfoldSettings *settings, uint32_t rate) {
  if (settings->timing != PINFOLD_TIMING_PIPELINED)
    return 0;
  return plan_pipelined_latency(settings->block, frames_in(settings->slack_ms, rate));
}

void choice_explain(Choice *choice, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(choice->plan.reason, sizeof choice->plan.reason, format, arguments);
  va_end(arguments);
}

void choice_fall_back(Choice *choice, PinfoldHealth health, const char *what,
                      const char *obstacle) {
  choice->health = health;
  error_format(&choice->obstacle, "%s", obstacle);
  choice_explain(choice, "%s: %s", what, obstacle);
}

/// The share of a core that a plan spends on CPU levels inside the call, at most.
static double head_load(const Choice *choice) {
  const PinfoldLevel *first = &choice->plan.levels[0];
  const bool has_head =
      choice->plan.level_count && first->in_call && first->executor == PINFOLD_BACKEND_CPU;
  if (!has_head)
    return 0;
  // A bank that changes in every block sums the rows of all blocks that a fade spans, and finds
  // none in the cache.
  PlanRequest request = choice->request;
  if (request.dimensions.follow) {
    request.dimensions.paths *= level_fade(&choice->plan, first, request.dimensions.rate).blocks;
    request.crowded = true;
  }
  return plan_cpu_load(&request, first);
}

bool choice_fits_live(const Choice *choice, double whole_load, double load_elsewhere) {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return choice->load_on_cpu * (whole_load + load_elsewhere) <=
             USABLE_SHARE_OF_CORE * cores * whole_load &&
         head_load(choice) <= USABLE_SHARE_OF_CORE;
}

static void plan_on(const LoadRequest *request, PinfoldBackend backend, PinfoldTiming timing,
                    const GpuState *gpu, Choice *choice) {
  const PinfoldSettings *settings = &request->settings;
  const float asked_ms = settings->slack_ms > 0 ? settings->slack_ms : DEFAULT_SLACK_MS;
  const float least_ms =
      MAX(request->least_slack_ms, gpu->has_resident_elsewhere ? SLACK_BESIDE_RESIDENT_MS : 0);
  const bool wants_slack = backend_is_gpu(backend) || settings->slack_ms > 0;
  choice->request = (PlanRequest){
      .dimensions = request->dimensions,
      .backend = backend,
      .timing = timing,
      .block = settings->block,
      .latency = request->latency,
      .slack = wants_slack ? frames_in(MAX(asked_ms, least_ms), request->dimensions.rate) : 0,
      .gpu = *gpu,
      .compact = settings->precision == PINFOLD_PRECISION_COMPACT,
      .offline = settings->offline,
      .cpu = cpu_cost_model()};
  plan_make(&choice->request, &choice->plan);
  choice->request.crowded =
      request->others >= CROWD && !settings->offline && choice->plan.cpu_load < MOST_LOAD_IN_CROWD;
  if (!choice->request.crowded)
    return;
  if (backend == PINFOLD_BACKEND_CUFFT && timing == PINFOLD_TIMING_HYBRID &&
      settings->slack_ms == 0)
    choice->request.slack =
        MAX(choice->request.slack, frames_in(CROWD_SLACK_ON_CUFFT_MS, request->dimensions.rate));
  plan_make(&choice->request, &choice->plan);
}

static PinfoldTiming timing_or_hybrid(const LoadRequest *request) {
  return request->settings.timing == PINFOLD_TIMING_AUTO ? PINFOLD_TIMING_HYBRID
                                                         : request->settings.timing;
}

void choice_on_cpu(const LoadRequest *request, Choice *choice) {
  *choice = (Choice){0};
  plan_on(request, PINFOLD_BACKEND_CPU, timing_or_hybrid(request), &(GpuState){0}, choice);
  choice->load_on_cpu = choice->plan.cpu_load;
}

void choice_muted(const LoadRequest *request, Choice *choice) {
  LoadRequest silence = *request;
  silence.dimensions = dimensions_of(NULL, request->dimensions.inputs, request->dimensions.outputs,
                                     request->dimensions.rate);
  choice_on_cpu(&silence, choice);
  choice->health = PINFOLD_HEALTH_MUTED;
}

/// Returns what there is to say of the timing.
static const char *plan_on_gpu(const LoadRequest *request, PinfoldBackend backend,
                               const GpuState *state, Choice *choice) {
  plan_on(request, backend, timing_or_hybrid(request), state, choice);
  if (request->settings.timing != PINFOLD_TIMING_AUTO)
    return "";
  if (head_load(choice) <= MOST_HEAD_LOAD)
    return request->least_slack_ms > 0 ? "; hybrid with more slack, as the GPU kept being late"
                                       : "; hybrid, which rides out other users of the GPU";
  plan_on(request, backend, PINFOLD_TIMING_DIRECT, state, choice);
  return "; direct, as the head alone is too much for the CPU";
}

double choice_saving(const LoadRequest *request) {
  static const GpuState usual_card = {
      .largest_partition = 4096, .multiprocessors = 32, .memory_rate = 300e9};
  if (request->settings.backend != PINFOLD_BACKEND_AUTO || request->settings.offline)
    return 0;
  LoadRequest live = *request;
  live.others = CROWD; // The service thread is counted once for all.
  // Until the host's block is known, only what a GPU saves even with a large one counts.
  if (!request->knows_block)
    live.settings.block = USUAL_LARGE_BLOCK;
  Choice on_cpu;
  Choice on_gpu;
  choice_on_cpu(&live, &on_cpu);
  if (!on_cpu.request.crowded) // So large a load takes a GPU even when it is alone.
    live.others = request->others;
  plan_on_gpu(&live, PINFOLD_BACKEND_CUFFT, &usual_card, &on_gpu);
  return on_gpu.plan.device_bytes ? fmax(on_cpu.load_on_cpu - on_gpu.plan.cpu_load, 0) : 0;
}

bool choice_is_worth_gpu(double saving, bool did) {
  return saving - SERVICE_LOAD >= (did ? SAVING_TO_KEEP : SAVING_TO_TAKE);
}

/// A kernel that stays keeps the card busy and from other programs. Only a call that waits for the
/// card, or gives it one period, gains enough by that.
static PinfoldBackend auto_executor(const LoadRequest *request, const PinfoldDevice *device,
                                    const GpuState *state) {
  Choice trial;
  plan_on_gpu(request, PINFOLD_BACKEND_CUFFT, state, &trial);
  const bool is_pressed = trial.plan.timing != PINFOLD_TIMING_HYBRID && !request->settings.offline;
  return is_pressed || !device->has_cufft ? device->choice : PINFOLD_BACKEND_CUFFT;
}

/// A process runs one kind of executor on a device, so a later engine joins the one that is there.
static PinfoldBackend executor_to_join(const LoadRequest *request, const GpuState *state,
                                       PinfoldBackend wanted) {
  const bool others_run =
      state->running != PINFOLD_BACKEND_AUTO && state->stages > request->own_stages;
  return others_run && wanted != PINFOLD_BACKEND_BASELINE ? state->running : wanted;
}

static PinfoldStatus choose_gpu(const LoadRequest *request, Choice *choice, PinfoldError *why) {
  const PinfoldSettings *settings = &request->settings;
  const bool named = settings->backend != PINFOLD_BACKEND_AUTO;
  PinfoldDevice device;
  const PinfoldStatus status = device_find(settings->device, &choice->gpu, &device, why);
  if (status)
    return status;
  if (!device_is_supported(&device) || (!named && device.choice == PINFOLD_BACKEND_CPU))
    return FAIL(why, PINFOLD_UNAVAILABLE, "%s: %s", device.name, device.reason);

  GpuState state;
  choice->gpu->device_state(settings->device, &state);
  const PinfoldBackend asked = named ? settings->backend : auto_executor(request, &device, &state);
  const bool gives_way = asked == PINFOLD_BACKEND_RESIDENT && state.has_resident_elsewhere;
  const PinfoldBackend wanted = gives_way ? PINFOLD_BACKEND_CUFFT : asked;
  const PinfoldBackend backend = executor_to_join(request, &state, wanted);
  if (!named && backend == PINFOLD_BACKEND_RESIDENT && device.choice != backend)
    return FAIL(why, PINFOLD_BUSY, "%s: another instance keeps a kernel on it, and %s", device.name,
                device.reason);
  if (backend != PINFOLD_BACKEND_RESIDENT && !device.has_cufft)
    return FAIL(why, PINFOLD_UNAVAILABLE,
                "%sthe cufft back end needs the cuFFT library, which is not installed",
                gives_way ? "another program keeps a resident kernel on the GPU, and " : "");
  if (request->dimensions.follow && backend != PINFOLD_BACKEND_RESIDENT &&
      request->dimensions.outputs > CUFFT_MOST_BANK_OUTPUTS)
    return FAIL(why, PINFOLD_TOO_LARGE, "on cufft, a bank that moves has at most %d outputs",
                CUFFT_MOST_BANK_OUTPUTS);

  const char *timing = plan_on_gpu(request, backend, &state, choice);
  const double gpu_load = choice->plan.gpu_load + request->gpu_load_elsewhere;
  if (gpu_load > MOST_GPU_LOAD && !settings->offline && settings->late != PINFOLD_LATE_WAIT)
    return FAIL(why, PINFOLD_TOO_LARGE,
                "%s cannot carry this filter live: it would be about %.0f %% busy%s", device.name,
                100 * gpu_load, request->gpu_load_elsewhere > 0 ? " with the other instances" : "");
  choice_explain(choice, "%s on %s: %s%s", pinfold_backend_name(backend), device.name,
                 backend != wanted ? "another instance already runs it there"
                 : gives_way       ? "another program keeps a resident kernel there"
                 : named           ? "it was asked for"
                 : backend != device.choice
                     ? "it saves CPU time, and leaves the card free between blocks"
                     : device.reason,
                 timing);
  return PINFOLD_OK;
}

PinfoldStatus choice_make(const LoadRequest *request, Choice *choice, PinfoldError *why) {
  const PinfoldSettings *settings = &request->settings;
  const bool automatic = settings->backend == PINFOLD_BACKEND_AUTO;
  choice_on_cpu(request, choice);
  const double load = choice->load_on_cpu;
  if (settings->backend == PINFOLD_BACKEND_CPU) {
    choice_explain(choice, "cpu: it was asked for");
    return PINFOLD_OK;
  }
  const bool is_worth_gpu = settings->offline
                                ? load + request->load_elsewhere >= SMALL_OFFLINE_LOAD
                                : request->wants_gpu || !choice_fits_live(choice, load, 0);
  if (automatic && !is_worth_gpu) {
    choice_explain(choice, "cpu: the load is small, about %.2g %% of a core", 100 * load);
    return PINFOLD_OK;
  }

  Choice on_gpu = *choice;
  PinfoldError obstacle;
  const PinfoldStatus status = choose_gpu(request, &on_gpu, &obstacle);
  if (status && !automatic && !settings->fallback)
    return FAIL(why, status, "%s", obstacle.message);
  if (status) {
    choice_fall_back(choice, automatic ? PINFOLD_HEALTH_OK : PINFOLD_HEALTH_FALLBACK, "cpu",
                     obstacle.message);
  } else if (automatic && (on_gpu.plan.device_bytes == 0 ||
                           (settings->offline && on_gpu.plan.cpu_load >= load))) {
    choice_explain(choice, "cpu: a GPU would save nothing on a filter this short");
  } else {
    *choice = on_gpu;
  }
  return PINFOLD_OK;
}
