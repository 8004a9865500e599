// SPDX-License-Identifier: ISC
// File names are typed in every language.
#include "support/support.h"
#include "ui/keyboard.h"

#include <stdlib.h>
#include <string.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#define TYPED(...) typed((const uint32_t[]){__VA_ARGS__, XKB_KEY_NoSymbol})

static const char *typed(const uint32_t *symbols) {
  static char text[64];
  Keyboard keyboard = {0};
  for (char *end = text; *symbols; symbols++) {
    const Keystroke stroke = keyboard_press(&keyboard, *symbols);
    assert_int_equal(stroke.key, KEY_TEXT);
    end = stpcpy(end, stroke.text);
  }
  keyboard_free(&keyboard);
  return text;
}

static void every_alphabet_types(void **state) {
  (void)state;
  assert_string_equal(TYPED(XKB_KEY_a, XKB_KEY_odiaeresis, XKB_KEY_KP_1, XKB_KEY_KP_Decimal),
                      "aö1.");
  assert_string_equal(TYPED(XKB_KEY_lstroke, XKB_KEY_Cyrillic_ze, XKB_KEY_Greek_omega), "łзω");
  assert_string_equal(TYPED(XKB_KEY_Shift_L, XKB_KEY_F1), "");
}

static void accents_join_their_letters_in_any_locale(void **state) {
  (void)state;
  static const char *const locales[] = {"fr_FR.UTF-8", "C", "unheard_OF", "", NULL};
  for (const char *const *locale = locales; *locale; locale++) {
    setenv("LC_ALL", *locale, 1);
    assert_string_equal(TYPED(XKB_KEY_dead_acute, XKB_KEY_Shift_L, XKB_KEY_E, XKB_KEY_g), "Ég");
    assert_string_equal(TYPED(XKB_KEY_dead_tilde, XKB_KEY_space, XKB_KEY_slash), "~/");
    assert_string_equal(TYPED(XKB_KEY_Multi_key, XKB_KEY_s, XKB_KEY_s), "ß");
  }
}

static void an_accent_can_be_given_up(void **state) {
  (void)state;
  Keyboard keyboard = {0};
  assert_true(keyboard_press(&keyboard, XKB_KEY_dead_acute).is_in_sequence);
  assert_true(keyboard_press(&keyboard, XKB_KEY_Escape).is_in_sequence);
  assert_int_equal(keyboard_press(&keyboard, XKB_KEY_Escape).key, KEY_ESCAPE);
  keyboard_press(&keyboard, XKB_KEY_dead_acute);
  keyboard_reset(&keyboard);
  const Keystroke plain = keyboard_press(&keyboard, XKB_KEY_e);
  assert_string_equal(plain.text, "e");
  keyboard_free(&keyboard);
}

int main(void) {
  // The user's own sequences would replace the system's.
  unsetenv("XCOMPOSEFILE");
  unsetenv("XDG_CONFIG_HOME");
  setenv("HOME", test_scratch("home"), 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_alphabet_types),
      cmocka_unit_test(accents_join_their_letters_in_any_locale),
      cmocka_unit_test(an_accent_can_be_given_up),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
