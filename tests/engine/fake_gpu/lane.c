// SPDX-License-Identifier: ISC
#include "engine/fake_gpu/lane.h"

#include "engine/fake_gpu/fake_gpu.h"
#include "support/fft.h"
#include "support/require.h"
#include "support/wait.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#define SPOILT 1e6f

struct FakeLane {
  Lane *lane;
  Inlet own_inlet;
  _Atomic uint32_t submitted, completed;
  uint32_t bias; ///< Added to `submitted`.
  uint64_t job;
  bool head, hollow, started;
  atomic_bool leave;
  const char *_Atomic const *fault;
  sem_t wake;
  pthread_t thread;

  TestFft fft;
  size_t bins;     ///< In one spectrum: the partition size and one more.
  Complex *filter; ///< By stored partition.
  Complex *inputs; ///< By job modulo the level's partitions, then by input.
  Complex *window, *sum;
};

static size_t window_frames(const Ring *ring) {
  return ring->channel_stride - ring->slot_frames;
}

Ring fake_ring_new(uint32_t channels, uint32_t slot_frames, uint32_t slots, bool windowed) {
  const size_t stride = windowed ? 2 * slot_frames : slot_frames;
  float *samples = test_zeros(slots * stride * channels, sizeof(float));
  return (Ring){samples + stride - slot_frames, slot_frames, slots, stride * channels, stride};
}

void fake_ring_clear(const Ring *ring) {
  memset(ring->samples - window_frames(ring), 0, ring->slots * ring->slot_stride * sizeof(float));
}

void fake_ring_free(const Ring *ring) {
  if (ring->samples) {
    free(ring->samples - window_frames(ring));
  }
}

// In bit-reversed order, the bins below half the rate are at the even places, and that at half the
// rate is at place 1. The rest mirror them.
static void window_to_spectrum(FakeLane *fake, Complex *spectrum) {
  test_fft_forward(&fake->fft, fake->window);
  for (size_t b = 0; b + 1 < fake->bins; ++b) {
    spectrum[b] = fake->window[2 * b];
  }
  spectrum[fake->bins - 1] = fake->window[1];
}

static void sum_to_output(FakeLane *fake, float *output) {
  const size_t size = fake->bins - 1;
  for (size_t b = 0; b < size; ++b) {
    fake->window[2 * b] = b ? 2 * fake->sum[b] : fake->sum[b];
    fake->window[2 * b + 1] = b ? 0 : fake->sum[size];
  }
  test_fft_inverse(&fake->fft, fake->window);
  for (size_t f = 0; f < size; ++f) {
    output[f] = (float)(creal(fake->window[size + f]) / (double)fake->fft.size);
  }
}

static Complex *input_spectrum(const FakeLane *fake, uint32_t jobs_ago, uint32_t input) {
  const SpectraTable *table = fake->lane->table;
  const uint32_t depth = table->level.partitions;
  const size_t slot = (fake->job + depth - jobs_ago) % depth;
  return fake->inputs + (slot * table->input_count + input) * fake->bins;
}

static void transform_input(FakeLane *fake, uint32_t input) {
  const Inlet *inlet = fake->lane->inlet;
  const size_t size = fake->bins - 1;
  const uint64_t start = fake->job * size;
  const uint32_t channel = inlet->channels ? input : fake->lane->table->inputs[input];
  const size_t offset = channel * inlet->ring.channel_stride;
  for (size_t f = 0; f < 2 * size; ++f) {
    const float *sample = inlet->windowed ? ring_at(&inlet->ring, start) - size + f
                                          : ring_at(&inlet->ring, start - size + f);
    fake->window[f] = sample[offset];
  }
  window_to_spectrum(fake, input_spectrum(fake, 0, input));
}

static void sum_products(FakeLane *fake, uint32_t output) {
  const SpectraTable *table = fake->lane->table;
  memset(fake->sum, 0, fake->bins * sizeof(Complex));
  for (uint32_t t = table->first_term[output]; t < table->first_term[output + 1]; ++t) {
    const SpectraRange *range = &table->ranges[table->terms[t].range];
    for (uint32_t p = 0; p < range->count; ++p) {
      const Complex *filter = fake->filter + (range->index + p) * fake->bins;
      const Complex *input = input_spectrum(fake, range->first + p, table->terms[t].input);
      for (size_t b = 0; b < fake->bins; ++b) {
        fake->sum[b] += filter[b] * input[b];
      }
    }
  }
}

static bool may_work(const FakeLane *fake) {
  return !fake->leave && !*fake->fault;
}

static void run_job(FakeLane *fake) {
  const Lane *lane = fake->lane;
  float *slot = ring_at(&lane->output, fake->job * lane->output.slot_frames);
  for (size_t i = 0; i < lane->output.slot_stride; ++i) {
    slot[i] = fake->hollow ? 0 : SPOILT;
  }
  while (pinfold_fake_gpu.stalled && may_work(fake)) {
    test_sleep(0.0002);
  }
  if (fake->hollow || !may_work(fake)) {
    return;
  }
  for (uint32_t i = 0; i < lane->table->input_count; ++i) {
    transform_input(fake, i);
  }
  if (!fake->head && fake->job < lane->first_audible) {
    return;
  }
  for (uint32_t o = 0; o < lane->table->output_count; ++o) {
    sum_products(fake, o);
    sum_to_output(fake, slot + o * lane->output.channel_stride);
  }
}

static void *serve(void *argument) {
  FakeLane *fake = argument;
  while (may_work(fake)) {
    if (fake->submitted - fake->bias == (uint32_t)fake->job) {
      sem_wait(&fake->wake);
      continue;
    }
    run_job(fake);
    if (may_work(fake)) {
      pinfold_fake_gpu.wraps += (uint32_t)++fake->job == 0;
      fake->completed = (uint32_t)fake->job;
    }
  }
  return NULL;
}

static void notify(Lane *lane) {
  sem_post(&((FakeLane *)lane->context)->wake);
}

static PinfoldStatus transform_filter(FakeLane *fake, const SpectraTable *table,
                                      PinfoldError *why) {
  const size_t size = table->level.partition;
  float *taps = test_zeros(size, sizeof *taps);
  PinfoldStatus status = PINFOLD_OK;
  for (const SpectraRange *range = table->ranges; range < table->ranges + table->range_count;
       ++range) {
    for (uint32_t p = 0; p < range->count && status == PINFOLD_OK; ++p) {
      status = spectra_table_read(table, range, p, 1, taps, why);
      for (size_t f = 0; f < 2 * size; ++f) {
        fake->window[f] = f < size ? taps[f] : 0;
      }
      window_to_spectrum(fake, fake->filter + (range->index + p) * fake->bins);
    }
  }
  free(taps);
  return status;
}

PinfoldStatus fake_lane_new(Lane *lane, const SpectraTable *table, const Inlet *shared,
                            const char *_Atomic const *fault, PinfoldError *why) {
  const PinfoldLevel *level = &table->level;
  FakeLane *fake = test_zeros(1, sizeof *fake);
  fake->lane = lane;
  fake->head = level->offset == 0;
  fake->hollow = pinfold_fake_gpu.hollow;
  fake->bias = shared ? 12345 : 0;
  fake->fault = fault;
  fake->bins = level->partition + 1;
  sem_init(&fake->wake, 0, 0);

  const uint32_t slots = fake->head ? 1 : lane_output_blocks(level);
  if (fake->head || !shared) {
    fake->own_inlet = (Inlet){fake_ring_new(table->input_count, level->partition, slots, true),
                              table->input_count, table->inputs, true};
  }
  *lane = (Lane){.table = table,
                 .submitted = &fake->submitted,
                 .completed = &fake->completed,
                 .inlet = fake->own_inlet.windowed ? &fake->own_inlet : shared,
                 .output = fake_ring_new(table->output_count, level->partition, slots, false),
                 .notify = notify,
                 .context = fake};
  if (fake->hollow) {
    return PINFOLD_OK;
  }
  fake->fft = test_fft_new(2 * level->partition);
  fake->filter = test_zeros(table->stored * fake->bins, sizeof(Complex));
  fake->inputs = test_zeros(level->partitions * fake->bins * table->input_count, sizeof(Complex));
  fake->window = test_zeros(fake->fft.size, sizeof(Complex));
  fake->sum = test_zeros(fake->bins, sizeof(Complex));
  return transform_filter(fake, table, why);
}

void fake_lane_start(FakeLane *fake, uint64_t first_job) {
  fake->job = first_job;
  fake->submitted = (uint32_t)first_job + fake->bias;
  fake->completed = (uint32_t)first_job;
  fake->started = true;
  if (pthread_create(&fake->thread, NULL, serve, fake) != 0) {
    test_die("the fake GPU cannot start a thread");
  }
}

void fake_lane_clear(FakeLane *fake) {
  const SpectraTable *table = fake->lane->table;
  if (fake->submitted - fake->bias != fake->completed) {
    test_die("a stage was cleared while a job was out");
  }
  if (!fake->hollow) {
    memset(fake->inputs, 0,
           table->level.partitions * fake->bins * table->input_count * sizeof(Complex));
  }
  fake_ring_clear(&fake->lane->inlet->ring);
  fake_ring_clear(&fake->lane->output);
}

void fake_lane_free(FakeLane *fake) {
  fake->leave = true;
  sem_post(&fake->wake);
  if (fake->started) {
    pthread_join(fake->thread, NULL);
  }
  sem_destroy(&fake->wake);
  fake_ring_free(&fake->own_inlet.ring);
  fake_ring_free(&fake->lane->output);
  free(fake->fft.twiddles);
  free(fake->filter);
  free(fake->inputs);
  free(fake->window);
  free(fake->sum);
  free(fake);
}
