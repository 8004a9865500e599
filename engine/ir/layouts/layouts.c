// SPDX-License-Identifier: ISC
// The one table of layouts, from which flags, ports and messages are made.
#include <pinfold/ir.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

static const PinfoldLayoutInfo layouts[PINFOLD_LAYOUT_COUNT] = {
    [PINFOLD_LAYOUT_AUTO] = {"auto", "Auto", "The first layout that fits", "", true},
    [PINFOLD_LAYOUT_PARALLEL] = {"parallel", "Parallel",
                                 "Channel k filters input k, or one channel filters each",
                                 "1 channel, or one for each input", true},
    [PINFOLD_LAYOUT_SPREAD] = {"spread", "Spread", "One input to an output for each channel",
                               "1 input", true},
    [PINFOLD_LAYOUT_TRUE_STEREO] = {"true-stereo", "True stereo", "LL, LR, RL, RR",
                                    "4 channels and 2 inputs", true},
    [PINFOLD_LAYOUT_MATRIX] = {"matrix", "Matrix", "Every path, with those of input 1 first",
                               "a multiple of the inputs as its channels", true},
    [PINFOLD_LAYOUT_HESUVI] = {"hesuvi", "HeSuVi",
                               "Stereo, 5.1 or 7.1 to two ears, in HeSuVi's order",
                               "7 or 14 channels, and 2, 6 or 8 inputs", true},
    [PINFOLD_LAYOUT_PACKED] = {"packed", "Packed",
                               "Each channel is an output, with its paths end to end",
                               "a length that the inputs divide", true},
    [PINFOLD_LAYOUT_CONF] = {"conf", "Configuration", "A .conf names the paths", "", false},
    [PINFOLD_LAYOUT_SOFA] = {"sofa", "SOFA", "Virtual loudspeakers to two ears", "", false},
    [PINFOLD_LAYOUT_BY_OUTPUT] = {"by-output", "By output",
                                  "Every path, with those of output 1 first",
                                  "a multiple of the inputs as its channels", true},
    [PINFOLD_LAYOUT_BINAURAL] = {"binaural", "Binaural",
                                 "Left and right ear for each loudspeaker in turn",
                                 "pairs of channels, at least one for each input", true},
    [PINFOLD_LAYOUT_BRS] = {"brs", "Head angles",
                            "Left and right ear for each of evenly spaced head angles",
                            "pairs of channels, in a file for each input", true},
    [PINFOLD_LAYOUT_HRIR_RING] = {"hrir-ring", "Source angles",
                                  "Left and right ear for each of evenly spaced source angles",
                                  "pairs of channels", true},
};

const PinfoldLayoutInfo *pinfold_layout_info(PinfoldLayout layout) {
  return (size_t)layout < COUNT_OF(layouts) ? &layouts[layout] : NULL;
}

const char *pinfold_layout_name(PinfoldLayout layout) {
  return (size_t)layout < COUNT_OF(layouts) ? layouts[layout].name : "unknown";
}

PinfoldStatus pinfold_layout_parse(const char *name, PinfoldLayout *layout, PinfoldError *why) {
  char names[256] = "";
  for (size_t i = 0; i < COUNT_OF(layouts); i++) {
    if (!layouts[i].selectable)
      continue;
    if (ascii_equal(name, layouts[i].name)) {
      *layout = (PinfoldLayout)i;
      return PINFOLD_OK;
    }
    const size_t used = strlen(names);
    (void)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", layouts[i].name);
  }
  return FAIL(why, PINFOLD_BAD_ARGUMENT, "'%s' is no layout: use one of %s", name, names);
}
