// SPDX-License-Identifier: ISC
// The messages between the LV2 plugins and an editor or host.
//
// Each carries one property: a file in a patch:Set, and what is read only in the body of a
// patch:Put. The plugin answers a patch:Get on PORT_NOTIFY with them all, or with the one that it
// names. After each piece of work it sends those that have changed, and PROPERTY_IR. They come in
// the order of PropertyId, so PROPERTY_IR ends a series. Meters and status are control outputs.
//
// Each layer is pinfold_ir_load of its non-empty files, with its linked files as `moved`, the
// plugin's inputs and outputs, PROPERTY_RATE, its channel, and the layout of port_controls. What
// sounds is their pinfold_blend, with that shaping and port_live.
#ifndef PINFOLD_COMMON_PROTOCOL_H
#define PINFOLD_COMMON_PROTOCOL_H

#include <pinfold/player.h>

#define PINFOLD_URN "urn:pinfold:"
#define EDITOR_URI PINFOLD_URN "editor"

/// Saved state has the files and origins under their own URIs, and these. Later versions may add
/// keys, and keep the meaning of those that are there. Since version 2, names and paths are escaped
/// as in saved.h. A key's type never changes, as Carla keeps the first it saw.
#define STATE_VERSION 3
#define STATE_KEY_VERSION PINFOLD_URN "version"
/// Any value: a preset with this key changes the controls alone. Empty state drops the files.
#define STATE_KEY_KEEP_FILES PINFOLD_URN "keepFiles"

// The keys of a layer. They follow PINFOLD_URN for the first, and since version 3 such as
// "urn:pinfold:layer2:" for the others.

/// atom:Int: how many files and linked files there are, as Carla keeps the keys of earlier saves.
/// Without them, all that are there count.
#define LAYER_KEY_FILE_COUNT "fileCount"
#define LAYER_KEY_LINKED_COUNT "linkedCount"
#define LAYER_KEY_LINKED_NAME "linked:%zu:name" ///< atom:String, counted from 1.
#define LAYER_KEY_LINKED_PATH "linked:%zu:path" ///< atom:Path.

/// The bytes that the plugins ask for in each atom port.
#define ATOM_PORT_BYTES 32768u
/// The most for PROPERTY_MEMO, with its terminator.
#define MEMO_BYTES 16000u

typedef enum {
  PROPERTY_RATE,    ///< atom:Int, in Hz.
  PROPERTY_BLOCK,   ///< atom:Int: the frames of the last call.
  PROPERTY_PLAN,    ///< atom:String: back end, timing and why; "" with no IR.
  PROPERTY_WARNING, ///< atom:String: the loader's warnings, one a line.
  PROPERTY_ERROR,   ///< atom:String: why the last request failed, or "".
  /// atom:String, which an editor sets and hosts know nothing of. It is saved, and sent for a
  /// patch:Get and after a restore that has one.
  PROPERTY_MEMO,
  PROPERTY_ORIGIN,  ///< atom:String: where the IR was before a session took a copy of it.
  PROPERTY_ORIGIN2, ///< The same for the further layers.
  PROPERTY_ORIGIN3,
  PROPERTY_ORIGIN4,
  /// atom:Tuple of atom:String, a name and a path for each file that a configuration names. It is
  /// empty if it would not fit the port.
  PROPERTY_LINKED,
  PROPERTY_LINKED2, ///< The same for the further layers.
  PROPERTY_LINKED3,
  PROPERTY_LINKED4,
  PROPERTY_LAYER4, ///< atom:Path, writable, as are the rest: the file of a layer, or "".
  PROPERTY_LAYER3,
  PROPERTY_LAYER2,
  PROPERTY_IR4, ///< Files whose channels go beside those of the first, in the first layer.
  PROPERTY_IR3,
  PROPERTY_IR2,
  PROPERTY_IR, ///< Setting it drops the three above, so send it first. The other layers stay.
  PROPERTY_COUNT,
} PropertyId;

/// The property of the file with that index, from 0 to PINFOLD_PLAYER_FILES - 1.
#define PROPERTY_OF_FILE(index) ((PropertyId)(PROPERTY_IR - (index)))

/// The file of a layer, counted from 0.
static inline PropertyId property_of_layer(unsigned layer) {
  return layer ? (PropertyId)(PROPERTY_LAYER2 + 1 - layer) : PROPERTY_IR;
}

#define PROPERTY_OF_ORIGIN(layer) ((PropertyId)(PROPERTY_ORIGIN + (layer)))
#define PROPERTY_OF_LINKED(layer) ((PropertyId)(PROPERTY_LINKED + (layer)))

typedef struct {
  const char *uri;
  const char *label;
  const char *range; ///< The URI of its atom type.
} PropertyInfo;

extern const PropertyInfo property_table[PROPERTY_COUNT];

/// The layer whose linked files the property lists, or NULL. [any thread]
const PinfoldLayerReport *property_linking(const PinfoldReport *report, PropertyId id);

/// Its value in the report; "" for a property that is not one text there. [any thread]
const char *property_text(const PinfoldReport *report, PropertyId id);

#endif
