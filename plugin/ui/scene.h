// SPDX-License-Identifier: ISC
// Lays the parts out and paints them. [UI thread]
#ifndef PINFOLD_UI_SCENE_H
#define PINFOLD_UI_SCENE_H

#include "view.h"

enum { VIEW_AREAS = 2 };

/// Paints what is out of date, and returns how many `areas` of the image that changed.
size_t view_paint(View *view, cairo_surface_t *image, double desktop_scale,
                  cairo_rectangle_int_t areas[VIEW_AREAS]);

#endif
