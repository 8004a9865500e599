// SPDX-License-Identifier: ISC
#include "ir/configs/conf.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/common/text.h"
#include "ir/configs/conf_files.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const Load *load;
  Recipe *recipe;
  uint32_t line;
  bool declared; ///< By /convolver/new. mcfx does without, and the matrix then grows as needed.
  bool for_mcfx; ///< It holds what only mcfx takes, and that ignores the declared length.
  Folder folder;
  bool copies[PINFOLD_MAX_CHANNELS][PINFOLD_MAX_CHANNELS];
} Conf;

typedef struct {
  uint32_t input, output;
} Pair;

static void warn(const Conf *conf, const char *what) {
  report_warn(conf->load->report, "%s:%u: %s", conf->load->path, conf->line, what);
}

/// From 0. `count` is the matrix's inputs or outputs.
static uint32_t read_channel(const Conf *conf, Words *words, const char *what, uint32_t *count) {
  const uint32_t number =
      words_integer(words, what, 1, conf->declared ? *count : PINFOLD_MAX_CHANNELS);
  *count = MAX(*count, number);
  return number - 1;
}

static Pair read_pair(const Conf *conf, Words *words) {
  const uint32_t input = read_channel(conf, words, "input", &conf->recipe->inputs);
  return (Pair){input, read_channel(conf, words, "output", &conf->recipe->outputs)};
}

/// For the commands that mcfx has too. It ignores /convolver/new, so the matrix grows.
static void make_room(Conf *conf, uint32_t *count, uint32_t needed) {
  if (conf->declared && needed > *count) {
    conf->for_mcfx = true;
    warn(conf,
         "the path lies outside the matrix that /convolver/new gives, which grows, as in mcfx");
  }
  *count = MAX(*count, needed);
}

static uint32_t read_any_channel(Conf *conf, Words *words, const char *what, uint32_t *count) {
  const uint32_t number = words_integer(words, what, 1, PINFOLD_MAX_CHANNELS);
  make_room(conf, count, number);
  return number - 1;
}

static uint32_t read_frames(Words *words, const char *what) {
  return words_integer(words, what, 0, INT32_MAX);
}

static void add(Conf *conf, Words *words, Pair pair, Term term) {
  term.line = conf->line;
  if (words->status)
    return;
  if (conf->copies[pair.input][pair.output])
    warn(conf, "the path is a copy, so this impulse is ignored");
  else
    words->status = recipe_add(conf->recipe, pair.input, pair.output, &term, words->why);
}

static void convolver_new(Conf *conf, Words *words) {
  Recipe *recipe = conf->recipe;
  if (conf->declared || recipe->sum_count) {
    words->status =
        FAIL(words->why, PINFOLD_BAD_FILE, "/convolver/new must come once, and before any impulse");
    return;
  }
  recipe->inputs = words_integer(words, "number of inputs", 1, PINFOLD_MAX_CHANNELS);
  recipe->outputs = words_integer(words, "number of outputs", 1, PINFOLD_MAX_CHANNELS);
  if (words_remain(words))
    read_frames(words, "partition"); // The planner chooses partitions, and needs no density.
  if (words_remain(words))
    recipe->longest = read_frames(words, "length");
  conf->declared = true;
}

static const char *read_text(const Conf *conf, Words *words, const char *what) {
  Path text;
  words_string(words, what, &text);
  return text.text[0] ? report_text(conf->load->report, "%s", text.text) : NULL;
}

static void jack_client(Conf *conf, Words *words) {
  conf->load->report->ir.jack_client = read_text(conf, words, "name");
}

static void jack_server(Conf *conf, Words *words) {
  conf->load->report->ir.jack_server = read_text(conf, words, "name");
}

static void name_port(const Conf *conf, Words *words, PinfoldIrPort *port) {
  port->name = read_text(conf, words, "port name");
  port->connection = words_remain(words) ? read_text(conf, words, "connection") : NULL;
}

static void input_name(Conf *conf, Words *words) {
  const uint32_t input = read_channel(conf, words, "input", &conf->recipe->inputs);
  name_port(conf, words, &conf->load->report->input_ports[input]);
}

static void output_name(Conf *conf, Words *words) {
  const uint32_t output = read_channel(conf, words, "output", &conf->recipe->outputs);
  name_port(conf, words, &conf->load->report->output_ports[output]);
}

static void change_folder(Conf *conf, Words *words) {
  conf->folder.line = conf->line;
  conf->folder.spellings.count = 0;
  if (words_remain(words))
    words_name(words, &conf->folder.spellings);
}

/// Reads the gain, delay, offset and length that both commands for files have.
static Term read_excerpt(Conf *conf, Words *words) {
  Term term = {.gain = words_gain(words)};
  term.delay = read_frames(words, "delay");
  term.offset = read_frames(words, "offset");
  const bool negative = words_take_minus(words); // To mcfx, that too means all.
  const uint32_t length = read_frames(words, "length");
  conf->for_mcfx |= negative;
  term.length = negative ? 0 : length;
  term.keeps_length = term.length != 0;
  return term;
}

static const Clip *read_clip(const Conf *conf, Words *words) {
  Spellings file;
  Clip *clip = NULL;
  words_name(words, &file);
  if (!words->status)
    words->status = conf_open(conf->load, &conf->folder, &file, conf->line, &clip, words->why);
  return words->status ? NULL : clip;
}

/// Holds an excerpt against a response of `frames`.
static void check_excerpt(const Conf *conf, Words *words, Term *term, uint64_t frames) {
  if (term->offset >= frames)
    words->status =
        FAIL(words->why, PINFOLD_BAD_FILE, "the offset is %llu, but %s has only %llu frames",
             (unsigned long long)term->offset, term->clip->path, (unsigned long long)frames);
  else if (!term->length)
    term->length = frames - term->offset;
  else if (term->offset + term->length > frames)
    warn(conf, "the length reaches past the end of the file, so zeros follow");
  term->end = frames;
}

static void impulse_read(Conf *conf, Words *words) {
  Pair pair = {.input = read_any_channel(conf, words, "input", &conf->recipe->inputs)};
  pair.output = read_any_channel(conf, words, "output", &conf->recipe->outputs);
  Term term = read_excerpt(conf, words);
  term.channel = words_integer(words, "channel", 1, INT32_MAX) - 1;
  term.clip = read_clip(conf, words);
  if (!term.clip)
    return;
  if (term.channel >= term.clip->channels)
    words->status = FAIL(words->why, PINFOLD_BAD_FILE, "the channel is %u, but %s has only %u",
                         term.channel + 1, term.clip->path, term.clip->channels);
  else
    check_excerpt(conf, words, &term, term.clip->frames);
  add(conf, words, pair, term);
}

static void impulse_packed_matrix(Conf *conf, Words *words) {
  Recipe *recipe = conf->recipe;
  conf->for_mcfx = true;
  const uint32_t inputs = read_any_channel(conf, words, "number of inputs", &recipe->inputs) + 1;
  Term term = read_excerpt(conf, words);
  term.clip = read_clip(conf, words);
  if (!term.clip)
    return;
  const uint32_t outputs = term.clip->channels;
  const uint32_t most = PINFOLD_MAX_CHANNELS;
  const uint64_t frames = term.clip->frames / inputs;
  if (outputs > most)
    words->status = FAIL(words->why, PINFOLD_BAD_LAYOUT, "%s has %u channels, for only %u outputs",
                         term.clip->path, outputs, most);
  else if (term.clip->frames % inputs)
    words->status =
        FAIL(words->why, PINFOLD_BAD_LAYOUT, "%s has %llu frames, which %u inputs do not divide",
             term.clip->path, (unsigned long long)term.clip->frames, inputs);
  else
    check_excerpt(conf, words, &term, frames);
  make_room(conf, &recipe->outputs, MIN(outputs, most));
  for (uint32_t input = 0; !words->status && input < inputs; input++) {
    for (term.channel = 0; term.channel < outputs; term.channel++)
      add(conf, words, (Pair){input, term.channel}, term);
    term.offset += frames;
    term.end += frames;
  }
}

static void impulse_dirac(Conf *conf, Words *words) {
  const Pair pair = read_pair(conf, words);
  Term term = {.kind = TERM_DIRAC, .gain = words_gain(words), .length = 1};
  term.delay = read_frames(words, "delay");
  add(conf, words, pair, term);
}

static void impulse_hilbert(Conf *conf, Words *words) {
  const Pair pair = read_pair(conf, words);
  Term term = {.kind = TERM_HILBERT, .gain = words_gain(words)};
  const uint32_t centre = read_frames(words, "delay");
  term.length = words_integer(words, "length", 64, 65536);
  term.half = (uint32_t)term.length / 2;
  if (!words->status && centre < term.half) {
    warn(conf, "the delay is less than half the length, so this Hilbert transformer is left out");
    return;
  }
  term.delay = centre - term.half;
  add(conf, words, pair, term);
}

static void impulse_copy(Conf *conf, Words *words) {
  const Pair to = read_pair(conf, words);
  const Pair from = read_pair(conf, words);
  if (!words->status && to.input == from.input && to.output == from.output)
    words->status = FAIL(words->why, PINFOLD_BAD_FILE, "a path cannot be a copy of itself");
  if (words->status)
    return;
  const uint32_t sum = conf->recipe->paths[from.input][from.output];
  if (!sum) {
    warn(conf, "the path to copy is still empty, so nothing is copied");
    return;
  }
  if (conf->recipe->paths[to.input][to.output])
    warn(conf, "the copy replaces what the path had");
  conf->recipe->paths[to.input][to.output] = sum;
  conf->copies[to.input][to.output] = true;
}

static const struct {
  const char *usage;
  void (*run)(Conf *conf, Words *words);
} commands[] = {
    {"/impulse/read INPUT OUTPUT GAIN DELAY OFFSET LENGTH CHANNEL FILE", impulse_read},
    {"/impulse/dirac INPUT OUTPUT GAIN DELAY", impulse_dirac},
    {"/impulse/hilbert INPUT OUTPUT GAIN DELAY LENGTH", impulse_hilbert},
    {"/impulse/copy INPUT OUTPUT FROM_INPUT FROM_OUTPUT", impulse_copy},
    {"/impulse/packedmatrix INPUTS GAIN DELAY OFFSET LENGTH FILE", impulse_packed_matrix},
    {"/convolver/new INPUTS OUTPUTS [PARTITION LENGTH DENSITY]", convolver_new},
    {"/input/name INPUT PORT [SOURCE]", input_name},
    {"/output/name OUTPUT PORT [DESTINATION]", output_name},
    {"/jack/client NAME", jack_client},
    {"/jack/server NAME", jack_server},
    {"/cd FOLDER", change_folder},
};

static PinfoldStatus run_line(Conf *conf, const char *line, PinfoldError *why) {
  if (!line[0] || line[0] == '#')
    return PINFOLD_OK;
  const size_t length = strcspn(line, BLANKS);
  for (size_t c = 0; c < COUNT_OF(commands); c++) {
    if (strncmp(commands[c].usage, line, length) == 0 && commands[c].usage[length] == ' ') {
      Words words = {line + length, commands[c].usage, PINFOLD_OK, why};
      commands[c].run(conf, &words);
      return words.status;
    }
  }
  return FAIL(why, PINFOLD_BAD_FILE, "'%.*s' is no jconvolver command%s", (int)MIN(length, 60),
              line, line[0] == '/' ? "" : "; a comment starts with #");
}

PinfoldStatus conf_read(const Load *load, char *text, PinfoldError *why) {
  Conf *conf = calloc(1, sizeof *conf);
  if (!conf)
    return FAIL_NO_MEMORY(why);
  conf->load = load;
  conf->recipe = load->recipe;
  PinfoldError cause;
  PinfoldStatus status = PINFOLD_OK;
  for (const char *line; !status && (line = text_next_line(&text));) {
    conf->line++;
    status = run_line(conf, line, &cause);
  }
  if (status)
    error_format(why, "%s:%u: %s", load->path, conf->line, cause.message);
  else if (!load->recipe->sum_count)
    status = FAIL(why, PINFOLD_BAD_FILE, "%s: the configuration has no impulse", load->path);
  if (conf->for_mcfx)
    load->recipe->longest = 0;
  free(conf);
  return status;
}
