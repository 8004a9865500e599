// SPDX-License-Identifier: ISC
#include "presets.h"

#include "common/protocol.h"

typedef struct {
  const char *name;
  const char *label;
  bool room; ///< It loads a file of the bundle, which make-room writes.
  /// The controls that differ from their defaults, of those that make the sound.
  struct {
    PortId id;
    float value;
  } changes[4];
} Preset;

#define LOUDNESS                                                                                   \
  { PORT_LEVEL_BY, PINFOLD_NORMALISE_LOUDNESS - PINFOLD_NORMALISE_PEAK }

static const Preset presets[] = {
    {"room", "Small room", true, {LOUDNESS, {PORT_DRY, 0}, {PORT_WET, -9}}},
    {"plate", "Bright plate", true, {LOUDNESS, {PORT_DRY, 0}, {PORT_WET, -9}, {PORT_LOW_CUT, 120}}},
    {"hall", "Concert hall", true, {LOUDNESS, {PORT_DRY, 0}, {PORT_WET, -6.5F}}},
    {"cathedral", "Cathedral", true, {LOUDNESS, {PORT_DRY, 0}, {PORT_WET, -4.5F}}},
    {"cabinets", "Level cabinets", false, {LOUDNESS, {PORT_TRIM, 1}}},
};

/// A preset that keeps the files also keeps how their layers are blended.
static bool is_set_by(const Preset *preset, PortId id) {
  if (id >= PORT_FIRST_LAYER && !preset->room)
    return false;
  return id == PORT_DRY || id == PORT_WET || id == PORT_MIX || port_changes_filter(id) ||
         (port_is_live(id) && !port_info(id).output);
}

static float value_in(const Preset *preset, PortId id) {
  for (size_t i = 0; i < sizeof preset->changes / sizeof preset->changes[0]; i++)
    if (preset->changes[i].id == id)
      return preset->changes[i].value;
  return port_info(id).initial;
}

static void write_link(FILE *out, const PluginInfo *plugin, const Preset *preset) {
  (void)plugin, (void)preset;
  (void)fputs("  rdfs:seeAlso <presets.ttl> ;\n", out);
}

static void write_settings(FILE *out, const PluginInfo *plugin, const Preset *preset) {
  if (preset->room)
    (void)fprintf(out, "  state:state [ <%s> <%s%s.flac> ] ;\n", property_table[PROPERTY_IR].uri,
                  preset->name, plugin->inputs == 1 ? "-one-input" : "");
  else
    (void)fputs("  state:state [ <" STATE_KEY_KEEP_FILES "> true ] ;\n", out);
  for (PortId id = 0; id < PORT_END_OF_LAYERS; id++)
    if (is_set_by(preset, id))
      (void)fprintf(out, "  lv2:port [ lv2:symbol \"%s\" ; pset:value %.3f ] ;\n",
                    port_info(id).symbol, (double)value_in(preset, id));
}

static void write_each(FILE *out, void (*write_body)(FILE *, const PluginInfo *, const Preset *)) {
  for (const PluginInfo *plugin = plugin_table; plugin->inputs <= 2; plugin++) {
    for (size_t i = 0; i < sizeof presets / sizeof presets[0]; i++) {
      if (presets[i].room && plugin->outputs == 1)
        continue;
      (void)fprintf(out,
                    "\n<%s:preset:%s> a pset:Preset ;\n"
                    "  lv2:appliesTo <%s> ;\n",
                    plugin->uri, presets[i].name, plugin->uri);
      write_body(out, plugin, &presets[i]);
      (void)fprintf(out, "  rdfs:label \"%s\" .\n", presets[i].label);
    }
  }
}

void presets_list(FILE *out) {
  write_each(out, write_link);
}

void presets_describe(FILE *out) {
  write_each(out, write_settings);
}
