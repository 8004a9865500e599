// SPDX-License-Identifier: ISC
// Settings that are absent have the values that BruteFIR writes into a new file of defaults.
#include "ir/configs/brutefir.h"

#include "base/numbers.h"
#include "ir/common/text.h"
#include "ir/configs/brutefir_words.h"
#include "ir/configs/circuit_files.h"
#include "ir/readers/coded.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_NAMED = 1024, SUBDELAY_STEPS = 100 };

typedef enum { INPUTS, OUTPUTS, COEFFS, FILTERS, KIND_COUNT } Kind;

static const char *const kind_names[] = {"input", "output", "coeff", "filter"};

/// A coefficient set, a filter, or one name of a device.
typedef struct {
  const Token *name, *settings;
  uint32_t channel; ///< Of the matrix.
  int32_t delay, subdelay;
  bool muted;
  bool is_equaliser; ///< A coeff that the 'eq' module fills.
  bool begun, done, fed;
  double equaliser_delay; ///< Of the signal.
  Signal signal;
} Named;

typedef struct {
  Circuit *circuit;
  const Token *settings;
  Named *named[KIND_COUNT];
  size_t counts[KIND_COUNT];
  uint32_t channels[2];
  bool has_subdelay[2];
  int32_t block, blocks; ///< `blocks` is 0 where the length is not given.
  int32_t subdelay_half;
} Brute;

bool brutefir_recognise(const char *text) {
  for (const char *line = text; line; line = text_line_after(line)) {
    line += strspn(line, BLANKS);
    const size_t length = strspn(line, "abcdefghijklmnopqrstuvwxyz_");
    const char *next = line + length + strspn(line + length, BLANKS);
    char word[16] = {0};
    memcpy(word, line, MIN(length, sizeof word - 1));
    if (*next == ':' && next[strcspn(next, ";\n")] == ';' &&
        text_word_index("filter_length float_bits from_inputs to_outputs", word, false) >= 0)
      return true;
    if ((*next == '"' || is_digit(*next)) && next[strcspn(next, "{\n")] == '{' &&
        text_word_index("coeff filter input output", word, false) >= 0)
      return true;
  }
  return false;
}

static Cursor find(const Brute *brute, const Token *settings, const char *field) {
  return statements_find(brute->circuit, settings, field);
}

static int32_t find_integer(const Brute *brute, const Token *settings, const char *field,
                            int32_t lowest, int32_t usual) {
  Cursor cursor = find(brute, settings, field);
  const int32_t value = cursor_integer(&cursor, lowest, INT32_MAX, usual);
  cursor_more(&cursor);
  return value;
}

/// A number is the place among its kind.
static Named *named_by(const Brute *brute, Kind kind, const Token *name) {
  for (size_t n = 0; n < brute->counts[kind]; n++)
    if (name->kind == TOKEN_NUMBER ? name->number == (double)n
                                   : strcmp(brute->named[kind][n].name->text, name->text) == 0)
      return &brute->named[kind][n];
  return NULL;
}

static Named *read_named(const Brute *brute, Kind kind, Cursor *cursor) {
  const Token *name = cursor_name(cursor);
  Named *named = name ? named_by(brute, kind, name) : NULL;
  if (name && !named)
    circuit_fail(brute->circuit, "there is no %s '%.60s'", kind_names[kind], name->text);
  return named;
}

static void declare(Brute *brute, Kind kind, const Token *block) {
  Cursor cursor = {brute->circuit, block + 1};
  do {
    const Token *name = cursor_name(&cursor);
    if (!name)
      return;
    if (name->kind == TOKEN_NUMBER && name->number != (double)brute->counts[kind])
      circuit_fail(brute->circuit, "this %s must have the number %zu", kind_names[kind],
                   brute->counts[kind]);
    else if (named_by(brute, kind, name))
      circuit_fail(brute->circuit, "there are two of %s '%.60s'", kind_names[kind], name->text);
    else if (brute->counts[kind] == MAX_NAMED)
      circuit_fail(brute->circuit, "more than %d of %s", MAX_NAMED, kind_names[kind]);
    else
      brute->named[kind][brute->counts[kind]++] =
          (Named){name, statement_inside(block), .subdelay = 0};
  } while (kind <= OUTPUTS && circuit_ok(brute->circuit) && cursor_take(&cursor, ','));
  if (!cursor_take(&cursor, '{'))
    circuit_fail(brute->circuit, "a { is missing");
}

/// The channels that a device uses become the matrix's next ones, in the device's order.
static uint32_t read_channels(Brute *brute, const Token *settings, size_t names, uint32_t *places) {
  Cursor cursor = find(brute, settings, "channels");
  const int32_t open =
      cursor_integer(&cursor, 1, PINFOLD_MAX_CHANNELS, (int32_t)MIN(names, PINFOLD_MAX_CHANNELS));
  int32_t chosen[PINFOLD_MAX_CHANNELS];
  uint32_t used = 0;
  for (bool more = cursor_take(&cursor, '/'); more && used < (uint32_t)open;
       more = cursor_more(&cursor))
    chosen[used++] = cursor_integer(&cursor, 0, open - 1, 0);
  cursor_more(&cursor);
  for (const bool all = !used; all && used < (uint32_t)open; used++)
    chosen[used] = (int32_t)used;
  for (uint32_t c = 0; c < used; c++) {
    places[c] = 0;
    for (uint32_t other = 0; other < used; other++) {
      places[c] += chosen[other] < chosen[c];
      if (other != c && chosen[other] == chosen[c])
        circuit_fail(brute->circuit, "channel %d is chosen twice", chosen[c]);
    }
  }
  return used;
}

static void read_device(Brute *brute, Kind kind, const Token *block) {
  Circuit *circuit = brute->circuit;
  const size_t first = brute->counts[kind];
  declare(brute, kind, block);
  if (!circuit_ok(circuit))
    return;
  const size_t names = brute->counts[kind] - first;
  const Token *settings = statement_inside(block);
  statements_allow(circuit, settings,
                   "device sample channels delay maxdelay individual_maxdelay subdelay mute "
                   "mapping dither merge",
                   "");
  uint32_t places[PINFOLD_MAX_CHANNELS] = {0};
  const uint32_t used = read_channels(brute, settings, names, places);
  Cursor mapping = find(brute, settings, "mapping"), delays = find(brute, settings, "delay");
  Cursor subdelays = find(brute, settings, "subdelay"), mutes = find(brute, settings, "mute");
  circuit->line = block->line;
  if (!mapping.at && names != used)
    circuit_fail(circuit, "the %s has %zu names, but %u channels", kind_names[kind], names, used);
  if (brute->channels[kind] + used > PINFOLD_MAX_CHANNELS)
    circuit_fail(circuit, "more than %u channels", PINFOLD_MAX_CHANNELS);
  const bool mapped = mapping.at != NULL;
  for (size_t n = 0; n < names && circuit_ok(circuit); n++) {
    Named *named = &brute->named[kind][first + n];
    if (mapped && !mapping.at)
      circuit_fail(circuit, "'mapping' must have a channel for each name");
    const int32_t physical =
        cursor_integer(&mapping, 0, (int32_t)used - 1, mapped ? 0 : (int32_t)n);
    named->channel = brute->channels[kind] + places[physical];
    named->delay = cursor_integer(&delays, 0, INT32_MAX, 0);
    const bool given = subdelays.at != NULL;
    named->subdelay = cursor_integer(&subdelays, INT32_MIN, SUBDELAY_STEPS - 1, 0);
    brute->has_subdelay[kind] |= given && named->subdelay > -SUBDELAY_STEPS;
    named->muted = cursor_flag(&mutes);
    cursor_more(&mapping);
    cursor_more(&delays);
    cursor_more(&subdelays);
    cursor_more(&mutes);
  }
  brute->channels[kind] += used;
}

static double kaiser(double x) {
  double sum = 1, term = 1;
  for (int k = 1; k < 40; k++)
    sum += term *= 81 * fmax(1 - x * x, 0) / (4.0 * k * k);
  return sum;
}

/// BruteFIR's own: a sinc, under the square of a Kaiser window whose beta is 9.
static void add_subdelay(const Brute *brute, Named *named) {
  Circuit *circuit = brute->circuit;
  const size_t count = 2 * (size_t)brute->subdelay_half + 1;
  const double centre = brute->subdelay_half + (double)named->subdelay / SUBDELAY_STEPS;
  double *taps = circuit_allocate(circuit, count, sizeof *taps);
  if (!taps)
    return;
  for (size_t i = 0; i < count; i++) {
    const double x = (double)i - centre, side = x < 0 ? centre : (double)count - 1 - centre;
    taps[i] = sin(M_PI * x) / (M_PI * x) * pow(kaiser(x / side) / kaiser(0), 2);
  }
  circuit_filter(circuit, ONLY(&named->signal),
                 formula_taps(circuit->formulas, taps, count, false));
  free(taps);
}

static void pass_device(const Brute *brute, Kind kind, Named *named) {
  Circuit *circuit = brute->circuit;
  circuit->line = named->name->line;
  const bool filtered = brute->has_subdelay[kind] && brute->subdelay_half > 0;
  const bool fractional = filtered && named->subdelay && named->subdelay > -SUBDELAY_STEPS;
  if (named->delay || filtered)
    circuit->bound_rate = circuit->own_rate;
  circuit_gain(circuit, ONLY(&named->signal), !named->muted);
  circuit_delay(circuit, ONLY(&named->signal),
                (double)named->delay + (filtered && !fractional ? brute->subdelay_half : 0));
  if (fractional)
    add_subdelay(brute, named);
}

/// An equaliser starts flat, with linear phase. Where all paths have its delay, none needs it.
static void apply_equaliser(const Brute *brute, const Named *coeff, Named *filter) {
  Circuit *circuit = brute->circuit;
  const int32_t own = find_integer(brute, coeff->settings, "blocks", INT32_MIN, -1);
  const double delay = (double)(own > 0 ? own : brute->blocks) * brute->block / 2;
  filter->equaliser_delay += delay;
  if (circuit->keeps_delays)
    circuit_delay(circuit, ONLY(&filter->signal), delay);
}

static void note_delay(const Brute *brute, Named *to, const Named *from) {
  if (to->fed && to->equaliser_delay != from->equaliser_delay) {
    brute->circuit->keeps_delays = true;
    brute->circuit->bound_rate = brute->circuit->own_rate;
  }
  to->equaliser_delay = from->equaliser_delay;
  to->fed = true;
}

static void feed(const Brute *brute, Named *to, const Named *from, double gain) {
  note_delay(brute, to, from);
  circuit_mix(brute->circuit, &to->signal, &from->signal, gain);
}

/// `blocks` is what the filter's delay leaves of the length.
static void apply_coeff(const Brute *brute, const Named *coeff, int32_t blocks, Signal *signal) {
  Circuit *circuit = brute->circuit;
  const Token *settings = coeff->settings;
  statements_allow(circuit, settings, "filename format attenuation blocks skip shared_mem", "");
  Cursor cursor = find(brute, settings, "attenuation");
  circuit_gain(circuit, ONLY(signal), pow(10, -cursor_number(&cursor, 0) / 20));
  cursor_more(&cursor);
  const int32_t own_blocks = find_integer(brute, settings, "blocks", INT32_MIN, -1);
  blocks = own_blocks > 0 && blocks ? MIN(own_blocks, blocks) : blocks;
  Coding coding = {.skipped_bytes = (uint64_t)find_integer(brute, settings, "skip", 0, 0)};
  cursor = find(brute, settings, "format");
  const char *format = cursor_string(&cursor, "text");
  circuit->line = coeff->name->line;
  cursor = find(brute, settings, "filename");
  const bool shared = cursor.at && cursor.at->kind == TOKEN_NUMBER;
  const char *name = shared ? "" : cursor_string(&cursor, "");
  if (strcmp(name, "dirac pulse") == 0)
    return;
  if (shared || ascii_equal(format, "processed"))
    circuit_fail(circuit, "the coeff '%.60s' holds BruteFIR's own spectra: name the taps instead",
                 coeff->name->text);
  if (!coding_parse(format, &coding))
    circuit_fail(circuit, "'%.60s' is no format of samples", format);
  const Clip *clip = circuit_open(circuit, "", name, &coding);
  if (!clip)
    return;
  Term term = term_of_channel(clip, 0);
  const uint64_t most = (uint64_t)blocks * (uint64_t)brute->block;
  if (most && term.length > most) {
    term.length = most;
    circuit_warn(circuit, "only the first %llu taps of %s are used, as in BruteFIR",
                 (unsigned long long)most, clip->path);
  }
  circuit_convolve(circuit, ONLY(signal), &term);
}

/// Reads what may follow a name: /attenuation, or /attenuation/factor, or //factor.
static double read_gain(Cursor *cursor) {
  if (!cursor_take(cursor, '/'))
    return 1;
  if (cursor_take(cursor, '/'))
    return cursor_number(cursor, 1);
  const double gain = pow(10, -cursor_number(cursor, 0) / 20);
  return cursor_take(cursor, '/') ? gain * cursor_number(cursor, 1) : gain;
}

/// The two lists of a filter that have an older name too.
static Cursor find_channels(const Brute *brute, const Named *filter, Kind kind) {
  const Cursor cursor =
      find(brute, filter->settings, kind == INPUTS ? "from_inputs" : "to_outputs");
  return cursor.at ? cursor : find(brute, filter->settings, kind == INPUTS ? "inputs" : "outputs");
}

/// A link between filters is written at both its ends.
static void check_link(const Brute *brute, const Named *filter, const Named *other,
                       const char *others_field) {
  const uint32_t line = brute->circuit->line;
  bool linked = false;
  for (Cursor cursor = find(brute, other->settings, others_field); cursor.at;
       cursor_more(&cursor)) {
    linked |= read_named(brute, FILTERS, &cursor) == filter;
    read_gain(&cursor);
  }
  brute->circuit->line = line;
  if (!linked)
    circuit_fail(brute->circuit, "the filter '%.60s' does not have '%.60s' in its %s",
                 other->name->text, filter->name->text, others_field);
}

static void finish_filter(Brute *brute, Named *filter) {
  Circuit *circuit = brute->circuit;
  const Token *settings = filter->settings;
  const int32_t delay = MAX(find_integer(brute, settings, "delay", INT32_MIN, 0), 0);
  if (delay && delay >= brute->blocks)
    circuit_fail(circuit, "a delay of %d blocks needs a filter_length of more blocks than that",
                 delay);
  if (delay)
    circuit->bound_rate = circuit->own_rate;
  circuit_delay(circuit, ONLY(&filter->signal), (double)delay * brute->block);
  circuit->line = filter->name->line;
  Cursor cursor = find(brute, settings, "coeff");
  if (!cursor.at)
    circuit_fail(circuit, "the filter '%.60s' has no coeff: -1 passes the audio",
                 filter->name->text);
  const Named *coeff =
      cursor.at && cursor.at->number < 0 ? NULL : read_named(brute, COEFFS, &cursor);
  if (coeff && coeff->is_equaliser)
    apply_equaliser(brute, coeff, filter);
  else if (coeff)
    apply_coeff(brute, coeff, brute->blocks - delay, &filter->signal);
  for (cursor = find_channels(brute, filter, OUTPUTS); cursor.at; cursor_more(&cursor)) {
    Named *output = read_named(brute, OUTPUTS, &cursor);
    if (output)
      feed(brute, output, filter, read_gain(&cursor));
  }
  for (cursor = find(brute, settings, "to_filters"); cursor.at; cursor_more(&cursor)) {
    const Named *next = read_named(brute, FILTERS, &cursor);
    if (next)
      check_link(brute, filter, next, "from_filters");
  }
  filter->done = true;
}

/// Returns a filter that must come first, or else mixes what goes into this one.
static Named *feed_filter(Brute *brute, Named *filter) {
  Circuit *circuit = brute->circuit;
  statements_allow(circuit, filter->settings,
                   "from_inputs inputs from_filters to_outputs outputs to_filters coeff delay "
                   "process crossfade",
                   "");
  filter->signal = (Signal){0};
  filter->fed = false;
  for (Cursor cursor = find(brute, filter->settings, "from_filters"); cursor.at;
       cursor_more(&cursor)) {
    Named *before = read_named(brute, FILTERS, &cursor);
    if (!before || !before->done)
      return before;
    check_link(brute, filter, before, "to_filters");
    feed(brute, filter, before, read_gain(&cursor));
  }
  for (Cursor cursor = find_channels(brute, filter, INPUTS); cursor.at; cursor_more(&cursor)) {
    const Named *input = read_named(brute, INPUTS, &cursor);
    if (input)
      feed(brute, filter, input, read_gain(&cursor));
  }
  return NULL;
}

static void run_filter(Brute *brute, Named *filter) {
  Named *waiting[MAX_NAMED] = {filter};
  for (size_t count = !filter->done; count && circuit_ok(brute->circuit);) {
    filter = waiting[count - 1];
    filter->begun = true;
    Named *before = feed_filter(brute, filter);
    if (before && before->begun) {
      circuit_fail(brute->circuit, "the filter '%.60s' is fed by its own output",
                   before->name->text);
    } else if (before) {
      waiting[count++] = before;
    } else {
      finish_filter(brute, filter);
      count--;
    }
  }
}

static void mark_equalisers(const Brute *brute, Cursor cursor) {
  for (; cursor.at; cursor_more(&cursor)) {
    Named *coeff = read_named(brute, COEFFS, &cursor);
    if (coeff)
      coeff->is_equaliser = true;
  }
}

/// The equaliser starts flat, and the command line waits. A script changes the filters by itself.
static void check_logic(const Brute *brute) {
  Circuit *circuit = brute->circuit;
  Cursor cursor = find(brute, brute->settings, "logic");
  for (size_t depth = 0; cursor.at && (depth || cursor.at->kind != ';'); cursor.at++) {
    const Token *token = cursor.at;
    const bool is_module = !depth && token->kind == TOKEN_STRING;
    circuit->line = token->line;
    depth += token->kind == '{';
    depth -= token->kind == '}';
    if (token->kind == TOKEN_FIELD && strcmp(token->text, "coeff") == 0)
      mark_equalisers(brute, (Cursor){circuit, token + 1});
    else if (is_module && strcmp(token->text, "eq") == 0)
      circuit_warn(circuit, "the 'eq' module stays flat, as when BruteFIR starts");
    else if ((is_module && strcmp(token->text, "cli") != 0) ||
             (token->kind == TOKEN_FIELD && strcmp(token->text, "script") == 0))
      circuit_fail(circuit,
                   "the logic '%.60s' acts while BruteFIR runs, so it cannot be a fixed filter",
                   token->text);
  }
}

static void read_general(Brute *brute) {
  Circuit *circuit = brute->circuit;
  statements_allow(circuit, brute->settings,
                   "sampling_rate filter_length sdf_length safety_limit logic float_bits "
                   "config_file overflow_warnings show_progress n_processors max_dither_table_size "
                   "lock_memory modules_path monitor_rate debug powersave allow_poll_mode "
                   "convolver_config benchmark",
                   "coeff input output filter route");
  const uint32_t ir_rate = circuit->load->options->ir_rate;
  circuit->line = 0;
  Cursor cursor = find(brute, brute->settings, "sampling_rate");
  if (!cursor.at && !ir_rate)
    circuit_warn(circuit, "has no sampling_rate, so 44100 Hz is taken: --ir-rate gives another");
  circuit->own_rate = (uint32_t)cursor_integer(&cursor, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE,
                                               ir_rate ? (int32_t)ir_rate : 44100);
  cursor_more(&cursor);
  cursor = find(brute, brute->settings, "filter_length");
  brute->block = cursor_integer(&cursor, 1, INT32_MAX, 0);
  brute->blocks =
      cursor_more(&cursor) ? cursor_integer(&cursor, 1, INT32_MAX, 1) : brute->block > 0;
  cursor = find(brute, brute->settings, "sdf_length");
  brute->subdelay_half = cursor_integer(&cursor, INT32_MIN, 4096, -1);
  cursor = find(brute, brute->settings, "safety_limit");
  if (cursor_number(&cursor, 0) != 0)
    circuit_warn(circuit, "safety_limit is not applied: nothing stops an output that passes it");
}

static void wire(Brute *brute) {
  Circuit *circuit = brute->circuit;
  for (const Token *block = brute->settings; block && circuit_ok(circuit);
       block = statement_after(block)) {
    const int index = text_word_index("input output coeff filter route", block->text, false);
    if (index == INPUTS || index == OUTPUTS)
      read_device(brute, (Kind)index, block);
    else if (index >= 0)
      declare(brute, index == COEFFS ? COEFFS : FILTERS, block);
  }
  check_logic(brute);
  circuit->line = 0;
  for (Kind kind = INPUTS; kind < KIND_COUNT; kind++)
    if (kind != COEFFS && !brute->counts[kind])
      circuit_fail(circuit, "the configuration has no %s", kind_names[kind]);
  Signal *outputs = circuit_allocate(circuit, brute->channels[OUTPUTS], sizeof *outputs);
  if (!outputs)
    return;
  circuit->inputs = brute->channels[INPUTS];
  for (size_t n = 0; n < brute->counts[INPUTS]; n++) {
    Named *input = &brute->named[INPUTS][n];
    circuit_input(circuit, &input->signal, input->channel);
    pass_device(brute, INPUTS, input);
  }
  for (size_t n = 0; n < brute->counts[FILTERS] && circuit_ok(circuit); n++)
    run_filter(brute, &brute->named[FILTERS][n]);
  Named all = {0};
  for (size_t n = 0; n < brute->counts[OUTPUTS]; n++) {
    Named *output = &brute->named[OUTPUTS][n];
    if (output->fed)
      note_delay(brute, &all, output);
    pass_device(brute, OUTPUTS, output);
    circuit_mix(circuit, &outputs[output->channel], &output->signal, 1);
  }
  circuit_finish(circuit, outputs, brute->channels[OUTPUTS]);
  free(outputs);
}

void brutefir_read(Circuit *circuit, const char *text) {
  Token *tokens = tokens_read(circuit, text);
  Named *named = circuit_allocate(circuit, KIND_COUNT * MAX_NAMED, sizeof *named);
  if (named) {
    Brute brute = {circuit, .settings = tokens->kind ? tokens : NULL};
    for (Kind kind = INPUTS; kind < KIND_COUNT; kind++)
      brute.named[kind] = named + kind * MAX_NAMED;
    read_general(&brute);
    wire(&brute);
  }
  free(named);
  free(tokens);
}
