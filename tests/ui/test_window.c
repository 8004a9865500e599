// SPDX-License-Identifier: ISC
// The editor's binary in an X window, as a host loads it. It takes the binary's path.
#include "support/support.h"
#include "ui/messages.h"
#include "ui/model.h"
#include "uris.h"

#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <dirent.h>
#include <dlfcn.h>
#include <lv2/atom/util.h>
#include <lv2/options/options.h>
#include <lv2/ui/ui.h>
#include <malloc.h>
#include <stdio.h>

typedef struct {
  void *library;
  const LV2UI_Descriptor *descriptor;
  LV2UI_Handle editor;
  Window parent, window;
} Host;

static const char *binary, *room;
static Display *display;
static LV2_URID_Map map = {NULL, number_uri};
static Messages messages;
static Model received;

static void note(void *context, PropertyId id, uint32_t number, const char *text) {
  model_note_property(context, id, number, text);
}

static void on_write(LV2UI_Controller controller, uint32_t port, uint32_t size, uint32_t format,
                     const void *buffer) {
  (void)controller, (void)port;
  if (format == messages.event_transfer)
    messages_read(&messages, buffer, size);
}

static Host open_editor(const PluginInfo *plugin, bool embedded, float scale) {
  Host host = {.library = dlopen(binary, RTLD_NOW)};
  assert_non_null(host.library);
  host.descriptor = ((LV2UI_DescriptorFunction)dlsym(host.library, "lv2ui_descriptor"))(0);
  host.parent = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 2260, 1400, 0, 0, 0);
  XMapWindow(display, host.parent);
  XSync(display, False);
  LV2_Options_Option options[2] = {{LV2_OPTIONS_INSTANCE, 0, number_uri(NULL, LV2_UI__scaleFactor),
                                    sizeof scale, messages.forge.Float, &scale}};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): so LV2 passes a window.
  const LV2_Feature parent = {LV2_UI__parent, (void *)host.parent};
  const LV2_Feature *features[] = {&(LV2_Feature){LV2_URID__map, &map},
                                   &(LV2_Feature){LV2_OPTIONS__options, options},
                                   embedded ? &parent : NULL, NULL};
  LV2UI_Widget widget = NULL;
  host.editor = host.descriptor->instantiate(host.descriptor, plugin->uri, "", on_write, NULL,
                                             &widget, features);
  assert_non_null(host.editor);
  host.window = (Window)widget;
  const LV2_Atom *message = messages_set_file(&messages, 0, 0, room);
  host.descriptor->port_event(host.editor, port_index(plugin, PORT_NOTIFY),
                              lv2_atom_total_size(message), messages.event_transfer, message);
  return host;
}

static void close_editor(const Host *host) {
  host->descriptor->cleanup(host->editor);
  dlclose(host->library);
  if (host->parent)
    XDestroyWindow(display, host->parent);
  XSync(display, False);
}

static int idle(const Host *host) {
  const LV2UI_Idle_Interface *interface = host->descriptor->extension_data(LV2_UI__idleInterface);
  return interface->idle(host->editor);
}

/// Gives the editor a turn. Fails the test a minute after `since`.
static void run(const Host *host, double since) {
  XFlush(display);
  idle(host);
  assert_true(test_pause_before(since + 60));
}

/// Whether the first stroke of the mark at the top left is on the screen.
static bool is_painted(const Host *host, int scale) {
  XImage *image =
      XGetImage(display, host->window, 16 * scale, 26 * scale, 1, 1, AllPlanes, ZPixmap);
  const unsigned long pixel = XGetPixel(image, 0, 0) & 0xFFFFFF;
  XDestroyImage(image);
  return pixel == 0x5FD0C5;
}

static int count_entries(const char *folder) {
  int count = 0;
  DIR *entries = opendir(folder);
  while (readdir(entries))
    count++;
  closedir(entries);
  return count;
}

static size_t heap_in_use(void) {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static void it_opens_and_closes_100_times(void **state) {
  (void)state;
  const int files = count_entries("/proc/self/fd"), threads = count_entries("/proc/self/task");
  size_t heap = 0;
  for (uint32_t round = 0; round < 100; round++) {
    const Host host = open_editor(&plugin_table[round % PLUGIN_COUNT], true, 1);
    for (const double since = test_now(); !is_painted(&host, 1);)
      run(&host, since);
    close_editor(&host);
    for (const double since = test_now(); count_entries("/proc/self/task") > threads;)
      assert_true(test_pause_before(since + 60));
    if (round == 2 * PLUGIN_COUNT) // By now cairo has cached its fonts.
      heap = heap_in_use();
  }
  assert_int_equal(count_entries("/proc/self/fd"), files);
  assert_in_range(heap_in_use(), 0, heap + (256U << 10));
}

static void it_follows_the_hosts_scale(void **state) {
  (void)state;
  const Host host = open_editor(&plugin_table[0], true, 2);
  XWindowAttributes attributes;
  XGetWindowAttributes(display, host.window, &attributes);
  assert_int_equal(attributes.width, 2240);
  for (const double since = test_now(); !is_painted(&host, 2);)
    run(&host, since);
  close_editor(&host);
}

static void it_outlives_its_parent(void **state) {
  (void)state;
  Host host = open_editor(&plugin_table[0], true, 1);
  idle(&host);
  XDestroyWindow(display, host.parent);
  host.parent = None;
  for (const double since = test_now(); !idle(&host);)
    run(&host, since);
  const LV2UI_Show_Interface *shown = host.descriptor->extension_data(LV2_UI__showInterface);
  shown->hide(host.editor); // An X error, which must not end the process.
  close_editor(&host);
}

static Atom atom(const char *name) {
  return XInternAtom(display, name, False);
}

static void tell(const Host *host, const char *type, long first, long third) {
  XEvent event = {.xclient = {ClientMessage, .window = host->window, .message_type = atom(type),
                              .format = 32, .data.l = {first, 0, third}}};
  XSendEvent(display, host->window, False, NoEventMask, &event);
}

static void it_can_stand_in_a_window_of_its_own(void **state) {
  (void)state;
  const Host host = open_editor(&plugin_table[0], false, 1);
  const LV2UI_Show_Interface *shown = host.descriptor->extension_data(LV2_UI__showInterface);
  XWindowAttributes attributes = {0};
  shown->show(host.editor);
  for (const double since = test_now();
       attributes.map_state != IsViewable || !is_painted(&host, 1);) {
    run(&host, since);
    XGetWindowAttributes(display, host.window, &attributes);
  }
  assert_int_equal(idle(&host), 0);
  tell(&host, "WM_PROTOCOLS", (long)atom("WM_DELETE_WINDOW"), 0);
  for (const double since = test_now(); !idle(&host);)
    run(&host, since);
  close_editor(&host);
}

static XEvent await(const Host *host, int type) {
  XEvent event;
  for (const double since = test_now(); !XCheckTypedEvent(display, type, &event);)
    run(host, since);
  return event;
}

/// Answers the editor's next request for a selection.
static void supply(const Host *host, const char *text) {
  const XSelectionRequestEvent asked = await(host, SelectionRequest).xselectionrequest;
  XChangeProperty(display, asked.requestor, asked.property, asked.target, 8, PropModeReplace,
                  (const unsigned char *)text, (int)strlen(text));
  XEvent answer = {.xselection = {SelectionNotify, .requestor = asked.requestor,
                                  .selection = asked.selection, .target = asked.target,
                                  .property = asked.property}};
  XSendEvent(display, asked.requestor, False, NoEventMask, &answer);
}

static void press(const Host *host, KeyCode code, unsigned modifiers) {
  XEvent key = {.xkey = {KeyPress, .window = host->window, .state = modifiers, .keycode = code}};
  XSendEvent(display, host->window, False, KeyPressMask, &key);
}

static void it_pastes_with_caps_lock_on_or_off(void **state) {
  (void)state;
  const Host host = open_editor(&plugin_table[0], true, 1);
  XSetSelectionOwner(display, atom("CLIPBOARD"), host.parent, CurrentTime);
  for (int locked = 0; locked < 2; locked++) {
    const char *path = locked ? "/irs/locked.wav" : "/irs/plain.wav";
    press(&host, XKeysymToKeycode(display, XK_v), ControlMask | (locked ? LockMask : 0));
    supply(&host, path);
    for (const double since = test_now();
         strcmp(received.sound.sources.layers[0].files[0], path) != 0;)
      run(&host, since);
  }
  close_editor(&host);
}

static void it_finds_a_file_by_its_accented_name(void **state) {
  (void)state;
  enum { FIRST_KEY = 200, KEYS = 4 };
  KeySym symbols[KEYS] = {XK_dead_acute, XK_e, XK_lstroke, XK_Return};
  XChangeKeyboardMapping(display, FIRST_KEY, 1, symbols, KEYS);
  test_scratch_text("a-e.txt", "1\n");
  test_scratch_text("b-eł.txt", "1\n");
  test_scratch_text("c-é.txt", "1\n");
  const char *wanted = test_scratch_text("d-éł.txt", "1\n");
  const Host host = open_editor(&plugin_table[0], true, 1);
  press(&host, XKeysymToKeycode(display, XK_o), ControlMask);
  for (size_t k = 0; k < KEYS; k++)
    press(&host, (KeyCode)(FIRST_KEY + k), 0);
  for (const double since = test_now();
       strcmp(received.sound.sources.layers[0].files[0], wanted) != 0;)
    run(&host, since);
  close_editor(&host);
}

// The parent window plays the file manager.
static void it_takes_dropped_files(void **state) {
  (void)state;
  const Host host = open_editor(plugin_find(PINFOLD_URN "stereo"), true, 1);
  const long source = (long)host.parent;
  XSetSelectionOwner(display, atom("XdndSelection"), host.parent, CurrentTime);
  tell(&host, "XdndEnter", source, (long)atom("image/png"));
  tell(&host, "XdndPosition", source, 0);
  assert_int_equal(await(&host, ClientMessage).xclient.data.l[1], 0);
  tell(&host, "XdndEnter", source, (long)atom("text/uri-list"));
  tell(&host, "XdndPosition", source, 0);
  assert_int_equal(await(&host, ClientMessage).xclient.data.l[1], 1);
  tell(&host, "XdndDrop", source, CurrentTime);
  supply(&host, "file:///irs/Hall%20L.wav\r\nfile:///irs/Hall%20R.wav\r\n");
  assert_int_equal(await(&host, ClientMessage).xclient.message_type, atom("XdndFinished"));
  assert_string_equal(received.sound.sources.layers[0].files[0], "/irs/Hall L.wav");
  assert_string_equal(received.sound.sources.layers[0].files[1], "/irs/Hall R.wav");
  close_editor(&host);
}

static bool has_proxy(Window window) {
  int count = 0;
  bool found = false;
  Atom *names = XListProperties(display, window, &count);
  for (int i = 0; i < count; i++)
    found |= names[i] == atom("XdndProxy");
  XFree(names);
  return found;
}

static void it_takes_the_drops_of_a_frame_but_not_of_a_larger_window(void **state) {
  (void)state;
  for (int scale = 1; scale <= 2; scale++) {
    Host host = open_editor(&plugin_table[0], true, (float)scale);
    const Window parent = host.parent;
    for (const double since = test_now();
         !is_painted(&host, scale) || has_proxy(parent) != (scale == 2);)
      run(&host, since);
    host.parent = None;
    close_editor(&host);
    assert_false(has_proxy(parent));
    XDestroyWindow(display, parent);
  }
}

int main(int argc, char **argv) {
  display = XOpenDisplay(NULL);
  if (argc != 2 || !display) {
    fputs("usage: test-ui-window BINARY, with a display\n", stderr);
    return 2;
  }
  binary = argv[1];
  setenv("XDG_CONFIG_HOME", test_scratch("config"), 1);
  room = test_scratch("room.wav");
  TestAudio ir = test_audio_ir(1, 4800, 48000, 60, 1);
  test_audio_write(&ir, room);
  test_audio_free(&ir);
  messages_init(&messages, &map, note, &received);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_opens_and_closes_100_times),
      cmocka_unit_test(it_follows_the_hosts_scale),
      cmocka_unit_test(it_outlives_its_parent),
      cmocka_unit_test(it_can_stand_in_a_window_of_its_own),
      cmocka_unit_test(it_pastes_with_caps_lock_on_or_off),
      cmocka_unit_test(it_finds_a_file_by_its_accented_name),
      cmocka_unit_test(it_takes_dropped_files),
      cmocka_unit_test(it_takes_the_drops_of_a_frame_but_not_of_a_larger_window),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  XCloseDisplay(display);
  return failures;
}
