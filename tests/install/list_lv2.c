// SPDX-License-Identifier: ISC
// Prints what sessions rely on, as a host sees it: ports, choices, presets, and the saved state.
#include "plugin/host.h"

#include <lv2/patch/patch.h>
#include <lv2/presets/presets.h>
#include <lv2/state/state.h>
#include <stdio.h>

static LilvWorld *world;

static bool port_is(const LilvPlugin *plugin, const LilvPort *port, const char *class_uri) {
  LilvNode *port_class = lilv_new_uri(world, class_uri);
  const bool is = lilv_port_is_a(plugin, port, port_class);
  lilv_node_free(port_class);
  return is;
}

static void print_control(const LilvPlugin *plugin, const LilvPort *port, const char *symbol) {
  LilvNode *range[3];
  lilv_port_get_range(plugin, port, &range[0], &range[1], &range[2]);
  printf("lv2-control %s", symbol);
  for (int i = 0; i < 3; i++) {
    if (range[i])
      printf(" %s %g", (const char *[]){"default", "from", "to"}[i], lilv_node_as_float(range[i]));
    lilv_node_free(range[i]);
  }
  putchar('\n');
  LilvScalePoints *points = lilv_port_get_scale_points(plugin, port);
  LILV_FOREACH(scale_points, i, points) {
    const LilvScalePoint *point = lilv_scale_points_get(points, i);
    printf("lv2-choice %s %g %s\n", symbol, lilv_node_as_float(lilv_scale_point_get_value(point)),
           lilv_node_as_string(lilv_scale_point_get_label(point)));
  }
  lilv_scale_points_free(points);
}

static void print_nodes(const char *kind, const char *plugin, LilvNodes *nodes) {
  LILV_FOREACH(nodes, i, nodes) {
    printf("%s %s %s\n", kind, plugin, lilv_node_as_string(lilv_nodes_get(nodes, i)));
  }
  lilv_nodes_free(nodes);
}

static void print_plugin(const LilvPlugin *plugin) {
  const char *uri = lilv_node_as_uri(lilv_plugin_get_uri(plugin));
  for (uint32_t index = 0; index < lilv_plugin_get_num_ports(plugin); index++) {
    const LilvPort *port = lilv_plugin_get_port_by_index(plugin, index);
    const char *symbol = lilv_node_as_string(lilv_port_get_symbol(plugin, port));
    const bool control = port_is(plugin, port, LV2_CORE__ControlPort);
    const char *other = port_is(plugin, port, LV2_CORE__AudioPort) ? "audio" : "atom";
    printf("lv2-port %s %03u %s %s %s\n", uri, index, symbol, control ? "control" : other,
           port_is(plugin, port, LV2_CORE__InputPort) ? "input" : "output");
    if (control)
      print_control(plugin, port, symbol);
  }
  LilvNode *writable = lilv_new_uri(world, LV2_PATCH__writable);
  LilvNode *preset = lilv_new_uri(world, LV2_PRESETS__Preset);
  print_nodes("lv2-property", uri, lilv_plugin_get_value(plugin, writable));
  print_nodes("lv2-preset", uri, lilv_plugin_get_related(plugin, preset));
  lilv_node_free(writable);
  lilv_node_free(preset);
}

static LV2_State_Status print_key(LV2_State_Handle handle, uint32_t key, const void *value,
                                  size_t size, uint32_t type, uint32_t flags) {
  (void)handle, (void)value, (void)size, (void)flags;
  printf("lv2-state %s %s\n", host_unmap.unmap(host_unmap.handle, key),
         host_unmap.unmap(host_unmap.handle, type));
  return LV2_STATE_SUCCESS;
}

static void print_state(Host *host) {
  if (host_settle(host) != READY)
    test_die("the files did not load");
  const LV2_State_Interface *state =
      lilv_instance_get_extension_data(host->instance, LV2_STATE__interface);
  state->save(lilv_instance_get_handle(host->instance), print_key, NULL, 0,
              (const LV2_Feature *[]){NULL});
}

/// Four files side by side, and then a .conf, bring out every key.
static void print_states(void) {
  static const char *const properties[] = {URN "ir", URN "ir2", URN "ir3", URN "ir4"};
  const char *taps = test_scratch_text("taps.txt", "1\n0.5\n");
  Host *host = host_new((HostSetup){0});
  for (int i = 0; i < 4; i++)
    host_set(host, properties[i], taps);
  print_state(host);
  host_set(host, URN "ir",
           test_scratch_text("room.conf",
                             "/convolver/new 2 2 64 64\n/impulse/read 1 1 1 0 0 0 1 taps.txt\n"));
  print_state(host);
  host_free(host);
}

int main(void) {
  world = host_world_new();
  const LilvPlugins *plugins = lilv_world_get_all_plugins(world);
  LILV_FOREACH(plugins, i, plugins) {
    print_plugin(lilv_plugins_get(plugins, i));
  }
  lilv_world_free(world);
  print_states();
  return 0;
}
