// SPDX-License-Identifier: ISC
// The editor inside a CLAP host's window. It takes what ui-where lists for the mono plugin.
#include "host.h"
#include "plugin/sounds.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static Display *display;
static char *spots;

typedef struct {
  Clap *clap;
  const clap_plugin_gui_t *gui;
  Window parent, window;
  double deadline;
} Shown;

static void tick(const Shown *shown) {
  const clap_plugin_timer_support_t *timer = clap_extension(shown->clap, CLAP_EXT_TIMER_SUPPORT);
  assert_true(test_pause_before(shown->deadline));
  timer->on_timer(shown->clap->plugin, 0);
  if (shown->clap->is_active)
    clap_settle(shown->clap);
}

static Shown show(Clap *clap) {
  Shown shown = {clap, clap_extension(clap, CLAP_EXT_GUI), .deadline = test_now() + 60};
  uint32_t width, height;
  assert_true(shown.gui->create(clap->plugin, CLAP_WINDOW_API_X11, false));
  assert_true(shown.gui->get_size(clap->plugin, &width, &height));
  shown.parent =
      XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, width, height, 0, 0, 0);
  XMapWindow(display, shown.parent);
  XSync(display, False);
  assert_true(shown.gui->set_parent(clap->plugin,
                                    &(clap_window_t){CLAP_WINDOW_API_X11, .x11 = shown.parent}));
  assert_true(shown.gui->show(clap->plugin));
  Window root, above, *children = NULL;
  unsigned count = 0;
  XQueryTree(display, shown.parent, &root, &above, &children, &count);
  assert_int_equal(count, 1);
  shown.window = children[0];
  XFree(children);
  for (int i = 0; i < 5; i++)
    tick(&shown);
  return shown;
}

static void close_window(const Shown *shown) {
  shown->gui->destroy(shown->clap->plugin);
  XDestroyWindow(display, shown->parent);
  XSync(display, False);
}

static void click(const Shown *shown, const char *name, unsigned button) {
  char *start = test_format("\n%s\t", name), *at = strstr(spots, start);
  assert_non_null(at);
  (void)strtol(at + strlen(start), &at, 10);
  free(start);
  static Time clock;
  XEvent event = {.xbutton = {.window = shown->window, .button = button, .time = clock += 1000}};
  event.xbutton.x = (int)strtol(at, &at, 10);
  event.xbutton.y = (int)strtol(at, &at, 10);
  for (event.type = ButtonPress; event.type <= ButtonRelease; event.type++)
    XSendEvent(display, shown->window, False, ButtonPressMask | ButtonReleaseMask, &event);
  XSync(display, False);
  tick(shown);
}

static void wait_to_hear(const Shown *shown, double gain) {
  while (clap_error(shown->clap, NULL, gain) > -100)
    tick(shown);
}

static void the_host_hears_of_a_gesture_and_undo_names_a_file(void **state) {
  (void)state;
  Clap *clap = clap_new("mono", test_scratch("cabinets/1.wav"), false);
  clap_activate(clap, 48000);
  const Shown shown = show(clap);
  click(&shown, "next", Button1);
  wait_to_hear(&shown, 0.25);
  tick(&shown);
  click(&shown, "undo", Button1);
  wait_to_hear(&shown, 0.5);

  clap->out.count = 0;
  click(&shown, "wet", Button5);
  while (clap->out.count < 3)
    tick(&shown);
  static const uint16_t types[] = {CLAP_EVENT_PARAM_GESTURE_BEGIN, CLAP_EVENT_PARAM_VALUE,
                                   CLAP_EVENT_PARAM_GESTURE_END};
  for (size_t e = 0; e < 3; e++) {
    assert_int_equal(clap->out.list[e].header.type, types[e]);
    assert_int_equal(clap->out.list[e].value.param_id, clap_id_of(clap, "Wet"));
  }
  const double wet = clap->out.list[1].value.value;
  assert_true(wet < 0 && wet == clap_value(clap, "Wet"));
  wait_to_hear(&shown, 0.5 * pow(10, wet / 20));

  clap->out.count = 0;
  click(&shown, "mix", Button1);
  while (clap->out.count < 3)
    tick(&shown);
  assert_true(clap->out.list[1].header.type == CLAP_EVENT_PARAM_VALUE &&
              clap->out.list[1].value.value == 100);

  // The editor goes on from the host's value.
  clap_set(clap, "Wet", -30);
  tick(&shown);
  click(&shown, "wet", Button5);
  assert_true(clap_value(clap, "Wet") < -30 && clap_value(clap, "Wet") > -35);

  uint32_t width = 10, height = 700;
  assert_true(shown.gui->adjust_size(clap->plugin, &width, &height) && width > 1000);
  assert_true(shown.gui->set_size(clap->plugin, width, height));
  for (XWindowAttributes seen = {0}; seen.width != (int)width || seen.height != 700; tick(&shown))
    XGetWindowAttributes(display, shown.window, &seen);
  close_window(&shown);
  clap_free(clap);
}

static void it_works_before_the_plugin_is_active(void **state) {
  (void)state;
  Clap *clap = clap_new("mono", test_scratch("cabinets/1.wav"), false);
  const Shown shown = show(clap);
  click(&shown, "next", Button1);
  while (!clap->callbacks)
    tick(&shown);
  click(&shown, "wet", Button5);
  assert_true(clap->rescans > 0 && clap_value(clap, "Wet") < 0);
  clap_activate(clap, 48000);
  assert_db_below(clap_error(clap, NULL, 0.25 * pow(10, clap_value(clap, "Wet") / 20)), EXACT_DB);
  clap_free(clap); // With its editor still open.
  XDestroyWindow(display, shown.parent);
}

static void it_floats_and_needs_a_timer(void **state) {
  (void)state;
  for (int is_bare = 0; is_bare < 2; is_bare++) {
    Clap *clap = clap_new("binaural", NULL, is_bare);
    const Shown shown = {clap, clap_extension(clap, CLAP_EXT_GUI), .deadline = test_now() + 60};
    assert_true(shown.gui->is_api_supported(clap->plugin, CLAP_WINDOW_API_X11, false));
    assert_false(shown.gui->is_api_supported(clap->plugin, CLAP_WINDOW_API_WAYLAND, true));
    assert_int_equal(shown.gui->create(clap->plugin, NULL, true), !is_bare);
    assert_int_equal(shown.gui->show(clap->plugin), !is_bare);
    tick(&shown);
    clap_free(clap);
  }
}

int main(int argc, char **argv) {
  display = XOpenDisplay(NULL);
  if (argc != 2 || !display)
    test_die("usage: test-clap-editor SPOTS, with a display");
  size_t size;
  spots = test_file_bytes(argv[1], &size);
  scratch_folder("cabinets");
  write_tap("cabinets/1.wav", 0.5F);
  write_tap("cabinets/2.wav", 0.25F);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_host_hears_of_a_gesture_and_undo_names_a_file),
      cmocka_unit_test(it_works_before_the_plugin_is_active),
      cmocka_unit_test(it_floats_and_needs_a_timer),
  };
  const int failed = cmocka_run_group_tests(tests, NULL, NULL);
  free(spots);
  XCloseDisplay(display);
  return failed;
}
