// SPDX-License-Identifier: ISC
// Keywords, which are read as the command reads its flags, and the filter that they ask for.
#include "glue.h"

#include "base/error.h"
#include "base/numbers.h"
#include "common/levels.h"
#include "common/shared_flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  PinfoldIrOptions ir;
  const char **files, **stages;
  PinfoldMotion motion;
  Blend blend;
  float dry, wet;
  PinfoldSettings settings;
} Request;

static Flag filter_flag(unsigned index, Request *request) {
  if (index < READING_FLAG_COUNT)
    return reading_flag(index, &request->ir);
  index -= READING_FLAG_COUNT;
  if (index < PINFOLD_MOTION_COUNT)
    return motion_flag(index, &request->motion);
  index -= PINFOLD_MOTION_COUNT;
  const Flag others[] = {strict_flag(&request->blend), level_flag(&level_dry, &request->dry),
                         level_flag(&level_wet, &request->wet)};
  if (index < COUNT_OF(others))
    return others[index];
  index -= (unsigned)COUNT_OF(others);
  return index < PINFOLD_SHAPE_COUNT ? shaping_flag(index, &request->ir.shaping)
                                     : live_flag(index - PINFOLD_SHAPE_COUNT, &request->blend);
}

/// Past the group's last, it has no name.
static Flag flag_at(KeywordGroup group, unsigned index, Request *request) {
  if (group == KEYWORDS_OF_FILTER)
    return filter_flag(index, request);
  if (group == KEYWORDS_OF_LAYER)
    return layer_flag(index, &request->blend);
  return index < PINFOLD_SETTING_COUNT ? setting_flag(index, &request->settings) : (Flag){0};
}

bool glue_keyword(KeywordGroup group, unsigned index, Keyword *keyword) {
  Request unused;
  const Flag flag = flag_at(group, index, &unused);
  *keyword = (Keyword){flag.name, flag.help, flag_value(&flag)};
  return flag.name != NULL;
}

static bool read_file(const Flag *flag, const char *text, PinfoldError *why) {
  Request *request = flag->target;
  request->files[request->ir.file_count++] = text;
  return *text || flag_error(why, "the file's name is empty");
}

static bool read_stage(const Flag *flag, const char *text, PinfoldError *why) {
  Request *request = flag->target;
  request->stages[request->ir.then_count++] = text;
  return *text || flag_error(why, "the file's name is empty");
}

static bool read_layer(const Flag *flag, const char *text, PinfoldError *why) {
  return blend_add(flag->target, text, why);
}

static Flag find_flag(const char *name, Request *request) {
  PinfoldIrOptions *ir = &request->ir;
  const Flag own[] = {
      {"ir", .read = read_file, .target = request},
      {"then", .read = read_stage, .target = request},
      {"blend", .read = read_layer, .target = &request->blend},
      {"rate", "HZ", .read = flag_count, .target = &ir->rate, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE},
      {"inputs", "N", .read = flag_count, .target = &ir->inputs, 1, PINFOLD_MAX_CHANNELS},
      {"first-output", "N", .read = flag_count, .target = &ir->slice_first, 0,
       PINFOLD_MAX_CHANNELS},
      {"output-count", "N", .read = flag_count, .target = &ir->slice_count, 1,
       PINFOLD_MAX_CHANNELS}};
  for (size_t i = 0; i < COUNT_OF(own); i++)
    if (strcmp(own[i].name, name) == 0)
      return own[i];
  Flag flag = {0};
  for (KeywordGroup group = 0; group <= KEYWORDS_OF_ENGINE; group++)
    for (unsigned index = 0; (flag = flag_at(group, index, request)).name; index++)
      if (strcmp(flag.name, name) == 0)
        return flag;
  return flag;
}

static PinfoldStatus read_words(const char *const *words, Request *request, PinfoldError *why) {
  for (; words[0] && words[1]; words += 2) {
    const Flag flag = find_flag(words[0], request);
    PinfoldError fault = {"no such keyword"};
    if (flag.name && flag.read(&flag, words[1], &fault))
      continue;
    const bool is_named = strncmp(fault.message, words[0], strlen(words[0])) == 0;
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "%s%s%s", is_named ? "" : words[0], is_named ? "" : ": ",
                fault.message);
  }
  return PINFOLD_OK;
}

PinfoldStatus read_settings(const char *const *words, PinfoldSettings *settings,
                            PinfoldError *why) {
  Request request = {.settings = *settings};
  const PinfoldStatus status = read_words(words, &request, why);
  *settings = request.settings;
  return status;
}

static char *list_warnings(const Blended *blended) {
  char *text = NULL;
  size_t size;
  FILE *lines = open_memstream(&text, &size);
  if (!lines)
    return NULL;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    for (size_t i = 0; blended->layers[l] && i < blended->layers[l]->warning_count; i++)
      (void)fprintf(lines, "%s\n", blended->layers[l]->warnings[i]);
  (void)fclose(lines);
  return text;
}

static PinfoldStatus load(const Request *request, LoadedFilter *loaded, PinfoldError *why) {
  if (!blend_check(&request->blend, &request->ir, why))
    return PINFOLD_BAD_ARGUMENT;
  if (request->blend.strict && request->dry != 0)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "strict refuses the dry signal of dry");
  *loaded = (LoadedFilter){.dry = request->dry, .wet = request->wet};
  pinfold_live_mix(&request->blend.live, &loaded->dry, &loaded->wet);
  Blended blended;
  PinfoldStatus status = blend_load(&request->blend, &request->ir, false, &blended, why);
  if (!status)
    status = blend_filter(&blended, &request->ir, &loaded->filter, why);
  if (!status) {
    const PinfoldBankInfo *bank = blended.layers[0]->bank;
    loaded->has_directions = bank && bank->directions;
    loaded->warnings = list_warnings(&blended);
  }
  blend_clear(&blended);
  return status;
}

PinfoldStatus glue_load(const char *const *words, bool moves, LoadedFilter *loaded,
                        PinfoldError *why) {
  size_t count = 0;
  while (words[count])
    count++;
  const char **names = calloc(count + 1, sizeof *names);
  if (!names)
    return FAIL_NO_MEMORY(why);
  Request request = {.files = names, .stages = names + count / 2, .wet = 1.0F};
  request.ir =
      (PinfoldIrOptions){.files = names, .then = request.stages, .motion = &request.motion};
  request.motion.moves = moves;
  PinfoldStatus status = read_words(words, &request, why);
  if (!status)
    status = load(&request, loaded, why);
  free((void *)names);
  return status;
}
