// SPDX-License-Identifier: ISC
// pinfold jack: the command line of the client in plugin/jack.
#include "commands.h"
#include "common/shared_flags.h"
#include "jack/live.h"
#include "options.h"

#include <stdlib.h>

static bool read_peer(const Flag *flag, const char *text, PinfoldError *why) {
  LivePeers *peers = flag->target;
  if (peers->count == PINFOLD_MAX_CHANNELS)
    return flag_error(why, "more than %u ports", PINFOLD_MAX_CHANNELS);
  peers->names[peers->count++] = text;
  return true;
}

int jack_main(int argc, char **argv) {
  LiveOptions live = {0};
  Options options;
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
      {"sink", "NAME", "take the inputs from this output device of PipeWire", flag_text,
       .target = &live.sink},
      {"watch", NULL, "reload when a file of the filter has been rewritten", flag_switch,
       .target = &live.watch},
      setting_flag(PINFOLD_SETTING_CROSSFADE, &options.settings),
      {"osc", "[ADDRESS:]PORT", "take OSC on this UDP port; by default on 127.0.0.1", flag_text,
       .target = &live.osc},
      {"quiet", NULL, "show no status line", flag_switch, .target = &live.quiet, .letter = 'q'},
      {0}};
  flags_add(&line, "Client", flags);
  Flag flag;
  for (unsigned index = 0; (flag = tracker_flag(index, &live.tracker)).name; index++)
    flags_add_one(&line, NULL, flag);
  options_parse(&options, &line, true, argc, argv);
  if (live.sink && live.sources.count)
    flags_refuse(&line, "--sink and --from both name the inputs' sources: give one");
  if (live.tracker.inverted && !live.tracker.kind)
    flags_refuse(&line, "--tracker-invert needs --tracker");
  // A bank that moves is the only layer, and OSC may be wanted for other things.
  options.motion.moves = live.tracker.kind || (live.osc && !options.blend.last);
  live.ir = options.ir;
  live.blend = options.blend;
  live.settings = options.settings;
  live.dry = options.dry;
  live.wet = options.wet;
  const bool good = live_run(&live);
  options_free(&options);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
