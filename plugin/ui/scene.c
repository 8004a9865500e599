// SPDX-License-Identifier: ISC
#include "scene.h"

#include "browser_panel.h"
#include "curves.h"
#include "engine_panel.h"
#include "export_panel.h"
#include "head_panel.h"
#include "header.h"
#include "keys.h"
#include "knobs.h"
#include "layers.h"
#include "notices.h"
#include "panels.h"
#include "paths.h"
#include "status.h"
#include "waveform.h"
#include "widgets.h"

/// Points grow with the window in quarters, and shrink where a host makes it too small.
static double scale_for(double width, double height, double desktop_scale) {
  const double roomy = floor(4 * fmin(width / EDITOR_WIDTH, height / EDITOR_HEIGHT)) / 4;
  const double fitting = fmin(width / EDITOR_LEAST_WIDTH, height / EDITOR_LEAST_HEIGHT);
  return fmax(fmin(fmax(desktop_scale, roomy), fitting), 0.25);
}

static Box cut_with_gap(Box (*cut)(Box *, double), Box *from, double size) {
  const Box piece = cut(from, size);
  cut(from, GAP);
  return piece;
}

/// A room is told by its waveform, and anything shorter by its frequency response.
static bool is_response_large(const View *view) {
  return picture_is_room(&view->picture) == view->swapped;
}

static void paint_displays(View *view, Box box, bool layered) {
  const bool response = is_response_large(view), room = picture_is_room(&view->picture);
  if (!view->picture.loaded) {
    invitation_paint(view, box);
    return;
  }
  Box lower = layered ? box : cut_with_gap(cut_bottom, &box, round(0.42 * box.h));
  if (room && (!layered || !response))
    decay_paint(view, layered ? cut_with_gap(cut_right, &box, round(0.3 * box.w))
                              : cut_with_gap(cut_left, &lower, round(0.38 * lower.w)));
  (response ? response_paint : waveform_paint)(view, box, false);
  if (!layered)
    (response ? waveform_paint : response_paint)(view, lower, true);
}

/// Under the mix: what goes with whatever is at its left.
static void paint_side(View *view, Box box, bool layered) {
  if (view->browser.open) {
    response_paint(view, cut_with_gap(cut_top, &box, round(box.h / 2)), false);
    waveform_paint(view, box, false);
  } else if (!layered || view->engine_open) {
    paths_paint(view, box);
  } else if (view->exporter.open || !view->picture.loaded) {
    response_paint(view, box, false);
  } else {
    (is_response_large(view) ? waveform_paint : response_paint)(view, box, true);
  }
}

static void paint_body(View *view, Box box) {
  const bool layered = plugin_layers(view->model.sound.plugin) > 1;
  const Box knobs = view->browser.open ? box : cut_with_gap(cut_bottom, &box, KNOB_PANELS_HEIGHT);
  Box side = cut_with_gap(cut_right, &box, clamp(round(0.29 * box.w), 300, 420));
  layers_paint(view, cut_with_gap(cut_top, &box, layered ? LAYERS_HEIGHT : ONE_FILE_HEIGHT));
  mix_panel_paint(view, cut_with_gap(cut_top, &side, LAYERS_HEIGHT));
  notices_paint(view, &box);
  if (view->browser.open)
    browser_paint(view, box);
  else if (view->exporter.open)
    export_panel_paint(view, box);
  else if (view->engine_open)
    engine_panel_paint(view, box);
  else if (view_shows_head(view))
    head_panel_paint(view, box);
  else
    paint_displays(view, box, layered);
  paint_side(view, side, layered);
  if (!view->browser.open)
    knob_panels_paint(view, knobs);
}

static void paint_hint(View *view) {
  Painter *painter = &view->painter;
  Box text = {.w = fmin(paint_text_width(painter, FONT_SMALL, view->hint) + 2, 380)};
  text.h = paint_paragraph(painter, text, FONT_SMALL, 0, view->hint);
  const Box beside = view->hovered.box;
  const double top = view->body.y + 8, bottom = view->body.y + view->body.h - 8;
  const double above = beside.h < 120 ? beside.y - text.h - 14 : view->y + 28;
  text.x = clamp(view->x - text.w / 2, 18, view->bounds.w - text.w - 18);
  text.y = clamp(above >= top ? above : beside.y + beside.h + 14, top, bottom - text.h);
  paint_popup(painter, box_inset(text, -9, -6));
  paint_paragraph(painter, text, FONT_SMALL, COLOUR_TEXT, view->hint);
}

static void paint_all(View *view) {
  view->spot_count = 0;
  view->figures = (Box){0};
  view->hint[0] = '\0';
  paint_box(&view->painter, view->bounds, 0, COLOUR_BACKDROP);
  Box rest = box_inset(view->bounds, 12, 0);
  header_paint(view, cut_top(&rest, 52));
  const Box status = cut_bottom(&rest, 32);
  view->body = rest;
  paint_body(view, rest);
  status_paint(view, status);
  keys_paint_focus(view);
  menu_paint(view);
  if (view->files_held)
    drop_target_paint(view);
  else if (view->hint_shown && *view->hint)
    paint_hint(view);
}

static cairo_rectangle_int_t pixels_of(Box box, double scale) {
  return (cairo_rectangle_int_t){(int)floor(box.x * scale), (int)floor(box.y * scale),
                                 (int)ceil(box.w * scale) + 1, (int)ceil(box.h * scale) + 1};
}

size_t view_paint(View *view, cairo_surface_t *image, double desktop_scale,
                  cairo_rectangle_int_t areas[VIEW_AREAS]) {
  if (!view->dirty && (!view->readings_dirty || view->files_held))
    return 0;
  const int width = cairo_image_surface_get_width(image);
  const int height = cairo_image_surface_get_height(image);
  const double scale = scale_for(width, height, desktop_scale);
  // A menu or a hint may lie over the engine's figures.
  const bool all =
      view->dirty || (view->engine_open && (view->hint_shown || view->controls.menu != PORT_COUNT));
  view->dirty = view->readings_dirty = false;
  view->bounds = (Box){0, 0, width / scale, height / scale};
  paint_begin(&view->painter, image, scale);
  if (all) {
    paint_all(view);
    view_update_hover(view);
    areas[0] = (cairo_rectangle_int_t){0, 0, width, height};
  } else {
    meters_paint(&view->meters, &view->painter, view->model.values);
    figures_paint(view);
    areas[0] = pixels_of(view->meters.box, scale);
    areas[1] = pixels_of(view->figures, scale);
  }
  paint_end(&view->painter);
  return all || !view->engine_open ? 1 : 2;
}
