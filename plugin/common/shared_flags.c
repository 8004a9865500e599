// SPDX-License-Identifier: ISC
#include "common/shared_flags.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "base/quantity.h"

#include <math.h>

static Flag flag_of(const PinfoldParameter *parameter, FlagReader *read, void *target,
                    unsigned key) {
  return (Flag){parameter->name, .help = parameter->help, .read = read, .target = target,
                .key = key,      .parameter = parameter};
}

static bool read_layout(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_layout_parse(text, flag->target, why);
}

static bool read_raw_format(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_raw_format_parse(text, flag->target, why);
}

static bool read_latency(const Flag *flag, const char *text, PinfoldError *why) {
  if (ascii_equal(text, "peak")) {
    *(uint32_t *)flag->target = PINFOLD_LATENCY_PEAK;
    return true;
  }
  const Flag frames = {.value = "FRAMES", .target = flag->target, .maximum = PINFOLD_MAX_TAPS};
  return flag_count(&frames, text, why) ||
         flag_error(why, "'%s' is neither peak nor a whole number of frames up to %u", text,
                    PINFOLD_MAX_TAPS);
}

static const char *layout_choice(unsigned index) {
  const PinfoldLayoutInfo *info;
  for (PinfoldLayout layout = 0; (info = pinfold_layout_info(layout)); layout++)
    if (info->selectable && index-- == 0)
      return info->name;
  return NULL;
}

static const char *raw_format_choice(unsigned index) {
  const PinfoldRawFormat format = PINFOLD_RAW_F32 + index;
  return format <= PINFOLD_RAW_S32 ? pinfold_raw_format_name(format) : NULL;
}

Flag reading_flag(ReadingFlagId id, PinfoldIrOptions *options) {
  const Flag flags[READING_FLAG_COUNT] = {
      [READING_LAYOUT] = {"layout", NULL, "how the files' channels become paths", read_layout,
                          .target = &options->layout, .choice = layout_choice},
      [READING_RATE] = {"ir-rate", "HZ", "the sample rate of files that do not say", flag_count,
                        .target = &options->ir_rate, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE},
      [READING_FORMAT] = {"ir-format", NULL, "the samples of files with no header", read_raw_format,
                          .target = &options->ir_format, .choice = raw_format_choice},
      [READING_COMPENSATION] = {"compensate", "FRAMES", "take this much delay off every path",
                                flag_count, .target = &options->compensation, 0, PINFOLD_MAX_TAPS,
                                .letter = 'L'},
      [READING_LATENCY] = {"latency", "peak|FRAMES",
                           "the filter's own delay, which is reported and made up for",
                           read_latency, .target = &options->latency}};
  return flags[id];
}

static bool read_motion(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_motion_parse(flag->target, (PinfoldMotionId)flag->key, text, why);
}

Flag motion_flag(PinfoldMotionId id, PinfoldMotion *motion) {
  const PinfoldMotionInfo *field = pinfold_motion_info(id);
  return (Flag){field->name, field->form, field->help, read_motion, .target = motion, .key = id};
}

static bool read_shaping(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_shaping_parse(flag->target, (PinfoldShapeId)flag->key, text ? text : "on", why);
}

Flag shaping_flag(PinfoldShapeId id, PinfoldShaping *shaping) {
  return flag_of(pinfold_shaping_parameter(id), read_shaping, shaping, id);
}

static bool read_live(const Flag *flag, const char *text, PinfoldError *why) {
  Blend *blend = flag->target;
  return !pinfold_live_parse(&blend->live, flag->key, text ? text : "on", why);
}

Flag live_flag(unsigned index, Blend *blend) {
  if (index >= PINFOLD_LIVE_LAYER(0, 0))
    return (Flag){0};
  return flag_of(&pinfold_live_info(index)->parameter, read_live, blend, index);
}

static bool read_layer_control(const Flag *flag, const char *text, PinfoldError *why) {
  Blend *blend = flag->target;
  const PinfoldLiveId id = PINFOLD_LIVE_LAYER(blend->last, flag->key);
  if (flag->key == PINFOLD_LAYER_DELAY && (blend->aligns[blend->last] = ascii_equal(text, "auto")))
    return true;
  return !pinfold_live_parse(&blend->live, id, text ? text : "on", why);
}

Flag layer_flag(PinfoldLayerControl control, Blend *blend) {
  static const struct {
    const char *name, *value;
  } flags[] = {[PINFOLD_LAYER_GAIN] = {"blend-gain", "DB"},
               [PINFOLD_LAYER_PAN] = {"blend-pan", "PERCENT"},
               [PINFOLD_LAYER_DELAY] = {"blend-delay", "MS|auto"},
               [PINFOLD_LAYER_INVERT] = {"blend-invert", NULL},
               [PINFOLD_LAYER_MUTE] = {"blend-mute", NULL},
               [PINFOLD_LAYER_SOLO] = {"blend-solo", NULL},
               [PINFOLD_LAYER_CHANNEL] = {"blend-channel", "N"}};
  if (control >= COUNT_OF(flags))
    return (Flag){0};
  return (Flag){flags[control].name,
                flags[control].value,
                pinfold_live_info(PINFOLD_LIVE_LAYER(0, control))->parameter.help,
                read_layer_control,
                .target = blend,
                .key = control};
}

static bool read_strict(const Flag *flag, const char *text, PinfoldError *why) {
  // A slot gives a switch a value, in the words that all others take.
  PinfoldShaping scratch = {0};
  if (text && pinfold_shaping_parse(&scratch, PINFOLD_SHAPE_TRIM, text, NULL))
    return flag_error(why, "strict takes on or off, not '%s'", text);
  ((Blend *)flag->target)->strict = !text || scratch.trim;
  return true;
}

Flag strict_flag(Blend *blend) {
  return (Flag){"strict", NULL, "refuse bypass, dry signal and files of another shape", read_strict,
                .target = blend};
}

static bool read_setting(const Flag *flag, const char *text, PinfoldError *why) {
  return !pinfold_setting_parse(flag->target, (PinfoldSettingId)flag->key, text, why);
}

Flag setting_flag(PinfoldSettingId id, PinfoldSettings *settings) {
  return flag_of(&pinfold_setting_info(id)->parameter, read_setting, settings, id);
}

static bool read_level(const Flag *flag, const char *text, PinfoldError *why) {
  const PinfoldParameter *level = flag->parameter;
  double decibels = -INFINITY;
  if (!ascii_equal(text, "off") &&
      !(quantity_parse(text, level->unit, &decibels) && decibels <= level->maximum))
    return flag_error(why, "'%s' is neither off nor a level of at most %g dB", text,
                      level->maximum);
  *(float *)flag->target = (float)pow(10, decibels / 20);
  return true;
}

Flag level_flag(const PinfoldParameter *level, float *gain) {
  return flag_of(level, read_level, gain, 0);
}
