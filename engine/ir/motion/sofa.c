// SPDX-License-Identifier: ISC
// The convention's name decides little: real files bend it, and the dimensions tell the truth.
#include "ir/motion/sofa.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "ir/motion/sofa_geometry.h"

#include <stdio.h>
#include <stdlib.h>

/// Emitters may be the last dimension, so that reading one passes over all. They are read together,
/// up to this many samples.
#define BLOCK_SAMPLES (1u << 24)

typedef struct {
  HdfFile *file;
  const char *path;
  HdfVariable taps;
  Dimensions sizes;
  SofaTable delays, rates;
  bool diagonal; ///< Headphones: receiver k hears emitter k alone, and the taps have no emitters.
  bool swaps_ears;
  float *block; ///< Some emitters of one measurement.
  Dimensions block_start, block_strides;
  uint64_t block_emitters;
} Sofa;

static void release(void *context) {
  Sofa *sofa = context;
  hdf_close(sofa->file);
  free(sofa->delays.values);
  free(sofa->rates.values);
  free(sofa->block);
  free(sofa);
}

static void read_block(Sofa *sofa, Dimensions at) {
  if (sofa->block && at.m == sofa->block_start.m &&
      at.e - sofa->block_start.e < sofa->block_emitters)
    return;
  const uint64_t each = sofa->sizes.r * sofa->sizes.n;
  sofa->block_start = at;
  sofa->block_emitters = MIN(MAX(BLOCK_SAMPLES / each, 1), sofa->sizes.e - at.e);
  uint64_t starts[HDF_MAX_RANK], counts[HDF_MAX_RANK];
  for (uint32_t a = 0; a < sofa->taps.rank; a++) {
    const char axis = sofa->taps.axes[a];
    starts[a] = axis == 'M' ? at.m : axis == 'E' ? at.e : 0;
    counts[a] = axis == 'M' ? 1 : axis == 'E' ? sofa->block_emitters : sofa->taps.sizes[a];
  }
  sofa->block_strides = sofa_table_strides(&sofa->taps, counts);
  free(sofa->block);
  sofa->block = calloc(sofa->block_emitters * each, sizeof(float));
  if (!sofa->block)
    hdf_fail(sofa->file, PINFOLD_NO_MEMORY, "out of memory");
  hdf_read_floats(sofa->file, &sofa->taps, starts, counts, sofa->block);
}

static void copy_taps(Sofa *sofa, Dimensions at, float *taps) {
  const Dimensions within = {.r = at.r, .e = at.e - sofa->block_start.e};
  const float *from = sofa->block + sofa_table_index(sofa->block_strides, within);
  for (uint64_t n = 0; n < sofa->sizes.n; n++) {
    taps[n] = from[n * sofa->block_strides.n];
    if (!(fabsf(taps[n]) <= LARGEST_TAP))
      hdf_fail(sofa->file, PINFOLD_BAD_FILE, "measurement %llu, receiver %llu holds %s at tap %llu",
               at.m + 1ULL, at.r + 1ULL,
               isfinite(taps[n]) ? "an impossible value" : "a NaN or an infinity",
               (unsigned long long)n);
  }
}

static uint32_t delay_at(Sofa *sofa, Dimensions at) {
  const float delay = (float)sofa_table_at(&sofa->delays, at);
  if (delay > -0.5F && delay <= (float)PINFOLD_MAX_TAPS)
    return (uint32_t)lroundf(delay);
  hdf_fail(sofa->file, PINFOLD_BAD_FILE, "holds a delay of %g frames", delay);
  return 0;
}

static uint32_t rate_at(Sofa *sofa, Dimensions at) {
  const double rate = sofa_table_at(&sofa->rates, at);
  if (rate >= PINFOLD_MIN_RATE && rate <= PINFOLD_MAX_RATE)
    return (uint32_t)lround(rate);
  if (sofa->rates.values)
    hdf_fail(sofa->file, PINFOLD_BAD_FILE, "its sample rate of %g Hz is outside %u to %u Hz", rate,
             PINFOLD_MIN_RATE, PINFOLD_MAX_RATE);
  return 0;
}

static PinfoldStatus read_set(Bank *bank, uint32_t set, uint32_t emitter, Responses *responses,
                              PinfoldError *why) {
  Sofa *sofa = bank->context;
  const PinfoldStatus status = responses_allocate(responses, bank, sofa->path, sofa->sizes.n, why);
  if (status)
    return status;
  Dimensions at = {.m = set, .e = sofa->diagonal ? 0 : emitter};
  read_block(sofa, at);
  responses->rate = rate_at(sofa, at);
  for (uint32_t r = 0; sofa->block && r < bank->receivers; r++) {
    at.r = r ^ sofa->swaps_ears;
    copy_taps(sofa, at, responses->samples + r * responses->frames);
    responses->delays[r] = delay_at(sofa, at);
    if (sofa->diagonal && r != emitter)
      responses->lengths[r] = 0;
  }
  return hdf_status(sofa->file, why);
}

/// Many files have their receivers' places the wrong way round, so the taps have the last word:
/// the source that is most to one side is much louder in the ear on that side.
static PinfoldStatus order_ears(const Load *load, Bank *bank, PinfoldError *why) {
  Sofa *sofa = bank->context;
  uint32_t outermost = 0;
  double side = 0;
  for (uint32_t i = 0; i < bank->sets * bank->emitters; i++) {
    const Vector heard = bank_heard(bank, i / bank->emitters, i % bank->emitters);
    const double own = vector_unit(heard, UNTURNED.front).y;
    outermost = fabs(own) > fabs(side) ? i : outermost;
    side = fabs(own) > fabs(side) ? own : side;
  }
  Responses ears = {0};
  const PinfoldStatus status =
      read_set(bank, outermost / bank->emitters, outermost % bank->emitters, &ears, why);
  double energies[2] = {0};
  for (uint64_t i = 0; !status && i < 2 * ears.frames; i++)
    energies[i / ears.frames] += (double)ears.samples[i] * ears.samples[i];
  free(ears.samples);
  sofa->swaps_ears = fabs(side) < 0.25 || energies[side < 0] <= 1.25 * energies[side > 0];
  report_warn(
      load->report,
      sofa->swaps_ears
          ? "%s: its first receiver is the right ear, so the two change places"
          : "%s: says that its first receiver is the right ear, but it sounds like the left, "
            "and is taken as that",
      load->path);
  return status;
}

static void find_taps(Sofa *sofa, const char *convention) {
  HdfFile *file = sofa->file;
  const HdfText type = hdf_text(file, NULL, "DataType");
  sofa->taps = hdf_variable(file, "Data.IR");
  if (sofa->taps.id < 0 && type.text[0] && !ascii_starts(type.text, "FIR"))
    hdf_fail(file, PINFOLD_BAD_FILE,
             "holds %s data (%s), and only impulse responses are read: convert it to FIR",
             type.text, convention);
  if (sofa->taps.id < 0)
    hdf_fail(file, PINFOLD_BAD_FILE,
             "is HDF5, but no SOFA file of impulse responses: it has no Data.IR");
  if (!sofa->taps.count)
    hdf_fail(file, PINFOLD_BAD_FILE, "its Data.IR holds no samples");
  if (sofa->taps.rank < 3)
    hdf_fail(file, PINFOLD_BAD_FILE, "its Data.IR has %u dimensions, not 3 or 4", sofa->taps.rank);
  const bool emitters_first = sofa->taps.rank == 4 && ascii_equal(type.text, "FIRE");
  sofa_table_name_axes(file, &sofa->taps, emitters_first ? "MREN" : "MRNE");
  sofa->sizes = sofa_table_sizes(&sofa->taps);
  sofa->sizes.c = 3;
}

PinfoldStatus sofa_open(const Load *load, Bank *bank, PinfoldError *why) {
  Sofa *sofa = calloc(1, sizeof *sofa);
  *bank = (Bank){.read = read_set, .release = release, .context = sofa};
  HdfFile *file = sofa ? hdf_open(load->path) : NULL;
  if (!file)
    return FAIL_NO_MEMORY(why);
  report_file(load->report, load->name, load->path);
  sofa->file = file;
  sofa->path = load->path;
  const HdfText convention = hdf_text(file, NULL, "SOFAConventions");
  const HdfText version = hdf_text(file, NULL, "SOFAConventionsVersion");
  (void)snprintf(bank->convention, sizeof bank->convention, "%.40s%s%.16s",
                 convention.text[0] ? convention.text : "SOFA", version.text[0] ? " " : "",
                 version.text);
  find_taps(sofa, bank->convention);
  const Dimensions sizes = sofa->sizes;
  sofa->diagonal = ascii_equal(convention.text, "SimpleHeadphoneIR") && sizes.e == 1;
  PinfoldStatus status = hdf_status(file, why);
  if (!status)
    status =
        bank_allocate(bank, load->path, sizes.m, sofa->diagonal ? sizes.r : sizes.e, sizes.r, why);
  if (status)
    return status;
  const bool free_field = ascii_equal(convention.text, "SimpleFreeFieldHRIR") && sizes.e == 1;
  bank->inputs = free_field ? INPUTS_LOUDSPEAKERS : INPUTS_BY_GEOMETRY;
  (void)snprintf(bank->format, sizeof bank->format, "SOFA, %u %s%s", bank->sets,
                 free_field ? "direction" : "measurement", bank->sets == 1 ? "" : "s");
  sofa->rates = sofa_table_read(file, "Data.SamplingRate", "M", sizes);
  sofa->delays = sofa_table_read(file, "Data.Delay", "MRE", sizes);
  if (!sofa->diagonal)
    sofa_place(file, sizes, bank);
  const bool has_ears = sizes.r == 2 && (ascii_holds(convention.text, "HRIR") ||
                                         ascii_holds(convention.text, "BRIR"));
  if (has_ears && sofa_has_right_ear_first(file, sizes))
    return order_ears(load, bank, why);
  return hdf_status(file, why);
}
