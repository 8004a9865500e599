// SPDX-License-Identifier: ISC
// The one table of settings, from which flags, ports, slot keys and the man page are made.
#include "plan/settings.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/numbers.h"
#include "base/quantity.h"

#include <pinfold/devices.h>

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_BLOCK = 64, DEFAULT_FADE_MS = 20, LARGEST_PLANNED_BLOCK = 1 << 20 };

// The last back end is the benchmark's own, and no user's choice.
static const char *const backends[] = {"auto", "cpu", "resident", "cufft", "memcpy"};
static const char *const backend_labels[] = {"Auto", "CPU", "GPU, resident", "GPU, cuFFT"};
static const char *const timings[] = {"auto", "direct", "hybrid", "pipelined"};
static const char *const timing_labels[] = {"Auto", "Direct", "Hybrid", "Pipelined"};
static const char *const lates[] = {"auto", "wait", "drop"};
static const char *const late_labels[] = {"Auto", "Wait", "Drop"};

static const char *const precisions[] = {"auto", "full", "compact"};
static const char *const precision_labels[] = {"Auto", "Full", "Compact"};

#define CHOICE(names, last) PINFOLD_PARAMETER_CHOICE, 0, last, last, false, names
#define NUMBER(low, high, usual) PINFOLD_PARAMETER_NUMBER, low, high, usual, false, NULL

static const PinfoldSettingInfo table[PINFOLD_SETTING_COUNT] = {
    [PINFOLD_SETTING_BACKEND] =
        {{"backend", "backend", "Back end", "", "What computes the convolution",
          CHOICE(backends, PINFOLD_BACKEND_CUFFT)},
         .labels = backend_labels,
         .details = "resident is a persistent kernel, for a GPU that is free for audio.\n"
                    "cufft suits a GPU that has other work too.\n"
                    "Where the one that is named is not there, the command fails and a plugin "
                    "falls back to the CPU.",
         .variable = "PINFOLD_BACKEND"},
    [PINFOLD_SETTING_TIMING] =
        {{"timing", "timing", "Timing", "", "How the callback and the GPU share the work",
          CHOICE(timings, PINFOLD_TIMING_PIPELINED)},
         .labels = timing_labels,
         .details = "In direct timing the callback waits for the GPU.\n"
                    "In hybrid it computes the first taps itself, which gives the GPU some "
                    "milliseconds of slack.\n"
                    "In pipelined it only copies, and the slack becomes latency, which jack "
                    "reports and render removes.",
         .variable = "PINFOLD_TIMING"},
    [PINFOLD_SETTING_LATE] = {{"late", "late", "Late results", "",
                               "What to do about a result that is not there in time",
                               CHOICE(lates, PINFOLD_LATE_DROP)},
                              .labels = late_labels,
                              .details = "drop leaves it out of that block and counts a miss.\n"
                                         "auto drops in a live cycle, and waits everywhere else.",
                              .variable = "PINFOLD_LATE"},
    [PINFOLD_SETTING_BLOCK] =
        {{"block", "block", "Block", "frames", "The frames in each call of the engine",
          NUMBER(1, 1 << 24, 8192)},
         .whole = true,
         .details = "By default render picks a large block, jack takes the server's period, and "
                    "info plans for 64."},
    [PINFOLD_SETTING_DEVICE] = {{"device", "device", "GPU", "",
                                 "Which GPU, as 'pinfold devices' counts them",
                                 NUMBER(0, PINFOLD_MAX_DEVICES - 1, PINFOLD_MAX_DEVICES - 1)},
                                .whole = true,
                                .details = "By default the first."},
    [PINFOLD_SETTING_SLACK] = {{"slack", "slack", "Slack", "ms",
                                "How long the GPU may take; 0 is automatic", NUMBER(0, 500, 100)},
                               .details =
                                   "That is 4 ms in hybrid timing and one block in pipelined."},
    [PINFOLD_SETTING_GPU_MEMORY] =
        {{"gpu-memory", "gpu_memory", "GPU memory", "MB", "The most GPU memory for a filter",
          NUMBER(0, 1e9F, 65536)},
         .details = "The rest is read in place from host memory.\n2G is 2048 MB."},
    [PINFOLD_SETTING_CROSSFADE] = {{"crossfade", "crossfade", "Crossfade", "ms",
                                    "The fade to a reloaded filter", NUMBER(1, 250, 250)},
                                   .details = "By default 20 ms."},
    [PINFOLD_SETTING_PRECISION] = {{"precision", "precision", "Precision", "",
                                    "How a long filter's spectra are stored",
                                    CHOICE(precisions, PINFOLD_PRECISION_COMPACT)},
                                   .labels = precision_labels,
                                   .details =
                                       "compact keeps all but the first third of a second in two "
                                       "bytes a value, which nearly halves the memory.\n"
                                       "auto is full.",
                                   .variable = "PINFOLD_PRECISION"},
};

static void store(PinfoldSettings *settings, PinfoldSettingId id, double value) {
  switch (id) {
  case PINFOLD_SETTING_BACKEND:
    settings->backend = (PinfoldBackend)value;
    break;
  case PINFOLD_SETTING_TIMING:
    settings->timing = (PinfoldTiming)value;
    break;
  case PINFOLD_SETTING_LATE:
    settings->late = (PinfoldLate)value;
    break;
  case PINFOLD_SETTING_BLOCK:
    settings->block = (uint32_t)value;
    break;
  case PINFOLD_SETTING_DEVICE:
    settings->device = (uint32_t)value;
    break;
  case PINFOLD_SETTING_SLACK:
    settings->slack_ms = (float)value;
    break;
  case PINFOLD_SETTING_GPU_MEMORY:
    settings->gpu_memory = (uint64_t)fmax(ldexp(value, 20), 1); // In the field, 0 is no cap.
    break;
  case PINFOLD_SETTING_CROSSFADE:
    settings->fade_ms = (float)value;
    break;
  case PINFOLD_SETTING_PRECISION:
    settings->precision = (PinfoldPrecision)value;
    break;
  }
}

const PinfoldSettingInfo *pinfold_setting_info(PinfoldSettingId id) {
  return (unsigned)id < COUNT_OF(table) ? &table[id] : NULL;
}

static PinfoldStatus parse_choice(const PinfoldParameter *parameter, const char *text,
                                  double *value, PinfoldError *why) {
  const unsigned last = (unsigned)parameter->maximum;
  PinfoldError names = {""};
  for (unsigned i = 0; i <= last; i++) {
    *value = i;
    if (ascii_equal(text, parameter->choices[i]))
      return PINFOLD_OK;
    error_format(&names, "%s%s%s", names.message,
                 i == 0     ? ""
                 : i < last ? ", "
                            : " or ",
                 parameter->choices[i]);
  }
  return FAIL(why, PINFOLD_BAD_ARGUMENT, "%s takes %s, not '%s'", parameter->name, names.message,
              text);
}

static PinfoldStatus parse_number(const PinfoldSettingInfo *setting, const char *text,
                                  double *value, PinfoldError *why) {
  const PinfoldParameter *parameter = &setting->parameter;
  if (quantity_parse(text, parameter->unit, value) && *value >= parameter->minimum &&
      *value <= parameter->maximum && (!setting->whole || *value == round(*value)))
    return PINFOLD_OK;
  return FAIL(why, PINFOLD_BAD_ARGUMENT, "%s takes a %snumber from %.0f to %.0f%s%s, not '%s'",
              parameter->name, setting->whole ? "whole " : "", parameter->minimum,
              parameter->maximum, *parameter->unit ? " " : "", parameter->unit, text);
}

PinfoldStatus pinfold_setting_parse(PinfoldSettings *settings, PinfoldSettingId id,
                                    const char *text, PinfoldError *why) {
  const PinfoldSettingInfo *setting = pinfold_setting_info(id);
  if (!setting)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no such setting");
  double value;
  const PinfoldStatus status = setting->parameter.choices
                                   ? parse_choice(&setting->parameter, text, &value, why)
                                   : parse_number(setting, text, &value, why);
  if (!status)
    store(settings, id, value);
  return status;
}

const char *pinfold_backend_name(PinfoldBackend backend) {
  return (size_t)backend < COUNT_OF(backends) ? backends[backend] : "unknown";
}

const char *pinfold_timing_name(PinfoldTiming timing) {
  return (size_t)timing < COUNT_OF(timings) ? timings[timing] : "unknown";
}

const char *pinfold_late_name(PinfoldLate late) {
  return (size_t)late < COUNT_OF(lates) ? lates[late] : "unknown";
}

PinfoldStatus pinfold_backend_parse(const char *name, PinfoldBackend *backend, PinfoldError *why) {
  PinfoldSettings read = {0};
  const PinfoldStatus status = pinfold_setting_parse(&read, PINFOLD_SETTING_BACKEND, name, why);
  if (!status)
    *backend = read.backend;
  return status;
}

PinfoldStatus pinfold_timing_parse(const char *name, PinfoldTiming *timing, PinfoldError *why) {
  PinfoldSettings read = {0};
  const PinfoldStatus status = pinfold_setting_parse(&read, PINFOLD_SETTING_TIMING, name, why);
  if (!status)
    *timing = read.timing;
  return status;
}

PinfoldStatus pinfold_late_parse(const char *name, PinfoldLate *late, PinfoldError *why) {
  PinfoldSettings read = {0};
  const PinfoldStatus status = pinfold_setting_parse(&read, PINFOLD_SETTING_LATE, name, why);
  if (!status)
    *late = read.late;
  return status;
}

PinfoldStatus settings_from_environment(PinfoldSettings *settings, PinfoldSettingId id,
                                        PinfoldError *why) {
  const char *variable = table[id].variable;
  const char *text = variable ? secure_getenv(variable) : NULL;
  PinfoldError fault;
  if (text && *text && pinfold_setting_parse(settings, id, text, &fault))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "%s: %s", variable, fault.message);
  return PINFOLD_OK;
}

PinfoldStatus settings_complete(const PinfoldSettings *given, uint32_t block_hint,
                                PinfoldSettings *settings, PinfoldError *why) {
  *settings = given ? *given : (PinfoldSettings){0};
  if ((unsigned)settings->backend >= COUNT_OF(backends) ||
      (unsigned)settings->timing >= COUNT_OF(timings) ||
      (unsigned)settings->late >= COUNT_OF(lates) ||
      (unsigned)settings->precision >= COUNT_OF(precisions))
    return FAIL(why, PINFOLD_BAD_ARGUMENT,
                "no such back end, timing, precision or rule for late results");
  const float longest_slack = table[PINFOLD_SETTING_SLACK].parameter.maximum;
  if (!(settings->slack_ms >= 0 && settings->slack_ms <= longest_slack))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a slack of %g ms is outside 0 to %g ms",
                (double)settings->slack_ms, (double)longest_slack);
  if (settings->block == 0)
    settings->block = block_hint ? block_hint : DEFAULT_BLOCK;
  settings->block = MIN(settings->block, LARGEST_PLANNED_BLOCK);
  if (settings->backend == PINFOLD_BACKEND_BASELINE)
    settings->timing = PINFOLD_TIMING_DIRECT;
  settings->fade_ms =
      settings->fade_ms > 0
          ? MIN(settings->fade_ms, table[PINFOLD_SETTING_CROSSFADE].parameter.maximum)
          : DEFAULT_FADE_MS;
  const PinfoldStatus status =
      settings->late ? PINFOLD_OK : settings_from_environment(settings, PINFOLD_SETTING_LATE, why);
  return status || settings->precision
             ? status
             : settings_from_environment(settings, PINFOLD_SETTING_PRECISION, why);
}
