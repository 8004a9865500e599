// SPDX-License-Identifier: ISC
// From what the user asked for to a back end, a timing and a plan, with the reason.
#ifndef PINFOLD_PLAN_CHOICE_H
#define PINFOLD_PLAN_CHOICE_H

#include "lane/gpu_module.h"
#include "plan/plan.h"
#include "plan/settings.h"

#include <pinfold/engine.h>

typedef struct {
  Dimensions dimensions;
  PinfoldSettings settings; ///< From settings_complete.
  uint32_t latency;
  float least_slack_ms;  ///< What an engine has learnt from being late; it rules out direct.
  double load_elsewhere; ///< What the process's other engines would take on the CPU, in cores.
  uint32_t own_stages;   ///< The GPU stages of this engine, which can make way.
} Wish;

typedef struct {
  PlanRequest request;
  PinfoldPlan plan;
  const GpuModule *gpu;
  PinfoldHealth health;
  double load_on_cpu; ///< What it would take there, wherever it runs.
} Choice;

/// The latency that completed settings ask for. [any thread]
uint32_t settings_latency(const PinfoldSettings *settings, uint32_t rate);

/// Fails only where a back end was named, is not there and may not fall back. [not audio]
PinfoldStatus choice_make(const Wish *wish, Choice *choice, PinfoldError *why);

/// The plan for the CPU, with no reason. [not audio]
void choice_on_cpu(const Wish *wish, Choice *choice);

/// The plan for silence in place of the wish's filter, with no reason. [not audio]
void choice_muted(const Wish *wish, Choice *choice);

/// The share of a core that a plan spends on CPU levels inside the call. [any thread]
double choice_head_load(const Choice *choice);

/// [any thread]
__attribute__((format(printf, 2, 3))) void choice_explain(Choice *choice, const char *format, ...);

#endif
