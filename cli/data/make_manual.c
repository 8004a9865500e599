// SPDX-License-Identifier: ISC
// Copies the man page from standard input to standard output, and fills in from the library's
// tables the lines "@setting NAME", "@other settings", "@variables", "@layouts", "@motion" and
// "@live".
#include "base/ascii.h"
#include "common/shared_flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put_roff(const char *text) {
  for (; *text; text++)
    printf(*text == '-' ? "\\%c" : "%c", *text);
}

static void put_setting(PinfoldSettingId id) {
  const PinfoldSettingInfo *setting = pinfold_setting_info(id);
  const PinfoldParameter *parameter = &setting->parameter;
  const Flag flag = setting_flag(id, NULL);
  printf(".TP\n.B%c \\-\\-", parameter->choices ? 'R' : 'I');
  put_roff(flag.name);
  printf(" \" %s\"\n%s.\n", flag_value(&flag).name, flag.help);
  put_roff(setting->details);
  putchar('\n');
  if (!parameter->choices)
    printf("From %.0f to %.0f.\n", parameter->minimum, parameter->maximum);
}

static void put_variable(const PinfoldSettingInfo *setting) {
  if (setting->variable)
    printf(".TP\n.B %s\nAs\n.BR \\-\\-%s ,\nwhere that is auto.\n", setting->variable,
           setting->parameter.name);
}

static void put_layouts(void) {
  const Flag flag = reading_flag(READING_LAYOUT, &(PinfoldIrOptions){0});
  printf(".TP\n.BR \\-\\-layout \" ");
  put_roff(flag_value(&flag).name);
  printf("\"\nHow C channels become paths from N inputs.\n.RS\n");
  const PinfoldLayoutInfo *info;
  for (PinfoldLayout layout = 0; (info = pinfold_layout_info(layout)); layout++) {
    if (!info->selectable)
      continue;
    printf(".TP 13\n");
    put_roff(info->name);
    printf("\n%s.\n", info->help);
    if (*info->needs)
      printf("It needs %s.\n", info->needs);
  }
  printf(".RE\n");
}

static void put_flag(Flag flag) {
  printf(".TP\n.BR \\-\\-");
  put_roff(flag.name);
  printf(" \" %s\"\n%c", flag_value(&flag).name, ascii_upper(flag.help[0]));
  put_roff(flag.help + 1);
  printf(".\n");
}

static void put_live(unsigned index) {
  const PinfoldLiveInfo *info = pinfold_live_info(index);
  put_flag(live_flag(index, NULL));
  printf("From %g to %g; by default %g.\n", info->parameter.minimum, info->parameter.maximum,
         info->initial);
}

int main(void) {
  static const char one_setting[] = "@setting ";
  bool written[PINFOLD_SETTING_COUNT] = {false};
  for (char line[256]; fgets(line, sizeof line, stdin);) {
    if (*line != '@') {
      fputs(line, stdout);
      continue;
    }
    line[strcspn(line, "\n")] = '\0';
    if (strcmp(line, "@layouts") == 0) {
      put_layouts();
      continue;
    }
    if (strcmp(line, "@motion") == 0) {
      for (PinfoldMotionId id = 0; id < PINFOLD_MOTION_COUNT; id++)
        put_flag(motion_flag(id, NULL));
      continue;
    }
    if (strcmp(line, "@live") == 0) {
      for (unsigned index = 0; live_flag(index, NULL).name; index++)
        put_live(index);
      continue;
    }
    const char *name = strstr(line, one_setting) ? line + strlen(one_setting) : "";
    for (PinfoldSettingId id = 0; id < PINFOLD_SETTING_COUNT; id++) {
      const PinfoldSettingInfo *setting = pinfold_setting_info(id);
      if (strcmp(line, "@variables") == 0) {
        put_variable(setting);
      } else if (*name ? strcmp(name, setting->parameter.name) == 0 : !written[id]) {
        put_setting(id);
        written[id] = true;
      }
    }
  }
  return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
