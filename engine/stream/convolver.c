// SPDX-License-Identifier: ISC
// Building and freeing a convolver.
#include "stream/convolver.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/samples.h"

#include <math.h>

enum {
  SILENT_GRAIN = 4096,
  DEFAULT_FADE_MS = 20,
  LONGEST_FADE_MS = 250,
  DEFAULT_TIMEOUT_MS = 2000,
  DEFAULT_LIVE_TIMEOUT_MS = 250,
  CPU_TIMEOUT_MS = 60000, // Nothing could rescue the CPU, so it is given every chance.
};
#define HEAD_SHARE_OF_PERIOD 0.5
#define STANDBY_MOST_LOAD 0.1

static PinfoldStatus make_tables(Convolver *convolver, const PinfoldFilter *filter,
                                 PinfoldError *why) {
  for (uint32_t l = 0; l < convolver->plan.level_count; l++) {
    SpectraTable *table = &convolver->tables[convolver->table_count++];
    const PinfoldStatus status =
        spectra_table_init(table, filter, &convolver->plan.levels[l], convolver->latency, why);
    if (status)
      return status;
    if (table->stored == 0) {
      spectra_table_free(table);
      convolver->table_count--;
    }
  }
  return PINFOLD_OK;
}

static LaneDriver driver_for(const Convolver *convolver, Lane *lane,
                             const PinfoldSettings *settings) {
  const PinfoldLevel *level = &lane->table->level;
  const bool on_gpu = backend_is_gpu(level->executor);
  const double slack = level->in_call ? HEAD_SHARE_OF_PERIOD * level->partition
                                      : MAX(level->slack, HEAD_SHARE_OF_PERIOD * level->partition);
  const int64_t gpu_timeout_ms = settings->timeout_ms ? settings->timeout_ms : DEFAULT_TIMEOUT_MS;
  const bool has_every_output = lane->table->output_count == convolver->outputs;
  return (LaneDriver){.output = lane->output,
                      .counter = lane->completed,
                      .outputs = has_every_output ? NULL : lane->table->outputs,
                      .output_count = lane->table->output_count,
                      .lane = lane,
                      .stage = convolver->stage,
                      .shift = log2_of(level->partition),
                      .offset = level->offset,
                      .on_gpu = on_gpu,
                      .slack_ns = (int64_t)(slack * 1e9 / convolver->rate),
                      .timeout_ns = (on_gpu ? gpu_timeout_ms : CPU_TIMEOUT_MS) * NS_PER_MS};
}

static void attach_lanes(Convolver *convolver, uint32_t count, const PinfoldSettings *settings) {
  Lane *lanes = convolver->stage->lanes;
  for (Lane *lane = lanes; lane < lanes + count; lane++) {
    const LaneDriver driver = driver_for(convolver, lane, settings);
    if (lane->table->level.in_call) {
      convolver->gpu_head.driver = driver;
      convolver->has_gpu_head = true;
      continue;
    }
    LaneDriver *placed = &convolver->lanes[convolver->lane_count++];
    *placed = driver;
    if (convolver->feed_count == 0 || placed[-1].lane->inlet != lane->inlet)
      convolver->feeds[convolver->feed_count++] = (Feed){
          .inlet = lane->inlet ? *lane->inlet : (Inlet){.channel_count = 0}, .lanes = placed};
    convolver->feeds[convolver->feed_count - 1].lane_count++;
  }
}

static PinfoldStatus make_executors(Convolver *convolver, const ConvolverRecipe *recipe,
                                    PinfoldError *why) {
  StageRequest request = {.tables = convolver->tables,
                          .table_count = convolver->table_count,
                          .inputs = convolver->history.channels,
                          .rate = convolver->rate,
                          .history = &convolver->history,
                          .settings = recipe->settings};
  PinfoldStatus status = PINFOLD_OK;
  const SpectraTable *first = request.tables;
  if (request.table_count && first->level.in_call && first->level.executor == PINFOLD_BACKEND_CPU) {
    status = cpu_head_new(first, &convolver->history, &convolver->cpu_head, why);
    convolver->cpu_head_is_whole = first->output_count == convolver->outputs;
    request.tables++;
    request.table_count--;
  }
  if (status || request.table_count == 0)
    return status;

  const bool on_gpu = backend_is_gpu(convolver->plan.backend);
  Stage *stage = NULL;
  status = on_gpu ? recipe->gpu->create_stage(&request, &stage, why)
                  : cpu_stage_new(&request, &stage, why);
  if (status)
    return status;
  convolver->stage = stage;
  convolver->on_gpu = on_gpu;
  attach_lanes(convolver, request.table_count, recipe->settings);
  return PINFOLD_OK;
}

/// Where the GPU has the first taps too, gives the CPU as many of the shortest partitions as it can
/// take over at a moment's notice.
static PinfoldStatus make_standby(Convolver *convolver, const ConvolverRecipe *recipe,
                                  PinfoldError *why) {
  if (!convolver->on_gpu || convolver->cpu_head ||
      convolver->plan.backend == PINFOLD_BACKEND_BASELINE)
    return PINFOLD_OK;

  PinfoldLevel level = {
      .executor = PINFOLD_BACKEND_CPU, .in_call = true, .partition = convolver->grain};
  uint32_t end = 0;
  for (uint32_t t = 0; t < convolver->table_count; t++) {
    const PinfoldLevel *covered = &convolver->tables[t].level;
    if (covered->partition == level.partition)
      end = covered->offset + covered->partitions * covered->partition;
  }
  const uint32_t least = convolver->latency / level.partition + 1;
  level.partitions = (uint32_t)MIN(divide_up(end, level.partition), least + GPU_MOST_PARTITIONS);
  while (level.partitions >= least && plan_cpu_load(recipe->request, &level) > STANDBY_MOST_LOAD)
    level.partitions--;
  if (level.partitions < least)
    return PINFOLD_OK;

  const uint32_t reach = level.partitions * level.partition;
  convolver->covered_lanes = convolver->lane_count && convolver->lanes[0].offset < MIN(reach, end);
  convolver->standby_is_exact = !convolver->covered_lanes || reach == end;
  convolver->standby_out = calloc(convolver->outputs, sizeof *convolver->standby_out);
  if (!convolver->standby_out ||
      !(convolver->standby_out[0] = samples_new((size_t)convolver->outputs * level.partition)))
    return FAIL_NO_MEMORY(why);
  for (uint32_t c = 1; c < convolver->outputs; c++)
    convolver->standby_out[c] = convolver->standby_out[c - 1] + level.partition;
  const PinfoldStatus status = spectra_table_init(&convolver->standby_table, recipe->filter, &level,
                                                  convolver->latency, why);
  return status ? status
                : cpu_head_new(&convolver->standby_table, &convolver->history, &convolver->standby,
                               why);
}

static void apply_settings(Convolver *convolver, const PinfoldSettings *settings) {
  const float fade_ms =
      settings->fade_ms > 0 ? MIN(settings->fade_ms, LONGEST_FADE_MS) : DEFAULT_FADE_MS;
  convolver->fade_frames = (uint32_t)fmax(round((double)fade_ms * convolver->rate / 1000), 1);
  convolver->late = settings->late;
  convolver->live_timeout_ns =
      (settings->timeout_ms ? settings->timeout_ms : DEFAULT_LIVE_TIMEOUT_MS) * NS_PER_MS;
}

PinfoldStatus convolver_new(const ConvolverRecipe *recipe, Convolver **convolver,
                            PinfoldError *why) {
  const Dimensions *dimensions = &recipe->request->dimensions;
  const PinfoldPlan *plan = recipe->plan;
  Convolver *made = calloc(1, sizeof *made);
  *convolver = NULL;
  if (!made)
    return FAIL_NO_MEMORY(why);
  made->plan = *plan;
  made->outputs = dimensions->outputs;
  made->rate = dimensions->rate;
  made->latency = plan->latency;
  made->reach = MAX(plan_reach(plan), recipe->least_reach);
  made->grain = plan->level_count ? plan->levels[0].partition : SILENT_GRAIN;
  made->write_limit = NO_LIMIT;
  apply_settings(made, recipe->settings);

  const uint32_t largest = plan_largest_partition(plan);
  const uint64_t frames = made->reach + plan_history_margin(dimensions->rate) + made->grain;
  PinfoldStatus status = history_init(&made->history, dimensions->inputs,
                                      (uint32_t)round_up(frames, MAX(largest, SILENT_GRAIN)), why);
  if (!status)
    status = make_tables(made, recipe->filter, why);
  if (!status)
    status = make_executors(made, recipe, why);
  if (!status)
    status = make_standby(made, recipe, why);
  if (status) {
    convolver_free(made);
    return status;
  }
  if (made->on_gpu) {
    made->plan.device_bytes = made->stage->device_bytes;
    made->plan.host_bytes += made->stage->mapped_bytes;
  }
  *convolver = made;
  return PINFOLD_OK;
}

void convolver_free(Convolver *convolver) {
  if (!convolver)
    return;
  if (convolver->stage)
    convolver->stage->methods->destroy(convolver->stage);
  cpu_head_free(convolver->cpu_head);
  cpu_head_free(convolver->standby);
  for (uint32_t t = 0; t < convolver->table_count; t++)
    spectra_table_free(&convolver->tables[t]);
  spectra_table_free(&convolver->standby_table);
  if (convolver->standby_out)
    free(convolver->standby_out[0]);
  free((void *)convolver->standby_out);
  history_free(&convolver->history);
  free(convolver);
}
