// SPDX-License-Identifier: ISC
#include "ir/motion/still.h"

#include "base/numbers.h"
#include "ir/layouts/fit.h"
#include "ir/motion/fields.h"
#include "ir/motion/grid.h"
#include "ir/motion/mover.h"
#include "ir/motion/uses.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const Load *load;
  Bank bank;
  PinfoldMotion motion; ///< With a direction for each input, if `directed`.
  uint32_t inputs;
  bool directed, takes_speakers;
  bool parallel; ///< The bank has a single path, which filters each input.
  Choice choices[PINFOLD_MAX_CHANNELS];
  Part late[PINFOLD_MAX_CHANNELS]; ///< For the taps after `still_after_ms`.
} Still;

/// After ITU-R BS.2051, in the order of a WAV file's channels. The LFE sounds from the centre.
static bool place_speakers(PinfoldMotion *motion, uint32_t inputs) {
  static const PinfoldDirection five[] = {{30, 0}, {-30, 0}, {0, 0}, {0, 0}, {110, 0}, {-110, 0}};
  static const PinfoldDirection seven[] = {{30, 0},  {-30, 0},  {0, 0},    {0, 0},
                                           {135, 0}, {-135, 0}, {90, 0},   {-90, 0},
                                           {45, 30}, {-45, 30}, {135, 30}, {-135, 30}};
  if (inputs != 1 && inputs != 12 && !is_speaker_count(inputs))
    return false;
  const PinfoldDirection *speakers = inputs == 1 ? &five[2] : inputs < 8 ? five : seven;
  memcpy(motion->directions, speakers, inputs * sizeof *speakers);
  return true;
}

static bool has_bearings(const Bank *bank) {
  for (uint32_t i = 0; i < bank->sets * bank->emitters; i++)
    if (vector_length(bank_heard(bank, i / bank->emitters, i % bank->emitters)) >= SAME_PLACE)
      return true;
  return false;
}

static const char *plural(uint32_t count) {
  return count == 1 ? "" : "s";
}

static PinfoldStatus use_speakers(Still *still, PinfoldError *why) {
  const PinfoldIrOptions *options = still->load->options;
  const bool per_file = still->bank.inputs == INPUTS_FILES;
  still->inputs = per_file ? still->bank.emitters : options->inputs ? options->inputs : 2;
  still->directed = true;
  still->takes_speakers = place_speakers(&still->motion, still->inputs);
  if (still->motion.set || still->motion.moves)
    return PINFOLD_OK;
  if (!still->takes_speakers && options->outputs && !per_file) {
    still->inputs = still->inputs > 8 ? 8 : 2;
    still->takes_speakers = place_speakers(&still->motion, still->inputs);
  }
  if (still->takes_speakers)
    return PINFOLD_OK;
  return FAIL(why, PINFOLD_BAD_LAYOUT,
              "%s: takes 1, 2, 6 (5.1), 8 (7.1) or 12 (7.1.4) inputs, not %u, unless --directions "
              "says where they are",
              still->load->path, still->inputs);
}

static PinfoldStatus use_directions(Still *still, PinfoldError *why) {
  const Load *load = still->load;
  const uint32_t stream = load->options->inputs;
  still->inputs = still->motion.direction_count;
  still->directed = true;
  if (stream && stream != still->inputs && !load->options->outputs)
    return FAIL(why, PINFOLD_BAD_LAYOUT,
                "%s: --directions is for %u input%s, but the stream has %u", load->path,
                still->inputs, plural(still->inputs), stream);
  if (still->bank.inputs == INPUTS_FILES && still->inputs != still->bank.emitters)
    return FAIL(why, PINFOLD_BAD_LAYOUT,
                "%s: --directions is for %u input%s, but here are files for %u", load->path,
                still->inputs, plural(still->inputs), still->bank.emitters);
  return PINFOLD_OK;
}

/// Decides how many inputs there are, and whether they are directions or the room's sources.
static PinfoldStatus arrange_inputs(Still *still, PinfoldError *why) {
  const Load *load = still->load;
  const Bank *bank = &still->bank;
  const uint32_t sources = chooser_count_sources(bank), stream = load->options->inputs;
  const bool placed = has_bearings(bank);
  if (still->motion.direction_count && (placed || !sources))
    return use_directions(still, why);
  if (!sources)
    return use_speakers(still, why);
  still->inputs = stream == sources ? sources : MIN(bank->emitters, sources);
  if (!stream || stream == still->inputs)
    return PINFOLD_OK;
  if (sources == 1 && bank->receivers == 1 && !load->options->outputs) {
    still->inputs = stream;
    still->parallel = true;
    return PINFOLD_OK;
  }
  const bool turns = bank_variation(bank).turns || bank->inputs == INPUTS_LOUDSPEAKERS;
  if (placed && turns && bank->receivers == 2) {
    report_warn(load->report,
                "%s: has %u source%s for %u input%s, so each input is a loudspeaker at its usual "
                "place, and takes the nearest source",
                load->path, sources, plural(sources), stream, plural(stream));
    return use_speakers(still, why);
  }
  if (load->options->outputs)
    return PINFOLD_OK;
  return FAIL(why, PINFOLD_BAD_LAYOUT, "%s: has %u source%s, but the stream has %u input%s%s",
              load->path, sources, plural(sources), stream, plural(stream),
              placed ? ": --directions picks a source for each" : "");
}

static void warn_unused(const Load *load, PinfoldMotionId id, const char *reason) {
  const PinfoldMotion *motion = load->options->motion;
  if (motion && motion_is_given(motion, id))
    report_warn(load->report, "%s: %s, so --%s is not used", load->path, reason,
                pinfold_motion_info(id)->name);
}

void still_warn_without_bank(const Load *load) {
  for (PinfoldMotionId id = 0; id < PINFOLD_MOTION_COUNT; id++)
    warn_unused(load, id, "is no bank of several sets");
}

static void warn_of_misses(const Still *still) {
  const Load *load = still->load;
  const Variation varies = bank_variation(&still->bank);
  if (!still->directed)
    warn_unused(load, PINFOLD_MOTION_DIRECTIONS, "does not say where its sources are");
  if (!varies.turns && !varies.rolls && (varies.walks || !still->directed))
    warn_unused(load, PINFOLD_MOTION_POSE, "the head looks the same way in every set");
  if (!varies.walks)
    warn_unused(load, PINFOLD_MOTION_POSITION, "the listener is at one place in every set");
  for (const Choice *choice = still->choices; choice < still->choices + still->inputs; choice++) {
    const long elevation = lround(vector_elevation(choice->aim));
    char above[32] = "";
    if (elevation)
      (void)snprintf(above, sizeof above, ",%ld", elevation);
    if (choice->degrees_off > 10.001)
      report_warn(load->report,
                  "%s: the nearest measurement to %s%ld%s degrees is %.0f degrees away", load->path,
                  still->directed ? "" : "a pose of ", lround(vector_azimuth(choice->aim)), above,
                  choice->degrees_off);
    if (choice->metres_off > 0.5)
      report_warn(load->report, "%s: the nearest measurement to the position is %.0f cm away",
                  load->path, 100 * choice->metres_off);
  }
}

static PinfoldStatus choose(Still *still, PinfoldError *why) {
  const Bank *bank = &still->bank;
  if (still->motion.set > bank->sets)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "%s: has %u set%s, so there is no set %u",
                still->load->path, bank->sets, plural(bank->sets), still->motion.set);
  Chooser *chooser = chooser_new(bank, still->directed);
  if (!chooser)
    return FAIL_NO_MEMORY(why);
  PinfoldMotion unturned = {0};
  memcpy(unturned.directions, still->motion.directions, sizeof unturned.directions);
  for (uint32_t input = 0; input < still->inputs; input++) {
    Choice *choice = &still->choices[input];
    chooser_pick(chooser, &unturned, still->parallel ? 0 : input, choice);
    still->late[input] = choice->parts[0];
    chooser_pick(chooser, &still->motion, still->parallel ? 0 : input, choice);
  }
  chooser_free(chooser);
  return PINFOLD_OK;
}

static PinfoldStatus describe(const Still *still, PinfoldError *why) {
  const Bank *bank = &still->bank;
  Report *report = still->load->report;
  PinfoldBankInfo *info = report_take(report, sizeof *info);
  PinfoldChosenSet *chosen = report_take(report, still->inputs * MAX_MIXED_SETS * sizeof *chosen);
  PinfoldDirection *directions = report_take(report, still->inputs * sizeof *directions);
  if (!info || !chosen || !directions)
    return FAIL_NO_MEMORY(why);
  memcpy(directions, still->motion.directions, still->inputs * sizeof *directions);
  const Grid grid = grid_of(bank);
  *info = (PinfoldBankInfo){.convention = report_text(report, "%s", bank->convention),
                            .grid = report_text(report, "%s", grid.words.text),
                            .sets = bank->sets,
                            .emitters = bank->emitters,
                            .receivers = bank->receivers,
                            .chosen = chosen,
                            .takes_speakers = still->takes_speakers,
                            .directions = still->directed ? directions : NULL};
  const Vector *first = &bank->listeners->position;
  info->position = still->motion.has_position
                       ? still->motion.position
                       : (PinfoldPosition){(float)first->x, (float)first->y, (float)first->z};
  for (uint32_t input = 0; input < still->inputs; input++) {
    const Choice *choice = &still->choices[input];
    for (const Part *part = choice->parts; part < choice->parts + choice->count; part++) {
      const Vector heard = bank_heard(bank, part->set, part->emitter);
      chosen[info->chosen_count++] = (PinfoldChosenSet){
          input,
          part->set + 1,
          part->emitter + 1,
          part->weight,
          report_text(report, "%s", grid_place(&grid, bank, part->set, part->emitter).text),
          {(float)vector_azimuth(heard), (float)vector_elevation(heard)}};
    }
  }
  if (!report->ir.bank)
    report->ir.bank = info;
  return PINFOLD_OK;
}

/// Whether the result is to be a bank. Warns where it was asked for, and cannot be.
static bool can_move(const Still *still) {
  const Load *load = still->load;
  const PinfoldIrOptions *options = load->options;
  const Bank *bank = &still->bank;
  if (!still->motion.moves || (bank->sets == 1 && (bank->emitters == 1 || !still->directed)))
    return false;
  const uint32_t inputs = options->inputs ? options->inputs : still->inputs;
  const char *hindrance =
      load->stage ? "only the first stage of a chain can"
      : options->outputs && fit_mixes(still->inputs, bank->receivers, inputs, options->outputs)
          ? "it is for another number of inputs than the stream has"
          : NULL;
  if (hindrance)
    report_warn(load->report, "%s: does not move, as %s", load->path, hindrance);
  return !hindrance;
}

static Use use_of(const Still *still, Part part, uint32_t input, uint32_t row, bool is_late) {
  const bool is_cut = still->motion.still_after_ms > 0;
  return (Use){part, row, still->parallel ? input : 0,
               is_late  ? TAPS_LATE
               : is_cut ? TAPS_EARLY
                        : TAPS_ALL};
}

static size_t list_choices(const Still *still, Use *uses) {
  size_t count = 0;
  for (uint32_t input = 0; input < still->inputs; input++)
    for (uint32_t p = 0; p < still->choices[input].count; p++)
      uses[count++] = use_of(still, still->choices[input].parts[p], input, input, false);
  return count;
}

/// Rows that no input can reach stay empty.
static size_t list_rows(const Still *still, const Mover *mover, Use *uses) {
  const uint32_t each = mover_rows_in_set(mover);
  const uint32_t reached = still->directed ? each : MIN(each, mover->own_inputs);
  size_t count = 0;
  for (uint32_t set = 0; set < still->bank.sets; set++)
    for (uint32_t k = 0; k < reached; k++)
      uses[count++] =
          use_of(still, (Part){set, still->parallel ? 0 : k, 1}, k, set * each + k, false);
  return count;
}

/// Turns the recipe's inputs into rows, the still ones last.
static PinfoldStatus make_rows(const Still *still, PinfoldError *why) {
  const Load *load = still->load;
  const uint32_t inputs = load->options->inputs ? load->options->inputs : still->inputs;
  Mover *mover = mover_new(&still->bank, still->directed, still->parallel, &still->motion,
                           MIN(still->inputs, inputs), inputs);
  if (!mover)
    return FAIL_NO_MEMORY(why);
  Recipe *recipe = load->recipe;
  recipe->map = &mover->map;
  recipe->inputs = still->bank.sets * mover_rows_in_set(mover);
  if (still->motion.still_after_ms > 0) {
    mover->map.first_still = recipe->inputs;
    recipe->inputs += inputs;
  }
  load->report->bank_inputs = still->inputs;
  if ((uint64_t)recipe->inputs * recipe->outputs > MAX_TERMS)
    return FAIL(why, PINFOLD_TOO_LARGE,
                "%s: has more than %u paths, which is the limit for a bank that moves", load->path,
                MAX_TERMS);
  return recipe_make_room(recipe, recipe->inputs, why);
}

static PinfoldStatus write_paths(Still *still, PinfoldError *why) {
  Recipe *recipe = still->load->recipe;
  recipe->inputs = still->inputs;
  recipe->outputs = still->parallel ? still->inputs : still->bank.receivers;
  PinfoldStatus status = can_move(still) ? make_rows(still, why) : PINFOLD_OK;
  if (status)
    return status;
  Use *uses = calloc(recipe->inputs + still->inputs * MAX_MIXED_SETS, sizeof *uses);
  if (!uses)
    return FAIL_NO_MEMORY(why);
  const Mover *mover = (const Mover *)recipe->map;
  size_t count = mover ? list_rows(still, mover, uses) : list_choices(still, uses);
  const uint32_t first_row = mover ? mover->map.first_still : 0;
  for (uint32_t i = 0;
       still->motion.still_after_ms > 0 && i < (mover ? mover->own_inputs : still->inputs); i++)
    uses[count++] = use_of(still, still->late[i], i, first_row + i, true);
  status = uses_write(still->load, &still->bank, uses, count, why);
  free(uses);
  return status;
}

PinfoldStatus still_read(const Load *load, BankOpener *open, PinfoldError *why) {
  Still *still = calloc(1, sizeof *still);
  if (!still)
    return FAIL_NO_MEMORY(why);
  still->load = load;
  if (load->options->motion)
    still->motion = *load->options->motion;
  PinfoldStatus status = motion_check(&still->motion, why);
  if (status)
    status = FAIL(why, status, "%s: %s", load->path, why->message);
  if (!status)
    status = open(load, &still->bank, why);
  if (!status)
    status = arrange_inputs(still, why);
  if (!status)
    status = choose(still, why);
  if (!status)
    status = write_paths(still, why);
  if (!status) {
    warn_of_misses(still);
    status = describe(still, why);
  }
  bank_close(&still->bank);
  free(still);
  return status;
}
