// SPDX-License-Identifier: ISC
// The editor's strings, text fields and knob scales.
#include "support/support.h"
#include "ui/field.h"
#include "ui/taper.h"

#include <string.h>

typedef struct {
  PortId id;
  float value;
  const char *text;
} Reading;

static void values_read_with_their_units(void **state) {
  (void)state;
  static const Reading cases[] = {
      {PORT_GAIN, 0, "0.0 dB"},
      {PORT_GAIN, -0.01F, "0.0 dB"},
      {PORT_GAIN, -6, "−6.0 dB"},
      {PORT_GAIN, 3.5F, "+3.5 dB"},
      {PORT_DRY, LEVEL_OFF_DB, "Off"},
      {PORT_LENGTH, 0, "All"},
      {PORT_LENGTH, 999.7F, "1.00 s"},
      {PORT_START, 0, "0 ms"},
      {PORT_START, 12.34F, "12.3 ms"},
      {PORT_HIGH_CUT, 2500, "2.50 kHz"},
      {PORT_STRETCH, -25, "−25 %"},
      {PORT_NORMALISE, 1, "Energy"},
      {PORT_REVERB_LOWS, 50, "×1.50"},
      {PORT_OF_LAYER(1, PINFOLD_LAYER_PAN), -30, "L 30"},
      {PORT_OF_LAYER(1, PINFOLD_LAYER_DELAY), 0.021F, "+0.021 ms"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_string_equal(control_text(cases[i].id, cases[i].value).text, cases[i].text);
}

static void typed_values_are_understood(void **state) {
  (void)state;
  static const Reading cases[] = {
      {PORT_GAIN, -6.5F, " -6,5 DB "},
      {PORT_GAIN, -6, "−6.0 dB"},
      {PORT_GAIN, 24, "1e300"},
      {PORT_DRY, LEVEL_OFF_DB, "-inf"},
      {PORT_DRY, LEVEL_OFF_DB, "off"},
      {PORT_LENGTH, 1500, "1.5s"},
      {PORT_LENGTH, 0, "all"},
      {PORT_HIGH_CUT, 2500, "2.5k"},
      {PORT_DEVICE, 2, "1.6"},
      {PORT_REVERB_TIME, 2500, "2.5"},
      {PORT_REVERB_TIME, 800, "800"},
      {PORT_REVERB_LOWS, -50, "×0.5"},
      {PORT_REVERB_LOWS, 100, "2"},
      {PORT_REVERB_LOWS, 20, "20 %"},
      {PORT_OF_LAYER(0, PINFOLD_LAYER_PAN), -30, "L 30"},
      {PORT_OF_LAYER(0, PINFOLD_LAYER_PAN), 100, "r"},
  };
  float value = 0;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_true(control_parse(cases[i].id, cases[i].text, &value));
    assert_float_equal(value, cases[i].value, 0);
  }
  static const char *const nonsense[] = {"", "loud", "nan", "3 Hz", "1.2.3", "-", "off"};
  for (size_t i = 0; i < sizeof nonsense / sizeof *nonsense; i++)
    assert_false(control_parse(PORT_GAIN, nonsense[i], &value));
}

static void the_wheel_reaches_both_ends_of_every_knob(void **state) {
  (void)state;
  for (PortId id = PORT_DRY; id < PORT_OF_LAYER(1, 0); id++) {
    for (int fine = 0; fine < 2 && port_info(id).kind == PORT_KIND_NUMBER && !port_info(id).output;
         fine++) {
      float value = control_value(id, 0, false);
      for (int direction = 1; direction >= -1; direction -= 2) {
        const float end = control_value(id, direction > 0, false);
        while (value != end) {
          const float next = control_step(id, value, direction, fine);
          assert_true(direction * (control_position(id, next) - control_position(id, value)) > 0);
          value = next;
        }
      }
    }
  }
}

static void drops_give_their_local_paths(void **state) {
  (void)state;
  const char *list = "# comment\r\nfile:///a%20b/%C3%A9.wav\r\nhttps://example.org/x.wav\r\n"
                     "file://box/c.wav\nfile:/d%.wav\n/plain%20.wav\n/much/too/long/for/the/buffer";
  static const char *const expected[] = {"/a b/é.wav", "/c.wav", "/d%.wav", "/plain%20.wav"};
  char path[16];
  for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
    assert_true(text_next_path(&list, path, sizeof path));
    assert_string_equal(path, expected[i]);
  }
  assert_false(text_next_path(&list, path, sizeof path));
}

static void any_bytes_become_printable(void **state) {
  (void)state;
  char text[24];
  utf8_printable(text, sizeof text, "caf\xE9\n\xED\xA0\x80!");
  assert_string_equal(text, "caf\uFFFD \uFFFD\uFFFD\uFFFD!");
  utf8_printable(text, 5, "café");
  assert_string_equal(text, "caf");
}

static void a_field_edits_whole_characters(void **state) {
  (void)state;
  Field field;
  field_set(&field, "replaced");
  const Event edits[] = {{.text = "añb"},        {.key = KEY_LEFT}, {.key = KEY_BACKSPACE},
                         {.text = "−"},          {.key = KEY_HOME}, {.key = KEY_DELETE},
                         {.key = KEY_BACKSPACE}, {.key = KEY_END},  {.key = KEY_DELETE}};
  for (size_t i = 0; i < sizeof edits / sizeof *edits; i++)
    assert_true(field_edit(&field, &edits[i]));
  assert_string_equal(field.text, "−b");
  for (size_t i = 0; i < sizeof field.text; i++)
    field_edit(&field, &(Event){.text = "ñ"});
  assert_int_equal(strlen(field.text), sizeof field.text - 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_read_with_their_units),
      cmocka_unit_test(typed_values_are_understood),
      cmocka_unit_test(the_wheel_reaches_both_ends_of_every_knob),
      cmocka_unit_test(drops_give_their_local_paths),
      cmocka_unit_test(any_bytes_become_printable),
      cmocka_unit_test(a_field_edits_whole_characters),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
