// SPDX-License-Identifier: ISC
#include "ir/configs/apo_expression.h"

#include "base/numbers.h"
#include "ir/common/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DEPTH = 64, NAME_SIZE = sizeof((Variables *)0)->all[0].name };

typedef struct {
  Circuit *circuit;
  Variables *variables;
  const char *rest;
  unsigned depth;
} Parser;

static bool is_in_name(char c) {
  return is_letter(c) || is_digit(c) || c == '_';
}

static bool take(Parser *parser, const char *word) {
  const char *at = parser->rest += strspn(parser->rest, BLANKS);
  const size_t length = strlen(word);
  if (strncmp(at, word, length) != 0 || (is_letter(*word) && is_in_name(at[length])))
    return false;
  parser->rest += length;
  return true;
}

static double fail(Parser *parser) {
  circuit_fail(parser->circuit,
               "the expression is not understood at '%.40s': only numbers are read", parser->rest);
  parser->rest = "";
  return 0;
}

static double expect(Parser *parser, const char *word, double value) {
  return take(parser, word) ? value : fail(parser);
}

static double *variable(Parser *parser, const char *name, bool creates) {
  Variables *variables = parser->variables;
  size_t v = 0;
  while (v < variables->count && strcmp(variables->all[v].name, name) != 0)
    v++;
  if (v == variables->count && (!creates || v == COUNT_OF(variables->all)))
    return NULL;
  if (v == variables->count)
    memcpy(variables->all[variables->count++].name, name, NAME_SIZE);
  return &variables->all[v].value;
}

static double named_value(Parser *parser, const char *name) {
  Circuit *circuit = parser->circuit;
  const int constant = text_word_index(
      "sampleRate false true pi e inputChannelCount outputChannelCount", name, false);
  if (constant == 0) // What it picks is made for this rate.
    return circuit->bound_rate = circuit_stream_rate(circuit);
  if (constant > 0)
    return (double[]){0, 1, M_PI, M_E, circuit->inputs, circuit->outputs}[constant - 1];
  const double *value = variable(parser, name, false);
  if (!value)
    circuit_fail(circuit, "'%s' has no value here", name);
  return value ? *value : 0;
}

// NOLINTBEGIN(misc-no-recursion): no deeper than MAX_DEPTH.
static double operation(Parser *parser, int lowest);

static double call(Parser *parser, const char *name) {
  static double (*const functions[])(double) = {fabs, sin, cos, tan,   sinh, cosh,
                                                tanh, log, log, log10, exp,  sqrt};
  const int single =
      text_word_index("abs sin cos tan sinh cosh tanh ln log log10 exp sqrt", name, false);
  const int several = text_word_index("min max sum", name, false);
  if (single < 0 && several < 0)
    circuit_fail(parser->circuit, "the function '%s' is not known here", name);
  double value = operation(parser, 0);
  while (several >= 0 && take(parser, ",")) {
    const double next = operation(parser, 0);
    value = several == 0 ? fmin(value, next) : several == 1 ? fmax(value, next) : value + next;
  }
  return expect(parser, ")", single >= 0 ? functions[single](value) : value);
}

static const struct {
  const char *sign;
  int rank;
} operators[] = {{"or", 1}, {"||", 1}, {"xor", 1}, {"and", 2}, {"&&", 2}, {"==", 3},
                 {"!=", 3}, {"<=", 4}, {">=", 4},  {"<", 4},   {">", 4},  {"+", 5},
                 {"-", 5},  {"*", 6},  {"/", 6},   {"^", 8}};

enum { SIGN_RANK = 7 };

static double operate(size_t index, double a, double b) {
  const bool p = a != 0, q = b != 0;
  const double results[] = {p || q, p || q,    p != q, p && q, p && q, a == b, a != b,   a <= b,
                            a >= b, a<b, a> b, a + b,  a - b,  a * b,  a / b,  pow(a, b)};
  return results[index];
}

static double after_name(Parser *parser, const char *name) {
  if (take(parser, "("))
    return call(parser, name);
  const char *at = parser->rest;
  const bool changes = at[0] && strchr("+-*/", at[0]) && at[1] == '=';
  if (!changes && (at[0] != '=' || at[1] == '='))
    return named_value(parser, name);
  parser->rest += 1 + changes;
  double value = operation(parser, 0);
  for (size_t o = 0; changes && o < COUNT_OF(operators); o++)
    if (operators[o].sign[0] == at[0])
      value = operate(o, named_value(parser, name), value);
  double *place = variable(parser, name, true);
  if (!place)
    circuit_fail(parser->circuit, "too many variables");
  return place ? (*place = value) : 0;
}

static double operand(Parser *parser) {
  if (take(parser, "-"))
    return -operation(parser, SIGN_RANK);
  if (take(parser, "+"))
    return operation(parser, SIGN_RANK);
  if (take(parser, "not"))
    return operation(parser, SIGN_RANK) == 0;
  if (take(parser, "("))
    return expect(parser, ")", operation(parser, 0));
  const char *at = parser->rest;
  if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1])))
    return quantity_number(at, &parser->rest);
  char name[NAME_SIZE] = {0};
  for (size_t length = 0; length < NAME_SIZE - 1 && is_in_name(*parser->rest); length++)
    name[length] = *parser->rest++;
  return name[0] ? after_name(parser, name) : fail(parser);
}

/// Takes in the operators that rank above `lowest`.
static double operation(Parser *parser, int lowest) {
  if (++parser->depth > MAX_DEPTH)
    return fail(parser);
  double value = operand(parser);
  for (size_t o = 0; o < COUNT_OF(operators); o++) {
    if (operators[o].rank > lowest && take(parser, operators[o].sign)) {
      value = operate(o, value, operation(parser, MIN(operators[o].rank, SIGN_RANK)));
      o = SIZE_MAX; // Starts again.
    }
  }
  if (!lowest && take(parser, "?")) {
    const char *first = parser->rest;
    const double yes = expect(parser, ":", operation(parser, 0)), no = operation(parser, 0);
    for (const char *c = first; circuit_ok(parser->circuit) && c < parser->rest; c++)
      if (c[0] == '=' && c[1] != '=' && !strchr("=!<>", c[-1]))
        circuit_fail(parser->circuit, "an assignment after ? is not read: use If");
    value = value != 0 ? yes : no;
  }
  parser->depth--;
  return value;
}
// NOLINTEND(misc-no-recursion)

static double sequence(Parser *parser, const char *end) {
  double value = operation(parser, 0);
  while (take(parser, ";") && parser->rest[strspn(parser->rest, BLANKS)] != *end)
    value = operation(parser, 0);
  parser->rest += strspn(parser->rest, BLANKS);
  return *parser->rest == *end ? value : fail(parser);
}

double expression_value(Circuit *circuit, Variables *variables, const char *text) {
  return sequence(&(Parser){circuit, variables, text, 0}, "");
}

char *expression_fill_in(Circuit *circuit, Variables *variables, const char *text) {
  enum { NUMBER_SIZE = 32 };
  size_t size = strlen(text) + 1;
  for (const char *c = text; *c; c++)
    size += *c == '`' ? NUMBER_SIZE : 0;
  char *filled = circuit_allocate(circuit, size, 1), *out = filled;
  for (; *text && circuit_ok(circuit); text++) {
    if (*text != '`') {
      *out++ = *text;
      continue;
    }
    Parser parser = {circuit, variables, text + 1, 0};
    (void)snprintf(out, NUMBER_SIZE, "%.12g", sequence(&parser, "`"));
    for (; *out; out++)
      *out = (char)(*out == ',' ? '.' : *out); // In the host's locale.
    if (circuit_ok(circuit))
      text = parser.rest;
  }
  if (circuit_ok(circuit))
    return filled;
  free(filled);
  return NULL;
}
