// SPDX-License-Identifier: ISC
// What the editor makes of the plugin's messages, whole and damaged.
#include "support/support.h"
#include "ui/messages.h"
#include "ui/model.h"
#include "uris.h"

#include <lv2/atom/util.h>

static Messages messages;
static Model model;

static void note(void *context, PropertyId id, uint32_t number, const char *text) {
  model_note_property(context, id, number, text);
}

static int start(void **state) {
  (void)state;
  messages_init(&messages, &(LV2_URID_Map){NULL, number_uri}, note, &model);
  model_init(&model, &plugin_table[0], &(Link){0});
  return 0;
}

/// A patch:Put of the rate and of two linked files.
static const LV2_Atom *linked_files(void) {
  static const char *const strings[] = {"a.wav", "/moved/a.wav", "b.wav", "/moved/b.wav"};
  LV2_Atom_Forge *forge = &messages.forge;
  LV2_Atom_Forge_Frame put, body, tuple;
  lv2_atom_forge_set_buffer(forge, messages.buffer, sizeof messages.buffer);
  lv2_atom_forge_object(forge, &put, 0, messages.put);
  lv2_atom_forge_key(forge, messages.body);
  lv2_atom_forge_object(forge, &body, 0, 0);
  lv2_atom_forge_key(forge, messages.properties[PROPERTY_RATE]);
  lv2_atom_forge_int(forge, 44100);
  lv2_atom_forge_key(forge, messages.properties[PROPERTY_LINKED]);
  lv2_atom_forge_tuple(forge, &tuple);
  for (size_t i = 0; i < 4; i++)
    lv2_atom_forge_string(forge, strings[i], (uint32_t)strlen(strings[i]));
  lv2_atom_forge_pop(forge, &tuple);
  lv2_atom_forge_pop(forge, &body);
  lv2_atom_forge_pop(forge, &put);
  return (const LV2_Atom *)messages.buffer;
}

static bool read_whole(const LV2_Atom *message) {
  return messages_read(&messages, message, lv2_atom_total_size(message));
}

static void files_arrive_and_the_first_ends_the_series(void **state) {
  (void)state;
  assert_true(read_whole(linked_files()));
  assert_true(read_whole(messages_set_file(&messages, 0, 1, "/right.wav")));
  assert_true(read_whole(messages_set_file(&messages, 2, 0, "/third.wav")));
  assert_true(read_whole(messages_set_memo(&messages, "side A\n")));
  assert_string_equal(model.sound.sources.layers[2].files[0], "/third.wav");
  assert_string_equal(model.memo, "side A\n");
  assert_false(model.reported);
  assert_true(read_whole(messages_set_file(&messages, 0, 0, "/left.wav")));
  assert_true(model.reported);
  assert_string_equal(model.sound.sources.layers[0].files[0], "/left.wav");
  assert_string_equal(model.sound.sources.layers[0].files[1], "/right.wav");
  assert_int_equal(model.sound.sources.rate, 44100);
  static const char linked[] = "a.wav\0/moved/a.wav\0b.wav\0/moved/b.wav";
  assert_int_equal(model.sound.sources.linked[0].count, 2);
  assert_memory_equal(model.sound.sources.linked[0].strings, linked, sizeof linked);
  assert_false(read_whole(messages_get_all(&messages)));
}

// Each copy ends where its memory does, for AddressSanitizer to watch.
static void damaged_messages_are_harmless(void **state) {
  (void)state;
  TestRandom random = {1};
  for (int round = 0; round < 20000; round++) {
    const LV2_Atom *whole =
        round % 2 ? linked_files() : messages_set_file(&messages, 0, 0, "/a.wav");
    const uint32_t full = lv2_atom_total_size(whole);
    const uint32_t size = round % 3 ? full : test_random_between(&random, 4, full - 1);
    uint32_t *copy = memcpy(malloc(size), whole, size);
    if (size == full)
      copy[test_random(&random) % (size / 4)] =
          test_random_size(&random, 1, round % 5 ? 200 : UINT32_MAX / 2);
    const bool read = messages_read(&messages, (const LV2_Atom *)copy, size);
    free(copy);
    assert_true(size == full || !read);
    assert_in_range(model.sound.sources.linked[0].count, 0, 2);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(files_arrive_and_the_first_ends_the_series, start),
      cmocka_unit_test_setup(damaged_messages_are_harmless, start),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
