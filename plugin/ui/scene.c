// SPDX-License-Identifier: ISC
#include "scene.h"

#include "browser_panel.h"
#include "curves.h"
#include "header.h"
#include "knobs.h"
#include "notices.h"
#include "paths.h"
#include "status.h"
#include "waveform.h"
#include "widgets.h"

/// Points grow with the window in quarters, and shrink where a host makes it too small.
static double scale_for(double width, double height, double desktop_scale) {
  const double roomy = floor(4 * fmin(width / VIEW_WIDTH, height / VIEW_HEIGHT)) / 4;
  const double fitting = fmin(width / VIEW_LEAST_WIDTH, height / VIEW_LEAST_HEIGHT);
  return fmax(fmin(fmax(desktop_scale, roomy), fitting), 0.25);
}

static void paint_displays(View *view, Box box) {
  Box side = cut_right(&box, clamp(round(box.w * 0.2), 204, 320));
  cut_right(&box, GAP);
  const double lower = fmax(round(box.h * 0.4), ENGINE_PANEL_HEIGHT);
  engine_panel_paint(view, cut_bottom(&side, lower));
  cut_bottom(&side, GAP);
  paths_paint(view, side);

  Box curves = cut_bottom(&box, lower);
  cut_bottom(&box, GAP);
  if (view->browser.open) {
    browser_paint(view, box);
  } else {
    waveform_paint(view, box);
    notices_paint(view, box_inset(box, 48, 38));
  }
  decay_paint(view, cut_left(&curves, round(curves.w * 0.42)));
  cut_left(&curves, GAP);
  response_paint(view, curves);
}

static void paint_drop_target(View *view) {
  Painter *painter = &view->painter;
  const Box target = box_inset(view->bounds, 12, 12);
  paint_box(painter, view->bounds, 0, faded(COLOUR_BACKDROP, 0.8));
  paint_outline(painter, target, PANEL_RADIUS, COLOUR_ACCENT);
  paint_text(painter, target, FONT_BRAND, ALIGN_CENTRE, COLOUR_ACCENT, "Drop to load");
}

static void paint_hint(View *view) {
  Painter *painter = &view->painter;
  Box text = {.w = fmin(paint_text_width(painter, FONT_SMALL, view->hint) + 2, 380)};
  text.h = paint_paragraph(painter, text, FONT_SMALL, 0, view->hint);
  // It keeps clear of the meters and the figures, which are painted without it.
  const Box beside = view->hovered.box;
  const double top = view->meters.box.y + view->meters.box.h + 18, bottom = view->figures.y - 18;
  const double above = beside.h < 120 ? beside.y - text.h - 14 : view->y + 28;
  text.x = clamp(view->x - text.w / 2, 18, view->bounds.w - text.w - 18);
  text.y = clamp(above >= top ? above : beside.y + beside.h + 14, top, bottom - text.h);
  paint_popup(painter, box_inset(text, -9, -6));
  paint_paragraph(painter, text, FONT_SMALL, COLOUR_TEXT, view->hint);
}

static void paint_all(View *view) {
  view->spot_count = 0;
  view->hint[0] = '\0';
  paint_box(&view->painter, view->bounds, 0, COLOUR_BACKDROP);
  Box rest = box_inset(view->bounds, 12, 0);
  header_paint(view, cut_top(&rest, 64));
  status_paint(view, cut_bottom(&rest, 34));
  const Box knobs = cut_bottom(&rest, KNOB_PANELS_HEIGHT);
  cut_bottom(&rest, GAP);
  knob_panels_paint(view, knobs);
  paint_displays(view, rest);
  menu_paint(view);
  if (view->files_held)
    paint_drop_target(view);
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
  const bool all = view->dirty;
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
  return all ? 1 : 2;
}
