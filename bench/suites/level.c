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

// The ring is filled once, so the input repeats with its length.
static float input_at(const Ring *ring, uint32_t input, uint64_t frame) {
  const uint64_t length = (uint64_t)ring->slots * ring->slot_frames;
  return noise_sample((input + 1) * length + (frame & (length - 1))) / 4;
}

static void fill_inlet(const Inlet *inlet) {
  const Ring *ring = &inlet->ring;
  for (uint32_t c = 0; c < inlet->channel_count; c++)
    for (uint64_t frame = 0; frame < (uint64_t)ring->slots * ring->slot_frames; frame++) {
      float *sample = ring_at(ring, frame) + c * ring->channel_stride;
      *sample = input_at(ring, c, frame);
      if (inlet->windowed)
        *(sample - ring->slot_frames) = input_at(ring, c, frame - ring->slot_frames);
    }
}

static PinfoldStatus run_jobs(const Stage *stage, uint32_t count, double *seconds,
                              PinfoldError *why) {
  Lane *lane = stage->lanes;
  uint32_t completed = atomic_load(lane->completed);
  const uint32_t end = completed + count;
  const int64_t start = clock_now();
  atomic_fetch_add(lane->submitted, count);
  for (int64_t give_up = start + STALL_NS; completed != end;) {
    lane->notify(lane);
    clock_nap(NAP_NS);
    const char *fault = stage->fault ? atomic_load(stage->fault) : NULL;
    if (fault || clock_now() > give_up)
      return FAIL(why, PINFOLD_DEVICE_FAILED, "%s", fault ? fault : "the GPU stopped answering");
    if (completed != atomic_load(lane->completed)) {
      completed = atomic_load(lane->completed);
      give_up = clock_now() + STALL_NS;
      child_progress();
    }
  }
  *seconds = (double)(clock_now() - start) / NS_PER_S;
  return PINFOLD_OK;
}

static double convolve_at(const Lane *lane, const NoiseMatrix *matrix, uint32_t output,
                          uint64_t frame) {
  const Noise *noise = matrix->noise;
  const PinfoldLevel *level = &lane->table->level;
  const size_t taps =
      MIN(noise->taps - level->offset, (size_t)level->partitions * level->partition);
  double sum = 0;
  for (uint32_t i = 0; i < noise->inputs; i++) {
    const NoisePath path = noise_path(matrix, i, output);
    const float *pool = noise->pool + path.offset + level->offset;
    for (size_t k = 0; k < taps; k++)
      sum += (double)(path.gain * pool[k]) * input_at(&lane->inlet->ring, i, frame - k);
  }
  child_progress();
  return sum;
}

// Samples of the last job, spread over its frames and the outputs.
static double last_job_error_db(const Lane *lane, const NoiseMatrix *matrix) {
  const uint64_t size = lane->table->level.partition;
  const uint64_t first = (atomic_load(lane->completed) - UINT64_C(1)) * size;
  Tally tally = {.samples = CHECKED_SAMPLES};
  for (uint32_t s = 0; s < CHECKED_SAMPLES; s++) {
    const uint32_t output = (matrix->noise->outputs - 1) * s / (CHECKED_SAMPLES - 1);
    const uint64_t frame = first + (size - 1) * s / (CHECKED_SAMPLES - 1);
    const double expected = convolve_at(lane, matrix, output, frame);
    const float got = ring_at(&lane->output, frame)[output * lane->output.channel_stride];
    tally.error_energy += pow(got - expected, 2);
    tally.signal_energy += pow(expected, 2);
  }
  return tally_error_db(&tally);
}

static PinfoldStatus drive(Stage *stage, const RowSpec *spec, const NoiseMatrix *matrix,
                           LevelRate *rate, PinfoldError *why) {
  const SpectraTable *table = stage->lanes->table;
  uint32_t jobs = table->level.partitions + 2; // So that every partition has input.
  double seconds = 0;
  PinfoldStatus status = stage->methods->start(stage, &(uint64_t){0}, why);
  if (status)
    return status;
  fill_inlet(stage->lanes->inlet);
  status = run_jobs(stage, jobs, &seconds, why);
  if (status)
    return status;
  jobs = (uint32_t)fmin(ceil(jobs * spec->seconds / seconds), MOST_JOBS);
  status = run_jobs(stage, jobs, &seconds, why);
  if (status)
    return status;
  rate->job_us = 1e6 * seconds / jobs;
  rate->bytes_per_second =
      (double)table->products * table->level.partition * SPECTRUM_BYTES_PER_TAP * jobs / seconds;
  rate->error_db = last_job_error_db(stage->lanes, matrix);
  if (rate->error_db > row_error_limit_db(spec))
    return FAIL(why, PINFOLD_DEVICE_FAILED, "wrong output: the error is %.0f dB", rate->error_db);
  return PINFOLD_OK;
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
  SpectraTable table;
  Stage *stage = NULL;
  const StageRequest request = {.tables = &table,
                                .table_count = 1,
                                .inputs = spec->inputs,
                                .rate = BENCH_RATE,
                                .settings = &spec->settings};
  status = probes->table_init(&table, filter, &rate->level, 0, why);
  if (!status)
    status = module->create_stage(&request, &stage, why);
  if (!status) {
    status = drive(stage, spec, matrix, rate, why);
    stage->methods->destroy(stage);
  }
  probes->table_free(&table);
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
