// SPDX-License-Identifier: ISC
// Command lines, read and explained from one list of flags. Not for plugins: it exits.
// [main thread]
#ifndef PINFOLD_COMMON_COMMAND_LINE_H
#define PINFOLD_COMMON_COMMAND_LINE_H

#include "common/flags.h"

enum { MAX_FLAGS = 128 };

typedef struct {
  const char *name;
  const char *synopsis; ///< What follows the name.
  const char *summary;
  const char *operand_names; ///< For the message when some are missing.
  int operand_count;
  const char *const *in_their_place; ///< The target of a flag that stands for them; or NULL.
  char **operands;                   ///< Set by flags_parse.
  Flag flags[MAX_FLAGS];
  size_t flag_count;
} CommandLine;

static inline bool flags_replace_operands(const CommandLine *line) {
  return line->in_their_place && *line->in_their_place;
}

/// Adds flags, up to one that has no name. A `heading` starts a new section of the help.
void flags_add(CommandLine *line, const char *heading, const Flag *flags);

/// The same for one flag.
void flags_add_one(CommandLine *line, const char *heading, Flag flag);

/// Reads the arguments. It exits after --help, and with status 2 on wrong usage.
void flags_parse(CommandLine *line, int argc, char **argv);

/// Exits with status 2 and one line.
__attribute__((format(printf, 2, 3))) _Noreturn void flags_refuse(const CommandLine *line,
                                                                  const char *format, ...);

#endif
