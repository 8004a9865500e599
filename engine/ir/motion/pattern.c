// SPDX-License-Identifier: ISC
#include "ir/motion/pattern.h"

#include "base/numbers.h"
#include "ir/common/list.h"
#include "ir/common/text.h"
#include "ir/layouts/routing.h"
#include "ir/motion/ring.h"
#include "ir/motion/set_files.h"

#include <glob.h>
#include <stdio.h>

static const char yaw_token[] = "$yaw$", set_token[] = "$set$";

/// What stands for the token in the name of a file.
typedef struct {
  double value;
  char text[24];
} Number;

typedef struct {
  const Load *load;
  const char *token;
  Number *numbers; ///< In rising order.
  size_t count;
  uint32_t first_set; ///< The number in the name of the first set: 0 or 1.
  Recipe *recipe;     ///< Of the set that was read last.
  const Number *held;
} Pattern;

/// The first name that holds the token and is no file as it stands; else NULL.
static const char *name_with(const PinfoldIrOptions *options, const char *token) {
  for (size_t i = 0; i < options->file_count; i++)
    if (strstr(options->files[i], token) && !path_is_file(options->files[i]))
      return options->files[i];
  return NULL;
}

bool pattern_is_named(const PinfoldIrOptions *options) {
  return name_with(options, yaw_token) || name_with(options, set_token);
}

static void fill_in(Path *path, const char *name, const char *token, const char *text) {
  path_format(path, "%s", name);
  for (const char *at; (at = strstr(path->text, token));)
    path_format(path, "%.*s%s%s", (int)(at - path->text), path->text, text, at + strlen(token));
}

/// Whether `file` is `name` with a number for the token.
static bool match(const char *name, const char *token, const char *file, Number *number) {
  const size_t before = (size_t)(strstr(name, token) - name);
  if (strncmp(name, file, before) != 0)
    return false;
  const char *start = file + before;
  const size_t most = strspn(start, token == yaw_token ? "+-.0123456789" : "0123456789");
  for (size_t length = 1; length <= MIN(most, sizeof number->text - 1); length++) {
    (void)snprintf(number->text, sizeof number->text, "%.*s", (int)length, start);
    Path filled;
    fill_in(&filled, name, token, number->text);
    if (strcmp(filled.text, file) == 0)
      return quantity_parse(number->text, "", &number->value);
  }
  return false;
}

/// False for want of memory.
static bool note_file(Pattern *pattern, const char *name, const char *file) {
  Number number;
  if (!match(name, pattern->token, file, &number))
    return true;
  Number *numbers = list_grow(pattern->numbers, pattern->count, sizeof *numbers);
  if (!numbers)
    return false;
  pattern->numbers = numbers;
  numbers[pattern->count++] = number;
  return true;
}

static int compare_numbers(const void *a, const void *b) {
  const double first = ((const Number *)a)->value, second = ((const Number *)b)->value;
  return (first > second) - (first < second);
}

static PinfoldStatus find_numbers(Pattern *pattern, const char *name, PinfoldError *why) {
  const PinfoldIrOptions *options = pattern->load->options;
  Path escaped = {""}, wild;
  for (size_t from = 0, to = 0; name[from] && to + 2 < sizeof escaped.text; from++) {
    if (strchr("*?[\\", name[from]))
      escaped.text[to++] = '\\';
    escaped.text[to++] = name[from];
  }
  fill_in(&wild, escaped.text, pattern->token, "*");
  glob_t found = {0};
  bool noted = glob(wild.text, GLOB_NOSORT, NULL, &found) != GLOB_NOSPACE;
  for (size_t i = 0; noted && i < found.gl_pathc; i++)
    noted = note_file(pattern, name, found.gl_pathv[i]);
  globfree(&found);
  for (size_t i = 0; noted && i < options->moved_count; i++) {
    const char *moved = options->moved[i].name;
    if (moved && !path_is_file(moved) && file_moved_to(options, moved))
      noted = note_file(pattern, name, moved);
  }
  if (!noted)
    return FAIL_NO_MEMORY(why);
  if (!pattern->count)
    return FAIL(why, PINFOLD_IO_ERROR, "%s: no file has this name with a number for %s", name,
                pattern->token);
  qsort(pattern->numbers, pattern->count, sizeof(Number), compare_numbers);
  for (const Number *n = pattern->numbers + 1; n < pattern->numbers + pattern->count; n++)
    if (n[-1].value == n->value && strcmp(n[-1].text, n->text) != 0)
      return FAIL(why, PINFOLD_BAD_FILE, "%s: two files have the same number, as %s and as %s",
                  name, n[-1].text, n->text);
  return PINFOLD_OK;
}

static PinfoldStatus lay_out(Pattern *pattern, const Number *number, Clip **clips,
                             PinfoldError *why) {
  Load load = *pattern->load;
  load.recipe = pattern->recipe;
  load.recipe->clips.memory = pattern->load->recipe->clips.memory;
  for (size_t i = 0; i < load.options->file_count; i++) {
    Path name;
    fill_in(&name, load.options->files[i], pattern->token, number->text);
    const PinfoldStatus status =
        set_file_open(&load, &load.recipe->clips, name.text, &clips[i], why);
    if (status)
      return status;
  }
  const PinfoldStatus status = routing_read(&load, clips, load.options->file_count, why);
  return status ? status : clip_cache_load(&load.recipe->clips, why);
}

static PinfoldStatus hold_set(Pattern *pattern, const Number *number, PinfoldError *why) {
  if (pattern->held == number)
    return PINFOLD_OK;
  recipe_free(pattern->recipe);
  pattern->recipe = recipe_new();
  Clip **clips = calloc(pattern->load->options->file_count, sizeof(Clip *));
  pattern->held = NULL;
  if (!pattern->recipe || !clips) {
    free(clips);
    return FAIL_NO_MEMORY(why);
  }
  const PinfoldStatus status = lay_out(pattern, number, clips, why);
  free(clips);
  pattern->held = status ? NULL : number;
  return status;
}

/// A layout gives each path one term, or none.
static const Term *term_of(const Recipe *recipe, uint32_t input, uint32_t output) {
  const uint32_t sum = recipe->paths[input][output];
  return sum ? recipe->sums[sum - 1].terms : NULL;
}

static PinfoldStatus copy_paths(const Pattern *pattern, const Bank *bank, uint32_t emitter,
                                Responses *responses, PinfoldError *why) {
  Recipe *recipe = pattern->recipe;
  const Clip *first = recipe->clips.clips[0];
  uint64_t frames = 1;
  for (uint32_t r = 0; r < bank->receivers; r++) {
    const Term *term = term_of(recipe, emitter, r);
    frames = MAX(frames, term ? term->length : 0);
    if (term && term->clip->rate != first->rate)
      return FAIL(why, PINFOLD_BAD_FILE, "%s: has another sample rate than %s of the same set",
                  term->clip->path, first->path);
  }
  PinfoldStatus status = responses_allocate(responses, bank, first->path, frames, why);
  responses->rate = first->rate;
  for (uint32_t r = 0; !status && r < bank->receivers; r++) {
    const Term *term = term_of(recipe, emitter, r);
    responses->lengths[r] = term ? (uint32_t)term->length : 0;
    const float *samples;
    if (term)
      status = clip_cache_samples(&recipe->clips, term->clip, term->channel, term->offset,
                                  term->length, &samples, why);
    if (term && !status)
      memcpy(responses->samples + r * frames, samples, term->length * sizeof *samples);
  }
  return status;
}

static PinfoldStatus read_set(Bank *bank, uint32_t set, uint32_t emitter, Responses *responses,
                              PinfoldError *why) {
  Pattern *pattern = bank->context;
  const Number key = {.value = set + pattern->first_set};
  const Number *number =
      pattern->token == yaw_token
          ? &pattern->numbers[set]
          : bsearch(&key, pattern->numbers, pattern->count, sizeof key, compare_numbers);
  if (!number)
    return FAIL(why, PINFOLD_IO_ERROR, "%s: no file has the number %.0f; the lowest is %s",
                pattern->load->path, key.value, pattern->numbers->text);
  const PinfoldStatus status = hold_set(pattern, number, why);
  if (status)
    return status;
  const Recipe *recipe = pattern->recipe;
  if (recipe->inputs != bank->emitters || recipe->outputs != bank->receivers)
    return FAIL(why, PINFOLD_BAD_LAYOUT,
                "%s: takes %u inputs to %u outputs, but the first set takes %u to %u",
                recipe->clips.clips[0]->path, recipe->inputs, recipe->outputs, bank->emitters,
                bank->receivers);
  return copy_paths(pattern, bank, emitter, responses, why);
}

static void release(void *context) {
  Pattern *pattern = context;
  recipe_free(pattern->recipe);
  free(pattern->numbers);
  free(pattern);
}

PinfoldStatus pattern_open(const Load *load, Bank *bank, PinfoldError *why) {
  Pattern *pattern = calloc(1, sizeof *pattern);
  *bank = (Bank){.read = read_set, .release = release, .context = pattern};
  if (!pattern)
    return FAIL_NO_MEMORY(why);
  if (ring_is_named(load->options))
    return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: the %s layout holds all its sets in one file",
                load->path, pinfold_layout_name(load->options->layout));
  const bool by_yaw = name_with(load->options, yaw_token);
  if (by_yaw && name_with(load->options, set_token))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "%s: names take %s or %s, not both", load->path,
                yaw_token, set_token);
  *pattern = (Pattern){load, .token = by_yaw ? yaw_token : set_token};
  Path name;
  file_expand_name(&name, name_with(load->options, pattern->token), load->options);
  if (!name.text[0])
    return FAIL(why, PINFOLD_IO_ERROR, "%s: the name is too long", load->path);
  PinfoldStatus status = find_numbers(pattern, name.text, why);
  if (!status)
    status = hold_set(pattern, pattern->numbers, why);
  if (status)
    return status;
  pattern->first_set = pattern->numbers->value > 0;
  if (!by_yaw && !pattern->first_set)
    report_warn(load->report, "%s: sets count from 1, so set 1 is the file with the number 0",
                name.text);
  const double highest = fmin(pattern->numbers[pattern->count - 1].value, UINT32_MAX);
  const uint64_t sets = by_yaw ? pattern->count : (uint64_t)highest + 1 - pattern->first_set;
  const Recipe *recipe = pattern->recipe;
  status = bank_allocate(bank, load->path, sets, recipe->inputs, recipe->outputs, why);
  (void)snprintf(bank->convention, sizeof bank->convention, "files named by %s", pattern->token);
  (void)snprintf(bank->format, sizeof bank->format, "%s", recipe->clips.clips[0]->format);
  for (uint32_t set = 0; !status && by_yaw && set < sets; set++)
    bank->listeners[set].head = axes_of_pose(pattern->numbers[set].value, 0, 0);
  return status;
}
