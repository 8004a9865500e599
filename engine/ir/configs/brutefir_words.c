// SPDX-License-Identifier: ISC
#include "ir/configs/brutefir_words.h"

#include "ir/common/text.h"

#include <math.h>
#include <stdlib.h>

#define MAX_TOKENS (1u << 20)

static const char *skip_blanks(const char *in, uint32_t *line) {
  while (*in && strchr(BLANKS "\n#", *in)) {
    *line += *in == '\n';
    in += *in == '#' ? strcspn(in, "\n") : 1;
  }
  return in;
}

/// Copies the token's text to `out`, unless that is NULL, and returns its end in the input.
static const char *read_token(Circuit *circuit, const char *in, Token *token, char *out) {
  const char *end = in + 1;
  size_t length = 0;
  *token = (Token){*in, circuit->line, out, 0};
  if (*in == '"') {
    token->kind = TOKEN_STRING;
    for (; *end && *end != '"'; end++, length++) {
      end += end[0] == '\\' && end[1];
      circuit->line += *end == '\n';
      if (out)
        out[length] = *end;
    }
    if (*end)
      return end + 1;
    circuit->line = token->line;
    circuit_fail(circuit, "the string has no end");
    return end;
  }
  if (is_letter(*in)) {
    while (is_letter(*end) || is_digit(*end) || *end == '_')
      end++;
    token->kind = *end == ':' ? TOKEN_FIELD : TOKEN_WORD;
  } else if (!strchr("{},/;", *in)) {
    token->kind = TOKEN_NUMBER;
    token->number = quantity_number(in, &end);
    if (end == in || !isfinite(token->number))
      circuit_fail(circuit, "'%.*s' is not understood", (int)strcspn(in, BLANKS "\n;") % 40, in);
  }
  if (out)
    memcpy(out, in, (size_t)(end - in));
  return end + (token->kind == TOKEN_FIELD);
}

static void check_punctuation(Circuit *circuit, const Token *tokens) {
  size_t depth = 0;
  char before = ';';
  for (const Token *token = tokens; circuit_ok(circuit); before = token++->kind) {
    const bool starts = token->kind == TOKEN_FIELD || token->kind == '}' || !token->kind;
    if ((starts && before != ';' && before != '{') ||
        (before == '}' && token->kind != ';' && token->kind != ','))
      circuit_fail(circuit, "a semicolon is missing");
    if (!token->kind && depth)
      circuit_fail(circuit, "a } is missing");
    if (!token->kind)
      return;
    circuit->line = token->line;
    if (token->kind == '}' && !depth)
      circuit_fail(circuit, "this } closes nothing");
    depth += token->kind == '{';
    depth -= token->kind == '}';
  }
}

Token *tokens_read(Circuit *circuit, const char *text) {
  Token *tokens = NULL, counted;
  char *out = NULL;
  for (int pass = 0; pass < 2 && circuit_ok(circuit); pass++) {
    size_t count = 0;
    circuit->line = 1;
    for (const char *in = text; circuit_ok(circuit) && *(in = skip_blanks(in, &circuit->line));) {
      in = read_token(circuit, in, tokens ? &tokens[count] : &counted, out);
      out = out ? out + strlen(out) + 1 : NULL;
      if (++count > MAX_TOKENS)
        circuit_fail(circuit, "more than %u words", MAX_TOKENS);
    }
    if (!tokens)
      tokens = circuit_allocate(circuit, (count + 1) * (sizeof *tokens + 1) + strlen(text), 1);
    out = tokens ? (char *)(tokens + count + 1) : NULL;
  }
  if (tokens)
    check_punctuation(circuit, tokens);
  if (circuit_ok(circuit))
    return tokens;
  free(tokens);
  return NULL;
}

static const Token *if_statement(const Token *token) {
  return token->kind && token->kind != '}' ? token : NULL;
}

const Token *statement_after(const Token *token) {
  for (size_t depth = 0; depth || token->kind != ';'; token++) {
    depth += token->kind == '{';
    depth -= token->kind == '}';
  }
  return if_statement(token + 1);
}

const Token *statement_inside(const Token *token) {
  while (token->kind != ';' && token->kind != '{')
    token++;
  return token->kind == '{' ? if_statement(token + 1) : NULL;
}

void statements_allow(Circuit *circuit, const Token *first, const char *fields,
                      const char *blocks) {
  for (const Token *token = first; token; token = statement_after(token)) {
    const char *known = token->kind == TOKEN_FIELD  ? fields
                        : token->kind == TOKEN_WORD ? blocks
                                                    : "";
    circuit->line = token->line;
    if (text_word_index(known, token->text, false) < 0)
      circuit_fail(circuit, "'%.60s' is no setting that BruteFIR has here", token->text);
  }
}

Cursor statements_find(Circuit *circuit, const Token *first, const char *field) {
  Cursor cursor = {circuit, NULL};
  for (const Token *token = first; token && circuit_ok(circuit); token = statement_after(token)) {
    if (token->kind != TOKEN_FIELD || strcmp(token->text, field) != 0)
      continue;
    circuit->line = token->line;
    if (cursor.at)
      circuit_fail(circuit, "'%s' is given twice", field);
    cursor.at = circuit_ok(circuit) ? token + 1 : NULL;
  }
  return cursor;
}

bool cursor_take(Cursor *cursor, char kind) {
  if (!cursor->at || cursor->at->kind != kind)
    return false;
  cursor->circuit->line = cursor->at++->line;
  return true;
}

static const Token *expect(Cursor *cursor, char kind, const char *what) {
  if (cursor_take(cursor, kind))
    return cursor->at - 1;
  if (cursor->at) {
    cursor->circuit->line = cursor->at->line;
    circuit_fail(cursor->circuit, "%s is expected in place of '%.60s'", what, cursor->at->text);
  }
  return cursor->at = NULL;
}

double cursor_number(Cursor *cursor, double usual) {
  const Token *token = expect(cursor, TOKEN_NUMBER, "a number");
  return token ? token->number : usual;
}

int32_t cursor_integer(Cursor *cursor, int32_t lowest, int32_t highest, int32_t usual) {
  const double number = cursor_number(cursor, usual);
  if (!cursor->at || (number >= lowest && number <= highest && number == floor(number)))
    return (int32_t)number;
  circuit_fail(cursor->circuit, "%g is not a whole number from %d to %d", number, lowest, highest);
  cursor->at = NULL;
  return usual;
}

const char *cursor_string(Cursor *cursor, const char *usual) {
  const Token *token = expect(cursor, TOKEN_STRING, "a string");
  return token ? token->text : usual;
}

bool cursor_flag(Cursor *cursor) {
  const Token *token = expect(cursor, TOKEN_WORD, "true or false");
  if (token && text_word_index("true false", token->text, false) < 0)
    circuit_fail(cursor->circuit, "true or false is expected in place of '%.60s'", token->text);
  return token && token->text[0] == 't';
}

const Token *cursor_name(Cursor *cursor) {
  return cursor_take(cursor, TOKEN_NUMBER) ? cursor->at - 1
                                           : expect(cursor, TOKEN_STRING, "a name");
}

bool cursor_more(Cursor *cursor) {
  if (cursor_take(cursor, ','))
    return true;
  expect(cursor, ';', "a semicolon");
  cursor->at = NULL;
  return false;
}
