// SPDX-License-Identifier: ISC
// The browser as a library: search, favourites, bookmarks, recent files, Listen and Escape.
#include "rig.h"
#include "support/support.h"
#include "ui/path_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MONO PINFOLD_URN "mono"

static const char *folder(const char *name) {
  mkdir(test_scratch(name), 0700);
  return test_scratch(name);
}

static const char *tap(const char *name) {
  return test_scratch_text(name, "1\n");
}

static int forget_lists(void **state) {
  (void)state;
  folder("config");
  folder("config/pinfold");
  remove(test_scratch("config/pinfold/favourites.txt"));
  remove(test_scratch("config/pinfold/bookmarks.txt"));
  remove(test_scratch("config/pinfold/recent.txt"));
  return 0;
}

static Rig *browse_from(const char *path) {
  Rig *rig = rig_new(MONO, 1);
  rig_load(rig, path);
  rig_click(rig, "file", 0);
  return rig;
}

/// `names` has a bar after each.
static void assert_shown(const Rig *rig, const char *names) {
  char shown[1024] = "";
  for (int row = 0; row < rig->view.browser.shown_count; row++)
    snprintf(strchr(shown, '\0'), 100, "%s|", text_file_name(rig->view.browser.shown[row]->path));
  assert_string_equal(shown, names);
}

static void search(Rig *rig, const char *text) {
  rig_shortcut(rig, "a");
  rig_send(rig, (Event){EVENT_KEY, .text = text});
}

static void words_are_found_in_any_order_and_below(void **state) {
  (void)state;
  folder("pack");
  folder("pack/Mesa 4x12");
  folder("pack/Mesa 4x12/96k");
  folder("pack/.hidden");
  tap("pack/Mesa 4x12/SM57 Edge.txt");
  tap("pack/Mesa 4x12/SM57 Cap.txt");
  tap("pack/Mesa 4x12/96k/SM57 Cap 96.txt");
  tap("pack/.hidden/Mesa SM57 Cap.txt");
  tap("pack/E\xCC\x81glise.txt");
  assert_int_equal(symlink("..", test_scratch("pack/Mesa 4x12/ring")), 0);
  Rig *rig = browse_from(tap("pack/Vox SM57 Cap.txt"));
  assert_shown(rig, "Mesa 4x12|E\xCC\x81glise.txt|Vox SM57 Cap.txt|");
  search(rig, "ÉGLISE");
  assert_shown(rig, "E\xCC\x81glise.txt|");
  search(rig, "eglise");
  assert_shown(rig, "E\xCC\x81glise.txt|");
  search(rig, "cap  MESA 57");
  assert_shown(rig, "SM57 Cap.txt|SM57 Cap 96.txt|");
  assert_string_equal(rig_file(rig, 0), "Vox SM57 Cap.txt");
  rig_key(rig, KEY_DOWN);
  rig_key(rig, KEY_DOWN);
  assert_string_equal(rig_file(rig, 0), "SM57 Cap 96.txt");
  rig_free(rig);
}

static void names_are_cut_in_the_middle(void **state) {
  (void)state;
  Rig *rig = rig_new(MONO, 1);
  Painter *painter = &rig->view.painter;
  char line[LONGEST_LINE];
  paint_begin(painter, rig->image, 1);
  lettering_shorten(painter, FONT_BODY, 240,
                    "Überschall 4x12 Oversized Straight Vintage 30 Dynamic 57 Cap Edge 2.5in.wav",
                    line);
  assert_true(ascii_starts(line, "Über") && strstr(line, "…") && strstr(line, "Edge 2.5in.wav"));
  assert_in_range(lround(paint_text_width(painter, FONT_BODY, line)), 220, 240);
  paint_end(painter);
  rig_free(rig);
}

static void escape_brings_back_what_was_there(void **state) {
  (void)state;
  folder("rooms");
  const char *const pair[] = {tap("rooms/a.txt"), tap("rooms/b.txt")};
  tap("rooms/c.txt");
  Rig *rig = rig_new(PINFOLD_URN "stereo", 1);
  model_load(&rig->view.model, 0, pair, 2);
  rig_settle(rig);
  for (int keep = 0; keep < 2; keep++) {
    rig_shortcut(rig, "o");
    rig_key(rig, KEY_DOWN);
    rig_key(rig, KEY_DOWN);
    assert_string_equal(rig_file(rig, 0), "c.txt");
    rig_key(rig, keep ? KEY_ENTER : KEY_ESCAPE);
    assert_int_equal(rig->view.model.history.count, 1 + keep);
    if (keep)
      rig_shortcut(rig, "z");
    assert_false(rig->view.browser.open);
    assert_string_equal(rig_file(rig, 0), "a.txt");
    assert_string_equal(rig->view.model.sound.sources.layers[0].files[1], pair[1]);
  }
  rig_click(rig, "file", 1);
  rig_key(rig, KEY_END);
  assert_string_equal(rig_file(rig, 1), "c.txt");
  rig_click(rig, "cancel", ANY_ID);
  assert_string_equal(rig_file(rig, 1), "");
  rig_free(rig);
}

static void listen_is_a_pulse_after_each_pick(void **state) {
  (void)state;
  folder("heard");
  tap("heard/2.txt");
  Rig *rig = browse_from(tap("heard/1.txt"));
  rig_click(rig, "listen to each", 0);
  rig_pause(rig);
  rig_pause(rig);
  assert_int_equal(rig->rises[PORT_LISTEN], 1);
  rig_key(rig, KEY_DOWN);
  rig_pause(rig);
  rig_pause(rig);
  assert_int_equal(rig->rises[PORT_LISTEN], 2);
  rig_click(rig, "listen", 0);
  rig_pause(rig);
  assert_int_equal(rig->rises[PORT_LISTEN], 3);
  assert_float_equal(rig->sent[PORT_LISTEN], 0, 0);
  rig_free(rig);
}

static void lists_are_shared_and_outlive_an_editor(void **state) {
  (void)state;
  folder("kept");
  tap("kept/2 passed.txt");
  tap("kept/3 line\nbreak 100%25.txt");
  Rig *first = browse_from(tap("kept/1.txt")), *second = rig_new(MONO, 1);
  rig_shortcut(first, "d");
  rig_shortcut(first, "b");
  rig_key(first, KEY_DOWN);
  for (int second_of = 0; second_of < 5; second_of++)
    rig_pause(first);
  rig_key(first, KEY_DOWN);
  rig_click(first, "mark", 2);
  rig_free(first);
  for (int second_of = 0; second_of < 3; second_of++)
    rig_pause(second);
  rig_click(second, "file", 0);
  rig_click(second, "place", PLACE_FAVOURITES);
  assert_shown(second, "3 line\nbreak 100%25.txt|1.txt|");
  rig_click(second, "mark", 1);
  rig_click(second, "place", PLACE_RECENT);
  assert_shown(second, "3 line\nbreak 100%25.txt|1.txt|");
  rig_click(second, "place", PLACE_FAVOURITES);
  assert_shown(second, "3 line\nbreak 100%25.txt|");
  rig_click(second, "bookmark", 0);
  assert_int_equal(second->view.browser.shown_count, 3);
  rig_click(second, "drop bookmark", 0);
  assert_null(rig_find(second, "bookmark", ANY_ID));
  rig_free(second);
}

static void a_damaged_list_loses_nothing_else(void **state) {
  (void)state;
  static const char damaged[] = "\xEF\xBB\xBF/irs/one.wav\r\n\xFF\xFE rubbish\n\0\0\0/irs/two.wav";
  const char *file = test_scratch("config/pinfold/favourites.txt"), *own = tap("own.txt");
  FILE *stream = fopen(file, "w+");
  fwrite(damaged, 1, sizeof damaged - 1, stream);
  fclose(stream);
  test_scratch_text("config/pinfold/bookmarks.txt", "/irs\n");
  Rig *rig = browse_from(own);
  rig_click(rig, "favourite", 0);
  rig_click(rig, "place", PLACE_FAVOURITES);
  assert_shown(rig, "own.txt|one.wav|two.wav|");
  char bytes[PATH_MAX];
  stream = fopen(file, "r");
  assert_int_equal(fread(bytes, 1, sizeof bytes, stream), strlen(own) + sizeof damaged);
  fclose(stream);
  assert_memory_equal(bytes + strlen(own) + 1, damaged, sizeof damaged - 1);

  assert_true(!remove(file) && !mkdir(file, 0700));
  rig_click(rig, "favourite", 0);
  assert_non_null(strstr(rig->view.notices, "favourites.txt cannot be changed: Is a directory"));
  assert_non_null(rig_find(rig, "bookmark", 0));
  assert_true(user_lists_has(&rig->view.lists, LIST_RECENT, own));
  rig_free(rig);
}

static void processes_that_write_at_once_lose_nothing(void **state) {
  (void)state;
  enum { WRITERS = 4, EACH = 10 };
  const char *file = test_scratch("shared/deep/list.txt");
  for (int writer = 0; writer < WRITERS; writer++) {
    if (fork() != 0)
      continue;
    int failure = 0;
    for (int i = 0; i < EACH; i++)
      failure |= path_file_change(file, words("/%d/%d", writer, i).text, true, 0);
    _exit(failure != 0);
  }
  for (int writer = 0, status = 1; writer < WRITERS; writer++)
    assert_true(wait(&status) > 0 && status == 0);
  for (size_t most = 0; most <= 5; most += 5) {
    Entries paths = {0};
    assert_int_equal(path_file_change(file, "/2/3", true, most), 0);
    assert_int_equal(path_file_read(file, &paths), 0);
    assert_int_equal(paths.count, most ? most : WRITERS * EACH);
    assert_string_equal(paths.at[0]->path, "/2/3");
    entries_clear(&paths);
  }
}

static void a_list_that_another_has_locked_holds_up_nothing(void **state) {
  (void)state;
  folder("locked");
  tap("locked/2.txt");
  Rig *rig = browse_from(tap("locked/1.txt"));
  const int lock = open(test_scratch("config/pinfold/favourites.txt.lock"), O_RDWR | O_CREAT, 0600);
  assert_int_equal(flock(lock, LOCK_EX), 0);
  view_handle(&rig->view, &(Event){EVENT_KEY, .text = "d", .control = true});
  view_handle(&rig->view, &(Event){EVENT_KEY, .key = KEY_DOWN, .text = ""});
  for (const double since = test_now(); rig->view.picture.layers[0].place != 2;) {
    view_tick(&rig->view, rig->now);
    assert_true(test_pause_before(since + 60));
  }
  assert_non_null(rig->view.lists.visit);
  close(lock);
  rig_settle(rig);
  assert_int_equal(rig->view.lists.paths[LIST_FAVOURITES].count, 1);
  rig_free(rig);
}

static void it_takes_20000_files(void **state) {
  (void)state;
  const int top = open(folder("large"), O_RDONLY);
  const char *first = tap("large/first.txt");
  for (int i = 0; i < 20000; i++) {
    if (i % 500 == 0)
      mkdirat(top, words("Cab %d", i / 500).text, 0700);
    assert_int_equal(linkat(top, "first.txt", top,
                            words("Cab %d/Mic %d take %05d.txt", i / 500, i % 7, i).text, 0),
                     0);
  }
  close(top);
  Rig *rig = browse_from(first);
  assert_int_equal(rig->view.browser.entries.count, 41); // Nothing below is read until a search.
  search(rig, "take");
  assert_int_equal(rig->view.browser.shown_count, 20000);
  assert_in_range(rig->view.spot_count, 1, 150);
  rig_key(rig, KEY_ESCAPE);
  // Keys that come before the folder has been read wait for it.
  view_handle(&rig->view, &(Event){EVENT_KEY, .text = "o", .control = true});
  view_handle(&rig->view, &(Event){EVENT_KEY, .text = "19999 mic"});
  rig_key(rig, KEY_ENTER);
  assert_string_equal(rig_file(rig, 0), "Mic 0 take 19999.txt");
  rig_free(rig);
}

#define AFRESH(test) cmocka_unit_test_setup(test, forget_lists)

int main(void) {
  const struct CMUnitTest tests[] = {
      AFRESH(processes_that_write_at_once_lose_nothing), // It forks, so it goes before any thread.
      AFRESH(words_are_found_in_any_order_and_below),
      AFRESH(names_are_cut_in_the_middle),
      AFRESH(escape_brings_back_what_was_there),
      AFRESH(listen_is_a_pulse_after_each_pick),
      AFRESH(lists_are_shared_and_outlive_an_editor),
      AFRESH(a_damaged_list_loses_nothing_else),
      AFRESH(a_list_that_another_has_locked_holds_up_nothing),
      AFRESH(it_takes_20000_files),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
