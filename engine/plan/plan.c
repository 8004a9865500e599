// SPDX-License-Identifier: ISC
#include "plan/plan.h"

#include "base/numbers.h"
#include "lane/executor.h"
#include "plan/level_fade.h"

#include <math.h>
#include <string.h>

#define OUT_OF_BOUNDS_COST 1e12
enum { GPU_SMALLEST_PARTITION = 64, GPU_LARGEST_HEAD = 4096, SPECTRUM_BYTES_PER_TAP = 8 };
#define DENSE_PATHS 4 // For each channel, as in 8x8.
#define LEAN_BYTES_PER_TAP 11.2
#define PENALTY_PER_BYTE 0.5

#define COMPACT_AFTER_SECONDS (16384 / 48000.0)
#define COMPACT_SHARE 0.52
// Of the rate that a card's memory is built for, the multiply-accumulate reaches about this much.
#define CARD_EFFICIENCY 0.8
#define TRANSFORM_NS_ON_A_MULTIPROCESSOR 0.5
#define WORTH_OF_CARD_TIME 0.25 // Beside the host's.
enum { LEAST_EASED_SLACK = 1024 };

/// The card's own time.
static CostModel card_cost_model(const GpuState *gpu) {
  const double product = SPECTRUM_BYTES_PER_TAP * 1e9 / (CARD_EFFICIENCY * gpu->memory_rate);
  return (CostModel){.smallest_partition = GPU_SMALLEST_PARTITION,
                     .largest_partition = gpu->largest_partition,
                     .transform = TRANSFORM_NS_ON_A_MULTIPROCESSOR / gpu->multiprocessors,
                     .product_cached = product,
                     .product = product};
}

/// The host's time for a job and for collecting counts in full, the card's at what it is worth
/// beside it. A cuFFT job is a graph launch, unless a crowd shares that; a resident one only a
/// store.
static CostModel gpu_cost_model(const PlanRequest *request) {
  CostModel model = card_cost_model(&request->gpu);
  model.transform *= WORTH_OF_CARD_TIME;
  model.product_cached = model.product *= WORTH_OF_CARD_TIME;
  model.job = request->backend == PINFOLD_BACKEND_RESIDENT ? 100 : request->crowded ? 600 : 8000;
  model.collect = 1.0;
  return model;
}

static CostModel host_cost_model(const PlanRequest *request) {
  CostModel model = *request->cpu;
  // Offline, no short job waits behind a long transform, so partitions may be longer still.
  if (request->offline)
    model.largest_partition *= 4;
  // In a crowd nothing stays in the cache.
  if (request->crowded)
    model.product_cached = model.product;
  return model;
}

/// The first offset at which partitions are compact; 0 if none is.
static uint32_t compact_from(const PlanRequest *request) {
  const uint32_t taps = (uint32_t)(COMPACT_AFTER_SECONDS * request->dimensions.rate);
  return request->compact && taps < request->dimensions.length ? taps + request->latency : 0;
}

uint32_t plan_full_partitions(const PinfoldLevel *level, uint32_t compact_from) {
  if (!compact_from || level->in_call)
    return level->partitions;
  const uint32_t taps = compact_from - MIN(compact_from, level->offset);
  return (uint32_t)MIN(divide_up(taps, level->partition), level->partitions);
}

/// Calls end on every block boundary only if their size is a power of two.
static bool is_aligned(uint32_t block) {
  return block == power_of_two_from(block);
}

static uint32_t slack_at(uint32_t partition, uint32_t offset, uint32_t block) {
  if (offset < partition)
    return 0;
  if (is_aligned(block) && block <= partition)
    return (offset - partition) / block * block + block;
  return (offset - partition + 1) / block * block;
}

/// The first offset at which a lane has `slack` frames.
static uint32_t offset_for(uint32_t partition, uint32_t slack, uint32_t block) {
  const uint32_t whole_calls = (uint32_t)round_up(slack, block);
  return partition + whole_calls - (is_aligned(block) && block <= partition ? block : 1);
}

static uint32_t pipelined_partition(uint32_t block) {
  return MIN(MAX(power_of_two_from(block + 1) / 2, GPU_SMALLEST_PARTITION), GPU_LARGEST_HEAD);
}

uint32_t plan_pipelined_latency(uint32_t block, uint32_t slack) {
  const uint32_t partition = pipelined_partition(block);
  return (uint32_t)round_up(offset_for(partition, MAX(slack, block), MAX(block, 1)), partition);
}

static uint32_t partitions_for(const PinfoldLevel *level, uint32_t taps) {
  return (taps + level->partition - 1) >> log2_of(level->partition);
}

/// Partitions that an average path has in a level.
static double mean_partitions(const PlanRequest *request, const PinfoldLevel *level) {
  uint64_t sum = 0;
  for (uint32_t i = 0; i < LENGTH_CLASSES; i++) {
    const uint32_t end = request->dimensions.lengths[i] + request->latency;
    if (end > level->offset)
      sum += MIN(partitions_for(level, end - level->offset), level->partitions);
  }
  return (double)sum / LENGTH_CLASSES;
}

/// The same, with compact ones counted by their size.
static double mean_size(const PlanRequest *request, const PinfoldLevel *level) {
  PinfoldLevel full = *level;
  full.partitions = plan_full_partitions(level, compact_from(request));
  const double all = mean_partitions(request, level);
  return full.partitions == level->partitions
             ? all
             : COMPACT_SHARE * all + (1 - COMPACT_SHARE) * mean_partitions(request, &full);
}

/// What a lane costs the host, in nanoseconds a frame.
static double lane_cost(const Dimensions *dimensions, const CostModel *model,
                        const PinfoldLevel *level) {
  return model->job / level->partition + model->collect * dimensions->outputs;
}

/// In nanoseconds a frame.
static double level_cost(const PlanRequest *request, const CostModel *model,
                         const PinfoldLevel *level) {
  const Dimensions *dimensions = &request->dimensions;
  // Between two of a level's jobs, it and all earlier levels pass through the cache.
  const uint64_t end = level->offset + (uint64_t)level->partitions * level->partition;
  const uint64_t taps =
      MIN(dimensions->stored_taps, dimensions->paths * end) + dimensions->inputs * end;
  const bool cached = (double)taps * SPECTRUM_BYTES_PER_TAP <= model->cache_bytes;
  const uint32_t transforms =
      MIN(dimensions->inputs, dimensions->paths) + MIN(dimensions->outputs, dimensions->paths);
  return transforms * model->transform * (log2_of(level->partition) + 1) +
         dimensions->paths * mean_size(request, level) *
             (cached ? model->product_cached : model->product) +
         (level->in_call ? 0 : lane_cost(dimensions, model, level));
}

double plan_cpu_load(const PlanRequest *request, const PinfoldLevel *level) {
  const bool on_gpu = backend_is_gpu(level->executor);
  const CostModel model = on_gpu ? gpu_cost_model(request) : host_cost_model(request);
  const double cost =
      on_gpu ? lane_cost(&request->dimensions, &model, level) : level_cost(request, &model, level);
  return cost * request->dimensions.rate * 1e-9;
}

uint32_t plan_reach(const PinfoldPlan *plan) {
  uint32_t reach = plan->latency;
  for (uint32_t l = 0; l < plan->level_count; l++) {
    const PinfoldLevel *level = &plan->levels[l];
    reach = MAX(reach, level->offset + (level->partitions + 1) * level->partition);
  }
  return reach;
}

uint32_t plan_history_margin(uint32_t rate) {
  return rate + rate / 4 + 8192;
}

static void estimate_needs(const PlanRequest *request, PinfoldPlan *plan) {
  const Dimensions *dimensions = &request->dimensions;
  double path_taps = 0;
  for (uint32_t i = 0; i < LENGTH_CLASSES; i++)
    path_taps += (double)dimensions->lengths[i] / LENGTH_CLASSES;
  const double stored_paths = path_taps > 0 ? (double)dimensions->stored_taps / path_taps : 0;

  plan->host_bytes = sizeof(float) * dimensions->inputs *
                     (plan_reach(plan) + plan_history_margin(dimensions->rate));
  for (uint32_t l = 0; l < plan->level_count; l++) {
    const PinfoldLevel *level = &plan->levels[l];
    const double depth = lane_depth(level->partition, level->partitions, level->offset);
    const double partitions =
        stored_paths * mean_size(request, level) + dimensions->inputs * depth + dimensions->outputs;
    const uint64_t spectra = (uint64_t)partitions * level->partition * SPECTRUM_BYTES_PER_TAP;
    *(backend_is_gpu(level->executor) ? &plan->device_bytes : &plan->host_bytes) += spectra;
    plan->host_bytes += sizeof(float) * dimensions->outputs *
                        lane_result_blocks(level->partition, level->offset) * level->partition;
    plan->cpu_load += (float)plan_cpu_load(request, level);
    if (backend_is_gpu(level->executor)) {
      const CostModel card = card_cost_model(&request->gpu);
      plan->gpu_load += (float)(level_cost(request, &card, level) * dimensions->rate * 1e-9);
    }
  }
}

/// Long partitions pad the filter and lengthen every ring. In a large dense matrix, where memory
/// runs out first, a plan that takes too much of it must be much the faster to be chosen.
static double memory_penalty(const PlanRequest *request, const PinfoldLevel *levels,
                             uint32_t count) {
  const Dimensions *dimensions = &request->dimensions;
  const uint64_t channel_taps =
      (uint64_t)(dimensions->inputs + dimensions->outputs) * dimensions->length;
  if (backend_is_gpu(request->backend) || dimensions->stored_taps < DENSE_PATHS * channel_taps)
    return 1;
  PinfoldPlan plan = {.latency = request->latency, .level_count = count};
  memcpy(plan.levels, levels, count * sizeof *levels);
  estimate_needs(request, &plan);
  const double bytes_per_tap = (double)plan.host_bytes / (double)dimensions->stored_taps;
  return 1 + PENALTY_PER_BYTE * fmax(bytes_per_tap - LEAN_BYTES_PER_TAP, 0);
}

/// A depth-first search over rising partition sizes. Each level ends as soon as the next may begin.
typedef struct {
  const PlanRequest *request;
  CostModel lanes, host;
  uint32_t block, end;
  PinfoldLevel trial[PINFOLD_MAX_LEVELS];
  double best_cost;
  PinfoldPlan *best;
} Search;

static bool follows_at_once(const PlanRequest *request, uint32_t offset) {
  return request->dimensions.follow && offset < request->dimensions.follow + request->latency;
}

static double trial_cost(const Search *search, uint32_t depth) {
  const PinfoldLevel *level = &search->trial[depth];
  // A standby has to catch up on all of the first lane within one call, however short that is.
  const bool is_covered = search->trial[0].executor != PINFOLD_BACKEND_CPU && !level->in_call &&
                          level->partition == search->trial[0].partition;
  const uint32_t most =
      is_covered ? MIN(2 * MAX(search->block, 16), GPU_MOST_PARTITIONS) : GPU_MOST_PARTITIONS;
  const bool on_gpu = backend_is_gpu(level->executor);
  const bool could_be_shorter = level->partition < search->lanes.largest_partition &&
                                (is_covered || !follows_at_once(search->request, level->offset));
  if ((on_gpu && could_be_shorter && level->partitions > most) ||
      (!level->in_call &&
       lane_depth(level->partition, level->partitions, level->offset) > MOST_DEPTH))
    return OUT_OF_BOUNDS_COST;
  return level_cost(search->request, on_gpu ? &search->lanes : &search->host, level);
}

static void offer_trial(Search *search, uint32_t count, double cost) {
  if (cost < search->best_cost)
    cost *= memory_penalty(search->request, search->trial, count);
  if (cost >= search->best_cost)
    return;
  search->best_cost = cost;
  search->best->level_count = count;
  for (uint32_t l = 0; l < count; l++)
    search->best->levels[l] = search->trial[l];
}

static PinfoldLevel lane_level(const Search *search, uint32_t partition, uint32_t offset) {
  return (PinfoldLevel){.executor = search->request->backend,
                        .partition = partition,
                        .offset = offset,
                        .slack = slack_at(partition, offset, search->block)};
}

/// A lane gets as long for a job as its next block takes to arrive. In a crowd on the CPU each job
/// is a small part of the load, and they fall due at different times, so a long one needs less.
static uint32_t usual_slack(const PlanRequest *request, uint32_t partition) {
  const bool is_eased = request->crowded && !backend_is_gpu(request->backend);
  return is_eased ? MAX(partition / 4, MIN(partition, LEAST_EASED_SLACK)) : partition;
}

/// Lengthens a bank's level, if one of `next` frames after it would be too slow for the taps that
/// follow at once.
static void leave_room_to_follow(const Search *search, PinfoldLevel *level, uint32_t next) {
  const PlanRequest *request = search->request;
  const uint32_t end = level->offset + level->partitions * level->partition;
  const uint32_t follow_end = request->dimensions.follow + request->latency;
  const uint32_t rate = request->dimensions.rate;
  if (follows_at_once(request, end) &&
      end + shortest_fade(next, rate) > time_to_follow(search->best, rate))
    level->partitions = partitions_for(level, follow_end - level->offset);
}

/// Tries every way to finish a plan whose level `depth` has its size and offset.
// NOLINTNEXTLINE(misc-no-recursion): at most PINFOLD_MAX_LEVELS deep
static void extend(Search *search, uint32_t depth, double cost) {
  const PlanRequest *request = search->request;
  PinfoldLevel *level = &search->trial[depth];
  const uint32_t to_end = partitions_for(level, search->end - level->offset);
  const bool hands_to_gpu = level->executor != request->backend;
  const bool is_direct_cpu =
      request->timing == PINFOLD_TIMING_DIRECT && !backend_is_gpu(request->backend);
  const uint32_t least_slack = is_direct_cpu ? 0 : request->slack;
  bool could_go_on = false;

  for (uint32_t next =
           MAX(level->partition * (hands_to_gpu ? 1 : 2), search->lanes.smallest_partition);
       next <= search->lanes.largest_partition && depth + 1 < PINFOLD_MAX_LEVELS; next *= 2) {
    const uint32_t earliest =
        offset_for(next, MAX(usual_slack(request, next), least_slack), search->block);
    const uint32_t gap = earliest > level->offset ? earliest - level->offset : 1;
    level->partitions = partitions_for(level, gap);
    leave_room_to_follow(search, level, next);
    if (level->partitions >= to_end)
      break;
    could_go_on = true;
    const double so_far = cost + trial_cost(search, depth);
    if (so_far >= search->best_cost)
      break;
    search->trial[depth + 1] =
        lane_level(search, next, level->offset + level->partitions * level->partition);
    extend(search, depth + 1, so_far);
  }

  // A GPU that was asked for gets the taps that it can take.
  if (!(hands_to_gpu && could_go_on)) {
    level->partitions = to_end;
    offer_trial(search, depth + 1, cost + trial_cost(search, depth));
  }
}

/// A bank's head takes up a change when one of its blocks begins, so none is longer than a call.
static uint32_t head_partition(const Search *search) {
  return search->request->dimensions.follow ? power_of_two_from(search->block + 1) / 2
                                            : power_of_two_from(search->block);
}

static void search_from_cpu_head(Search *search) {
  const uint32_t partition = MAX(head_partition(search), search->request->cpu->smallest_partition);
  search->trial[0] =
      (PinfoldLevel){.executor = PINFOLD_BACKEND_CPU, .in_call = true, .partition = partition};
  extend(search, 0, 0);
}

static void search_from_gpu_head(Search *search) {
  const uint32_t partition = MAX(head_partition(search), GPU_SMALLEST_PARTITION);
  search->trial[0] = (PinfoldLevel){.executor = search->request->backend,
                                    .in_call = true,
                                    .partition = partition,
                                    .partitions = 1};
  if (search->end <= partition) {
    offer_trial(search, 1, 0);
    return;
  }
  search->trial[1] = lane_level(search, partition, partition);
  extend(search, 1, 0);
}

void plan_make(const PlanRequest *request, PinfoldPlan *plan) {
  *plan = (PinfoldPlan){.backend = request->backend,
                        .timing = request->timing,
                        .block = request->block,
                        .latency = request->latency,
                        .compact_from = compact_from(request)};
  const bool on_gpu = backend_is_gpu(request->backend);
  const CostModel lanes = on_gpu ? gpu_cost_model(request) : host_cost_model(request);
  const uint32_t block = MIN(request->block, on_gpu ? GPU_LARGEST_HEAD : lanes.largest_partition);
  Search search = {.request = request,
                   .lanes = lanes,
                   .host = host_cost_model(request),
                   .block = MAX(block, 1),
                   .end = request->dimensions.length + request->latency,
                   .best_cost = INFINITY,
                   .best = plan};
  const uint32_t first_lane = pipelined_partition(search.block);
  if (plan->timing == PINFOLD_TIMING_PIPELINED &&
      slack_at(first_lane, request->latency, search.block) == 0)
    plan->timing = PINFOLD_TIMING_HYBRID;

  if (request->dimensions.length == 0) {
    plan->level_count = 0;
  } else if (plan->timing == PINFOLD_TIMING_PIPELINED) {
    search.trial[0] = lane_level(&search, first_lane, request->latency);
    extend(&search, 0, 0);
  } else if (on_gpu && plan->timing == PINFOLD_TIMING_DIRECT) {
    search_from_gpu_head(&search);
  } else {
    search_from_cpu_head(&search);
  }
  estimate_needs(request, plan);
}
