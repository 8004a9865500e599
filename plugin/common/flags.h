// SPDX-License-Identifier: ISC
// A named option and how its value is read, from a command line or a slot file. [not audio]
#ifndef PINFOLD_COMMON_FLAGS_H
#define PINFOLD_COMMON_FLAGS_H

#include <pinfold/shaping.h>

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
  unsigned key;                          ///< For a reader that serves several flags.
  char letter;                           ///< Its short form, or 0.
  const char *heading;                   ///< Starts a section of the help.
  const PinfoldParameter *parameter;     ///< Stands in for `value`, where the library describes it.
  const char *(*choice)(unsigned index); ///< Likewise: names the choices, up to a NULL.
};

typedef struct {
  char name[160];
} FlagValue;

/// What help calls the flag's value: "MS", or "a|b" for choices; "" for a switch.
FlagValue flag_value(const Flag *flag);

/// For readers: sets `why` and gives false.
__attribute__((format(printf, 2, 3))) bool flag_error(PinfoldError *why, const char *format, ...);

FlagReader flag_switch; ///< Sets a bool.
FlagReader flag_text;   ///< A const char *, not empty.
FlagReader flag_count;  ///< A uint32_t in the flag's range.
FlagReader flag_number; ///< A float in the flag's range.
FlagReader flag_choice; ///< An unsigned: the place of the word in the flag's `value`.

#endif
