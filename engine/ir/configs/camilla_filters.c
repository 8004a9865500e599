// SPDX-License-Identifier: ISC
#include "ir/configs/camilla_filters.h"

#include "base/numbers.h"
#include "ir/common/text.h"
#include "ir/configs/circuit_files.h"
#include "ir/readers/coded.h"

#include <math.h>
#include <stdio.h>

void camilla_expand(const Circuit *circuit, const char *text, Path *expanded) {
  file_expand_name(expanded, text,
                   &(PinfoldIrOptions){.rate = circuit->own_rate, .inputs = circuit->inputs});
}

static double need_number(Tree *tree, Node *map, const char *key) {
  return tree_number(tree, tree_need(tree, map, key), 1);
}

/// The place of the value among `choices`, of which the first is the usual one.
static int choose(Tree *tree, Node *node, const char *choices) {
  const char *text = tree_text(tree, node, NULL);
  const int index = text ? text_word_index(choices, text, false) : 0;
  if (index < 0)
    circuit_fail(tree->circuit, "'%.60s' is not known here, where these are: %s", text, choices);
  return MAX(index, 0);
}

/// For what counts in frames.
static void bind_rate(Tree *tree) {
  tree->circuit->bound_rate = tree->circuit->own_rate;
}

double camilla_gain(Tree *tree, Node *map) {
  const bool linear = choose(tree, tree_get(tree, map, "scale"), "dB linear");
  const double sign = tree_flag(tree, map, "mute") ? 0 : tree_flag(tree, map, "inverted") ? -1 : 1;
  const double gain = tree_number(tree, tree_get(tree, map, "gain"), 0);
  return sign * (linear ? gain : pow(10, gain / 20));
}

static void gain(Tree *tree, Node *map, Selected selected) {
  tree_allow(tree, map, "gain scale inverted mute");
  tree_need(tree, map, "gain");
  circuit_gain(tree->circuit, selected, camilla_gain(tree, map));
}

static double delay_frames(Tree *tree, Node *map, const char *unit_key) {
  static const double per_second[] = {1e3, 1e6, 343e3};
  const size_t unit = (size_t)choose(tree, tree_get(tree, map, unit_key), "ms us mm samples");
  const double delay = need_number(tree, map, "delay");
  if (unit < COUNT_OF(per_second))
    return delay / per_second[unit] * tree->circuit->rate;
  if (delay != 0)
    bind_rate(tree);
  return delay;
}

/// Whole frames, and then Thiran's all-pass filter for the rest.
static Allpass split_delay(double frames, bool subsample) {
  if (!subsample || frames < 0.1)
    return (Allpass){.delay = (uint32_t)round(frames)};
  if (frames < 1.1)
    return (Allpass){.order = 1, .a = {(1 - frames) / (1 + frames)}};
  double whole = floor(frames) - 1;
  whole -= frames - whole < 1.1;
  const double d = frames - whole;
  return (Allpass){(uint32_t)whole, 2,
                   .a = {2 * (2 - d) / (1 + d), (2 - d) * (1 - d) / ((2 + d) * (1 + d))}};
}

static void delay(Tree *tree, Node *map, Selected selected) {
  tree_allow(tree, map, "delay unit subsample");
  const bool subsample = tree_flag(tree, map, "subsample");
  const double frames = delay_frames(tree, map, "unit");
  if (frames < 0 || frames >= PINFOLD_MAX_TAPS) {
    circuit_delay(tree->circuit, selected, frames);
    return;
  }
  const Allpass allpass = split_delay(frames, subsample);
  circuit_allpass(tree->circuit, selected, &allpass);
}

/// An absent or empty list is a single 1. Release it with free.
static double *read_numbers(Tree *tree, Node *list, size_t *count) {
  const size_t given = tree_count(tree, list);
  double *numbers = circuit_allocate(tree->circuit, *count = MAX(given, 1), sizeof *numbers);
  for (size_t i = 0; numbers && i < *count; i++)
    numbers[i] = given ? tree_number(tree, tree_item(tree, list, i), 0) : 1;
  return numbers;
}

static void recursion(Tree *tree, Node *map, Node *b_list, Node *a_list, Selected selected) {
  size_t b_count, a_count;
  double *b = read_numbers(tree, b_list, &b_count), *a = read_numbers(tree, a_list, &a_count);
  tree_point(tree, map);
  if (a_count > 1 || b_count > 1)
    bind_rate(tree);
  if (b && a) {
    if (a[0] != 1)
      circuit_warn(tree->circuit, "the first of 'a' is %g, but counts as 1, as in CamillaDSP",
                   a[0]);
    a[0] = 1;
    circuit_recursive(tree->circuit, selected, b, b_count, a, a_count);
  }
  free(b);
  free(a);
}

static void diff_eq(Tree *tree, Node *map, Selected selected) {
  tree_allow(tree, map, "a b");
  recursion(tree, map, tree_get(tree, map, "b"), tree_get(tree, map, "a"), selected);
}

static Coding read_coding(Tree *tree, Node *map) {
  Coding coding = {0};
  const char *format = tree_text(tree, tree_get(tree, map, "format"), "TEXT");
  if (!coding_parse(format, &coding))
    circuit_fail(tree->circuit, "'%.60s' is no format of samples", format);
  *(coding.code.bytes ? &coding.skipped_bytes : &coding.skipped_lines) =
      tree_integer(tree, tree_get(tree, map, "skip_bytes_lines"), "part to skip", 0, UINT32_MAX);
  coding.count =
      tree_integer(tree, tree_get(tree, map, "read_bytes_lines"), "part to read", 0, UINT32_MAX);
  return coding;
}

static void conv_file(Tree *tree, Node *map, bool raw, Selected selected) {
  Circuit *circuit = tree->circuit;
  tree_allow(tree, map,
             raw ? "type filename format skip_bytes_lines read_bytes_lines"
                 : "type filename channel");
  const Coding coding = read_coding(tree, map);
  const uint32_t channel = tree_integer(tree, tree_get(tree, map, "channel"), "channel", 0, 65535);
  Path name;
  camilla_expand(circuit, tree_text(tree, tree_need(tree, map, "filename"), ""), &name);
  const Clip *clip = circuit_open(circuit, "", name.text, raw ? &coding : NULL);
  if (!clip)
    return;
  if (channel >= clip->channels)
    circuit_fail(circuit, "the channel is %u, counted from 0, but %s has only %u", channel,
                 clip->path, clip->channels);
  if (clip->rate && clip->rate != circuit->own_rate)
    circuit_warn(circuit, "%s counts at its own %u Hz, where CamillaDSP would play it at %u Hz",
                 clip->path, clip->rate, circuit->own_rate);
  const Term term = term_of_channel(clip, channel);
  circuit_convolve(circuit, selected, &term);
}

static void conv(Tree *tree, Node *map, Selected selected) {
  enum { RAW, WAV, VALUES, DUMMY };
  const int type = choose(tree, tree_need(tree, map, "type"), "Raw Wav Values Dummy");
  if (type == RAW || type == WAV) {
    conv_file(tree, map, type == RAW, selected);
    return;
  }
  tree_allow(tree, map, type == VALUES ? "type values length" : "type length");
  Node *values = type == VALUES ? tree_need(tree, map, "values") : NULL;
  if (values && !tree_count(tree, values))
    circuit_fail(tree->circuit, "'values' is empty");
  recursion(tree, map, values, NULL, selected);
}

static const struct {
  const char *type;
  SectionKind kind;
  const char *keys; ///< With no width among them, it is of first order.
} biquads[] = {
    {"Lowpass", SECTION_LOW_PASS, "type freq q"},
    {"Highpass", SECTION_HIGH_PASS, "type freq q"},
    {"Peaking", SECTION_PEAK, "type freq gain q bandwidth"},
    {"Lowshelf", SECTION_LOW_SHELF, "type freq gain q slope"},
    {"Highshelf", SECTION_HIGH_SHELF, "type freq gain q slope"},
    {"Notch", SECTION_NOTCH, "type freq q bandwidth"},
    {"Bandpass", SECTION_BAND_PASS, "type freq q bandwidth"},
    {"Allpass", SECTION_ALL_PASS, "type freq q bandwidth"},
    {"LowpassFO", SECTION_LOW_PASS, "type freq"},
    {"HighpassFO", SECTION_HIGH_PASS, "type freq"},
    {"AllpassFO", SECTION_ALL_PASS, "type freq"},
    {"LowshelfFO", SECTION_LOW_SHELF, "type freq gain"},
    {"HighshelfFO", SECTION_HIGH_SHELF, "type freq gain"},
};

static Section plain_biquad(Tree *tree, Node *map, const char *type) {
  size_t b = 0;
  while (b < COUNT_OF(biquads) && strcmp(biquads[b].type, type) != 0)
    b++;
  if (b == COUNT_OF(biquads)) {
    circuit_fail(tree->circuit, "'%.60s' is no kind of Biquad", type);
    return (Section){0};
  }
  const char *keys = biquads[b].keys;
  tree_allow(tree, map, keys);
  Section section = {biquads[b].kind, .first_order = text_word_index(keys, "q", false) < 0,
                     .hz = need_number(tree, map, "freq")};
  if (strstr(keys, "gain"))
    section.gain_db = need_number(tree, map, "gain");
  // Q counts where both are given.
  if (!tree_get(tree, map, "q") && tree_get(tree, map, "bandwidth"))
    section.octaves = need_number(tree, map, "bandwidth");
  else if (!tree_get(tree, map, "q") && tree_get(tree, map, "slope"))
    section.slope = need_number(tree, map, "slope") / 12;
  else if (!section.first_order)
    section.q = need_number(tree, map, "q");
  return section;
}

static void free_biquad(Tree *tree, Node *map, Selected selected) {
  tree_allow(tree, map, "type a1 a2 b0 b1 b2");
  const double b[] = {need_number(tree, map, "b0"), need_number(tree, map, "b1"),
                      need_number(tree, map, "b2")};
  const double a[] = {1, need_number(tree, map, "a1"), need_number(tree, map, "a2")};
  bind_rate(tree);
  tree_point(tree, map);
  circuit_recursive(tree->circuit, selected, b, 3, a, 3);
}

static void biquad(Tree *tree, Node *map, Selected selected) {
  Circuit *circuit = tree->circuit;
  const char *type = tree_text(tree, tree_need(tree, map, "type"), "");
  Section section;
  if (strcmp(type, "Free") == 0) {
    free_biquad(tree, map, selected);
    return;
  }
  if (strcmp(type, "LinkwitzTransform") == 0) {
    tree_allow(tree, map, "type freq_act q_act freq_target q_target");
    section = (Section){SECTION_LINKWITZ, .hz = need_number(tree, map, "freq_act"),
                        .q = need_number(tree, map, "q_act"),
                        .other_hz = need_number(tree, map, "freq_target"),
                        .other_q = need_number(tree, map, "q_target")};
  } else if (strcmp(type, "GeneralNotch") == 0) {
    tree_allow(tree, map, "type freq_p q_p freq_z normalize_at_dc");
    section =
        (Section){SECTION_MOVED_NOTCH, .hz = need_number(tree, map, "freq_p"),
                  .q = need_number(tree, map, "q_p"), .other_hz = need_number(tree, map, "freq_z")};
  } else {
    section = plain_biquad(tree, map, type);
  }
  const bool level_at_dc = tree_flag(tree, map, "normalize_at_dc");
  tree_point(tree, map);
  circuit_section(circuit, selected, &section);
  const double per_hz = M_PI / circuit->rate;
  if (level_at_dc && !circuit->surveying)
    circuit_gain(circuit, selected,
                 pow(tan(section.hz * per_hz) / tan(section.other_hz * per_hz), 2));
}

/// A Linkwitz-Riley filter is two Butterworth filters of half its order.
static void crossover(Tree *tree, Node *map, SectionKind kind, uint32_t repeats,
                      Selected selected) {
  tree_allow(tree, map, "type freq order");
  const double hz = need_number(tree, map, "freq");
  const uint32_t all = tree_integer(tree, tree_need(tree, map, "order"), "order", 1, 256);
  if (all % repeats)
    circuit_fail(tree->circuit, "the order of a Linkwitz-Riley filter must be even");
  tree_point(tree, map);
  const uint32_t order = all / repeats;
  for (uint32_t pair = (order + 1) / 2; pair-- > 0;) {
    const Section section = {kind, .first_order = 2 * pair + 1 == order, .hz = hz,
                             .q = 0.5 / sin(M_PI * (pair + 0.5) / order)};
    for (uint32_t r = 0; r < repeats; r++)
      circuit_section(tree->circuit, selected, &section);
  }
}

static void tilt(Tree *tree, Node *map, Selected selected) {
  tree_allow(tree, map, "type gain");
  const double half = need_number(tree, map, "gain") / 2;
  circuit_section(tree->circuit, selected,
                  &(Section){SECTION_LOW_SHELF, .hz = 110, .gain_db = -half, .q = 0.35});
  circuit_section(tree->circuit, selected,
                  &(Section){SECTION_HIGH_SHELF, .hz = 3500, .gain_db = half, .q = 0.35});
}

static void five_points(Tree *tree, Node *map, Selected selected) {
  static const struct {
    SectionKind kind;
    const char *hz, *gain, *q;
  } points[] = {{SECTION_LOW_SHELF, "fls", "gls", "qls"},
                {SECTION_PEAK, "fp1", "gp1", "qp1"},
                {SECTION_PEAK, "fp2", "gp2", "qp2"},
                {SECTION_PEAK, "fp3", "gp3", "qp3"},
                {SECTION_HIGH_SHELF, "fhs", "ghs", "qhs"}};
  tree_allow(tree, map, "type fls gls qls fp1 gp1 qp1 fp2 gp2 qp2 fp3 gp3 qp3 fhs ghs qhs");
  for (size_t p = 0; p < COUNT_OF(points); p++) {
    const Section section = {points[p].kind, .hz = need_number(tree, map, points[p].hz),
                             .gain_db = need_number(tree, map, points[p].gain),
                             .q = need_number(tree, map, points[p].q)};
    if (fabs(section.q) > 0.001)
      circuit_section(tree->circuit, selected, &section);
  }
}

static void graphic(Tree *tree, Node *map, Selected selected) {
  tree_allow(tree, map, "type freq_min freq_max gains");
  const double low = tree_number(tree, tree_get(tree, map, "freq_min"), 20);
  const double high = tree_number(tree, tree_get(tree, map, "freq_max"), 20000);
  if (!(low > 0 && high > low))
    circuit_fail(tree->circuit, "'freq_min' must lie between 0 and 'freq_max'");
  Node *gains = tree_need(tree, map, "gains");
  const size_t bands = tree_count(tree, gains);
  for (size_t band = 0; band < bands; band++) {
    const double octaves = log2(high / low) / (double)bands;
    const Section section = {SECTION_PEAK, .hz = low * exp2(((double)band + 0.5) * octaves),
                             .gain_db = tree_number(tree, tree_item(tree, gains, band), 0),
                             .octaves = octaves};
    if (fabs(section.gain_db) > 0.001)
      circuit_section(tree->circuit, selected, &section);
  }
}

static void biquad_combo(Tree *tree, Node *map, Selected selected) {
  enum { CROSSOVERS = 4, TILT = CROSSOVERS, FIVE_POINTS };
  const int type = choose(tree, tree_need(tree, map, "type"),
                          "ButterworthLowpass ButterworthHighpass LinkwitzRileyLowpass "
                          "LinkwitzRileyHighpass Tilt FivePointPeq GraphicEqualizer");
  if (type < CROSSOVERS)
    crossover(tree, map, type % 2 ? SECTION_HIGH_PASS : SECTION_LOW_PASS, type / 2 ? 2 : 1,
              selected);
  else
    (type == TILT ? tilt : type == FIVE_POINTS ? five_points : graphic)(tree, map, selected);
}

/// Each of two channels gets the other's output, later, lower and inverted. Their sum and their
/// difference are then two recursive filters.
static void race(Tree *tree, Node *map, Selected all) {
  Circuit *circuit = tree->circuit;
  tree_allow(tree, map,
             "channels channel_a channel_b delay subsample_delay delay_unit attenuation");
  const uint32_t last = (uint32_t)all.count - 1;
  Signal *left =
      all.signals[tree_integer(tree, tree_need(tree, map, "channel_a"), "channel", 0, last)];
  Signal *right =
      all.signals[tree_integer(tree, tree_need(tree, map, "channel_b"), "channel", 0, last)];
  const double feedback = pow(10, -need_number(tree, map, "attenuation") / 20);
  const bool subsample = tree_flag(tree, map, "subsample_delay");
  const double frames = delay_frames(tree, map, "delay_unit");
  tree_point(tree, map);
  if (left == right || !(frames > 0 && frames < MAX_RECURSIVE_ORDER - 2))
    circuit_fail(circuit, "RACE needs two channels, and a delay of less than %u frames",
                 MAX_RECURSIVE_ORDER - 2);
  if (!circuit_ok(circuit))
    return;
  const Allpass loop = split_delay(fmax(frames - 1, 0), subsample);
  Signal modes[2] = {0};
  for (int mode = 0; mode < 2; mode++) {
    const double sign = mode ? -1 : 1;
    double b[3] = {1, loop.a[0], loop.a[1]}, a[MAX_RECURSIVE_ORDER + 1] = {1, b[1], b[2]};
    for (uint32_t k = 0; k <= loop.order; k++)
      a[1 + loop.delay + k] += sign * feedback * b[loop.order - k];
    circuit_mix(circuit, &modes[mode], left, 0.5);
    circuit_mix(circuit, &modes[mode], right, 0.5 * sign);
    circuit_recursive(circuit, ONLY(&modes[mode]), b, 3, a, loop.delay + loop.order + 2);
  }
  *left = *right = modes[0];
  circuit_mix(circuit, left, &modes[1], 1);
  circuit_mix(circuit, right, &modes[1], -1);
}

typedef struct {
  const char *type;
  void (*apply)(Tree *tree, Node *map, Selected selected);
} Kind;

/// `kinds` ends in an empty one. `varying` lists the types that are no fixed filter.
static void apply(Tree *tree, const Kind *kinds, const char *varying, const char *name, Node *node,
                  Selected selected) {
  tree_allow(tree, node, "type parameters description");
  const char *type = tree_text(tree, tree_need(tree, node, "type"), "");
  while (kinds->type && strcmp(kinds->type, type) != 0)
    kinds++;
  if (kinds->type)
    kinds->apply(tree, tree_need(tree, node, "parameters"), selected);
  else if (text_word_index(varying, type, false) >= 0)
    circuit_fail(tree->circuit,
                 "'%.60s' is a %s, which cannot be a fixed filter: take it out of the pipeline if "
                 "you can do without it",
                 name, type);
  else
    circuit_fail(tree->circuit, "'%.60s' has the type '%.60s', which is not known", name, type);
}

void camilla_filter(Tree *tree, const char *name, Node *filter, Selected selected) {
  static const Kind kinds[] = {{"Conv", conv},
                               {"Biquad", biquad},
                               {"BiquadCombo", biquad_combo},
                               {"Gain", gain},
                               {"Delay", delay},
                               {"DiffEq", diff_eq},
                               {0}};
  apply(tree, kinds, "Volume Loudness Limiter Dither", name, filter, selected);
}

void camilla_processor(Tree *tree, const char *name, Node *processor, Selected selected) {
  static const Kind kinds[] = {{"RACE", race}, {0}};
  apply(tree, kinds, "Compressor NoiseGate", name, processor, selected);
}
