// SPDX-License-Identifier: ISC
// A YAML document, through libyaml. What is read moves the circuit's line there, and what is wrong
// fails the circuit. NULL stands for what is absent or null, and may be passed on.
#ifndef PINFOLD_IR_CONFIGS_YAML_TREE_H
#define PINFOLD_IR_CONFIGS_YAML_TREE_H

#include "ir/configs/circuit.h"

#include <yaml.h>

typedef const yaml_node_t Node;

typedef struct {
  Circuit *circuit;
  yaml_document_t document;
} Tree;

/// Returns the root. Call tree_clear also on failure.
Node *tree_parse(Tree *tree, Circuit *circuit, const char *text);
void tree_clear(Tree *tree);

/// Whether any value holds `part`.
bool tree_mentions(const Tree *tree, const char *part);

/// Moves the circuit's line to the node.
void tree_point(Tree *tree, Node *node);

/// Refuses a key that is not among `keys`, which have a space between them. A misspelt `inverted`
/// or `mute` must not pass.
void tree_allow(Tree *tree, Node *map, const char *keys);

Node *tree_get(Tree *tree, Node *map, const char *key);

/// As tree_get, but it must be there.
Node *tree_need(Tree *tree, Node *map, const char *key);

size_t tree_count(Tree *tree, Node *list);
Node *tree_item(Tree *tree, Node *list, size_t index);

/// These give `usual` for NULL, and after an error.
const char *tree_text(Tree *tree, Node *node, const char *usual);
double tree_number(Tree *tree, Node *node, double usual);

/// `lowest` for NULL, and after an error. `what` names it.
uint32_t tree_integer(Tree *tree, Node *node, const char *what, uint32_t lowest, uint32_t highest);

/// False where the key is absent.
bool tree_flag(Tree *tree, Node *map, const char *key);

#endif
