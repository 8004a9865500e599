// SPDX-License-Identifier: ISC
// Recovers state that the first release saved with a name that is not plain. lilv wrote such a name
// into its Turtle as it was, and on reading stops there or takes it for a URI. No parser takes such
// a file, so its values are picked out of the text. [not audio]
#ifndef PINFOLD_LV2_SALVAGE_H
#define PINFOLD_LV2_SALVAGE_H

/// The text of the one state in `folder`, if that is of version 1; else NULL. Release it with free.
char *salvage_read(const char *folder);

/// The value of `key` in that text, or NULL: a string, a number, or a path as it was saved. Release
/// it with free.
char *salvage_value(const char *text, const char *key);

#endif
