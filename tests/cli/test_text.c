// SPDX-License-Identifier: ISC
#include "common/console.h"
#include "common/json.h"
#include "common/markup.h"
#include "support/support.h"

static void names_stay_text(void **state) {
  (void)state;
  const char *name = "<a b='c'>&\"\xC3\xA9\xF0\x9F\x8E\xB5\x01\xFF\xC3";
  json_t *string = text_json(name);
  assert_string_equal(json_string_value(string), "<a b='c'>&\"\u00E9\U0001F3B5\x01\uFFFD\uFFFD");
  json_decref(string);
  char markup[128] = "";
  FILE *file = fmemopen(markup, sizeof markup, "w");
  text_put_markup(file, name);
  fclose(file);
  assert_string_equal(markup,
                      "&#60;a b=&#39;c&#39;&#62;&#38;&#34;\u00E9\U0001F3B5\uFFFD\uFFFD\uFFFD");
}

static void no_name_commands_the_terminal(void **state) {
  (void)state;
  char shown[64] = "";
  FILE *file = fmemopen(shown, sizeof shown, "w");
  // ESC, DEL, CSI and OSC in UTF-8, CSI as one byte, CSI in too many bytes, and a letter that
  // holds CSI's byte.
  console_put_name(file, "\x1B\x7F\xC2\x9B\xC2\x9D\x9B\xE0\x82\x9B\xC3\x9B");
  fclose(file);
  assert_string_equal(shown, "    \uFFFD\uFFFD\uFFFD\uFFFD\u00DB");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(names_stay_text),
                                     cmocka_unit_test(no_name_commands_the_terminal)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
