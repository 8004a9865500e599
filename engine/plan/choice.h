// SPDX-License-Identifier: ISC
// From what the user asked for to a back end, a timing and a plan, with the reason.
#ifndef PINFOLD_PLAN_CHOICE_H
#define PINFOLD_PLAN_CHOICE_H

#include "lane/gpu_module.h"
#include "plan/plan.h"
#include "plan/settings.h"

#include <pinfold/engine.h>
#include <pinfold/live.h>

/// A filter's outputs may be several layers side by side, each as wide as the stream.
typedef struct {
  uint32_t present;             ///< A bit for each layer that it has.
  float levels[PINFOLD_LAYERS]; ///< Gains that belong to this filter, and so fade with it.
} Layering;

#define ONE_LAYER ((Layering){1, {1, 1, 1, 1}})

typedef struct {
  Dimensions dimensions;
  Layering layering;
  uint32_t filter_latency;
  PinfoldSettings settings; ///< From settings_complete.
  uint32_t latency;
  bool knows_block;     ///< The settings' block is the host's, and no guess.
  bool finds_block;     ///< It comes from offline_block.
  float least_slack_ms; ///< What an engine has learnt from being late.

  // What the process's other engines are doing.
  double load_elsewhere;     ///< What they would take on the CPU, in cores.
  double gpu_load_elsewhere; ///< Their share of the device.
  uint32_t others;           ///< How many have a filter.
  bool wants_gpu;            ///< With this one, a GPU saves them enough to be worth it.
  uint32_t own_stages;       ///< The GPU stages of this engine, which can make way.
} LoadRequest;

typedef struct {
  PlanRequest request;
  PinfoldPlan plan;
  const GpuModule *gpu;
  PinfoldHealth health;
  PinfoldError obstacle; ///< What keeps it from the GPU, unless its health is good.
  double load_on_cpu;    ///< What it would take there, wherever it runs.
} Choice;

/// The latency that completed settings ask for. [any thread]
uint32_t settings_latency(const PinfoldSettings *settings, uint32_t rate);

/// The cores that a GPU would save, if the choice is left to auto; else 0. It asks no driver.
/// [not audio]
double choice_saving(const LoadRequest *request);

/// Whether it would save so many cores in all. `did` says what was found last. [any thread]
bool choice_is_worth_gpu(double saving, bool did);

/// Fails only where a back end was named, cannot serve and may not fall back. [not audio]
PinfoldStatus choice_make(const LoadRequest *request, Choice *choice, PinfoldError *why);

/// The plan for the CPU, with no reason. [not audio]
void choice_on_cpu(const LoadRequest *request, Choice *choice);

/// The plan for silence in place of the request's filter, with no reason. [not audio]
void choice_muted(const LoadRequest *request, Choice *choice);

/// Whether the CPU can carry the plan in a live stream. Other engines may be on their way there
/// too, so it gets the share of the cores that `whole_load` has beside `load_elsewhere`. [not
/// audio]
bool choice_fits_live(const Choice *choice, double whole_load, double load_elsewhere);

/// Gives a plan for the CPU its health, its obstacle and a reason: `what`, then that. [not audio]
void choice_fall_back(Choice *choice, PinfoldHealth health, const char *what, const char *obstacle);

/// [any thread]
__attribute__((format(printf, 2, 3))) void choice_explain(Choice *choice, const char *format, ...);

#endif
