// SPDX-License-Identifier: ISC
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

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(names_stay_text)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
