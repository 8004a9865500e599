// SPDX-License-Identifier: ISC
// Loading an IR from a file.
#include "suites/suites.h"

#include "base/clock.h"
#include "base/error.h"
#include "record.h"

#include <pinfold/engine.h>
#include <pinfold/ir.h>

#include <math.h>
#include <unistd.h>

#define WORST_ERROR_POWER 1e-12 // -120 dB
enum { TRIES = 3, PROOF_FRAMES = 4096, OTHER_RATE = 44100 };

typedef struct {
  char path[PATH_MAX];
  double ir_seconds;
  uint32_t file_rate;
  PinfoldSettings settings;
} LoadTask;

typedef struct {
  double ms, cpu_ms, peak_bytes;
} LoadCost;

static PinfoldStatus open_noise(Noise *noise, const LoadTask *task, PinfoldError *why) {
  return noise_init(noise, 2, 2, (size_t)(task->ir_seconds * task->file_rate), 0, why);
}

static PinfoldStatus write_ir(const void *argument, void *result, PinfoldError *why) {
  (void)result;
  const LoadTask *task = argument;
  Noise noise;
  PinfoldStatus status = open_noise(&noise, task, why);
  if (!status)
    status = noise_write(&(NoiseMatrix){.noise = &noise}, task->file_rate, task->path, why);
  noise_free(&noise);
  return status;
}

// Ready means that an impulse at once brings out all of the path from left to right.
static PinfoldStatus play_impulse(PinfoldEngine *engine, const PinfoldFilter *expected,
                                  PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  double error = 0;
  double energy = 0;
  for (size_t first = 0; !status && first < pinfold_filter_length(expected);
       first += PROOF_FRAMES) {
    float taps[PROOF_FRAMES];
    float sound[PROOF_FRAMES] = {first == 0 ? 1.0F : 0.0F};
    pinfold_process(engine, (const float *[]){sound, NULL}, (float *[]){NULL, sound}, PROOF_FRAMES);
    status = pinfold_filter_read(expected, 0, 1, first, PROOF_FRAMES, taps, why);
    for (size_t k = 0; !status && k < PROOF_FRAMES; k++) {
      error += pow(sound[k] - taps[k], 2);
      energy += pow(taps[k], 2);
    }
    child_progress();
  }
  if (!status && !(error < WORST_ERROR_POWER * energy))
    return FAIL(why, PINFOLD_DEVICE_FAILED, "wrong output from the IR that was loaded");
  return status;
}

// The taps to expect are those that were written, or after resampling, those that the loader gave.
static PinfoldStatus prove_ready(PinfoldEngine *engine, const PinfoldFilter *loaded,
                                 const LoadTask *task, PinfoldError *why) {
  if ((double)pinfold_filter_length(loaded) < task->ir_seconds * BENCH_RATE - 2)
    return FAIL(why, PINFOLD_DEVICE_FAILED, "the IR that was loaded is too short");
  if (task->file_rate != BENCH_RATE)
    return play_impulse(engine, loaded, why);
  Noise noise;
  PinfoldFilter *written = NULL;
  PinfoldStatus status = open_noise(&noise, task, why);
  if (!status)
    status = noise_filter(&(NoiseMatrix){.noise = &noise}, &written, why);
  if (!status)
    status = play_impulse(engine, written, why);
  pinfold_filter_unref(written);
  noise_free(&noise);
  return status;
}

static PinfoldStatus load(const void *argument, void *result, PinfoldError *why) {
  const LoadTask *task = argument;
  const char *path = task->path;
  const PinfoldIrOptions options = {
      .files = &path, .file_count = 1, .inputs = 2, .outputs = 2, .rate = BENCH_RATE};
  PinfoldIr *ir = NULL;
  PinfoldEngine *engine = NULL;
  const double resident = machine_resident_bytes();
  const double cpu = machine_cpu_seconds();
  const int64_t start = clock_now();
  PinfoldStatus status = pinfold_ir_load(&options, &ir, why);
  if (!status)
    status = pinfold_engine_new(2, 2, BENCH_RATE, &engine, why);
  if (!status)
    status = pinfold_load(engine, ir->filter, &task->settings, why);
  *(LoadCost *)result = (LoadCost){.ms = (double)(clock_now() - start) / NS_PER_MS,
                                   .cpu_ms = 1000 * (machine_cpu_seconds() - cpu),
                                   .peak_bytes = machine_peak_bytes() - resident};
  if (!status)
    status = prove_ready(engine, ir->filter, task, why);
  pinfold_engine_free(engine);
  pinfold_ir_free(ir);
  return status;
}

static double middle_of(const double values[TRIES]) {
  return fmax(fmin(values[0], values[1]), fmin(fmax(values[0], values[1]), values[2]));
}

static PinfoldStatus measure_load(Session *session, LoadTask *task, LoadCost *cost,
                                  PinfoldError *why) {
  const char *scratch = session_scratch(session, why);
  if (!scratch)
    return PINFOLD_IO_ERROR;
  snprintf(task->path, sizeof task->path, "%.*s/hall.wav", PATH_MAX - 16, scratch);
  PinfoldStatus status = child_run(write_ir, task, cost, sizeof *cost, why);
  double ms[TRIES] = {0};
  double cpu_ms[TRIES] = {0};
  for (size_t i = 0; !status && i < TRIES; i++) {
    status = child_run(load, task, cost, sizeof *cost, why);
    ms[i] = cost->ms;
    cpu_ms[i] = cost->cpu_ms;
  }
  unlink(task->path);
  cost->ms = middle_of(ms);
  cost->cpu_ms = middle_of(cpu_ms);
  return status;
}

static LoadCost run_load(Session *session, uint32_t file_rate, double ir_seconds) {
  const BenchRequest *request = session->request;
  LoadTask task = {.ir_seconds = ir_seconds, .file_rate = file_rate, .settings = request->settings};
  const uint32_t choice = request->backends.items[0].whole;
  task.settings.backend = request->backends.count && choice < PINFOLD_BACKEND_BASELINE
                              ? (PinfoldBackend)choice
                              : PINFOLD_BACKEND_CPU;
  LoadCost cost = {0};
  PinfoldError why;
  if (measure_load(session, &task, &cost, &why)) {
    session_fail(session, "loading", &why);
    return (LoadCost){NAN, NAN, NAN};
  }
  const char *backend = pinfold_backend_name(task.settings.backend);
  session_say(session, "%-8s %6g %8u %8.1f %8.1f %8.1f", backend, ir_seconds, file_rate, cost.ms,
              cost.cpu_ms, cost.peak_bytes / BYTES_PER_MB);
  session_record(session, "loads",
                 json_pack("{ss so si so so so}", "backend", backend, "ir_seconds",
                           record_number(ir_seconds), "file_rate", (int)file_rate, "ms",
                           record_number(cost.ms), "cpu_ms", record_number(cost.cpu_ms),
                           "peak_host_bytes", record_number(cost.peak_bytes)));
  return cost;
}

void suite_load(Session *session) {
  const double ir_seconds = list_first_or(&session->request->ir_seconds, 10);
  session_section(session, "load", "From a true-stereo WAV file to an engine that sounds");
  session_say(session, "%-8s %6s %8s %8s %8s %8s", "back end", "IR s", "file Hz", "ms", "CPU ms",
              "peak MB");
  for (int resampled = 0; resampled < 2; resampled++) {
    const uint32_t rate = resampled ? OTHER_RATE : BENCH_RATE;
    const char *how = resampled ? "resampled" : "at its own rate";
    const LoadCost usual = run_load(session, rate, ir_seconds);
    const LoadCost tenfold = run_load(session, rate, 10 * ir_seconds);
    session_target(session, usual.ms, AT_MOST, resampled ? 500 : 150, "%s, ms", how);
    // Linear growth, with room for caches that the smaller one fits.
    session_target(session, tenfold.ms / usual.ms, AT_MOST, 15, "%s, time at ten times the size",
                   how);
    session_target(session, tenfold.peak_bytes / usual.peak_bytes, AT_MOST, 11,
                   "%s, memory at ten times the size", how);
  }
}
