// SPDX-License-Identifier: ISC
// The words of a BruteFIR configuration, and the settings and blocks that they make up.
// What is read moves the circuit's line there, and what is wrong fails the circuit.
#ifndef PINFOLD_IR_CONFIGS_BRUTEFIR_WORDS_H
#define PINFOLD_IR_CONFIGS_BRUTEFIR_WORDS_H

#include "ir/configs/circuit.h"

/// Punctuation is its own character.
enum { TOKEN_END = 0, TOKEN_FIELD = 'f', TOKEN_WORD = 'w', TOKEN_STRING = 's', TOKEN_NUMBER = 'n' };

typedef struct {
  char kind;
  uint32_t line;
  const char *text; ///< A field's has no colon.
  double number;
} Token;

/// A place among the tokens. `at` is NULL for a setting that is absent, and after an error.
typedef struct {
  Circuit *circuit;
  const Token *at;
} Cursor;

/// The tokens up to a TOKEN_END, with their text; NULL after an error. Every block is closed, and
/// every statement ends in a semicolon. Release them with free.
Token *tokens_read(Circuit *circuit, const char *text);

/// The statement after that at `token`, in the same block; NULL where there is none.
const Token *statement_after(const Token *token);

/// The first statement in the block of that at `token`; NULL where there is none.
const Token *statement_inside(const Token *token);

/// Refuses a statement from `first` on that is not one of `fields`, nor a block of `blocks`.
void statements_allow(Circuit *circuit, const Token *first, const char *fields, const char *blocks);

/// The values of the setting `field`, among the statements from `first`.
Cursor statements_find(Circuit *circuit, const Token *first, const char *field);

/// Steps over a token of that kind, if it comes next.
bool cursor_take(Cursor *cursor, char kind);

/// These give `usual` where the setting is absent.
double cursor_number(Cursor *cursor, double usual);
int32_t cursor_integer(Cursor *cursor, int32_t lowest, int32_t highest, int32_t usual);
const char *cursor_string(Cursor *cursor, const char *usual);
bool cursor_flag(Cursor *cursor);

/// A string or a number; NULL after an error.
const Token *cursor_name(Cursor *cursor);

/// Steps over a comma. Otherwise the setting must end, and is absent from then on.
bool cursor_more(Cursor *cursor);

#endif
