// SPDX-License-Identifier: ISC
#include "pane.h"

#include "keyboard.h"
#include "transfer.h"

#include <X11/Xlibint.h>
#include <X11/Xutil.h>
#include <X11/cursorfont.h>
#include <X11/keysym.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH = 24 };

struct Pane {
  PaneSetup setup;
  Display *display;
  Window window;
  GC gc;
  Atom close_request;
  Cursor cursors[POINTER_COUNT];
  Pointer pointer;
  Keyboard keyboard;
  Transfer transfer;
  cairo_surface_t *image;
  int width, height;
  bool mapped, closed, exposed;
};

static Bool ignore_error(Display *display, XErrorEvent *event, xError *wire) {
  (void)display, (void)event, (void)wire;
  return False;
}

// Xlib's handler for errors is the whole process's, and its default exits. They are to be expected
// here, as when a host destroys our parent first, so this connection drops them before that.
static void ignore_errors(Display *display) {
  for (int code = BadRequest; code <= BadImplementation; code++)
    XESetWireToError(display, code, ignore_error);
}

static double desktop_scale(Display *display) {
  const char *dpi = XGetDefault(display, "Xft", "dpi");
  return dpi ? (double)strtol(dpi, NULL, 10) / 96 : 1;
}

static void describe(Pane *pane) {
  const PaneSetup *setup = &pane->setup;
  XSizeHints hints = {.flags = PMinSize | PBaseSize,
                      .min_width = (int)lround(setup->least_width * setup->scale),
                      .min_height = (int)lround(setup->least_height * setup->scale),
                      .base_width = pane->width,
                      .base_height = pane->height};
  // Hosts read the base size as the one to open with; a window manager would never go below it.
  if (!setup->parent)
    hints.flags = PMinSize;
  XSetWMNormalHints(pane->display, pane->window, &hints);
  XStoreName(pane->display, pane->window, setup->title);
  XSetClassHint(pane->display, pane->window, &(XClassHint){"pinfold", "Pinfold"});
  pane->close_request = XInternAtom(pane->display, "WM_DELETE_WINDOW", False);
  XSetWMProtocols(pane->display, pane->window, &pane->close_request, 1);
}

static bool create_window(Pane *pane) {
  Display *display = pane->display;
  const Window root = DefaultRootWindow(display);
  XVisualInfo visual;
  if (!XMatchVisualInfo(display, DefaultScreen(display), DEPTH, TrueColor, &visual))
    return false;
  XSetWindowAttributes attributes = {
      .background_pixel = pane->setup.background,
      .bit_gravity = NorthWestGravity,
      .colormap = XCreateColormap(display, root, visual.visual, AllocNone),
      .event_mask = ExposureMask | StructureNotifyMask | ButtonPressMask | ButtonReleaseMask |
                    PointerMotionMask | LeaveWindowMask | KeyPressMask | FocusChangeMask};
  pane->window = XCreateWindow(
      display, pane->setup.parent ? pane->setup.parent : root, 0, 0, (unsigned)pane->width,
      (unsigned)pane->height, 0, DEPTH, InputOutput, visual.visual,
      CWBackPixel | CWBorderPixel | CWBitGravity | CWColormap | CWEventMask, &attributes);
  pane->gc = XCreateGC(display, pane->window, 0, NULL);
  return true;
}

Pane *pane_new(const PaneSetup *setup) {
  Pane *pane = calloc(1, sizeof *pane);
  if (!pane)
    return NULL;
  pane->setup = *setup;
  pane->display = XOpenDisplay(NULL);
  if (!pane->display) {
    free(pane);
    return NULL;
  }
  ignore_errors(pane->display);
  pane->setup.scale =
      fmin(fmax(setup->scale > 0 ? setup->scale : desktop_scale(pane->display), 1), 4);
  pane->width = (int)lround(setup->width * pane->setup.scale);
  pane->height = (int)lround(setup->height * pane->setup.scale);
  if (!create_window(pane)) {
    pane_free(pane);
    return NULL;
  }
  describe(pane);
  transfer_start(&pane->transfer, pane->display, pane->window);
  if (setup->parent)
    XMapWindow(pane->display, pane->window);
  XSync(pane->display, False);
  return pane;
}

void pane_free(Pane *pane) {
  if (!pane)
    return;
  transfer_stop(&pane->transfer);
  keyboard_free(&pane->keyboard);
  cairo_surface_destroy(pane->image);
  if (pane->gc)
    XFreeGC(pane->display, pane->gc);
  XCloseDisplay(pane->display); // The server frees the window, the colormap and the cursors.
  free(pane);
}

uintptr_t pane_handle(const Pane *pane) {
  return pane->window;
}

double pane_scale(const Pane *pane) {
  return pane->setup.scale;
}

void pane_show(Pane *pane, bool shown) {
  pane->closed = false;
  (shown ? XMapRaised : XUnmapWindow)(pane->display, pane->window);
  XFlush(pane->display);
}

void pane_resize(Pane *pane, unsigned width, unsigned height) {
  XResizeWindow(pane->display, pane->window, width, height);
  XFlush(pane->display);
}

void pane_set_pointer(Pane *pane, Pointer pointer) {
  static const unsigned glyphs[POINTER_COUNT] = {XC_left_ptr, XC_hand2, XC_sb_h_double_arrow,
                                                 XC_sb_v_double_arrow, XC_xterm};
  if (pointer == pane->pointer)
    return;
  pane->pointer = pointer;
  if (!pane->cursors[pointer])
    pane->cursors[pointer] = XCreateFontCursor(pane->display, glyphs[pointer]);
  XDefineCursor(pane->display, pane->window, pane->cursors[pointer]);
}

static bool deliver(const Pane *pane, Event event, unsigned modifiers) {
  event.shift = modifiers & ShiftMask;
  event.control = modifiers & ControlMask;
  return pane->setup.on_event(pane->setup.context, &event);
}

static void handle_key(Pane *pane, XKeyEvent *x) {
  KeySym symbol = NoSymbol;
  XLookupString(x, NULL, 0, &symbol, NULL);
  if (x->state & ControlMask) // Caps Lock does not change a shortcut.
    XConvertCase(symbol, &symbol, &(KeySym){NoSymbol});
  if (symbol == XK_v && (x->state & ControlMask)) {
    transfer_paste(&pane->transfer, x->time);
    return;
  }
  const Keystroke stroke = keyboard_press(&pane->keyboard, (uint32_t)symbol);
  const Event event = {.kind = EVENT_KEY, .key = stroke.key, .text = stroke.text};
  const bool taken = stroke.is_in_sequence ||
                     ((event.key != KEY_TEXT || *event.text) && deliver(pane, event, x->state));
  // The space bar must still start the transport. A key that the host sent is not sent back.
  if (!taken && pane->setup.parent && !x->send_event) {
    x->window = pane->setup.parent;
    XSendEvent(pane->display, x->window, True, KeyPressMask, (XEvent *)x);
  }
}

static void handle_button(const Pane *pane, const XButtonEvent *x) {
  Event event = {.x = x->x, .y = x->y, .time_ms = (uint32_t)x->time};
  const bool pressed = x->type == ButtonPress;
  if (x->button == Button1) {
    if (pressed)
      XSetInputFocus(pane->display, pane->window, RevertToParent, x->time);
    event.kind = pressed ? EVENT_PRESS : EVENT_RELEASE;
  } else if (pressed && (x->button == Button4 || x->button == Button5)) {
    event.kind = EVENT_WHEEL;
    event.steps = x->button == Button4 ? 1 : -1;
  } else {
    return;
  }
  deliver(pane, event, x->state);
}

static void handle(Pane *pane, XEvent *x) {
  Event event = {0};
  switch (x->type) {
  case Expose:
    pane->exposed = true;
    break;
  case ConfigureNotify:
    pane->width = x->xconfigure.width;
    pane->height = x->xconfigure.height;
    break;
  case MapNotify:
  case UnmapNotify:
    pane->mapped = x->type == MapNotify;
    break;
  case DestroyNotify:
    pane->closed = true;
    break;
  case KeyPress:
    handle_key(pane, &x->xkey);
    break;
  case ButtonPress:
  case ButtonRelease:
    handle_button(pane, &x->xbutton);
    break;
  case MotionNotify:
    event = (Event){.kind = EVENT_MOTION, .x = x->xmotion.x, .y = x->xmotion.y};
    deliver(pane, event, x->xmotion.state);
    break;
  case LeaveNotify:
    if (x->xcrossing.mode == NotifyNormal)
      deliver(pane, (Event){.kind = EVENT_LEAVE}, 0);
    break;
  case FocusOut:
    keyboard_reset(&pane->keyboard);
    if (x->xfocus.mode == NotifyNormal && x->xfocus.detail != NotifyPointer)
      deliver(pane, (Event){.kind = EVENT_BLUR}, 0);
    break;
  default:
    if (x->type == ClientMessage && (Atom)x->xclient.data.l[0] == pane->close_request)
      pane->closed = true;
    else if (transfer_handle(&pane->transfer, x, &event))
      deliver(pane, event, 0);
  }
}

bool pane_poll(Pane *pane) {
  while (XPending(pane->display)) {
    XEvent event;
    XNextEvent(pane->display, &event);
    handle(pane, &event);
  }
  if (pane->exposed)
    transfer_claim(&pane->transfer, pane->width, pane->height);
  if (pane->exposed && pane->image)
    pane_present(pane, &(cairo_rectangle_int_t){0, 0, pane->width, pane->height});
  pane->exposed = false;
  return !pane->closed;
}

cairo_surface_t *pane_image(Pane *pane, bool *fresh) {
  if (!pane->mapped || pane->closed)
    return NULL;
  *fresh = !pane->image || cairo_image_surface_get_width(pane->image) != pane->width ||
           cairo_image_surface_get_height(pane->image) != pane->height;
  if (*fresh) {
    cairo_surface_destroy(pane->image);
    pane->image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, pane->width, pane->height);
  }
  return cairo_surface_status(pane->image) ? NULL : pane->image;
}

void pane_present(Pane *pane, const cairo_rectangle_int_t *area) {
  cairo_surface_flush(pane->image);
  XImage image = {.width = cairo_image_surface_get_width(pane->image),
                  .height = cairo_image_surface_get_height(pane->image),
                  .format = ZPixmap,
                  .data = (char *)cairo_image_surface_get_data(pane->image),
                  .byte_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? MSBFirst : LSBFirst,
                  .bitmap_unit = 32,
                  .bitmap_pad = 32,
                  .depth = DEPTH,
                  .bytes_per_line = cairo_image_surface_get_stride(pane->image),
                  .bits_per_pixel = 32};
  if (image.data && XInitImage(&image)) // XPutImage clips the area to the image.
    XPutImage(pane->display, pane->window, pane->gc, &image, area->x, area->y, area->x, area->y,
              (unsigned)area->width, (unsigned)area->height);
  XFlush(pane->display);
}
