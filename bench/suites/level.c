// SPDX-License-Identifier: ISC
// How fast an executor multiplies and accumulates. In a stream, the round trip of each short block
// sets the pace, so this drives the plan's last level alone, with many jobs queued at once. The
// time includes that level's transforms, and its transfers over the link.
#include "suites/suites.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "record.h"
#include "row/reference.h"

#include <math.h>

#define STALL_NS (10 * NS_PER_S)
#define NAP_NS (20 * NS_PER_US)
enum { MOST_JOBS = 512, CHECKED_SAMPLES = 16 };

typedef struct {
  PinfoldLevel level;
  double job_us, bytes_per_second, error_db;
} LevelRate;

/// One level on an executor.
typedef struct {
  SpectraTable table;
  LaneGeometry geometry;
  Stage *stage;
  Spectra *spectra;
  Targets *targets;
  uint32_t submitted; ///< Job j is block j + 1.
} Level;

// The ring is filled once, so the input repeats with its length.
static float input_at(const Ring *ring, uint32_t input, uint64_t frame) {
  const uint64_t length = ring_frames(ring);
  return noise_sample((input + 1) * length + (frame & (length - 1))) / 4;
}

static void fill_ring(const Ring *ring, uint32_t inputs) {
  for (uint32_t c = 0; c < inputs; c++)
    for (uint64_t frame = 0; frame < ring_frames(ring); frame++)
      ring_at(ring, frame)[(size_t)c * ring->channel_stride] = input_at(ring, c, frame);
}

static void submit_until(Level *level, uint32_t end) {
  const LaneGeometry *geometry = &level->geometry;
  const Lane *lane = level->stage->lanes;
  const uint32_t depth = lane_depth(geometry->partition, geometry->partitions, geometry->offset);
  for (; level->submitted < end; level->submitted++) {
    const uint32_t block = level->submitted + 1;
    lane->controls[(FIRST_JOB + level->submitted) % lane_most_jobs(geometry)] =
        (Control){.target = level->targets->lanes[0].name,
                  .block = block,
                  .fresh = 2 * geometry->partition,
                  .place = (uint16_t)(block % depth),
                  .ages = (uint16_t)MIN(block, geometry->partitions)};
    atomic_fetch_add(lane->submitted, 1);
  }
  lane->notify(lane->context, clock_now());
}

static PinfoldStatus run_jobs(Level *level, uint32_t count, double *seconds, PinfoldError *why) {
  uint32_t completed = level->submitted;
  const uint32_t end = completed + count;
  const int64_t start = clock_now();
  for (int64_t give_up = start + STALL_NS; completed != end;) {
    submit_until(level, MIN(end, completed + lane_most_jobs(&level->geometry)));
    clock_nap(NAP_NS);
    const char *fault = stage_fault(level->stage);
    if (fault || clock_now() > give_up)
      return FAIL(why, PINFOLD_DEVICE_FAILED, "%s", fault ? fault : "the GPU stopped answering");
    const uint32_t now_completed = atomic_load(level->stage->lanes->completed) - FIRST_JOB;
    if (completed != now_completed) {
      completed = now_completed;
      give_up = clock_now() + STALL_NS;
      child_progress();
    }
  }
  *seconds = (double)(clock_now() - start) / NS_PER_S;
  return PINFOLD_OK;
}

static double convolve_at(const Level *level, const NoiseMatrix *matrix, uint32_t output,
                          uint64_t frame) {
  const Noise *noise = matrix->noise;
  const LaneGeometry *lane = &level->geometry;
  const size_t taps = MIN(noise->taps - lane->offset, (size_t)lane->partitions * lane->partition);
  double sum = 0;
  for (uint32_t i = 0; i < noise->inputs; i++) {
    const NoisePath path = noise_path(matrix, i, output);
    const float *pool = noise->pool + path.offset + lane->offset;
    for (size_t k = 0; k < taps; k++)
      sum += (double)(path.gain * pool[k]) * input_at(&level->stage->input, i, frame - k);
  }
  child_progress();
  return sum;
}

// Samples of the last job, spread over its frames and the outputs.
static double last_job_error_db(const Level *level, const NoiseMatrix *matrix) {
  const Ring *results = &level->targets->lanes[0].results;
  const uint64_t size = level->geometry.partition;
  Tally tally = {.samples = CHECKED_SAMPLES};
  for (uint32_t s = 0; s < CHECKED_SAMPLES; s++) {
    const uint32_t output = (matrix->noise->outputs - 1) * s / (CHECKED_SAMPLES - 1);
    const uint64_t frame = level->submitted * size + (size - 1) * s / (CHECKED_SAMPLES - 1);
    const double expected = convolve_at(level, matrix, output, frame);
    const float got = ring_at(results, frame)[(size_t)output * results->channel_stride];
    tally.error_energy += pow(got - expected, 2);
    tally.signal_energy += pow(expected, 2);
  }
  return tally_error_db(&tally);
}

static PinfoldStatus drive(Level *level, const RowSpec *spec, const NoiseMatrix *matrix,
                           LevelRate *rate, PinfoldError *why) {
  const SpectraTable *table = &level->table;
  uint32_t jobs = table->level.partitions + 2; // So that every partition has input.
  double seconds = 0;
  fill_ring(&level->stage->input, spec->inputs);
  PinfoldStatus status = run_jobs(level, jobs, &seconds, why);
  if (status)
    return status;
  jobs = (uint32_t)fmin(ceil(jobs * spec->seconds / seconds), MOST_JOBS);
  status = run_jobs(level, jobs, &seconds, why);
  if (status)
    return status;
  rate->job_us = 1e6 * seconds / jobs;
  rate->bytes_per_second =
      (double)table->products * table->level.partition * SPECTRUM_BYTES_PER_TAP * jobs / seconds;
  rate->error_db = last_job_error_db(level, matrix);
  if (rate->error_db > row_error_limit_db(spec))
    return FAIL(why, PINFOLD_DEVICE_FAILED, "wrong output: the error is %.0f dB", rate->error_db);
  return PINFOLD_OK;
}

static PinfoldStatus make_level(Level *level, const Executor *executor, const RowSpec *spec,
                                PinfoldError *why) {
  level->geometry = lane_geometry(&level->table);
  PinfoldSettings settings = spec->settings;
  settings.backend = level->table.level.executor;
  settings.offline = true; // It has no deadlines, so any spill will do.
  const StageRequest request = {&level->geometry, 1, spec->inputs, BENCH_RATE, NULL, &settings};
  const SpectraRequest filter = {
      .tables = &level->table, .rate = BENCH_RATE, .settings = &settings};
  PinfoldStatus status = executor->stage_new(&request, &level->stage, why);
  if (!status)
    status = executor->spectra_new(level->stage, &filter, &level->spectra, why);
  return status ? status
                : executor->targets_new(level->stage, level->spectra, &level->targets, why);
}

static void free_level(Level *level, const Executor *executor) {
  if (level->targets && atomic_load(level->stage->lanes->completed) - FIRST_JOB != level->submitted)
    executor->give_up(level->stage);
  if (level->targets)
    executor->targets_free(level->stage, level->targets);
  if (level->spectra)
    executor->spectra_free(level->spectra);
  if (level->stage)
    executor->stage_free(level->stage);
}

static PinfoldStatus measure_filter(const RowSpec *spec, const NoiseMatrix *matrix,
                                    const PinfoldFilter *filter, LevelRate *rate,
                                    PinfoldError *why) {
  const struct GpuProbes *probes = machine_probes(why);
  const GpuModule *module = probes ? machine_module(why) : NULL;
  PinfoldPlan plan;
  PinfoldStatus status =
      module ? pinfold_plan(filter, &spec->settings, &plan, why) : PINFOLD_UNAVAILABLE;
  if (status)
    return status;
  rate->level = plan.levels[plan.level_count - 1];
  if (rate->level.in_call)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "paths of %g s have no tail", spec->ir_seconds);
  Level level = {0};
  status = probes->table_init(&level.table, filter, &rate->level, 0, why);
  if (!status)
    status = make_level(&level, &module->executor, spec, why);
  if (!status)
    status = drive(&level, spec, matrix, rate, why);
  free_level(&level, &module->executor);
  probes->table_free(&level.table);
  return status;
}

static PinfoldStatus measure_level(const void *task, void *result, PinfoldError *why) {
  const RowSpec *spec = task;
  Noise noise;
  const NoiseMatrix matrix = {.noise = &noise};
  PinfoldFilter *filter = NULL;
  PinfoldStatus status = noise_init(&noise, spec->inputs, spec->outputs, row_taps(spec), 0, why);
  if (!status)
    status = noise_filter(&matrix, &filter, why);
  if (!status)
    status = measure_filter(spec, &matrix, filter, result, why);
  pinfold_filter_unref(filter);
  noise_free(&noise);
  return status;
}

double measure_last_level(Session *session, RowSpec spec) {
  const char *backend = pinfold_backend_name(spec.settings.backend);
  LevelRate rate = {0};
  PinfoldError why;
  if (child_run(measure_level, &spec, &rate, sizeof rate, &why)) {
    session_fail(session, backend, &why);
    return NAN;
  }
  session_say(session, "%-8s %ux%u of %g s, %u partitions of %u: %.0f us a job, %.0f GB/s, %.0f dB",
              backend, spec.inputs, spec.outputs, spec.ir_seconds, rate.level.partitions,
              rate.level.partition, rate.job_us, rate.bytes_per_second / 1e9, rate.error_db);
  session_record(
      session, "levels",
      json_pack("{ss si si so si si so so so}", "backend", backend, "inputs", (int)spec.inputs,
                "outputs", (int)spec.outputs, "ir_seconds", record_number(spec.ir_seconds),
                "partition", (int)rate.level.partition, "partitions", (int)rate.level.partitions,
                "job_us", record_number(rate.job_us), "bytes_per_second",
                record_number(rate.bytes_per_second), "error_db", record_number(rate.error_db)));
  return rate.bytes_per_second;
}
