// SPDX-License-Identifier: ISC
// Any name that Linux allows survives a session, also one that the first release saved.
#include "plugin/host.h"
#include "plugin/sounds.h"

#include <lv2/state/state.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *numbered(const char *stem) {
  static unsigned count;
  char name[64];
  (void)snprintf(name, sizeof name, "%s-%u", stem, count++);
  return test_scratch(name);
}

static const char *moved(const char *from) {
  const char *to = numbered("moved");
  assert_int_equal(rename(from, to), 0);
  return to;
}

/// A single tap, under any name.
static const char *tap_named(const char *name, float gain) {
  assert_int_equal(rename(write_tap("tap.wav", gain), test_scratch(name)), 0);
  return test_scratch(name);
}

/// Saves, frees the host, and moves the session.
static const char *closed(Host *host) {
  const char *session = numbered("session");
  host_save(host, session);
  host_free(host);
  return moved(session);
}

static Host *opened(const char *session, int status, double gain) {
  Host *host = host_new((HostSetup){0});
  host_restore(host, session, false);
  assert_int_equal(host_settle(host), status);
  assert_db_below(host_error(host, NULL, gain), gain > 0 ? EXACT_DB : -200);
  return host;
}

static void expect_to_survive(const char *name) {
  const char *original = tap_named(name, 0.5F);
  Host *host = host_new((HostSetup){0});
  assert_int_equal(host_load(host, original), READY);
  const char *session = closed(host);
  assert_int_equal(unlink(original), 0);
  host = opened(closed(opened(session, READY, 0.5)), READY, 0.5);
  assert_string_equal(host_heard(host, URN "origin"), original);
  host_free(host);
}

static void every_byte_survives(void **state) {
  (void)state;
  for (int byte = 1; byte < 256; byte++)
    if (byte != '/')
      expect_to_survive((char[]){(char)byte, 'a', (char)byte, '1', '.', 'x', (char)byte, '\0'});
}

static void names_that_mean_something_survive(void **state) {
  (void)state;
  char longest[NAME_MAX + 1] = "";
  for (size_t at = 0; at + 3 <= NAME_MAX; at += 3)
    memcpy(longest + at, "€", sizeof "€");
  scratch_folder("caf\xe9: 1");
  const char *const names[] = {"Cab 50:50.wav", "file:x.wav",   "c:\\x.wav",    "a%41.wav",
                               "a%(3A).wav",    "state.ttl",    "manifest.ttl", "..a.wav",
                               "q\"\"\"\n\"",   "\xc2\x9b.wav", "\xef\xbf\xbf", "caf\xe9: 1/a.wav",
                               longest};
  for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
    expect_to_survive(names[i]);
}

static void the_files_of_a_conf_survive(void **state) {
  (void)state;
  const char *library = scratch_folder("library");
  tap_named("library/L 1:1.wav", 0.5F);
  tap_named("library/caf\xe9.wav", 0.5F);
  const char *conf =
      test_scratch_text("library/a:b.conf", "/convolver/new 2 2 64 64\n"
                                            "/impulse/read 1 1 1 0 0 0 1 \"L 1:1.wav\"\n"
                                            "/impulse/read 2 2 1 0 0 0 1 caf\xe9.wav\n");
  Host *host = host_new((HostSetup){0});
  assert_int_equal(host_load(host, conf), READY);
  const char *session = closed(host);
  moved(library);
  host_free(opened(closed(opened(session, READY, 0.5)), READY, 0.5));
}

/// No copy can be made of it, so its name itself is saved.
static void a_missing_file_keeps_any_name(void **state) {
  (void)state;
  static const char *const names[] = {"Later 50:50.wav", "later\n\xe9%(3A)", "state.ttl"};
  for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
    Host *host = host_new((HostSetup){0});
    host_load(host, write_tap("first.wav", 0.5F));
    host_set(host, URN "ir2", test_scratch(names[i]));
    assert_int_equal(host_settle(host), FAILED);
    const char *session = closed(host);
    host_free(opened(session, FAILED, 0));
    const char *later = tap_named(names[i], 0.5F);
    host_free(opened(session, READY, 0.5));
    unlink(later);
  }
}

#define COUNT(key, n) "\t\t<" URN key "> \"" #n "\"^^<http://www.w3.org/2001/XMLSchema#int> ;\n"
#define COUNTS(files, linked) COUNT("fileCount", files) COUNT("linkedCount", linked)
#define LINE(key, value) "\t\t<" URN key "> " value " ;\n"

/// A session as the first release and lilv wrote it, with these lines after the version.
static const char *first_release(const char *name, const char *lines) {
  scratch_folder(name);
  char *path = test_format("%s/state.ttl", name);
  char *text = test_format("<>\n\ta <http://lv2plug.in/ns/ext/presets#Preset> ;\n"
                           "\t<http://lv2plug.in/ns/lv2core#appliesTo> <urn:pinfold:stereo> ;\n"
                           "\t<" LV2_STATE__state "> [\n%s%s\t] .\n",
                           COUNT("version", 1), lines);
  test_scratch_text(path, text);
  free(path);
  free(text);
  return test_scratch(name);
}

static void sessions_of_the_first_release_are_recovered(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"Cab 50:50.wav",
       COUNTS(1, 0) LINE("ir", "<Cab%2050:50.wav>") LINE("origin", "\"/gone/Cab 50:50.wav\"")},
      {"Cab50:50%.wav",
       COUNTS(1, 0) LINE("ir", "<Cab50:50%%.wav>") LINE("origin", "\"/gone/Cab50:50%.wav\"")},
      {"a\n\".wav",
       COUNTS(1, 0) LINE("ir", "<a%A>") LINE("origin", "\"\"\"/gone/a\n\\\".wav\"\"\"")},
      {"c:\\x.wav",
       COUNTS(1, 0) LINE("ir", "<file:///c:/x.wav>") LINE("origin", "\"/gone/c:\\\\x.wav\"")},
      {"caf\xe9 :.wav",
       LINE("ir", "<caf%E9%20:.wav>") COUNTS(1, 0) LINE("origin", "\"/gone/caf\xe9 :.wav\"")},
      {"caf\xe9.wav",
       COUNTS(1, 0) LINE("ir", "<caf%E9.wav>") LINE("origin", "\"/gone/caf\xe9.wav\"")}};
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
    const char *session = first_release("old", cases[i][1]);
    char *copy = test_format("old/%s", cases[i][0]), *origin = test_format("/gone/%s", cases[i][0]);
    tap_named(copy, 0.5F);
    Host *host = opened(closed(opened(moved(session), READY, 0.5)), READY, 0.5);
    assert_string_equal(host_heard(host, URN "origin"), origin);
    host_free(host);
    free(copy);
    free(origin);
  }
}

static void so_are_its_pairs_and_confs(void **state) {
  (void)state;
  const char *pair =
      first_release("pair", COUNTS(2, 0) LINE("ir", "<L%201:1.wav>") LINE("ir2", "<R%201:1.wav>")
                                LINE("origin", "\"/gone/L 1:1.wav\""));
  tap_named("pair/L 1:1.wav", 0.5F);
  tap_named("pair/R 1:1.wav", 0.5F);
  Host *host = opened(pair, READY, 0.5);
  assert_non_null(strstr(host_heard(host, URN "ir2"), "R 1:1.wav"));
  host_free(host);

  const char *conf = first_release(
      "conf",
      COUNTS(1, 2) LINE("ir", "<room.conf>") LINE("origin", "\"/gone/room.conf\"")
          LINE("linked:1:name", "\"l/a :.wav\"") LINE("linked:1:path", "<a%20:.wav>")
              LINE("linked:2:name", "\"\xe9/a :.wav\"") LINE("linked:2:path", "<2-a%20:.wav>"));
  test_scratch_text("conf/room.conf", "/convolver/new 2 2 64 64\n"
                                      "/impulse/read 1 1 1 0 0 0 1 \"l/a :.wav\"\n"
                                      "/impulse/read 2 2 2 0 0 0 1 \"\xe9/a :.wav\"\n");
  tap_named("conf/a :.wav", 0.5F);
  tap_named("conf/2-a :.wav", 0.25F);
  host_free(opened(conf, READY, 0.5));
}

static void what_cannot_be_recovered_is_silent_and_named(void **state) {
  (void)state;
  const char *session = first_release("bare", COUNTS(1, 0) LINE("ir", "<Cab%2050:50.wav>")
                                                  LINE("origin", "\"/gone/Cab 50:50.wav\""));
  Host *host = opened(session, FAILED, 0);
  assert_non_null(strstr(host_heard(host, URN "error"), "Cab 50:50.wav"));
  assert_true(host->log_lines > 0);
  host = opened(closed(host), FAILED, 0);
  assert_string_equal(host_heard(host, URN "origin"), "/gone/Cab 50:50.wav");
  host_free(host);

  host = opened(first_release("nameless", COUNTS(1, 0)), FAILED, 0);
  assert_non_null(strstr(host_heard(host, URN "error"), "has lost"));
  host_free(opened(closed(host), FAILED, 0));
}

static ino_t inode_of(const char *folder, const char *name) {
  char *path = test_format("%s/%s", folder, name);
  struct stat about;
  assert_int_equal(lstat(path, &about), 0);
  free(path);
  return about.st_ino;
}

/// Ardour saves into a new folder each time, and removes one that holds nothing new.
static void a_file_is_copied_once(void **state) {
  (void)state;
  const char *original = write_tap("once.wav", 0.5F), *saves[5];
  Host *host = host_new((HostSetup){0});
  host_load(host, original);
  for (size_t i = 0; i < 3; i++) {
    host_save(host, saves[i] = numbered("save"));
    saves[i] = i == 1 ? moved(saves[i]) : saves[i];
    assert_int_equal(inode_of(saves[i], "once.wav"), inode_of(saves[0], "once.wav"));
  }
  assert_int_not_equal(inode_of(saves[0], "once.wav"), inode_of(test_scratch("."), "once.wav"));
  // Another file under that name is copied anew, and its copy outlives it.
  host_load(host, tap_named("once.wav", 0.25F));
  host_save(host, saves[3] = numbered("save"));
  unlink(original);
  saves[4] = closed(host);
  host_free(opened(saves[0], READY, 0.5));
  assert_int_equal(inode_of(closed(opened(saves[4], READY, 0.25)), "once.wav"),
                   inode_of(saves[3], "once.wav"));
}

static unsigned places_asked;

static char *make_path(LV2_State_Make_Path_Handle folder, const char *name) {
  places_asked++;
  return test_format("%s/%s", (const char *)folder, name);
}

static char *same_path(LV2_State_Map_Path_Handle handle, const char *path) {
  (void)handle;
  return test_format("%s", path);
}

static LV2_State_Status store(LV2_State_Handle handle, uint32_t key, const void *value, size_t size,
                              uint32_t type, uint32_t flags) {
  (void)handle, (void)key, (void)value, (void)size;
  assert_int_equal(flags & LV2_STATE_IS_PORTABLE,
                   type == host_urid(LV2_ATOM__Int) ? LV2_STATE_IS_PORTABLE : 0);
  return LV2_STATE_SUCCESS;
}

static void namesakes_cost_no_more_than_other_files(void **state) {
  (void)state;
  enum { FILES = 256 };
  FILE *conf = fopen(test_scratch("many.conf"), "w");
  (void)fputs("/convolver/new 16 16 64 64\n", conf);
  for (int i = 0; i < FILES; i++) {
    char name[32];
    (void)snprintf(name, sizeof name, "p%d", i);
    scratch_folder(name);
    (void)snprintf(name, sizeof name, "p%d/ir.wav", i);
    write_tap(name, (float)(i + 1) / FILES);
    (void)fprintf(conf, "/impulse/read %d %d 1 0 0 0 1 %s\n", i / 16 + 1, i % 16 + 1, name);
  }
  (void)fclose(conf);
  Host *host = host_new((HostSetup){.uri = URN "matrix16"});
  assert_int_equal(host_load(host, test_scratch("many.conf")), READY);
  const LV2_State_Interface *interface =
      lilv_instance_get_extension_data(host->instance, LV2_STATE__interface);
  LV2_State_Make_Path make = {(void *)scratch_folder("many"), make_path};
  LV2_State_Map_Path map = {NULL, same_path, same_path};
  const LV2_Feature *features[] = {&(LV2_Feature){LV2_STATE__makePath, &make},
                                   &(LV2_Feature){LV2_STATE__mapPath, &map}, NULL};
  for (int save = 0; save < 2; save++) {
    places_asked = 0;
    assert_int_equal(
        interface->save(lilv_instance_get_handle(host->instance), store, NULL, 0, features), 0);
    assert_in_range(places_asked, FILES, 2 * FILES);
    assert_int_equal(access(test_scratch("many/256-ir.wav"), F_OK), 0);
    assert_int_not_equal(access(test_scratch("many/257-ir.wav"), F_OK), 0);
  }
  host_free(host);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_byte_survives),
      cmocka_unit_test(names_that_mean_something_survive),
      cmocka_unit_test(the_files_of_a_conf_survive),
      cmocka_unit_test(a_missing_file_keeps_any_name),
      cmocka_unit_test(sessions_of_the_first_release_are_recovered),
      cmocka_unit_test(so_are_its_pairs_and_confs),
      cmocka_unit_test(what_cannot_be_recovered_is_silent_and_named),
      cmocka_unit_test(a_file_is_copied_once),
      cmocka_unit_test(namesakes_cost_no_more_than_other_files),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
