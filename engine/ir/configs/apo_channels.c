// SPDX-License-Identifier: ISC
#include "ir/configs/apo_channels.h"

#include "base/numbers.h"
#include "ir/common/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/// The loudspeakers of a device, by its width. Further channels have only numbers.
static const char *speakers_of(uint32_t width) {
  static const char *const speakers[] = {"L",
                                         "L R",
                                         "L R C",
                                         "L R RL RR",
                                         "L R C RL RR",
                                         "L R C LFE RL RR",
                                         "L R C LFE RC SL SR",
                                         "L R C LFE RL RR SL SR"};
  return speakers[MIN(width - 1, COUNT_OF(speakers) - 1)];
}

static const char *usual_name(const char *name) {
  return ascii_equal(name, "SUB") ? "LFE" : name;
}

/// The number that is the whole name; else 0.
static uint32_t number_of(const char *name) {
  const size_t digits = strspn(name, "0123456789");
  return digits < 6 && !name[digits] ? (uint32_t)strtoul(name, NULL, 10) : 0;
}

/// The narrowest usual device with that channel; 0 for an invented name.
static uint32_t width_with(const char *name) {
  static const uint8_t widths[] = {1, 2, 4, 4, 6, 6, 6, 6, 7};
  const int index = text_word_index("L R RL RR C LFE SL SR RC", usual_name(name), true);
  return index >= 0 ? widths[index] : number_of(name);
}

/// The place of a loudspeaker among the device's channels, or -1. A single pair serves as both the
/// rear and the sides, and a single channel as the centre.
static int place_in(uint32_t width, const char *name) {
  static const char *const others[] = {"SL", "SR", "RL", "RR"};
  const int place = text_word_index(speakers_of(width), usual_name(name), true);
  const int surround = text_word_index("RL RR SL SR", name, true);
  if (place < 0 && surround >= 0)
    return text_word_index(speakers_of(width), others[surround], true);
  return width == 1 && ascii_equal(name, "C") ? 0 : place;
}

static int find(const ApoChannels *channels, const char *name) {
  const uint32_t number = number_of(name), width = channels->circuit->outputs;
  const int place = place_in(width, name);
  if (place >= 0)
    return place;
  for (size_t c = width; c < channels->count; c++)
    if (ascii_equal(channels->names[c], usual_name(name)))
      return (int)c;
  return number && number <= channels->count ? (int)number - 1 : -1;
}

/// Two pairs of surrounds need 7.1. `met` has a bit for each pair that was named.
static uint32_t widen_for(uint32_t width, const char *name, unsigned *met) {
  const int surround = text_word_index("RL RR SL SR", name, true);
  *met |= surround < 0 ? 0 : 1u << surround / 2;
  return MAX(MAX(width, width_with(name)), *met == 3 ? 8 : 0);
}

/// A configuration may provide for more loudspeakers than there are, but not misspell a name.
static int find_existing(ApoChannels *channels, const char *name) {
  Circuit *circuit = channels->circuit;
  const int found = find(channels, name);
  const uint32_t width = width_with(name);
  if (found < 0 && (!width || width > PINFOLD_MAX_CHANNELS))
    circuit_fail(circuit, "there is no channel '%.60s'", name);
  else if (found < 0)
    circuit_warn(circuit, "with %u input%s there is no channel %s, so it is silent",
                 circuit->inputs, circuit->inputs == 1 ? "" : "s", name);
  if (found < 0 && circuit_ok(circuit))
    channels->wanted_inputs = widen_for(channels->wanted_inputs, name, &channels->missed_pairs);
  return found;
}

void apo_channels_open(ApoChannels *channels, Circuit *circuit, ApoSelection *selection) {
  const uint32_t asked = circuit->load->options->inputs;
  if (!circuit->inputs)
    circuit->inputs = circuit->outputs = asked ? asked : 2;
  circuit->takes_any_inputs = true;
  channels->circuit = circuit;
  channels->count = selection->count = circuit->outputs;
  for (uint32_t c = 0; c < circuit->outputs; c++)
    selection->signals[c] = &channels->signals[c];
  // On a wider device, the inputs keep their loudspeakers.
  const char *speakers = speakers_of(circuit->inputs);
  for (uint32_t i = 0; i < circuit->inputs; i++) {
    char name[4] = {0};
    const size_t length = strcspn(speakers, " ");
    memcpy(name, speakers, length);
    speakers += length + (speakers[length] == ' ');
    const int place = place_in(circuit->outputs, name);
    circuit_input(circuit, &channels->signals[place < 0 ? i : (uint32_t)place], i);
  }
}

void apo_channels_select(ApoChannels *channels, char *text, ApoSelection *selection) {
  bool chosen[MAX_APO_CHANNELS] = {0}, all = false;
  for (const char *name; (name = strtok_r(NULL, BLANKS ",", &text));) {
    all |= ascii_equal(name, "all");
    const int found = ascii_equal(name, "all") ? -1 : find_existing(channels, name);
    if (found >= 0)
      chosen[found] = true;
  }
  selection->count = 0;
  for (size_t c = 0; c < channels->count; c++)
    if (all || chosen[c])
      selection->signals[selection->count++] = &channels->signals[c];
}

/// `term` is a channel, a factor times a channel, or a constant. Returns whether it adds a channel.
static bool add_term(ApoChannels *channels, char *term, Signal *sum) {
  Circuit *circuit = channels->circuit;
  const char *star = strchr(term, '*'), *end = term;
  const bool is_constant = !star && (strcmp(term, "0") == 0 || strchr(term, '.'));
  double factor = star || is_constant ? quantity_number(term, &end) : 1;
  if (end != term && ascii_starts(end, "dB")) {
    factor = pow(10, factor / 20);
    end += 2;
  }
  if ((star && (end != star || end == term)) || (is_constant && *end) || !*term) {
    circuit_fail(circuit, "'%.60s' is not a channel, or a factor times one", term);
  } else if (is_constant && factor != 0) {
    circuit_fail(circuit, "the constant %.60s is a DC offset, which cannot be a fixed filter",
                 term);
  } else if (!is_constant) {
    const int found = find_existing(channels, star ? star + 1 : term);
    if (found >= 0) {
      channels->unread[found] = false;
      circuit_mix(circuit, sum, &channels->signals[found], factor);
    }
    return found >= 0;
  }
  return false;
}

typedef struct {
  const char *name;
  Signal sum;
  bool sounds;
} Assignment;

static void assign(ApoChannels *channels, const Assignment *assignment, size_t known) {
  const char *name = assignment->name;
  int found = find(channels, name);
  if (found >= (int)known && !ascii_equal(channels->names[found], usual_name(name)))
    found = -1; // A number counts only the channels that there were before this line.
  if (found < 0 &&
      (channels->count == MAX_APO_CHANNELS || strlen(name) >= sizeof channels->names[0])) {
    circuit_fail(channels->circuit, "more than %u channels, or too long a name", MAX_APO_CHANNELS);
    return;
  }
  if (found < 0) {
    found = (int)channels->count++;
    (void)snprintf(channels->names[found], sizeof channels->names[0], "%s", usual_name(name));
  }
  channels->signals[found] = assignment->sum;
  channels->unread[found] = assignment->sounds;
}

/// All the sums of a line are taken before any is assigned.
void apo_channels_copy(ApoChannels *channels, char *text) {
  Circuit *circuit = channels->circuit;
  size_t count = 0;
  for (const char *c = text; *c; c++)
    count += *c == '=';
  if (count > MAX_APO_CHANNELS)
    circuit_fail(circuit, "more than %u channels", MAX_APO_CHANNELS);
  Assignment *sums = circuit_allocate(circuit, count, sizeof *sums);
  count = 0;
  for (char *word; circuit_ok(circuit) && (word = strtok_r(NULL, BLANKS, &text)); count++) {
    const char *name = strsep(&word, "=");
    if (!word || !*name) {
      circuit_fail(circuit, "'%.60s' is not of the form L=0.5*L+0.5*R, with no spaces", name);
      break;
    }
    sums[count].name = name;
    for (char *term; (term = strsep(&word, "+"));)
      sums[count].sounds |= add_term(channels, term, &sums[count].sum);
  }
  const size_t known = channels->count;
  for (size_t s = 0; s < count && circuit_ok(circuit); s++)
    assign(channels, &sums[s], known);
  free(sums);
}

/// A loudspeaker that was filled and then left is an output, as in a crossover. One that was taken
/// elsewhere was only a place to work in.
void apo_channels_finish(ApoChannels *channels) {
  Circuit *circuit = channels->circuit;
  const uint32_t inputs = circuit->load->options->inputs
                              ? circuit->inputs
                              : MAX(circuit->inputs, channels->wanted_inputs);
  uint32_t outputs = MAX(circuit->outputs, inputs);
  unsigned met = 0;
  for (size_t c = circuit->outputs; c < channels->count; c++)
    if (channels->unread[c])
      outputs = widen_for(outputs, channels->names[c], &met);
  circuit->line = 0;
  if (outputs > PINFOLD_MAX_CHANNELS)
    circuit_fail(circuit, "more than %u outputs", PINFOLD_MAX_CHANNELS);
  circuit_finish(circuit, channels->signals, circuit->outputs);
  circuit->survey_again = inputs != circuit->inputs || outputs != circuit->outputs;
  circuit->outputs = inputs != circuit->inputs ? inputs : outputs;
  circuit->inputs = inputs;
}
