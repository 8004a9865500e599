// SPDX-License-Identifier: ISC
#include "transfer.h"

#include <X11/Xatom.h>

enum {
  AWARE,
  ENTER,
  POSITION,
  STATUS,
  LEAVE,
  DROP,
  FINISHED,
  SELECTION,
  TYPE_LIST,
  ACTION_COPY,
  URI_LIST,
  CLIPBOARD,
  UTF8_STRING,
  INBOX,
  PROXY,
  WM_STATE,
};

static char *atom_names[TRANSFER_ATOMS] = {
    "XdndAware",    "XdndEnter",        "XdndPosition",  "XdndStatus",
    "XdndLeave",    "XdndDrop",         "XdndFinished",  "XdndSelection",
    "XdndTypeList", "XdndActionCopy",   "text/uri-list", "CLIPBOARD",
    "UTF8_STRING",  "PINFOLD_TRANSFER", "XdndProxy",     "WM_STATE"};

enum { XDND_VERSION = 5, MOST_WORDS = 1 << 16 };

void transfer_start(Transfer *transfer, Display *display, Window window) {
  *transfer = (Transfer){.display = display, .window = window};
  XInternAtoms(display, atom_names, TRANSFER_ATOMS, False, transfer->atoms);
  const long version = XDND_VERSION;
  XChangeProperty(display, window, transfer->atoms[AWARE], XA_ATOM, 32, PropModeReplace,
                  (const unsigned char *)&version, 1);
}

static void release_proxy(Transfer *transfer) {
  if (transfer->proxied != None)
    XDeleteProperty(transfer->display, transfer->proxied, transfer->atoms[PROXY]);
  transfer->proxied = None;
}

void transfer_stop(Transfer *transfer) {
  release_proxy(transfer);
  XFree(transfer->text);
}

void transfer_paste(const Transfer *transfer, Time time) {
  const Atom *atoms = transfer->atoms;
  XConvertSelection(transfer->display, atoms[CLIPBOARD], atoms[UTF8_STRING], atoms[INBOX],
                    transfer->window, time);
}

/// A property whose items have `bits` bits, or NULL. Xlib ends it with a zero byte.
static unsigned char *read_property(const Transfer *transfer, Window window, Atom name, int bits,
                                    unsigned long *count) {
  Atom type = None;
  int format = 0;
  unsigned long left = 0;
  unsigned char *data = NULL;
  if (XGetWindowProperty(transfer->display, window, name, 0, MOST_WORDS, False, AnyPropertyType,
                         &type, &format, count, &left, &data) == Success &&
      format == bits)
    return data;
  XFree(data);
  *count = 0;
  return NULL;
}

static bool has_property(const Transfer *transfer, Window window, int name) {
  unsigned long count = 0;
  XFree(read_property(transfer, window, transfer->atoms[name], 32, &count));
  return count > 0;
}

static Window top_level(const Transfer *transfer) {
  Window window = transfer->window;
  while (!has_property(transfer, window, WM_STATE)) {
    Window root = None, parent = None, *children = NULL;
    unsigned count = 0;
    XQueryTree(transfer->display, window, &root, &parent, &children, &count);
    XFree(children);
    if (parent == root)
      break;
    window = parent;
  }
  return window;
}

void transfer_claim(Transfer *transfer, int width, int height) {
  release_proxy(transfer);
  const Window top = top_level(transfer);
  XWindowAttributes frame;
  if (top == transfer->window || has_property(transfer, top, PROXY) ||
      !XGetWindowAttributes(transfer->display, top, &frame) ||
      0.7 * frame.width * frame.height > (double)width * height)
    return;
  transfer->proxied = top;
  // A proxy proves that it is alive by naming itself.
  const Window marked[] = {transfer->window, top};
  for (int i = 0; i < 2; i++)
    XChangeProperty(transfer->display, marked[i], transfer->atoms[PROXY], XA_WINDOW, 32,
                    PropModeReplace, (const unsigned char *)&transfer->window, 1);
}

static bool offers_files(const Transfer *transfer, const long *enter) {
  const long wanted = (long)transfer->atoms[URI_LIST];
  bool found = enter[2] == wanted || enter[3] == wanted || enter[4] == wanted;
  const bool has_longer_list = enter[1] & 1;
  if (!found && has_longer_list) {
    unsigned long count = 0;
    long *types =
        (long *)read_property(transfer, (Window)enter[0], transfer->atoms[TYPE_LIST], 32, &count);
    for (unsigned long i = 0; i < count; i++)
      found |= types[i] == wanted;
    XFree(types);
  }
  return found;
}

/// Sends STATUS or FINISHED.
static void answer(const Transfer *transfer, Window source, int message, bool accepted) {
  XEvent reply = {.xclient = {.type = ClientMessage,
                              .window = source,
                              .message_type = transfer->atoms[message],
                              .format = 32,
                              .data.l = {(long)transfer->target, accepted}}};
  if (accepted)
    reply.xclient.data.l[message == STATUS ? 4 : 2] = (long)transfer->atoms[ACTION_COPY];
  XSendEvent(transfer->display, source, False, NoEventMask, &reply);
}

static bool follow_drag(Transfer *transfer, const XClientMessageEvent *message, Event *event) {
  const Atom *atoms = transfer->atoms;
  const Window source = (Window)message->data.l[0];
  if (message->message_type == atoms[ENTER]) {
    transfer->target = message->window;
    transfer->source = offers_files(transfer, message->data.l) ? source : None;
    event->kind = EVENT_DRAG_ENTER;
    event->x = event->y = -1;
    return transfer->source != None;
  }
  if (message->message_type == atoms[POSITION]) {
    answer(transfer, source, STATUS, source == transfer->source);
    int x = -1, y = -1;
    XTranslateCoordinates(transfer->display, DefaultRootWindow(transfer->display), transfer->window,
                          (int16_t)(message->data.l[2] >> 16), (int16_t)message->data.l[2], &x, &y,
                          &(Window){None});
    *event = (Event){EVENT_DRAG_ENTER, .x = x, .y = y};
    return source == transfer->source;
  }
  if (message->message_type == atoms[DROP] && source == transfer->source)
    XConvertSelection(transfer->display, atoms[SELECTION], atoms[URI_LIST], atoms[INBOX],
                      transfer->window, (Time)message->data.l[2]);
  else if (message->message_type == atoms[DROP])
    answer(transfer, source, FINISHED, false);
  else if (message->message_type != atoms[LEAVE])
    return false;
  event->kind = EVENT_DRAG_LEAVE;
  return true;
}

static bool receive(Transfer *transfer, const XSelectionEvent *selection, Event *event) {
  XFree(transfer->text);
  transfer->text = NULL;
  if (selection->property != None) {
    unsigned long length = 0;
    transfer->text = read_property(transfer, transfer->window, selection->property, 8, &length);
    XDeleteProperty(transfer->display, transfer->window, selection->property);
  }
  const bool dropped = selection->selection == transfer->atoms[SELECTION];
  if (dropped) {
    answer(transfer, transfer->source, FINISHED, transfer->text != NULL);
    transfer->source = None;
  }
  event->kind = dropped ? EVENT_DROP : EVENT_PASTE;
  event->text = (const char *)transfer->text;
  return transfer->text != NULL;
}

bool transfer_handle(Transfer *transfer, const XEvent *x, Event *event) {
  if (x->type == ClientMessage)
    return follow_drag(transfer, &x->xclient, event);
  return x->type == SelectionNotify && receive(transfer, &x->xselection, event);
}
