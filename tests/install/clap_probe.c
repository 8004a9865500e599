// SPDX-License-Identifier: ISC
// Looks at $PINFOLD_CLAP as a host does.
//   clap-probe               prints what projects rely on: ids, channels, parameters, state keys
//   clap-probe IR IN OUT     plays a file through the stereo plugin
#include "clap/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_keys(const Clap *clap) {
  const ClapState state = clap_save(clap);
  const char *at = strchr(state.bytes, '\n') + 1;
  printf("clap-state-start %.*s", (int)(at - state.bytes), state.bytes);
  while (at < state.bytes + state.size) {
    const char *space = strchr(at, ' ');
    printf("clap-state %.*s\n", (int)(space - at), at);
    at = strchr(space, '\n') + 1 + strtoul(space, NULL, 10);
  }
  free(state.bytes);
}

static void print_plugin(const char *id, const char *ir) {
  Clap *clap = clap_new(id + strlen("org.pinfold."), ir, true);
  printf("clap-plugin %s %u %u\n", id, clap->inputs, clap->outputs);
  clap_param_info_t info;
  for (uint32_t i = 0; clap->params->get_info(clap->plugin, i, &info); i++) {
    printf("clap-has %s %03u\n", id, info.id);
    printf("clap-parameter %03u %s: default %g from %g to %g\n", info.id, info.name,
           info.default_value, info.min_value, info.max_value);
  }
  print_keys(clap);
  clap_free(clap);
}

static void play(const char *ir, const char *from, const char *to) {
  TestAudio audio = test_audio_read(from);
  Clap *clap = clap_new("stereo", ir, true);
  clap_activate(clap, audio.rate);
  clap_play(clap, &audio, &audio, 0, audio.frames, 64);
  clap_free(clap);
  test_audio_write(&audio, to);
  test_audio_free(&audio);
}

int main(int argc, char **argv) {
  if (argc == 4) {
    play(argv[1], argv[2], argv[3]);
    return 0;
  }
  test_scratch_text("taps.txt", "1\n0.5\n");
  const char *conf = test_scratch_text(
      "room.conf", "/convolver/new 1 1 64 64\n/impulse/read 1 1 1 0 0 0 1 taps.txt\n");
  const clap_plugin_factory_t *factory = clap_factory();
  for (uint32_t i = 0; i < factory->get_plugin_count(factory); i++)
    print_plugin(factory->get_plugin_descriptor(factory, i)->id, conf);
  return 0;
}
