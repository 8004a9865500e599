// SPDX-License-Identifier: ISC
#include "ir/configs/camilla.h"

#include "base/numbers.h"
#include "ir/common/text.h"
#include "ir/configs/camilla_filters.h"

#include <math.h>

#define MAX_FILTERS_APPLIED 65536u

typedef struct {
  Tree tree;
  Node *root;
  uint32_t count; ///< Channels, at this step.
  Signal *signals;
  size_t applied;
} Pipeline;

bool camilla_recognise(const char *text) {
  static const char *const keys[] = {"devices:", "filters:", "mixers:", "pipeline:"};
  if (text[strspn(text, BLANKS "\n")] == '{')
    return strstr(text, "\"devices\"") != NULL;
  for (const char *line = text; line; line = text_line_after(line))
    for (size_t k = 0; k < COUNT_OF(keys); k++)
      if (strncmp(line, keys[k], strlen(keys[k])) == 0 &&
          strchr("\n#{[", line[strlen(keys[k]) + strspn(line + strlen(keys[k]), BLANKS)]))
        return true;
  return false;
}

/// What `name` stands for among the filters, mixers or processors.
static Node *look_up(Pipeline *pipeline, const char *section, Node *name, Path *expanded) {
  Tree *tree = &pipeline->tree;
  camilla_expand(tree->circuit, tree_text(tree, name, ""), expanded);
  Node *found = tree_get(tree, tree_get(tree, pipeline->root, section), expanded->text);
  if (!found)
    circuit_fail(tree->circuit, "there is no '%.60s' among the %s", expanded->text, section);
  if (++pipeline->applied > MAX_FILTERS_APPLIED)
    circuit_fail(tree->circuit, "more than %u names in the pipeline", MAX_FILTERS_APPLIED);
  return found;
}

static uint32_t read_count(Tree *tree, Node *node) {
  return tree_integer(tree, node, "number of channels", 1, PINFOLD_MAX_CHANNELS);
}

/// Where the devices do not say how many inputs there are, the pipeline does: its first mixer, or
/// else its highest channel, if the caller has fewer.
static bool widen(Pipeline *pipeline, uint32_t inputs) {
  Circuit *circuit = pipeline->tree.circuit;
  if (!circuit->takes_any_inputs || circuit->inputs_are_fixed || !circuit->surveying)
    return false;
  circuit->survey_again |= circuit->inputs != inputs;
  circuit->inputs = pipeline->count = inputs;
  return true;
}

static void mix(Pipeline *pipeline, Node *step) {
  Tree *tree = &pipeline->tree;
  Circuit *circuit = tree->circuit;
  Path name;
  Node *mixer = look_up(pipeline, "mixers", tree_need(tree, step, "name"), &name);
  tree_allow(tree, mixer, "channels mapping labels description");
  Node *channels = tree_need(tree, mixer, "channels");
  const uint32_t inputs = read_count(tree, tree_need(tree, channels, "in"));
  const uint32_t outputs = read_count(tree, tree_need(tree, channels, "out"));
  tree_point(tree, step);
  if (inputs != pipeline->count && !widen(pipeline, inputs))
    circuit_fail(circuit, "the mixer '%.60s' takes %u channels, but there are %u before it",
                 name.text, inputs, pipeline->count);
  circuit->takes_any_inputs = false;
  circuit->inputs_are_fixed = true;
  Node *mappings = tree_need(tree, mixer, "mapping");
  Signal *mixed = circuit_allocate(circuit, PINFOLD_MAX_CHANNELS, sizeof *mixed);
  if (!mixed)
    return;
  for (size_t m = 0; m < tree_count(tree, mappings); m++) {
    Node *mapping = tree_item(tree, mappings, m), *sources = tree_need(tree, mapping, "sources");
    tree_allow(tree, mapping, "dest sources mute");
    const uint32_t to =
        tree_integer(tree, tree_need(tree, mapping, "dest"), "dest", 0, outputs - 1);
    const bool muted = tree_flag(tree, mapping, "mute");
    for (size_t s = 0; s < tree_count(tree, sources); s++) {
      Node *source = tree_item(tree, sources, s);
      tree_allow(tree, source, "channel gain scale inverted mute");
      const uint32_t from =
          tree_integer(tree, tree_need(tree, source, "channel"), "channel", 0, inputs - 1);
      circuit_mix(circuit, &mixed[to], &pipeline->signals[from],
                  muted ? 0 : camilla_gain(tree, source));
    }
  }
  free(pipeline->signals);
  pipeline->signals = mixed;
  pipeline->count = outputs;
}

static void select_channel(Pipeline *pipeline, Node *node, Selected *selected) {
  Tree *tree = &pipeline->tree;
  const uint32_t channel = tree_integer(tree, node, "channel", 0, PINFOLD_MAX_CHANNELS - 1);
  if (channel >= pipeline->count && !widen(pipeline, channel + 1))
    circuit_fail(tree->circuit, "the channel is %u, counted from 0, but there are only %u here",
                 channel, pipeline->count);
  else if (selected->count == PINFOLD_MAX_CHANNELS)
    circuit_fail(tree->circuit, "more than %u channels in one step", PINFOLD_MAX_CHANNELS);
  else
    selected->signals[selected->count++] = &pipeline->signals[channel];
}

/// Version 2 has `channel`, and later ones `channels`. With neither, a step takes all.
static void select_channels(Pipeline *pipeline, Node *step, Selected *selected) {
  Tree *tree = &pipeline->tree;
  Node *one = tree_get(tree, step, "channel"), *list = tree_get(tree, step, "channels");
  if (one)
    select_channel(pipeline, one, selected);
  if (one && list)
    circuit_fail(tree->circuit, "a step has 'channel' or 'channels', not both");
  for (size_t c = 0; c < tree_count(tree, list); c++)
    select_channel(pipeline, tree_item(tree, list, c), selected);
  for (uint32_t c = 0; !one && !list && c < pipeline->count; c++)
    selected->signals[selected->count++] = &pipeline->signals[c];
}

static void run_step(Pipeline *pipeline, Node *step) {
  Tree *tree = &pipeline->tree;
  const char *type = tree_text(tree, tree_need(tree, step, "type"), "");
  const bool filters = strcmp(type, "Filter") == 0, mixes = strcmp(type, "Mixer") == 0;
  if (!filters && !mixes && strcmp(type, "Processor") != 0)
    circuit_fail(tree->circuit, "a step is a Filter, a Mixer or a Processor, not '%.60s'", type);
  tree_allow(tree, step,
             filters ? "type channel channels names bypassed description"
                     : "type name bypassed description");
  if (tree_flag(tree, step, "bypassed"))
    return;
  if (mixes) {
    mix(pipeline, step);
    return;
  }
  Selected selected = {(Signal *[PINFOLD_MAX_CHANNELS]){0}, 0};
  select_channels(pipeline, step, &selected);
  Path name;
  if (!filters) {
    Node *processor = look_up(pipeline, "processors", tree_need(tree, step, "name"), &name);
    camilla_processor(tree, name.text, processor, selected);
    return;
  }
  Node *names = tree_need(tree, step, "names");
  for (size_t n = 0; selected.count && n < tree_count(tree, names); n++) {
    Node *filter = look_up(pipeline, "filters", tree_item(tree, names, n), &name);
    camilla_filter(tree, name.text, filter, selected);
  }
}

/// A configuration with $samplerate$ is made for any rate, as under CamillaDSP's --samplerate.
static void read_rate(Tree *tree, Node *devices) {
  Circuit *circuit = tree->circuit;
  const PinfoldIrOptions *options = circuit->load->options;
  Node *rate = tree_get(tree, devices, "samplerate");
  circuit->own_rate = rate ? tree_integer(tree, rate, "rate", PINFOLD_MIN_RATE, PINFOLD_MAX_RATE)
                           : file_assumed_rate(options);
  if (options->rate && !tree_get(tree, devices, "resampler") && tree_mentions(tree, "$samplerate$"))
    circuit->own_rate = options->rate;
}

static void open_inputs(Pipeline *pipeline, Node *devices) {
  Tree *tree = &pipeline->tree;
  Circuit *circuit = tree->circuit;
  const uint32_t asked = circuit->load->options->inputs;
  Node *channels = tree_get(tree, tree_get(tree, devices, "capture"), "channels");
  circuit->takes_any_inputs = !channels;
  if (!circuit->inputs)
    circuit->inputs = channels ? read_count(tree, channels) : asked ? asked : 2;
  pipeline->count = circuit->inputs;
  pipeline->signals = circuit_allocate(circuit, PINFOLD_MAX_CHANNELS, sizeof(Signal));
  const double limit = tree_number(tree, tree_get(tree, devices, "volume_limit"), 0);
  if (limit < 0)
    circuit_warn(circuit, "there is no fader, so volume_limit is a fixed gain of %g dB", limit);
  for (uint32_t i = 0; pipeline->signals && i < pipeline->count; i++) {
    circuit_input(circuit, &pipeline->signals[i], i);
    circuit_gain(circuit, ONLY(&pipeline->signals[i]), pow(10, fmin(limit, 0) / 20));
  }
}

void camilla_read(Circuit *circuit, const char *text) {
  Pipeline pipeline = {0};
  Tree *tree = &pipeline.tree;
  Node *root = pipeline.root = tree_parse(tree, circuit, text);
  tree_allow(tree, root, "title description devices filters mixers processors pipeline");
  Node *devices = tree_get(tree, root, "devices");
  read_rate(tree, devices);
  open_inputs(&pipeline, devices);
  Node *steps = devices ? tree_get(tree, root, "pipeline") : tree_need(tree, root, "pipeline");
  for (size_t s = 0; s < tree_count(tree, steps); s++)
    run_step(&pipeline, tree_item(tree, steps, s));
  Node *played = tree_get(tree, tree_get(tree, devices, "playback"), "channels");
  if (played && tree_number(tree, played, 0) != pipeline.count)
    circuit_warn(circuit, "the pipeline ends in %u channels, which playback does not have",
                 pipeline.count);
  circuit->line = 0;
  if (!tree_count(tree, steps))
    circuit_warn(circuit, "has no pipeline, so the audio passes as it is");
  circuit_finish(circuit, pipeline.signals, pipeline.count);
  free(pipeline.signals);
  tree_clear(tree);
}
