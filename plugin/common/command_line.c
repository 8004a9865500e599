// SPDX-License-Identifier: ISC
#include "common/command_line.h"

#include "base/ascii.h"
#include "common/console.h"

#include <assert.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>

enum { HELP_COLUMN = 26, FIRST_LONG_CODE = 256 };

void flags_refuse(const CommandLine *line, const char *format, ...) {
  PinfoldError why;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(why.message, sizeof why.message, format, arguments);
  va_end(arguments);
  console_fail("%s (see 'pinfold %s --help')", why.message, line->name);
  exit(EXIT_USAGE);
}

void flags_add_one(CommandLine *line, const char *heading, Flag flag) {
  assert(line->flag_count < MAX_FLAGS);
  flag.heading = heading;
  line->flags[line->flag_count++] = flag;
}

void flags_add(CommandLine *line, const char *heading, const Flag *flags) {
  for (; flags->name; flags++, heading = NULL)
    flags_add_one(line, heading, *flags);
}

// The bash completion reads this layout.
static _Noreturn void print_help(const CommandLine *line) {
  printf("Usage: pinfold %s %s\n%s\n", line->name, line->synopsis, line->summary);
  for (const Flag *flag = line->flags; flag < line->flags + line->flag_count; flag++) {
    if (flag->heading)
      printf("\n%s:\n", flag->heading);
    int column = flag->letter ? printf("  -%c, ", flag->letter) : printf("  ");
    const FlagValue value = flag_value(flag);
    column += printf("--%s%s%s", flag->name, *value.name ? " " : "", value.name);
    if (column > HELP_COLUMN - 2) {
      putchar('\n');
      column = 0;
    }
    printf("%*s%c%s\n", HELP_COLUMN - column, "", ascii_upper(flag->help[0]), flag->help + 1);
  }
  exit(EXIT_SUCCESS);
}

static int code_of(const CommandLine *line, size_t index) {
  return line->flags[index].letter ? line->flags[index].letter : FIRST_LONG_CODE + (int)index;
}

static const Flag *flag_of(const CommandLine *line, int code) {
  for (size_t i = 0; i < line->flag_count; i++)
    if (code_of(line, i) == code)
      return &line->flags[i];
  return NULL;
}

typedef struct {
  struct option words[MAX_FLAGS + 2];
  char letters[2 * MAX_FLAGS + 3];
} GetoptTables;

static void make_tables(const CommandLine *line, GetoptTables *tables) {
  *tables = (GetoptTables){.words = {{"help", no_argument, NULL, 'h'}}, .letters = ":h"};
  char *letter = strchr(tables->letters, '\0');
  for (size_t i = 0; i < line->flag_count; i++) {
    const Flag *flag = &line->flags[i];
    const bool takes_value = *flag_value(flag).name;
    tables->words[i + 1] = (struct option){
        flag->name, takes_value ? required_argument : no_argument, NULL, code_of(line, i)};
    if (flag->letter)
      *letter++ = flag->letter;
    if (flag->letter && takes_value)
      *letter++ = ':';
  }
}

/// Refuses what getopt takes for an abbreviation: a later flag could make it mean something else.
static void require_whole_name(const CommandLine *line, const Flag *flag, char **argv) {
  const char *typed = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
  if (strcspn(typed + 2, "=") != strlen(flag->name))
    flags_refuse(line, "unknown option '%s'; did you mean --%s?", typed, flag->name);
}

static _Noreturn void refuse_option(const CommandLine *line, int code, char **argv) {
  const Flag *flag = flag_of(line, optopt);
  if (flag)
    flags_refuse(line, "--%s %s", flag->name, code == ':' ? "needs a value" : "takes no value");
  if (optopt)
    flags_refuse(line, "unknown option '-%c'", optopt);
  flags_refuse(line, "unknown option '%s'", argv[optind - 1]);
}

void flags_parse(CommandLine *line, int argc, char **argv) {
  GetoptTables tables;
  make_tables(line, &tables);
  for (int code, word = -1;
       (code = getopt_long(argc, argv, tables.letters, tables.words, &word)) != -1; word = -1) {
    if (code == 'h')
      print_help(line);
    const Flag *flag = flag_of(line, code);
    if (!flag)
      refuse_option(line, code, argv);
    if (word >= 0)
      require_whole_name(line, flag, argv);
    PinfoldError why;
    if (!flag->read(flag, optarg, &why))
      flags_refuse(line, "--%s: %s", flag->name, why.message);
  }
  line->operands = argv + optind;
  if (flags_replace_operands(line))
    line->operand_count = 0;
  if (argc - optind > line->operand_count)
    flags_refuse(line, "unexpected argument '%s'", line->operands[line->operand_count]);
  if (argc - optind < line->operand_count)
    flags_refuse(line, "%s needs %s", line->name, line->operand_names);
}
