// SPDX-License-Identifier: ISC
#include "ir/configs/apo.h"

#include "base/numbers.h"
#include "ir/common/text.h"
#include "ir/configs/apo_channels.h"
#include "ir/configs/apo_expression.h"
#include "ir/configs/apo_filters.h"
#include "ir/configs/circuit_files.h"

#include <stdio.h>
#include <stdlib.h>

#define NO_BREAK_SPACE "\xc2\xa0"

enum { MAX_DEPTH = 16, MAX_INCLUDES = 1024, MAX_BYTES = 64 << 20, MAX_COMMANDS = 16384 };
enum { MAX_GRAPHICS = 256 }; ///< Each takes milliseconds to design.

/// In the order of COMMANDS. The first six change the audio.
typedef enum {
  FILTER,
  PREAMP,
  DELAY,
  GRAPHIC_EQ,
  CONVOLUTION,
  COPY,
  CHANNEL,
  INCLUDE,
  EVAL,
  STAGE,
  DEVICE,
  IF,
  ELSE_IF,
  ELSE,
  END_IF,
  NOT_FIXED,
} Command;

#define COMMANDS                                                                                   \
  "Filter Preamp Delay GraphicEQ Convolution Copy Channel Include Eval Stage Device If ElseIf "    \
  "Else EndIf VSTPlugin LoudnessCorrection Compressor Limiter"

/// A file that is being read, and what lasts only to its end.
typedef struct {
  Path path;
  Path folder; ///< From the first file to this one, as the text spells it.
  struct stat status;
  char *text, *rest;
  uint32_t line;
  ApoSelection selection;
  bool in_stage;
  Key device;           ///< Of the last Device line; zeros for all.
  uint32_t open_ifs;    ///< Whose branch is being run.
  uint32_t skipped_ifs; ///< Whose branch is not, with those inside it.
  bool branch_was_run;  ///< Of the outermost of those.
} File;

typedef struct {
  Circuit *circuit;
  ApoChannels channels;
  Variables variables;
  const char *stage;
  File files[MAX_DEPTH];
  size_t depth, includes, bytes, commands, graphics;
  Key device; ///< The one that has been filtered.
} Apo;

/// The command before the colon, which `*colon` then points to; else -1. Any label may follow
/// "Filter".
static int command_of(const char *line, const char **colon) {
  char word[24] = {0};
  size_t length = 0;
  for (; length < sizeof word - 1 && is_letter(line[length]); length++)
    word[length] = line[length];
  const int command = text_word_index(COMMANDS, word, true);
  *colon = line + length + strspn(line + length, command == FILTER ? BLANKS "0123456789" : BLANKS);
  if (command >= 0 && **colon == ':')
    return MIN(command, NOT_FIXED);
  *colon = line + strcspn(line, ":\n");
  if (!ascii_starts(line, "Filter") || **colon != ':')
    return -1;
  const char *value = *colon + 1 + strspn(*colon + 1, BLANKS NO_BREAK_SPACE);
  return ascii_starts(value, "ON") || ascii_starts(value, "OFF") ? FILTER : -1;
}

/// A list of taps may have "Channel: 1" or "Filter: low pass" in its title.
bool apo_recognise(const char *text) {
  bool has_command = false, has_numbers = false;
  for (const char *line = text, *colon; line; line = text_line_after(line)) {
    line += strspn(line, BLANKS);
    if (apo_is_table_row(line))
      return true;
    const size_t digits = strspn(line, BLANKS "0123456789+-.,;eE\"");
    has_numbers |= digits && strchr("\n/#", line[digits]) && strcspn(line, "0123456789") < digits;
    const int command = is_letter(*line) ? command_of(line, &colon) : -1;
    has_command |= command >= 0 && command != DEVICE && command != STAGE;
    if (command == FILTER && ascii_starts(colon + 1 + strspn(colon + 1, BLANKS), "ON "))
      return true;
  }
  return has_command && !has_numbers;
}

static char *unquoted(char *text) {
  const size_t length = strlen(text);
  if (length < 2 || text[0] != '"' || text[length - 1] != '"')
    return text;
  text[length - 1] = '\0';
  return text + 1;
}

static void include(Apo *apo, const File *file, char *spelling) {
  Circuit *circuit = apo->circuit;
  if (apo->depth == MAX_DEPTH || ++apo->includes > MAX_INCLUDES) {
    circuit_fail(circuit, "includes go more than %d deep, or are more than %d", MAX_DEPTH,
                 MAX_INCLUDES);
    return;
  }
  File *next = &apo->files[apo->depth];
  *next = (File){.selection = file->selection, .in_stage = file->in_stage, .device = file->device};
  Path name;
  if (!circuit_find(circuit, file->folder.text, spelling, &name, &next->path))
    return;
  report_file(circuit->load->report, name.text, next->path.text);
  for (char *c = spelling; (c = strchr(c, '\\'));)
    *c = '/';
  path_join(&name, file->folder.text, spelling);
  path_folder(&next->folder, name.text);
  PinfoldError cause;
  if (stat(next->path.text, &next->status) != 0)
    circuit_adopt(circuit, file_fail(next->path.text, &cause), &cause);
  for (const File *open = apo->files; open < next; open++)
    if (open->status.st_dev == next->status.st_dev && open->status.st_ino == next->status.st_ino)
      circuit_fail(circuit, "the includes loop: %s is being read already", next->path.text);
  if ((apo->bytes += (size_t)next->status.st_size) > MAX_BYTES)
    circuit_fail(circuit, "the includes have more than %d MiB", MAX_BYTES >> 20);
  if (circuit_ok(circuit))
    circuit_adopt(circuit, file_read_text(next->path.text, &next->text, &cause), &cause);
  next->rest = next->text;
  apo->depth += next->text != NULL;
}

/// The file's channels are dealt in turn to those that are selected.
static void convolve(Apo *apo, File *file, const char *spelling) {
  ApoSelection *selection = &file->selection;
  const Clip *clip =
      selection->count ? circuit_open(apo->circuit, file->folder.text, spelling, NULL) : NULL;
  for (size_t s = 0; clip && s < selection->count; s++) {
    const Term term = term_of_channel(clip, (uint32_t)s % clip->channels);
    circuit_convolve(apo->circuit, ONLY(selection->signals[s]), &term);
  }
}

static void set_stage(Apo *apo, File *file, char *text) {
  bool plays = false;
  file->in_stage = false;
  for (const char *word; (word = strtok_r(NULL, BLANKS, &text));) {
    const int stage = text_word_index("pre-mix post-mix capture", word, true);
    if (stage < 0)
      circuit_fail(apo->circuit, "'%.60s' is no stage", word);
    file->in_stage |= ascii_equal(word, apo->stage);
    plays |= stage < 2;
  }
  if (!plays)
    circuit_warn(apo->circuit, "what follows is only for capture, and is left out");
}

/// To run the filters of two devices in series would suit neither.
static void check_device(Apo *apo, const File *file) {
  static const Key all;
  if (key_compare(&file->device, &all) == 0)
    return;
  if (key_compare(&apo->device, &all) != 0 && key_compare(&apo->device, &file->device) != 0)
    circuit_fail(apo->circuit, "this is for another Device than the filters before it: keep those "
                               "of one device in a file");
  apo->device = file->device;
}

static void run_branch(Apo *apo, File *file, Command command, const char *text) {
  Circuit *circuit = apo->circuit;
  if (command != IF && !file->open_ifs && !file->skipped_ifs) {
    circuit_fail(circuit, "there is no If before this");
  } else if (command == END_IF) {
    --*(file->skipped_ifs ? &file->skipped_ifs : &file->open_ifs);
  } else if (command == IF && file->skipped_ifs) {
    file->skipped_ifs++;
  } else if (command != IF && !file->skipped_ifs) {
    file->open_ifs--;
    file->skipped_ifs = 1;
    file->branch_was_run = true;
  } else if (command == IF || (file->skipped_ifs == 1 && !file->branch_was_run)) {
    const bool holds = command == ELSE || expression_value(circuit, &apo->variables, text) != 0;
    file->open_ifs += holds;
    file->skipped_ifs = !holds;
    file->branch_was_run = false;
  }
}

static void run_command(Apo *apo, File *file, Command command, char *text) {
  static void (*const filters[])(Circuit *, Selected, char *) = {apo_filter, apo_preamp, apo_delay,
                                                                 apo_graphic};
  if (command == EVAL)
    expression_value(apo->circuit, &apo->variables, text);
  else if (command == INCLUDE)
    include(apo, file, unquoted(text));
  else if (command == STAGE)
    set_stage(apo, file, text);
  if (!file->in_stage || command > CHANNEL)
    return;
  if (command != CHANNEL)
    check_device(apo, file);
  if (command == CHANNEL)
    apo_channels_select(&apo->channels, text, &file->selection);
  else if (command == COPY)
    apo_channels_copy(&apo->channels, text);
  else if (command == CONVOLUTION)
    convolve(apo, file, unquoted(text));
  else
    filters[command](apo->circuit, (Selected){file->selection.signals, file->selection.count},
                     text);
}

/// Equalizer APO passes over all else, which is how titles and REW's header get by.
static void note_other_line(const Apo *apo, char *line) {
  const size_t length = strcspn(line, BLANKS ":");
  const char *next = line + length + strspn(line + length, BLANKS);
  const bool has_colon = *next == ':',
             has_value = *next == '-' || is_digit(*next) || ascii_starts(next, "ON ");
  const bool has_filter = *line != '#' && strstr(line, " Fc ");
  line[length] = '\0';
  if (has_value && text_word_index("Filter Preamp Delay GraphicEQ", line, true) >= 0)
    circuit_fail(apo->circuit, "the colon after %s is missing", line);
  else if ((has_filter || (has_colon && is_letter(*line))) &&
           text_word_index("Notes Dated Equaliser Equalizer http https", line, true) < 0)
    circuit_warn(apo->circuit, "'%.60s' is no command of Equalizer APO, and does nothing", line);
}

static void run_line(Apo *apo, File *file, char *line) {
  Circuit *circuit = apo->circuit;
  const char *colon;
  const int command = command_of(line, &colon);
  const bool runs = !file->skipped_ifs && file->in_stage;
  if (command < 0) {
    if (runs && apo_is_table_row(line))
      apo_table_row(circuit, (Selected){file->selection.signals, file->selection.count}, line);
    else if (runs)
      note_other_line(apo, line);
    return;
  }
  if (++apo->commands > MAX_COMMANDS)
    circuit_fail(circuit, "more than %d commands", MAX_COMMANDS);
  if (command == GRAPHIC_EQ && runs && ++apo->graphics > MAX_GRAPHICS)
    circuit_fail(circuit, "more than %d lines of GraphicEQ", MAX_GRAPHICS);
  char *text = line + (colon - line) + 1;
  if (command != CONVOLUTION && command != INCLUDE) {
    text[strcspn(text, "#")] = '\0';
    for (char *c = text; (c = strstr(c, NO_BREAK_SPACE));) // As copied from a web page.
      c[0] = c[1] = ' ';
  }
  text += strspn(text, BLANKS);
  if (command == NOT_FIXED && runs) {
    circuit_fail(circuit,
                 "%.*s cannot be a fixed filter: take the line out if you can do without it",
                 (int)(colon - line), line);
  } else if (command == DEVICE) {
    file->device = (Key){0};
    if (!ascii_equal(text, "all"))
      key_add(&file->device, text, strlen(text));
  } else if (command >= IF && command <= END_IF) {
    run_branch(apo, file, (Command)command, text);
  } else if (!file->skipped_ifs && command != NOT_FIXED) {
    char *filled = expression_fill_in(circuit, &apo->variables, text);
    if (filled)
      run_command(apo, file, (Command)command, filled);
    free(filled);
  }
}

/// With no recursion, since each file has large paths.
static void run_stage(Apo *apo, const char *stage, const char *text, const ApoSelection *all) {
  Circuit *circuit = apo->circuit;
  const char *first_path = circuit->path;
  File *first = &apo->files[0];
  *first = (File){.selection = *all, .in_stage = strcmp(stage, "post-mix") == 0};
  path_format(&first->path, "%s", first_path);
  (void)stat(first_path, &first->status);
  first->text = first->rest = circuit_allocate(circuit, strlen(text) + 1, 1);
  if (!first->text)
    return;
  memcpy(first->text, text, strlen(text) + 1);
  apo->stage = stage;
  apo->variables.count = apo->includes = apo->bytes = apo->commands = 0;
  for (apo->depth = 1; apo->depth;) {
    File *file = &apo->files[apo->depth - 1];
    char *line = circuit_ok(circuit) ? text_next_line(&file->rest) : NULL;
    circuit->path = file->path.text;
    circuit->line = line ? ++file->line : 0;
    if (line) {
      run_line(apo, file, line);
      continue;
    }
    if (file->open_ifs || file->skipped_ifs)
      circuit_fail(circuit, "an EndIf is missing");
    free(file->text);
    if (--apo->depth == 1 && circuit->status)
      error_format(circuit->why, "%s:%u: %s", first_path, first->line, circuit->why->message);
  }
  circuit->path = first_path;
}

void apo_read(Circuit *circuit, const char *text) {
  Apo *apo = circuit_allocate(circuit, 1, sizeof *apo);
  if (!apo)
    return;
  apo->circuit = circuit;
  ApoSelection all;
  apo_channels_open(&apo->channels, circuit, &all);
  run_stage(apo, "pre-mix", text, &all);
  run_stage(apo, "post-mix", text, &all);
  apo_channels_finish(&apo->channels);
  free(apo);
}
