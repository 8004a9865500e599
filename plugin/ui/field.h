// SPDX-License-Identifier: ISC
// One line of text that is being typed. [UI thread]
#ifndef PINFOLD_UI_FIELD_H
#define PINFOLD_UI_FIELD_H

#include "event.h"
#include "lettering.h"

typedef struct {
  char text[1024];
  size_t caret;
  bool selected; ///< All of it, so that typing replaces it.
} Field;

/// Sets the text, and selects it.
void field_set(Field *field, const char *text);

/// Takes a key or a paste. False where that is not one for a field.
bool field_edit(Field *field, const Event *event);

void field_paint(const Field *field, Painter *painter, Box box, const char *placeholder);

#endif
