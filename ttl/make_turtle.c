// SPDX-License-Identifier: ISC
// Writes the bundle's Turtle from the table of ports.
//   make-turtle MANIFEST PLUGINS PRESETS [--editor]
#include "common/ports.h"
#include "common/protocol.h"
#include "presets.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char prefixes[] = "# SPDX-License-Identifier: ISC\n"
                               "@prefix atom: <http://lv2plug.in/ns/ext/atom#> .\n"
                               "@prefix bufsz: <http://lv2plug.in/ns/ext/buf-size#> .\n"
                               "@prefix doap: <http://usefulinc.com/ns/doap#> .\n"
                               "@prefix foaf: <http://xmlns.com/foaf/0.1/> .\n"
                               "@prefix log: <http://lv2plug.in/ns/ext/log#> .\n"
                               "@prefix lv2: <http://lv2plug.in/ns/lv2core#> .\n"
                               "@prefix opts: <http://lv2plug.in/ns/ext/options#> .\n"
                               "@prefix param: <http://lv2plug.in/ns/ext/parameters#> .\n"
                               "@prefix patch: <http://lv2plug.in/ns/ext/patch#> .\n"
                               "@prefix pg: <http://lv2plug.in/ns/ext/port-groups#> .\n"
                               "@prefix pprops: <http://lv2plug.in/ns/ext/port-props#> .\n"
                               "@prefix pset: <http://lv2plug.in/ns/ext/presets#> .\n"
                               "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
                               "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
                               "@prefix rsz: <http://lv2plug.in/ns/ext/resize-port#> .\n"
                               "@prefix state: <http://lv2plug.in/ns/ext/state#> .\n"
                               "@prefix time: <http://lv2plug.in/ns/ext/time#> .\n"
                               "@prefix ui: <http://lv2plug.in/ns/extensions/ui#> .\n"
                               "@prefix units: <http://lv2plug.in/ns/extensions/units#> .\n"
                               "@prefix urid: <http://lv2plug.in/ns/ext/urid#> .\n"
                               "@prefix work: <http://lv2plug.in/ns/ext/worker#> .\n";

static FILE *out;
static bool with_editor;

/// Errors show when the file is closed.
__attribute__((format(printf, 1, 2))) static void put(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(out, format, arguments);
  va_end(arguments);
}

static void put_text(const char *predicate, const char *text) {
  put("%s \"", predicate);
  for (; *text; text++)
    put(*text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
  put("\" ;\n");
}

static const char *unit_of(const char *unit) {
  static const char microseconds[] = "[ a units:Unit ; rdfs:label \"microseconds\" ; "
                                     "units:symbol \"µs\" ; units:render \"%.0f µs\" ]";
  static const char *const units[][2] = {{"dB", "units:db"},        {"ms", "units:ms"},
                                         {"Hz", "units:hz"},        {"%", "units:pc"},
                                         {"frames", "units:frame"}, {"us", microseconds},
                                         {"BPM", "units:bpm"},      {"deg", "units:degree"}};
  for (size_t i = 0; i < sizeof units / sizeof units[0]; i++)
    if (strcmp(unit, units[i][0]) == 0)
      return units[i][1];
  return NULL;
}

static void put_port_head(const char *type, bool output, uint32_t index, const char *symbol,
                          const char *name) {
  put("  lv2:port [\n    a lv2:%sPort, %s ;\n", output ? "Output" : "Input", type);
  put("    lv2:index %u ;\n", index);
  put_text("    lv2:symbol", symbol);
  put_text("    lv2:name", name);
}

static void put_audio_port(const PluginInfo *plugin, uint32_t index) {
  const AudioPortInfo port = audio_port_info(plugin, index);
  const bool output = index >= plugin->inputs;
  put_port_head("lv2:AudioPort", output, index, port.symbol, port.name);
  if (port.role)
    put("    lv2:designation pg:%s ;\n", port.role);
  put("    pg:group <%s:%s>\n  ] ;\n", plugin->uri, output ? "outputs" : "inputs");
}

static void put_atom_port(const PluginInfo *plugin, PortId id) {
  const PortInfo port = port_info(id);
  put_port_head("atom:AtomPort", port.output, port_index(plugin, id), port.symbol, port.name);
  put_text("    rdfs:comment", port.help);
  put("    atom:bufferType atom:Sequence ;\n"
      "    atom:supports patch:Message%s ;\n"
      "    lv2:designation lv2:control ;\n"
      "    lv2:portProperty lv2:connectionOptional ;\n"
      "    rsz:minimumSize %u\n  ] ;\n",
      port.output ? "" : ", time:Position", ATOM_PORT_BYTES);
}

static void put_port_properties(PortId id, const PortInfo *port) {
  static const char *const kinds[] = {[PORT_KIND_INTEGER] = "lv2:integer",
                                      [PORT_KIND_TOGGLE] = "lv2:toggled",
                                      [PORT_KIND_TRIGGER] = "lv2:toggled, pprops:trigger",
                                      [PORT_KIND_CHOICE] = "lv2:integer, lv2:enumeration"};
  if (kinds[port->kind])
    put("    lv2:portProperty %s ;\n", kinds[port->kind]);
  if (port->since)
    put("    lv2:portProperty lv2:connectionOptional ;\n");
  if (port->logarithmic && port->minimum > 0)
    put("    lv2:portProperty pprops:logarithmic ;\n");
  if (id == PORT_ENABLED)
    put("    lv2:designation lv2:enabled ;\n");
  if (id == PORT_FREEWHEEL)
    put("    lv2:designation lv2:freeWheeling ;\n    lv2:portProperty pprops:notOnGUI ;\n");
  if (id == PORT_LATENCY)
    put("    lv2:designation lv2:latency ;\n    lv2:portProperty lv2:reportsLatency ;\n");
}

static void put_number(const char *predicate, const PortInfo *port, float value) {
  put("%s %.*f ;\n", predicate, port->kind == PORT_KIND_NUMBER ? 3 : 0, (double)value);
}

static void put_control_port(const PluginInfo *plugin, PortId id) {
  const PortInfo port = port_info(id);
  put_port_head("lv2:ControlPort", port.output, port_index(plugin, id), port.symbol, port.name);
  put_text("    rdfs:comment", port.help);
  put_port_properties(id, &port);
  if (!port.output)
    put_number("    lv2:default", &port, port.initial);
  put_number("    lv2:minimum", &port, port.minimum);
  put_number("    lv2:maximum", &port, port.maximum);
  if (unit_of(port.unit))
    put("    units:unit %s ;\n", unit_of(port.unit));
  for (unsigned i = 0; port.kind == PORT_KIND_CHOICE && i <= (unsigned)port.maximum; i++) {
    put_text("    lv2:scalePoint [\n      rdfs:label", port_label(id, i));
    put("      rdf:value %u\n    ] ;\n", i);
  }
  put("    pg:group <" PINFOLD_URN "group:%s>\n  ] ;\n", port_group_info(port.group).symbol);
}

static void put_audio_group(const PluginInfo *plugin, bool output) {
  const uint32_t channels = output ? plugin->outputs : plugin->inputs;
  const char *type = "pg:DiscreteGroup";
  if (channels <= 2)
    type = channels == 1 ? "pg:MonoGroup" : "pg:StereoGroup";
  else if (plugin->outputs == 2 && channels == 8)
    type = "pg:SevenPointOneGroup";
  const char *symbol = output ? "outputs" : "inputs";
  const char *direction = output ? "Output" : "Input";
  put("\n<%s:%s> a %s, pg:%sGroup ;\n  lv2:symbol \"%s\" ;\n  lv2:name \"%s\" ;\n", plugin->uri,
      symbol, type, direction, symbol, direction);
  put("  rdfs:label \"%s\" .\n", direction);
}

/// It rises with added ports, so that hosts prefer the newer of two bundles. LV2 takes an odd
/// number for a development version.
static uint32_t minor_version(void) {
  return port_info(PORT_COUNT - 1).since;
}

static void put_plugin(const PluginInfo *plugin) {
  put_audio_group(plugin, false);
  put_audio_group(plugin, true);
  const bool spatial = plugin->inputs > 2;
  put("\n<%s> a lv2:Plugin, lv2:%sPlugin ;\n", plugin->uri, spatial ? "Spatial" : "Reverb");
  put_text("  doap:name", plugin->name);
  put_text("  rdfs:comment", plugin->comment);
  put("  doap:license <http://opensource.org/licenses/isc> ;\n"
      "  lv2:project <" PINFOLD_URN "project> ;\n"
      "  lv2:minorVersion %u ;\n  lv2:microVersion 0 ;\n"
      "  lv2:optionalFeature lv2:hardRTCapable, urid:map, work:schedule, opts:options, log:log,\n"
      "    state:threadSafeRestore, state:mapPath, state:makePath, state:freePath ;\n"
      "  lv2:extensionData state:interface, work:interface, opts:interface ;\n"
      "  opts:supportedOption bufsz:nominalBlockLength, bufsz:maxBlockLength, param:sampleRate ;\n",
      minor_version());
  if (with_editor)
    put("  ui:ui <" EDITOR_URI "> ;\n");
  for (uint32_t i = 0; i < PINFOLD_PLAYER_FILES; i++)
    put("  patch:writable <%s> ;\n", property_table[PROPERTY_OF_FILE(i)].uri);
  for (uint32_t layer = 1; layer < plugin_layers(plugin); layer++)
    put("  patch:writable <%s> ;\n", property_table[property_of_layer(layer)].uri);
  for (PropertyId id = PROPERTY_PLAN; id <= PROPERTY_ERROR; id++)
    put("  patch:readable <%s> ;\n", property_table[id].uri);
  for (uint32_t index = 0; index < plugin->inputs + plugin->outputs; index++)
    put_audio_port(plugin, index);
  for (PortId id = 0; id < PORT_COUNT; id++)
    if (plugin_has_port(plugin, id))
      (port_info(id).kind == PORT_KIND_ATOM ? put_atom_port : put_control_port)(plugin, id);
  put("  pg:mainInput <%s:inputs> ;\n  pg:mainOutput <%s:outputs> .\n", plugin->uri, plugin->uri);
}

static void put_editor(void) {
  put("\n<" EDITOR_URI ">\n"
      "  lv2:requiredFeature urid:map, ui:idleInterface ;\n"
      "  lv2:optionalFeature ui:parent, ui:requestValue, ui:touch, opts:options,\n"
      "    log:log ;\n"
      "  opts:supportedOption ui:scaleFactor ;\n");
  // By default a host tells an editor of the input controls only.
  for (uint32_t i = 0; i < PLUGIN_COUNT; i++)
    for (PortId id = 0; id < PORT_COUNT; id++)
      if (port_info(id).output && plugin_has_port(&plugin_table[i], id))
        put("  ui:portNotification [ ui:plugin <%s> ; lv2:symbol \"%s\" ; %s ] ;\n",
            plugin_table[i].uri, port_info(id).symbol,
            id == PORT_NOTIFY ? "ui:notifyType atom:Object" : "ui:protocol ui:floatProtocol");
  put("  lv2:extensionData ui:idleInterface, ui:showInterface .\n");
}

static void put_plugins(void) {
  put("\n<" PINFOLD_URN "project> a doap:Project ;\n  doap:name \"Pinfold\" ;\n"
      "  doap:maintainer [ a foaf:Person ; foaf:name \"Pinfold\" ] .\n");
  for (PropertyId id = 0; id < PROPERTY_COUNT; id++)
    if (id != PROPERTY_MEMO)
      put("\n<%s> a lv2:Parameter ;\n  rdfs:label \"%s\" ;\n  rdfs:range <%s> .\n",
          property_table[id].uri, property_table[id].label, property_table[id].range);
  put("\n<" STATE_KEY_KEEP_FILES "> a lv2:Parameter ;\n  rdfs:label \"Keep the files\" .\n");
  for (PortGroup i = PORT_GROUP_MIX; i < PORT_GROUP_COUNT; i++)
    put("\n<" PINFOLD_URN "group:%s> a pg:Group ;\n  lv2:symbol \"%s\" ;\n  lv2:name \"%s\" ;\n"
        "  rdfs:label \"%s\" .\n",
        port_group_info(i).symbol, port_group_info(i).symbol, port_group_info(i).name,
        port_group_info(i).name);
  for (uint32_t i = 0; i < PLUGIN_COUNT; i++)
    put_plugin(&plugin_table[i]);
  if (with_editor)
    put_editor();
}

static void put_manifest(void) {
  for (uint32_t i = 0; i < PLUGIN_COUNT; i++)
    put("\n<%s> a lv2:Plugin ;\n  lv2:binary <pinfold.so> ;\n  rdfs:seeAlso <pinfold.ttl> .\n",
        plugin_table[i].uri);
  if (with_editor)
    put("\n<" EDITOR_URI "> a ui:X11UI ;\n  lv2:binary <pinfold-ui.so> ;\n"
        "  rdfs:seeAlso <pinfold.ttl> .\n");
  presets_list(out);
}

static void put_presets(void) {
  presets_describe(out);
}

static bool write_file(const char *path, void (*put_body)(void)) {
  out = fopen(path, "w");
  if (out) {
    put("%s", prefixes);
    put_body();
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
      return true;
  }
  perror(path);
  return false;
}

int main(int argc, char **argv) {
  with_editor = argc == 5 && strcmp(argv[4], "--editor") == 0;
  if (argc != 4 && !with_editor) {
    (void)fputs("usage: make-turtle MANIFEST PLUGINS PRESETS [--editor]\n", stderr);
    return 2;
  }
  return write_file(argv[1], put_manifest) && write_file(argv[2], put_plugins) &&
                 write_file(argv[3], put_presets)
             ? EXIT_SUCCESS
             : EXIT_FAILURE;
}
