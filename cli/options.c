// SPDX-License-Identifier: ISC
#include "options.h"

#include "common/console.h"
#include "common/settings_flags.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BLOCK = 1 << 24 };

static bool read_file(const Flag *flag, const char *text, PinfoldError *why) {
  Options *options = flag->target;
  options->files[options->ir.file_count++] = text;
  return *text || flag_error(why, "the name is empty");
}

static bool read_layout(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_layout_parse(text, flag->target, why);
}

static bool read_raw_format(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_raw_format_parse(text, flag->target, why);
}

static bool read_backend(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_backend_parse(text, flag->target, why);
}

static bool read_timing(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_timing_parse(text, flag->target, why);
}

static bool read_shape(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_shaping_parse(flag->target, (PinfoldShapeId)flag->key, text ? text : "on", why);
}

static bool read_slice(const Flag *flag, const char *text, PinfoldError *why) {
  char *end;
  const long first = strtol(text, &end, 10);
  const long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
  if (*end || first < 1 || last < first || last > (long)PINFOLD_MAX_CHANNELS)
    return flag_error(why, "'%s' is not a range such as 3-4, within 1 to %u", text,
                      PINFOLD_MAX_CHANNELS);
  PinfoldIrOptions *options = flag->target;
  options->slice_first = (uint32_t)first - 1;
  options->slice_count = (uint32_t)(last - first) + 1;
  return true;
}

static bool read_level(const Flag *flag, const char *text, PinfoldError *why) {
  char *unit;
  const double decibels = strtod(text, &unit);
  const bool off = strcasecmp(text, "off") == 0;
  if (!off && (unit == text || (*unit && strcasecmp(unit + (*unit == ' '), "dB") != 0) ||
               !(decibels <= flag->maximum)))
    return flag_error(why, "'%s' is neither off nor a level of at most %g dB", text, flag->maximum);
  *(float *)flag->target = off ? 0.0F : (float)pow(10, decibels / 20);
  return true;
}

static void add_filter_flags(CommandLine *line, Options *options) {
  PinfoldIrOptions *ir = &options->ir;
  const Flag flags[] = {
      {"ir", "FILE", "audio, coefficients, SOFA or .conf; repeat to add channels", read_file,
       .target = options},
      {"layout", "auto|parallel|spread|true-stereo|matrix|hesuvi|packed",
       "how the files' channels become paths", read_layout, .target = &ir->layout},
      {"inputs", "N", "the number of inputs, where no input file says it", flag_count,
       .target = &ir->inputs, 1, PINFOLD_MAX_CHANNELS},
      {"outputs", "A-B", "only these outputs of the matrix, counted from 1", read_slice,
       .target = ir},
      {"ir-rate", "HZ", "the sample rate of files that do not say", flag_count,
       .target = &ir->ir_rate, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE},
      {"ir-format", "f32|f64|s16|s24|s24in32|s32", "the samples of files with no header",
       read_raw_format, .target = &ir->ir_format},
      {"compensate", "FRAMES", "take this much delay off every path", flag_count,
       .target = &ir->compensation, 0, PINFOLD_MAX_TAPS, .letter = 'L'},
      {0}};
  flags_add(line, "Filter", flags);
}

/// What the help calls a parameter's value: its choices, or its unit.
static const char *name_value(const PinfoldParameter *parameter, char *text, size_t size) {
  if (parameter->kind == PINFOLD_PARAMETER_TOGGLE)
    return NULL;
  if (strcmp(parameter->unit, "%") == 0)
    return "PERCENT";
  size_t used = 0;
  for (int i = 0; parameter->choices && i <= (int)parameter->maximum && used < size; i++)
    used += (size_t)snprintf(text + used, size - used, "%s%s", i ? "|" : "", parameter->choices[i]);
  for (const char *c = parameter->unit; *c && used + 1 < size; c++)
    text[used++] = (char)toupper((unsigned char)*c);
  return text;
}

static void add_shaping_flags(CommandLine *line, Options *options) {
  Flag flags[PINFOLD_SHAPE_COUNT + 3] = {
      {"dry", "DB", "the level of the input in the output; by default off", read_level,
       .target = &options->dry, .maximum = 24},
      {"wet", "DB", "the level of the convolved signal; by default 0", read_level,
       .target = &options->wet, .maximum = 24}};
  for (unsigned id = 0; id < PINFOLD_SHAPE_COUNT; id++) {
    const PinfoldParameter *parameter = pinfold_shaping_parameter((PinfoldShapeId)id);
    const char *value =
        name_value(parameter, options->shaping_values[id], sizeof options->shaping_values[id]);
    flags[id + 2] =
        (Flag){parameter->name, value, parameter->help, read_shape, .target = &options->ir.shaping,
               .key = id};
  }
  flags_add(line, "Shaping", flags);
}

static void add_engine_flags(CommandLine *line, PinfoldSettings *settings) {
  const Flag flags[] = {{"backend", "auto|cpu|resident|cufft", "what computes the convolution",
                         read_backend, .target = &settings->backend},
                        {"timing", "auto|direct|hybrid|pipelined",
                         "how the callback and the GPU share the work", read_timing,
                         .target = &settings->timing},
                        {"block", "FRAMES", "the frames in each call of the engine", flag_count,
                         .target = &settings->block, 1, MAX_BLOCK},
                        {0}};
  flags_add(line, "Engine", flags);
  settings_flags_add(line, settings);
}

void options_parse(Options *options, CommandLine *line, int argc, char **argv) {
  *options = (Options){.wet = 1.0F, .files = calloc((size_t)argc, sizeof *options->files)};
  if (!options->files) {
    console_fail("out of memory");
    exit(EXIT_FAILURE);
  }
  options->ir.files = options->files;
  add_filter_flags(line, options);
  add_shaping_flags(line, options);
  add_engine_flags(line, &options->settings);
  flags_parse(line, argc, argv);
  if (options->ir.file_count == 0)
    flags_refuse(line, "%s needs --ir FILE", line->name);
}

void options_free(Options *options) {
  free(options->files);
}

PinfoldIr *options_load(const Options *options) {
  PinfoldIr *ir = NULL;
  PinfoldError why;
  if (pinfold_ir_load(&options->ir, &ir, &why) == PINFOLD_OK)
    return ir;
  console_fail("%s", why.message);
  return NULL;
}

void options_blame(const Options *options, const PinfoldError *why) {
  const PinfoldBackend backend = options->settings.backend;
  if (backend == PINFOLD_BACKEND_AUTO)
    console_fail("%s: %s", options->files[0], why->message);
  else
    console_fail("%s on the %s back end: %s", options->files[0], pinfold_backend_name(backend),
                 why->message);
}
