// SPDX-License-Identifier: ISC
#include "common/ports.h"

#include "base/numbers.h"
#include "common/tracker_thread.h"

#include <pinfold/setting_table.h>

#include <math.h>

static const char *const statuses[] = {"No IR", "Loading", "Ready", "Load failed",
                                       "No GPU: on the CPU"};

static const char *const level_bys[] = {"As Normalise", "Loudness", "Output"};
static const char *const test_sounds[] = {"Auto", "Drum", "Chord", "Click"};
static const char *const interpolations[] = {"Nearest", "Linear"};
static const char *const rings[] = {"As Layout", "By head angle", "By source angle"};
static const char *const trackers[] = {"Off", "SPARTA", "IEM", "ADM-OSC", "opentrack"};
static const char *const tracker_states[] = {"Off", "Port in use", "Waiting", "Tracking"};

#define SOURCE(number, ...)                                                                        \
  {                                                                                                \
    {"azimuth" #number, "elevation" #number}, {"Azimuth " #number, "Elevation " #number}, {        \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  }

/// They start as 7.1.4 in the order of WAV files, and then the four that 9.1.6 adds.
static const struct {
  const char *symbols[2], *names[2];
  float angles[2];
} sources[PLUGIN_SOURCES] = {
    SOURCE(1, 30, 0),  SOURCE(2, -30, 0),   SOURCE(3, 0, 0),     SOURCE(4, 0, 0),
    SOURCE(5, 135, 0), SOURCE(6, -135, 0),  SOURCE(7, 90, 0),    SOURCE(8, -90, 0),
    SOURCE(9, 45, 30), SOURCE(10, -45, 30), SOURCE(11, 135, 30), SOURCE(12, -135, 30),
    SOURCE(13, 60, 0), SOURCE(14, -60, 0),  SOURCE(15, 90, 45),  SOURCE(16, -90, 45)};

static const struct {
  const char *label;
  float quarters;
} notes[] = {{"Off", 0},
             {"1/128", 1 / 32.0F},
             {"1/64", 1 / 16.0F},
             {"1/32 triplet", 1 / 12.0F},
             {"1/32", 1 / 8.0F},
             {"1/16 triplet", 1 / 6.0F},
             {"1/32 dotted", 3 / 16.0F},
             {"1/16", 1 / 4.0F},
             {"1/8 triplet", 1 / 3.0F},
             {"1/16 dotted", 3 / 8.0F},
             {"1/8", 1 / 2.0F},
             {"1/4 triplet", 2 / 3.0F},
             {"1/8 dotted", 3 / 4.0F},
             {"1/4", 1}};

enum { LAST_NOTE = COUNT_OF(notes) - 1 };

#define RANGE(low, high) .minimum = (low), .maximum = (high)
#define TOGGLE .kind = PORT_KIND_TOGGLE, RANGE(0, 1)
#define TRIGGER .kind = PORT_KIND_TRIGGER, RANGE(0, 1)
#define INTEGER(high) .kind = PORT_KIND_INTEGER, RANGE(0, high)
#define CHOICE(last) .kind = PORT_KIND_CHOICE, RANGE(0, last)

#define MIX .group = PORT_GROUP_MIX
#define FILES .group = PORT_GROUP_FILE
#define ENGINE .group = PORT_GROUP_ENGINE
#define METER .group = PORT_GROUP_METERS, .output = true
#define PEAK RANGE(LEVEL_OFF_DB, LEVEL_KNOB_MAXIMUM_DB), .initial = LEVEL_OFF_DB
#define ANGLE(most) .unit = "deg", RANGE(-(most), most)
#define HEAD .group = PORT_GROUP_HEAD, .since = 8
#define SHAPES .group = PORT_GROUP_SHAPING
#define SHAPING(id, ...) .port = {SHAPES, __VA_ARGS__}, FROM_SHAPING, id

typedef struct {
  PortInfo port; ///< What a table leaves open.
  enum { FROM_HERE, FROM_LEVEL, FROM_SHAPING, FROM_SETTING } table;
  unsigned row; ///< In that table.
} Entry;

/// The library's live controls and the sources are not here.
static const Entry entries[PORT_FIRST_SOURCE] = {
    [PORT_CONTROL] = {.port = {"control", "Control", "Messages to the plugin", "",
                               .kind = PORT_KIND_ATOM}},
    [PORT_NOTIFY] = {.port = {"notify", "Notify", "Messages from the plugin", "",
                              .kind = PORT_KIND_ATOM, .output = true}},
    [PORT_ENABLED] = {.port = {"enabled", "Enabled", "Off fades to the dry signal", "", TOGGLE, MIX,
                               .initial = 1}},
    [PORT_DRY] = {.port = {MIX, .initial = LEVEL_OFF_DB}, FROM_LEVEL},
    [PORT_WET] = {.port = {MIX}, FROM_LEVEL},
    [PORT_PREVIOUS] = {.port = {"previous", "Previous IR", "Loads the previous file in the folder",
                                "", TRIGGER, FILES}},
    [PORT_NEXT] = {.port = {"next", "Next IR", "Loads the next file in the folder", "", TRIGGER,
                            FILES}},
    [PORT_LAYOUT] = {.port = {"layout", "Layout", "How the file's channels become paths", "",
                              CHOICE(PINFOLD_LAYOUT_PACKED), FILES}},
    [PORT_GAIN] = {SHAPING(PINFOLD_SHAPE_GAIN)},
    [PORT_NORMALISE] = {SHAPING(PINFOLD_SHAPE_NORMALISE, .maximum = PINFOLD_NORMALISE_PEAK,
                                .help =
                                    "Level by energy or by peak response, unless Level by is set")},
    [PORT_PREDELAY] = {SHAPING(PINFOLD_SHAPE_PREDELAY)},
    [PORT_TRIM] = {SHAPING(PINFOLD_SHAPE_TRIM)},
    [PORT_START] = {SHAPING(PINFOLD_SHAPE_START)},
    [PORT_LENGTH] = {SHAPING(PINFOLD_SHAPE_LENGTH)},
    [PORT_FADE_IN] = {SHAPING(PINFOLD_SHAPE_FADE_IN)},
    [PORT_FADE_OUT] = {SHAPING(PINFOLD_SHAPE_FADE_OUT)},
    [PORT_DECAY] = {SHAPING(PINFOLD_SHAPE_DECAY)},
    [PORT_REVERSE] = {SHAPING(PINFOLD_SHAPE_REVERSE)},
    [PORT_STRETCH] = {SHAPING(PINFOLD_SHAPE_STRETCH)},
    [PORT_LOW_CUT] = {SHAPING(PINFOLD_SHAPE_LOW_CUT)},
    [PORT_HIGH_CUT] = {SHAPING(PINFOLD_SHAPE_HIGH_CUT)},
    [PORT_WIDTH] = {SHAPING(PINFOLD_SHAPE_WIDTH)},
    [PORT_USE_BACKEND] = {.port = {"use_backend", ENGINE}, FROM_SETTING, PINFOLD_SETTING_BACKEND},
    [PORT_TIMING] = {.port = {ENGINE}, FROM_SETTING, PINFOLD_SETTING_TIMING},
    [PORT_SLACK] = {.port = {ENGINE}, FROM_SETTING, PINFOLD_SETTING_SLACK},
    [PORT_DEVICE] = {.port = {ENGINE}, FROM_SETTING, PINFOLD_SETTING_DEVICE},
    [PORT_FREEWHEEL] = {.port = {"freewheel", "Freewheel", "Set by the host during an export", "",
                                 TOGGLE, ENGINE}},
    [PORT_LATENCY] = {.port = {"latency", "Latency", "The delay that the plugin adds", "frames",
                               INTEGER(131072), METER}},
    [PORT_MISSES] = {.port = {"misses", "Missed deadlines",
                              "Blocks whose output lacked a late part", "", INTEGER(1000000),
                              METER}},
    [PORT_BACKEND] = {.port = {"backend", "Back end in use", METER},
                      FROM_SETTING,
                      PINFOLD_SETTING_BACKEND},
    [PORT_CLIPPING] = {.port = {"clipping", "Clipping", "The output went above full scale", "",
                                TOGGLE, METER}},
    [PORT_STATUS] = {.port = {"status", "Status", "The state of the impulse response", "",
                              CHOICE(STATUS_FALLBACK), METER}},
    [PORT_LEVEL_IN] = {.port = {"level_in", "Input level", "The peak of all inputs", "dB", PEAK,
                                METER}},
    [PORT_LEVEL_OUT] = {.port = {"level_out", "Output level", "The peak of all outputs", "dB", PEAK,
                                 METER}},
    [PORT_CALL_TIME] = {.port = {"call_time", "Callback time", "The longest recent call", "us",
                                 RANGE(0, 100000), METER}},
    [PORT_LOAD] = {.port = {"load", "Load", "The most that a recent call took of its deadline", "%",
                            RANGE(0, 200), METER}},
    [PORT_STAND_INS] = {.port = {"stand_ins", "Stand-ins",
                                 "Blocks in which the CPU stood in for a late GPU", "",
                                 INTEGER(1000000), METER, .since = 4}},
    [PORT_ONSET] = {SHAPING(PINFOLD_SHAPE_ONSET, .since = 4)},
    [PORT_PRECISION] = {.port = {ENGINE, .since = 4}, FROM_SETTING, PINFOLD_SETTING_PRECISION},
    [PORT_LEVEL_BY] =
        {.port = {"level_by", "Level by",
                  "Loudness to compare IRs, or output against clipping; in place of Normalise", "",
                  CHOICE(2), SHAPES, .since = 6}},
    [PORT_REVERB_TIME] = {SHAPING(PINFOLD_SHAPE_REVERB_TIME, .since = 6)},
    [PORT_REVERB_LOWS] = {SHAPING(PINFOLD_SHAPE_REVERB_LOWS, .since = 6)},
    [PORT_REVERB_HIGHS] = {SHAPING(PINFOLD_SHAPE_REVERB_HIGHS, .since = 6)},
    [PORT_PREDELAY_NOTE] = {.port = {"predelay_note", "Predelay note",
                                     "A note value at the host's tempo, in place of Predelay", "",
                                     CHOICE(LAST_NOTE), SHAPES, .since = 6}},
    [PORT_TEMPO] = {.port = {"tempo", "Tempo", "The host's; 0 if it has given none", "BPM",
                             RANGE(0, 1000), METER, .since = 6}},
    [PORT_FILTER_LATENCY] = {.port = {"filter_latency", "Filter latency",
                                      "The filter's own delay, for the host to make up for",
                                      "frames", INTEGER(131072), FILES, .since = 6}},
    [PORT_PEAK_LATENCY] =
        {.port = {"peak_latency", "Latency at peak",
                  "The filter's own delay is where its peak lies, as in a linear-phase filter", "",
                  TOGGLE, FILES, .since = 6}},
    [PORT_STRICT] =
        {.port = {"strict", "Strict",
                  "For crossovers: no bypass, no dry signal, and no file of another shape", "",
                  TOGGLE, MIX, .since = 6}},
    [PORT_LISTEN] = {.port = {"listen", "Listen", "Plays a short test sound through the plugin", "",
                              TRIGGER, FILES, .since = 6}},
    [PORT_LISTEN_SOUND] = {.port = {"listen_sound", "Listen to",
                                    "Auto is the chord for a short IR, and the drum for a long one",
                                    "", CHOICE(TEST_SOUND_CLICK), FILES, .since = 6}},
    [PORT_YAW] = {.port = {"yaw", "Yaw", "Turns the head to the left", ANGLE(180), HEAD}},
    [PORT_PITCH] = {.port = {"pitch", "Pitch", "Raises the nose", ANGLE(90), HEAD}},
    [PORT_ROLL] = {.port = {"roll", "Roll", "Lowers the right ear", ANGLE(180), HEAD}},
    [PORT_RECENTRE] = {.port = {"recentre", "Recentre", "Makes the present pose straight ahead", "",
                                TRIGGER, HEAD}},
    [PORT_TRACKER] = {.port = {"tracker", "Tracker",
                               "Listens for a head tracker that sends such messages", "",
                               CHOICE(TRACKER_OPENTRACK), HEAD}},
    [PORT_TRACKER_PORT] = {.port = {"tracker_port", "Tracker port",
                                    "The UDP port that it sends to; 0 is the usual one", "",
                                    INTEGER(65535), HEAD}},
    [PORT_TRACKER_NETWORK] = {.port = {"tracker_network", "Tracker on network",
                                       "Also listens to other machines, such as a phone", "",
                                       TOGGLE, HEAD}},
    [PORT_INVERT_YAW] = {.port = {"invert_yaw", "Invert yaw",
                                  "For a tracker that turns the other way", "", TOGGLE, HEAD}},
    [PORT_INVERT_PITCH] = {.port = {"invert_pitch", "Invert pitch",
                                    "For a tracker that nods the other way", "", TOGGLE, HEAD}},
    [PORT_INVERT_ROLL] = {.port = {"invert_roll", "Invert roll",
                                   "For a tracker that tilts the other way", "", TOGGLE, HEAD}},
    [PORT_INTERPOLATE] = {.port = {"interpolate", "Interpolate",
                                   "Takes the nearest measurement, or mixes those around", "",
                                   CHOICE(PINFOLD_INTERPOLATE_LINEAR), HEAD}},
    [PORT_RING] =
        {.port = {"ring", "Ring",
                  "The file holds pairs of ears for evenly spaced angles; in place of Layout", "",
                  CHOICE(2), HEAD}},
    [PORT_HEAD_YAW] = {.port = {"head_yaw", "Yaw in use", "With the tracker and the recentring",
                                ANGLE(180), HEAD, .output = true}},
    [PORT_HEAD_PITCH] = {.port = {"head_pitch", "Pitch in use",
                                  "With the tracker and the recentring", ANGLE(90), HEAD,
                                  .output = true}},
    [PORT_HEAD_ROLL] = {.port = {"head_roll", "Roll in use", "With the tracker and the recentring",
                                 ANGLE(180), HEAD, .output = true}},
    [PORT_TRACKER_STATUS] = {.port = {"tracker_status", "Tracker status", "Whether poses come in",
                                      "", CHOICE(TRACKER_HEARD), HEAD, .output = true}},
};

_Static_assert(PORT_OF_LAYER(0, 0) == PORT_FIRST_LAYER &&
                   PORT_OF_LAYER(PINFOLD_LAYERS, 0) == PORT_END_OF_LAYERS,
               "released ports keep their indices");

/// A port ends where a knob should. Sessions store its values, so that end never moves.
static PortInfo described_by(PortInfo port, const PinfoldParameter *parameter) {
  static const PortKind kinds[] = {[PINFOLD_PARAMETER_NUMBER] = PORT_KIND_NUMBER,
                                   [PINFOLD_PARAMETER_TOGGLE] = PORT_KIND_TOGGLE,
                                   [PINFOLD_PARAMETER_CHOICE] = PORT_KIND_CHOICE};
  port.symbol = port.symbol ? port.symbol : parameter->symbol;
  port.name = port.name ? port.name : parameter->label;
  port.help = port.help ? port.help : parameter->help;
  port.logarithmic = parameter->logarithmic;
  port.unit = parameter->unit;
  port.kind = kinds[parameter->kind];
  port.minimum = parameter->minimum;
  port.maximum = port.maximum != 0 ? port.maximum : parameter->usual_maximum;
  return port;
}

static PortInfo setting_port(const Entry *entry) {
  const PinfoldSettingInfo *setting = pinfold_setting_info((PinfoldSettingId)entry->row);
  PortInfo port = described_by(entry->port, &setting->parameter);
  port.kind = setting->whole ? PORT_KIND_INTEGER : port.kind;
  port.maximum -= port.output ? 1 : 0; // What is in use is never auto.
  return port;
}

static bool is_from_live(PortId id) {
  return id >= PORT_MIX && id < PORT_END_OF_LAYERS;
}

static bool chooses_channel(PortId id) {
  for (uint32_t layer = 0; layer < PINFOLD_LAYERS; layer++)
    if (id == PORT_OF_LAYER(layer, PINFOLD_LAYER_CHANNEL))
      return true;
  return false;
}

static PortInfo live_port(PortId id) {
  const PinfoldLiveInfo *live = pinfold_live_info(id - PORT_MIX);
  const unsigned per_layer = PORT_OF_LAYER(1, 0) - PORT_FIRST_LAYER;
  PortInfo port = {.group = id == PORT_MIX ? PORT_GROUP_MIX : PORT_GROUP_EQUALISER,
                   .initial = live->initial,
                   .since = 6};
  port = described_by(port, &live->parameter);
  if (id >= PORT_FIRST_LAYER)
    port.group = (PortGroup)(PORT_GROUP_LAYER + (id - PORT_FIRST_LAYER) / per_layer);
  return port;
}

static PortInfo source_port(PortId id) {
  const unsigned source = (id - PORT_FIRST_SOURCE) / 2, angle = (id - PORT_FIRST_SOURCE) % 2;
  return (PortInfo){sources[source].symbols[angle],
                    sources[source].names[angle],
                    angle ? "Raises the source" : "Moves the source to the left",
                    ANGLE(angle ? 90 : 180),
                    .initial = sources[source].angles[angle],
                    .group = PORT_GROUP_SOURCES,
                    .since = 8};
}

PortInfo port_info(PortId id) {
  if (id >= PORT_FIRST_SOURCE)
    return source_port(id);
  if (is_from_live(id))
    return live_port(id);
  const Entry *entry = &entries[id];
  switch (entry->table) {
  case FROM_LEVEL:
    return described_by(entry->port, id == PORT_DRY ? &level_dry : &level_wet);
  case FROM_SHAPING:
    return described_by(entry->port, pinfold_shaping_parameter((PinfoldShapeId)entry->row));
  case FROM_SETTING:
    return setting_port(entry);
  default:
    return entry->port;
  }
}

PortGroupInfo port_group_info(PortGroup group) {
  static const PortGroupInfo groups[PORT_GROUP_COUNT] = {
      [PORT_GROUP_MIX] = {"mix", "Mix"},
      [PORT_GROUP_FILE] = {"file", "File"},
      [PORT_GROUP_SHAPING] = {"shaping", "Shaping"},
      [PORT_GROUP_ENGINE] = {"engine", "Engine"},
      [PORT_GROUP_METERS] = {"meters", "Meters"},
      [PORT_GROUP_EQUALISER] = {"equaliser", "Equaliser"},
      [PORT_GROUP_LAYER] = {"layer1", "Layer 1"},
      {"layer2", "Layer 2"},
      {"layer3", "Layer 3"},
      {"layer4", "Layer 4"},
      [PORT_GROUP_HEAD] = {"head", "Head"},
      [PORT_GROUP_SOURCES] = {"sources", "Sources"}};
  return groups[group];
}

const char *port_label(PortId id, unsigned value) {
  switch (id) {
  case PORT_LAYOUT:
    return pinfold_layout_info((PinfoldLayout)value)->label;
  case PORT_STATUS:
    return statuses[value];
  case PORT_LEVEL_BY:
    return level_bys[value];
  case PORT_PREDELAY_NOTE:
    return notes[value].label;
  case PORT_LISTEN_SOUND:
    return test_sounds[value];
  case PORT_INTERPOLATE:
    return interpolations[value];
  case PORT_RING:
    return rings[value];
  case PORT_TRACKER_STATUS:
    return tracker_states[value];
  case PORT_TRACKER:
    return trackers[value];
  default:
    break;
  }
  if (is_from_live(id))
    return pinfold_live_info(id - PORT_MIX)->parameter.choices[value];
  const Entry *entry = &entries[id];
  if (entry->table == FROM_SHAPING)
    return pinfold_shaping_parameter((PinfoldShapeId)entry->row)->choices[value];
  return pinfold_setting_info((PinfoldSettingId)entry->row)->labels[value + entry->port.output];
}

bool port_changes_filter(PortId id) {
  if (id >= PORT_END_OF_LAYERS)
    return id == PORT_INTERPOLATE || id == PORT_RING;
  if (id >= PORT_MIX)
    return chooses_channel(id);
  if (entries[id].table == FROM_SHAPING)
    return !port_is_live(id);
  return id == PORT_LAYOUT || id == PORT_LEVEL_BY || id == PORT_FILTER_LATENCY ||
         id == PORT_PEAK_LATENCY;
}

bool port_is_live(PortId id) {
  if (id >= PORT_MIX)
    return is_from_live(id) && id != PORT_MIX && !chooses_channel(id);
  if (entries[id].table == FROM_SHAPING)
    return pinfold_shaping_is_live((PinfoldShapeId)entries[id].row);
  return id == PORT_PREDELAY_NOTE || id == PORT_TEMPO;
}

float port_value(PortId id, float value) {
  const PortInfo port = port_info(id);
  if (isnan(value))
    return port.initial;
  if (port.kind == PORT_KIND_TOGGLE || port.kind == PORT_KIND_TRIGGER)
    return value > 0 ? 1.0F : 0.0F;
  const float held = fminf(fmaxf(value, port.minimum), port.maximum);
  return port.kind == PORT_KIND_NUMBER ? held : roundf(held);
}

float port_gain(PortId id, float value) {
  const float level = port_value(id, value);
  return level <= LEVEL_OFF_DB ? 0.0F : powf(10.0F, level / 20.0F);
}

bool port_shapes(PortId id, PinfoldShapeId *shape) {
  if (id >= PORT_MIX || entries[id].table != FROM_SHAPING)
    return false;
  *shape = (PinfoldShapeId)entries[id].row;
  return true;
}

float port_note_quarters(float value) {
  return notes[(unsigned)port_value(PORT_PREDELAY_NOTE, value)].quarters;
}
