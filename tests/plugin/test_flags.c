// SPDX-License-Identifier: ISC
// The tables that flags, ports and slots are made from, in the C locale and in a host's.
#include "base/quantity.h"
#include "common/port_settings.h"
#include "common/shared_flags.h"
#include "slots.h"
#include "support/support.h"

#include <locale.h>
#include <math.h>

static void numbers_take_their_units(void **state) {
  (void)state;
  static const struct {
    const char *text, *unit;
    double value; ///< NaN where it is refused.
  } cases[] = {{"1.5", "ms", 1.5},    {"1.5 S", "ms", 1500}, {"2.5k", "Hz", 2500},
               {"3 KHZ", "Hz", 3000}, {"-6db", "dB", -6},    {"2G", "MB", 2048},
               {"3 mb", "MB", 3},     {"50 %", "%", 50},     {"1,5", "ms", NAN},
               {"1 Hz", "ms", NAN},   {"1k", "", NAN},       {"nan", "dB", NAN},
               {"", "ms", NAN},       {"ms", "ms", NAN}};
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
    double value;
    const bool read = quantity_parse(cases[i].text, cases[i].unit, &value);
    assert_int_equal(read, !isnan(cases[i].value));
    assert_true(!read || value == cases[i].value);
  }
}

static bool takes(PinfoldSettingId id, const char *text) {
  return !pinfold_setting_parse(&(PinfoldSettings){0}, id, text, NULL);
}

static void settings_keep_their_released_ranges(void **state) {
  (void)state;
  static const struct {
    PinfoldSettingId id;
    const char *least, *most, *refused[3];
  } cases[] = {{PINFOLD_SETTING_BACKEND, "AUTO", "cuFFT", {"memcpy", "1", ""}},
               {PINFOLD_SETTING_TIMING, "DIRECT", "PIPELINED", {"off", "hybrid2", "hybri"}},
               {PINFOLD_SETTING_LATE, "WAIT", "drop", {"never", "0", " "}},
               {PINFOLD_SETTING_BLOCK, "1", "16777216", {"0", "16777217", "1.5"}},
               {PINFOLD_SETTING_DEVICE, "0", "15", {"-1", "16", "0.5"}},
               {PINFOLD_SETTING_SLACK, "0", "500", {"-0.1", "500.1", "inf"}},
               {PINFOLD_SETTING_GPU_MEMORY, "0", "1e9", {"-1", "2T", "nan"}},
               {PINFOLD_SETTING_CROSSFADE, "1", "0.25 s", {"0", "251", "1 Hz"}},
               {PINFOLD_SETTING_PRECISION, "FULL", "compact", {"half", "2", ""}}};
  assert_int_equal(sizeof cases / sizeof cases[0], PINFOLD_SETTING_COUNT);
  for (size_t i = 0; i < PINFOLD_SETTING_COUNT; i++) {
    assert_true(takes(cases[i].id, cases[i].least) && takes(cases[i].id, cases[i].most));
    for (size_t k = 0; k < 3; k++)
      assert_false(takes(cases[i].id, cases[i].refused[k]));
  }
  assert_null(pinfold_setting_info(PINFOLD_SETTING_COUNT));
  assert_false(takes(PINFOLD_SETTING_COUNT, "1"));
}

static void each_shaping_parameter_has_a_port_of_its_own(void **state) {
  (void)state;
  unsigned found = 0;
  for (PortId port = 0; port < PORT_COUNT; port++) {
    float values[PORT_COUNT] = {0};
    // These two stand in for others.
    values[port] = port == PORT_LEVEL_BY || port == PORT_PREDELAY_NOTE ? 0 : 1;
    const PinfoldControls controls = port_controls(values);
    for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++) {
      if (pinfold_shaping_get(&controls.shaping, id) == 0)
        continue;
      assert_string_equal(port_info(port).symbol, pinfold_shaping_parameter(id)->symbol);
      found++;
    }
  }
  assert_int_equal(found, PINFOLD_SHAPE_COUNT);
}

/// There 'I' is not the capital of 'i', and numbers have decimal commas.
static void a_turkish_host_reads_the_same(void **state) {
  if (!setlocale(LC_ALL, "tr_TR"))
    skip();
  numbers_take_their_units(state);
  settings_keep_their_released_ranges(state);
  static Slot slot;
  const char *path = test_scratch_text(
      "s.ini",
      "[1]\nIR = a.wav\nTIMING = HYBRID\nLAYOUT = MATRIX\nGAIN = 1.5\nIR-FORMAT = S24IN32\n");
  assert_int_equal(slots_read(path, 1, &slot, NULL), 0);
  assert_true(slot.settings.timing == PINFOLD_TIMING_HYBRID &&
              slot.options.shaping.gain_db == 1.5F);
  assert_true(slot.options.layout == PINFOLD_LAYOUT_MATRIX &&
              slot.options.ir_format == PINFOLD_RAW_S24IN32);
  (void)setlocale(LC_ALL, "C");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_take_their_units),
      cmocka_unit_test(settings_keep_their_released_ranges),
      cmocka_unit_test(each_shaping_parameter_has_a_port_of_its_own),
      cmocka_unit_test(a_turkish_host_reads_the_same),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
