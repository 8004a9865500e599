// SPDX-License-Identifier: ISC
#include "options.h"

#include "common/console.h"
#include "common/levels.h"
#include "common/shared_flags.h"

#include <stdlib.h>

static bool read_file(const Flag *flag, const char *text, PinfoldError *why) {
  Options *options = flag->target;
  if (options->ir.file_count && (options->ir.then_count || options->blend.last))
    return flag_error(why,
                      "it adds channels to the first file, so give it before --then and --blend");
  options->files[options->ir.file_count++] = text;
  return *text || flag_error(why, "the name is empty");
}

static bool read_stage(const Flag *flag, const char *text, PinfoldError *why) {
  Options *options = flag->target;
  options->stages[options->ir.then_count++] = text;
  return *text || flag_error(why, "the name is empty");
}

static bool read_layer(const Flag *flag, const char *text, PinfoldError *why) {
  return blend_add(flag->target, text, why);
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

static void add_filter_flags(CommandLine *line, Options *options) {
  PinfoldIrOptions *ir = &options->ir;
  const Flag flags[] = {{"ir", "FILE",
                         "audio, taps, SOFA or a configuration; repeat to add channels", read_file,
                         .target = options},
                        {"then", "FILE", "a further stage in series; repeat it for more",
                         read_stage, .target = options},
                        {"inputs", "N", "the number of inputs, where no input file says it",
                         flag_count, .target = &ir->inputs, 1, PINFOLD_MAX_CHANNELS},
                        {"outputs", "A-B", "only these outputs of the matrix, counted from 1",
                         read_slice, .target = ir},
                        {0}};
  flags_add(line, "Filter", flags);
  for (ReadingFlagId id = 0; id < READING_FLAG_COUNT; id++)
    flags_add_one(line, NULL, reading_flag(id, ir));
  flags_add_one(line, NULL, strict_flag(&options->blend));
  for (PinfoldMotionId id = 0; id < PINFOLD_MOTION_COUNT; id++)
    flags_add_one(line, id ? NULL : "Listener", motion_flag(id, &options->motion));
}

static void add_shaping_flags(CommandLine *line, Options *options) {
  flags_add_one(line, "Shaping", level_flag(&level_dry, &options->dry));
  flags_add_one(line, NULL, level_flag(&level_wet, &options->wet));
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    flags_add_one(line, NULL, shaping_flag(id, &options->ir.shaping));
}

static void add_blend_flags(CommandLine *line, Blend *blend) {
  flags_add_one(line, "Layers (each flag acts on the file before it)",
                (Flag){"blend", "FILE", "one more layer, up to three beside that of --ir",
                       read_layer, .target = blend});
  Flag flag;
  for (PinfoldLayerControl control = 0; (flag = layer_flag(control, blend)).name; control++)
    flags_add_one(line, NULL, flag);
  for (unsigned index = 0; (flag = live_flag(index, blend)).name; index++)
    flags_add_one(line, index ? NULL : "Mix and equaliser", flag);
}

static void add_engine_flags(CommandLine *line, PinfoldSettings *settings) {
  for (PinfoldSettingId id = 0; id < PINFOLD_SETTING_COUNT; id++)
    if (id != PINFOLD_SETTING_CROSSFADE) // Only jack reloads.
      flags_add_one(line, id ? NULL : "Engine", setting_flag(id, settings));
}

void options_parse(Options *options, CommandLine *line, bool has_engine, int argc, char **argv) {
  *options = (Options){.wet = 1.0F, .files = calloc(2 * (size_t)argc, sizeof *options->files)};
  if (!options->files) {
    console_fail("out of memory");
    exit(EXIT_FAILURE);
  }
  options->ir.files = options->files;
  options->ir.then = options->stages = options->files + argc;
  options->ir.motion = &options->motion;
  add_filter_flags(line, options);
  add_shaping_flags(line, options);
  add_blend_flags(line, &options->blend);
  if (has_engine)
    add_engine_flags(line, &options->settings);
  flags_parse(line, argc, argv);
  if (options->ir.file_count == 0 && !flags_replace_operands(line))
    flags_refuse(line, "%s needs --ir FILE", line->name);
  PinfoldError why;
  if (!blend_check(&options->blend, &options->ir, &why))
    flags_refuse(line, "--%s", why.message);
  if (options->blend.strict && options->dry != 0)
    flags_refuse(line, "--strict refuses the dry signal of --dry");
}

void options_free(Options *options) {
  free(options->files);
}

void options_blame(const Options *options, const PinfoldError *why) {
  const PinfoldBackend backend = options->settings.backend;
  if (backend == PINFOLD_BACKEND_AUTO)
    console_fail("%s: %s", options->ir.files[0], why->message);
  else
    console_fail("%s on the %s back end: %s", options->ir.files[0], pinfold_backend_name(backend),
                 why->message);
}
