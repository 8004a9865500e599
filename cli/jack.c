// SPDX-License-Identifier: ISC
// pinfold jack: the command line of the client in plugin/jack.
#include "commands.h"
#include "common/console.h"
#include "live.h"
#include "options.h"

#include <stdlib.h>

enum { LONGEST_FADE_MS = 250 }; // What the engine takes.

static bool read_peer(const Flag *flag, const char *text, PinfoldError *why) {
  LivePeers *peers = flag->target;
  if (peers->count == PINFOLD_MAX_CHANNELS)
    return flag_error(why, "more than %u ports", PINFOLD_MAX_CHANNELS);
  peers->names[peers->count++] = text;
  return true;
}

int jack_main(int argc, char **argv) {
  LiveOptions live = {.say = console_say, .fail = console_fail};
  bool quiet = false;
  float crossfade_ms = 0;
  CommandLine line = {.name = "jack",
                      .synopsis = "--ir FILE [OPTIONS]",
                      .summary = "Convolves live audio until it is interrupted. SIGHUP reloads the "
                                 "files."};
  const Flag flags[] = {
      {"name", "NAME", "the client's name; by default pinfold", flag_text, .target = &live.name,
       .letter = 'N'},
      {"server", "NAME", "the JACK server to join", flag_text, .target = &live.server,
       .letter = 's'},
      {"from", "PORT", "keep the next input connected to this port", read_peer,
       .target = &live.sources},
      {"to", "PORT", "keep the next output connected to this port", read_peer,
       .target = &live.destinations},
      {"watch", NULL, "reload when a file of the filter has been rewritten", flag_switch,
       .target = &live.watch},
      {"crossfade", "MS", "the fade to a reloaded filter; by default 20", flag_number,
       .target = &crossfade_ms, 1, LONGEST_FADE_MS},
      {"osc", "[ADDRESS:]PORT", "take OSC on this UDP port; by default on 127.0.0.1", flag_text,
       .target = &live.osc},
      {"quiet", NULL, "show no status line", flag_switch, .target = &quiet, .letter = 'q'},
      {0}};
  flags_add(&line, "Client", flags);
  Options options;
  options_parse(&options, &line, argc, argv);
  live.ir = options.ir;
  live.settings = options.settings;
  live.settings.fade_ms = crossfade_ms;
  live.dry = options.dry;
  live.wet = options.wet;
  live.show = quiet ? NULL : console_status;
  const bool good = live_run(&live);
  options_free(&options);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
