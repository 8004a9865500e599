// SPDX-License-Identifier: ISC
// The planner: a pure function from a matrix, a block size and cost models to a list of levels.
#ifndef PINFOLD_PLAN_PLAN_H
#define PINFOLD_PLAN_PLAN_H

#include "lane/cost_model.h"
#include "lane/gpu_module.h"

#include <pinfold/settings.h>

enum { LENGTH_CLASSES = 16 };

/// The most that a GPU level has while there is a larger size to go on with. It keeps a small
/// card's work small, and the first lane within what the CPU can stand in for.
enum { GPU_MOST_PARTITIONS = 128 };

/// What the planner needs to know of a filter.
typedef struct {
  uint32_t inputs, outputs, rate;
  uint32_t paths;
  uint32_t length;                  ///< Of the longest path.
  uint32_t lengths[LENGTH_CLASSES]; ///< Each stands for an equal share of the paths.
  uint64_t stored_taps;             ///< With shared paths counted once.
  uint32_t follow; ///< The taps of a bank that follow a change at once; 0 for any other filter.
} Dimensions;

/// `filter` may be NULL, for silence. [not audio]
Dimensions dimensions_of(const PinfoldFilter *filter, uint32_t inputs, uint32_t outputs,
                         uint32_t rate);

/// The same with no path longer than `length`. [any thread]
Dimensions dimensions_cut(const Dimensions *dimensions, uint32_t length);

typedef struct {
  Dimensions dimensions;
  PinfoldBackend backend; ///< Not auto.
  PinfoldTiming timing;   ///< Not auto.
  uint32_t block;
  uint32_t latency;
  uint32_t slack; ///< The least that a GPU lane gets, in frames, if it has no standby.
  GpuState gpu;
  bool offline;
  bool compact;
  bool crowded; ///< Many other streams share its caches, its workers and its batches.
  const CostModel *cpu;
} PlanRequest;

/// Fills all of the plan but its reason. Pipelined timing becomes hybrid where the latency is too
/// short for the block. [any thread]
void plan_make(const PlanRequest *request, PinfoldPlan *plan);

/// The latency at which pipelined timing has `slack` frames, and at least one block. [any thread]
uint32_t plan_pipelined_latency(uint32_t block, uint32_t slack);

/// The share of one core that a level takes on the CPU. [any thread]
double plan_cpu_load(const PlanRequest *request, const PinfoldLevel *level);

/// How many of a level's first partitions are not compact. [any thread]
uint32_t plan_full_partitions(const PinfoldLevel *level, uint32_t compact_from);

/// The frames of input that the plan's output depends on. [any thread]
uint32_t plan_reach(const PinfoldPlan *plan);

/// The frames that a history keeps beyond the reach, for readers that lag. [any thread]
uint32_t plan_history_margin(uint32_t rate);

/// 0 for a plan with no levels.
static inline uint32_t plan_largest_partition(const PinfoldPlan *plan) {
  return plan->level_count ? plan->levels[plan->level_count - 1].partition : 0;
}

static inline bool backend_is_gpu(PinfoldBackend backend) {
  return backend > PINFOLD_BACKEND_CPU;
}

#endif
