// SPDX-License-Identifier: ISC
#include "ir/configs/yaml_tree.h"

#include "base/numbers.h"
#include "ir/common/text.h"

#include <math.h>

// libyaml's time grows with the square of the depth, and of the anchors.
enum { MAX_DEPTH = 32, MAX_ANCHORS = 4096, MAX_KEYS = 16384, MAX_REPEATED_NODES = 1 << 20 };

static void fail_syntax(Circuit *circuit, const yaml_parser_t *parser, const char *text) {
  circuit->line = (uint32_t)parser->problem_mark.line + 1;
  for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
    circuit->line += text[i] == '\n';
  if (parser->problem)
    circuit_fail(circuit, "not valid YAML: %s", parser->problem);
  else
    circuit_adopt(circuit, PINFOLD_NO_MEMORY, &(PinfoldError){"out of memory"});
}

static void check_events(Circuit *circuit, yaml_parser_t *parser, const char *text) {
  size_t depth = 0, anchors = 0, documents = 0;
  for (bool ended = false; !ended && circuit_ok(circuit);) {
    yaml_event_t event;
    if (!yaml_parser_parse(parser, &event)) {
      fail_syntax(circuit, parser, text);
      return;
    }
    const yaml_event_type_t type = event.type;
    circuit->line = (uint32_t)event.start_mark.line + 1;
    depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
    depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
    anchors += (type == YAML_SCALAR_EVENT && event.data.scalar.anchor) ||
               (type == YAML_SEQUENCE_START_EVENT && event.data.sequence_start.anchor) ||
               (type == YAML_MAPPING_START_EVENT && event.data.mapping_start.anchor);
    documents += type == YAML_DOCUMENT_START_EVENT;
    ended = type == YAML_STREAM_END_EVENT;
    if (depth > MAX_DEPTH || anchors > MAX_ANCHORS)
      circuit_fail(circuit, "nested more than %d deep, or with more than %d anchors", MAX_DEPTH,
                   MAX_ANCHORS);
    if (documents > 1 && depth)
      circuit_fail(circuit, "a second YAML document: keep one configuration in a file");
    yaml_event_delete(&event);
  }
}

static Node *node_at(const Tree *tree, int id) {
  return tree->document.nodes.start + id - 1;
}

/// The nodes in one, were its aliases written out. Those name earlier nodes, so it goes no deeper
/// than the text does.
// NOLINTNEXTLINE(misc-no-recursion)
static uint64_t expanded_size(Tree *tree, int id, uint64_t *sizes, uint64_t most) {
  Node *node = node_at(tree, id);
  if (sizes[id])
    return sizes[id];
  sizes[id] = most + 1; // For an alias inside its own anchor.
  uint64_t size = 1;
  if (node->type == YAML_SEQUENCE_NODE)
    for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
         item++)
      size += expanded_size(tree, *item, sizes, most);
  if (node->type == YAML_MAPPING_NODE)
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++)
      size += expanded_size(tree, pair->key, sizes, most) +
              expanded_size(tree, pair->value, sizes, most);
  tree_point(tree, node);
  if (size > most)
    circuit_fail(tree->circuit, "its aliases loop, or repeat more than %d values",
                 MAX_REPEATED_NODES);
  return sizes[id] = MIN(size, most + 1);
}

Node *tree_parse(Tree *tree, Circuit *circuit, const char *text) {
  *tree = (Tree){.circuit = circuit};
  for (int pass = 0; pass < 2 && circuit_ok(circuit); pass++) {
    yaml_parser_t parser;
    const bool ready = yaml_parser_initialize(&parser);
    if (ready)
      yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (ready && pass == 0)
      check_events(circuit, &parser, text);
    else if (!ready || !yaml_parser_load(&parser, &tree->document))
      fail_syntax(circuit, &parser, text);
    yaml_parser_delete(&parser);
  }
  const size_t count = (size_t)(tree->document.nodes.top - tree->document.nodes.start);
  if (!count)
    circuit_fail(circuit, "holds no configuration");
  uint64_t *sizes = circuit_allocate(circuit, count + 1, sizeof *sizes);
  if (sizes)
    expanded_size(tree, 1, sizes, count + MAX_REPEATED_NODES);
  free(sizes);
  return circuit_ok(circuit) ? node_at(tree, 1) : NULL;
}

void tree_clear(Tree *tree) {
  yaml_document_delete(&tree->document);
}

static const char *scalar_of(Node *node) {
  return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

bool tree_mentions(const Tree *tree, const char *part) {
  for (Node *node = tree->document.nodes.start; node < tree->document.nodes.top; node++)
    if (strstr(scalar_of(node), part))
      return true;
  return false;
}

void tree_point(Tree *tree, Node *node) {
  if (node)
    tree->circuit->line = (uint32_t)node->start_mark.line + 1;
}

static bool has_type(Tree *tree, Node *node, yaml_node_type_t type) {
  if (!node || !circuit_ok(tree->circuit))
    return false;
  if (type == YAML_SCALAR_NODE || node->type != type)
    tree_point(tree, node);
  if (node->type != type)
    circuit_fail(tree->circuit, "%s is expected here",
                 type == YAML_MAPPING_NODE    ? "a mapping, with 'name: value' lines,"
                 : type == YAML_SEQUENCE_NODE ? "a list"
                                              : "a single value");
  return node->type == type;
}

void tree_allow(Tree *tree, Node *map, const char *keys) {
  if (!has_type(tree, map, YAML_MAPPING_NODE))
    return;
  for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
       pair < map->data.mapping.pairs.top; pair++) {
    const char *key = scalar_of(node_at(tree, pair->key));
    if (text_word_index(keys, key, false) < 0) {
      tree_point(tree, node_at(tree, pair->key));
      circuit_fail(tree->circuit, "'%.60s' is not known here, where these are: %s", key, keys);
    }
  }
}

static bool is_null(Node *node) {
  return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
         (!scalar_of(node)[0] || text_word_index("~ null Null NULL", scalar_of(node), false) >= 0);
}

Node *tree_get(Tree *tree, Node *map, const char *key) {
  if (!has_type(tree, map, YAML_MAPPING_NODE))
    return NULL;
  const yaml_node_pair_t *pairs = map->data.mapping.pairs.start, *end = map->data.mapping.pairs.top;
  if (end - pairs > MAX_KEYS)
    circuit_fail(tree->circuit, "more than %d names in one mapping", MAX_KEYS);
  Node *found = NULL;
  for (const yaml_node_pair_t *pair = pairs; pair < end; pair++) {
    if (strcmp(scalar_of(node_at(tree, pair->key)), key) != 0)
      continue;
    if (found) {
      tree_point(tree, node_at(tree, pair->key));
      circuit_fail(tree->circuit, "'%.60s' is given twice", key);
    }
    found = node_at(tree, pair->value);
  }
  return found && !is_null(found) && circuit_ok(tree->circuit) ? found : NULL;
}

Node *tree_need(Tree *tree, Node *map, const char *key) {
  Node *found = tree_get(tree, map, key);
  if (!found) {
    tree_point(tree, map);
    circuit_fail(tree->circuit, "'%s' is missing", key);
  }
  return found;
}

size_t tree_count(Tree *tree, Node *list) {
  return has_type(tree, list, YAML_SEQUENCE_NODE)
             ? (size_t)(list->data.sequence.items.top - list->data.sequence.items.start)
             : 0;
}

Node *tree_item(Tree *tree, Node *list, size_t index) {
  return node_at(tree, list->data.sequence.items.start[index]);
}

const char *tree_text(Tree *tree, Node *node, const char *usual) {
  return has_type(tree, node, YAML_SCALAR_NODE) ? scalar_of(node) : usual;
}

double tree_number(Tree *tree, Node *node, double usual) {
  const char *text = tree_text(tree, node, NULL), *end;
  if (!text)
    return usual;
  const double number = quantity_number(text, &end);
  if (end != text && !*end && isfinite(number))
    return number;
  circuit_fail(tree->circuit, "'%.60s' is not a number", text);
  return usual;
}

uint32_t tree_integer(Tree *tree, Node *node, const char *what, uint32_t lowest, uint32_t highest) {
  const double number = tree_number(tree, node, lowest);
  if (number >= lowest && number <= highest && number == floor(number))
    return (uint32_t)number;
  circuit_fail(tree->circuit, "the %s is %g, but must be a whole number from %u to %u", what,
               number, lowest, highest);
  return lowest;
}

bool tree_flag(Tree *tree, Node *map, const char *key) {
  const char *text = tree_text(tree, tree_get(tree, map, key), "false");
  if (!ascii_equal(text, "true") && !ascii_equal(text, "false"))
    circuit_fail(tree->circuit, "'%s' is '%.60s', but must be true or false", key, text);
  return ascii_equal(text, "true");
}
