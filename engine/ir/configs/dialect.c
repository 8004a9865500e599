// SPDX-License-Identifier: ISC
#include "ir/configs/dialect.h"

#include "base/numbers.h"
#include "ir/common/text.h"
#include "ir/configs/apo.h"
#include "ir/configs/brutefir.h"
#include "ir/configs/camilla.h"

#include <stdlib.h>

static const Dialect dialects[] = {
    {"CamillaDSP configuration", camilla_recognise, camilla_read},
    {"BruteFIR configuration", brutefir_recognise, brutefir_read},
    {"Equalizer APO configuration", apo_recognise, apo_read},
};

PinfoldStatus dialect_of_file(const char *path, PinfoldRawFormat raw_format,
                              const Dialect **dialect, PinfoldError *why) {
  *dialect = NULL;
  FileFacts facts;
  PinfoldStatus status = file_examine(path, raw_format, &facts, why);
  char *text = NULL;
  if (!status && facts.may_be_circuit)
    status = file_read_text(path, &text, why);
  const char *extension = path_extension(path);
  for (size_t d = 0; text && !*dialect && d < COUNT_OF(dialects); d++)
    if (dialects[d].recognise(text))
      *dialect = &dialects[d];
  if (text && !*dialect && (ascii_equal(extension, ".yml") || ascii_equal(extension, ".yaml")))
    *dialect = &dialects[0];
  free(text);
  return status == PINFOLD_NO_MEMORY ? FAIL(why, status, "%s: out of memory", path) : PINFOLD_OK;
}

/// To resample the whole once keeps the phase of all paths to each other exact.
static uint32_t working_rate(const Circuit *circuit) {
  const uint32_t stream = circuit_stream_rate(circuit);
  if (circuit->bound_rate)
    return circuit->bound_rate;
  const uint32_t ir_rate = circuit->load->options->ir_rate;
  if (circuit->counts_frames && ir_rate)
    return ir_rate;
  const ClipCache *cache = &circuit->load->recipe->clips;
  uint32_t rate = stream == circuit->own_rate ? stream : 0;
  for (size_t c = 0; c < cache->count; c++) {
    const uint32_t own =
        cache->clips[c]->rate ? cache->clips[c]->rate : circuit_unsaid_rate(circuit);
    rate = !rate || own == stream ? own : rate;
  }
  rate = rate ? rate : stream;
  const uint32_t usual = circuit->own_rate ? circuit->own_rate : 48000;
  return 2 * circuit->highest_hz < rate || circuit->counts_frames ? rate : MAX(rate, usual);
}

static void settle(Circuit *circuit) {
  const Load *load = circuit->load;
  circuit->rate = working_rate(circuit);
  circuit->line = 0;
  const PinfoldIrOptions working = {.rate = circuit->rate, .ir_rate = circuit_unsaid_rate(circuit)};
  PinfoldError cause;
  PinfoldStatus status = recipe_settle(load->recipe, &working, load->path, load->report, &cause);
  circuit_adopt(circuit, status, &cause);
}

PinfoldStatus dialect_read(const Dialect *dialect, const Load *load, Formulas *formulas,
                           Matrix *matrix, Circuit *circuit, PinfoldError *why) {
  enum { MOST_SURVEYS = 4 };
  report_file(load->report, load->name, load->path);
  *circuit = (Circuit){load, formulas, matrix, load->path, .why = why, .surveying = true};
  circuit->rate = circuit_stream_rate(circuit);
  char *text;
  circuit->status = file_read_text(load->path, &text, why);
  circuit->survey_again = true;
  for (int surveys = 0; circuit->survey_again && circuit_ok(circuit); surveys++) {
    circuit->survey_again = false;
    dialect->read(circuit, text);
    if (surveys == MOST_SURVEYS)
      circuit_fail(circuit, "its number of channels never settles");
  }
  if (circuit_ok(circuit))
    settle(circuit);
  circuit->surveying = false;
  if (circuit_ok(circuit))
    dialect->read(circuit, text);
  free(text);
  circuit->line = 0;
  PinfoldError cause;
  if (circuit_ok(circuit))
    circuit_adopt(circuit, clip_cache_load(&load->recipe->clips, &cause), &cause);
  if (circuit_ok(circuit) && load->options->rate)
    matrix_resample(formulas, matrix, load->options->rate, load->report);
  circuit_ok(circuit);
  return circuit->status;
}
