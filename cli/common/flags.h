// SPDX-License-Identifier: ISC
// Command lines, read and explained from one table. [main thread]
#ifndef PINFOLD_CLI_FLAGS_H
#define PINFOLD_CLI_FLAGS_H

#include <pinfold/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Flag Flag;

/// Stores `text` at the flag's target, or says what is wrong with it.
typedef bool FlagReader(const Flag *flag, const char *text, PinfoldError *why);

struct Flag {
  const char *name;
  const char *value; ///< What help calls it; NULL for a switch. "a|b" lists the choices.
  const char *help;
  FlagReader *read;
  void *target;
  double minimum, maximum;
  unsigned key;        ///< For a reader that serves several flags.
  char letter;         ///< Its short form, or 0.
  const char *heading; ///< Starts a section of the help.
};

enum { MAX_FLAGS = 64 };

typedef struct {
  const char *name;
  const char *synopsis; ///< What follows the name.
  const char *summary;
  const char *operand_names; ///< For the message when some are missing.
  int operand_count;
  char **operands; ///< Set by flags_parse.
  Flag flags[MAX_FLAGS];
  size_t flag_count;
} CommandLine;

/// Adds flags, up to one that has no name. A `heading` starts a new section of the help.
void flags_add(CommandLine *line, const char *heading, const Flag *flags);

/// Reads the arguments. It exits after --help, and with status 2 on wrong usage.
void flags_parse(CommandLine *line, int argc, char **argv);

/// Exits with status 2 and one line.
__attribute__((format(printf, 2, 3))) _Noreturn void flags_refuse(const CommandLine *line,
                                                                  const char *format, ...);

/// For readers: sets `why` and gives false.
__attribute__((format(printf, 2, 3))) bool flag_error(PinfoldError *why, const char *format, ...);

FlagReader flag_switch; ///< Sets a bool.
FlagReader flag_text;   ///< A const char *, not empty.
FlagReader flag_count;  ///< A uint32_t in the flag's range.
FlagReader flag_number; ///< A float in the flag's range.
FlagReader flag_choice; ///< An unsigned: the place of the word in the flag's `value`.

#endif
