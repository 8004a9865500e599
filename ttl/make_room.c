// SPDX-License-Identifier: ISC
// Synthesises a true-stereo room for the presets and the demo, the same on every run.
//   make-room room|plate|hall|cathedral OUT.wav|OUT.flac [--one-input]
//
// Each path is a train of echoes that thickens into noise. It is split into bands, and each band
// dies away at its own rate. White noise on each input keeps its level.
#include <sndfile.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 48000, BANDS = 5 };

static const double band_tops_hz[BANDS] = {200, 800, 2500, 6000, 12000};

typedef struct {
  const char *name;
  double gap_seconds;          ///< Before the first echo.
  double mixing_seconds;       ///< From there until the echoes have merged.
  double decay_seconds[BANDS]; ///< To fall by 60 dB. The first is the longest.
} Room;

static const Room rooms[] = {
    {"room", 0.004, 0.025, {0.6, 0.52, 0.45, 0.34, 0.2}},
    {"plate", 0.001, 0.004, {1.9, 1.9, 1.8, 1.5, 1.0}},
    {"hall", 0.018, 0.09, {2.6, 2.2, 1.8, 1.2, 0.55}},
    {"cathedral", 0.035, 0.16, {5.5, 4.8, 3.4, 1.9, 0.7}},
};

/// The next sample of echoes, whose number grows with the square of time while their power stays.
static double next_echo(const Room *room, double seconds, unsigned short seed[3]) {
  const double grown = seconds / room->mixing_seconds;
  const double density = fmin(1.0, 0.004 + 0.1 * grown * grown);
  return erand48(seed) < density ? (2.0 * erand48(seed) - 1.0) / sqrt(density) : 0.0;
}

/// Writes one channel of the interleaved `taps`, and gives its energy.
static double make_path(const Room *room, unsigned path, unsigned paths, size_t frames,
                        float *taps) {
  // Sound reaches the far side later and weaker.
  const bool crossed = paths == 4 && (path == 1 || path == 2);
  const size_t first = (size_t)((room->gap_seconds + (crossed ? 0.0007 : 0.0)) * RATE);
  unsigned short seed[3] = {(unsigned short)path, (unsigned short)(room - rooms), 0x5046};
  double follow[BANDS];
  double fall[BANDS];
  double level[BANDS];
  double poles[BANDS][2] = {{0}};
  for (unsigned band = 0; band < BANDS; band++) {
    follow[band] = 1.0 - exp(-2.0 * M_PI * band_tops_hz[band] / RATE);
    fall[band] = pow(0.001, 1.0 / (room->decay_seconds[band] * RATE));
    level[band] = crossed ? 0.7 : 1.0;
  }
  double energy = 0;
  for (size_t frame = first; frame < frames; frame++) {
    const double echo = next_echo(room, (double)(frame - first) / RATE, seed);
    double below = 0;
    double tap = 0;
    for (unsigned band = 0; band < BANDS; band++) {
      poles[band][0] += follow[band] * (echo - poles[band][0]);
      poles[band][1] += follow[band] * (poles[band][0] - poles[band][1]);
      tap += (poles[band][1] - below) * level[band];
      below = poles[band][1];
      level[band] *= fall[band];
    }
    taps[frame * paths + path] = (float)tap;
    energy += tap * tap;
  }
  return energy;
}

static bool write_taps(const char *path, const float *taps, unsigned paths, size_t frames) {
  const char *extension = strrchr(path, '.');
  const bool flac = extension && strcmp(extension, ".flac") == 0;
  SF_INFO info = {.samplerate = RATE,
                  .channels = (int)paths,
                  .format = (flac ? SF_FORMAT_FLAC : SF_FORMAT_WAV) | SF_FORMAT_PCM_24};
  SNDFILE *file = sf_open(path, SFM_WRITE, &info);
  const bool written =
      file && sf_writef_float(file, taps, (sf_count_t)frames) == (sf_count_t)frames;
  if (!written)
    (void)fprintf(stderr, "make-room: %s: %s\n", path, sf_strerror(file));
  return file && sf_close(file) == 0 && written;
}

static bool make_room(const Room *room, unsigned paths, const char *path) {
  const size_t frames = (size_t)((room->gap_seconds + room->decay_seconds[0]) * RATE);
  float *taps = calloc(frames * paths, sizeof *taps);
  if (!taps) {
    perror("make-room");
    return false;
  }
  double energy = 0;
  for (unsigned i = 0; i < paths; i++)
    energy += make_path(room, i, paths, frames, taps);
  const float scale = (float)sqrt(2.0 / energy);
  for (size_t i = 0; i < frames * paths; i++)
    taps[i] *= scale;
  const bool written = write_taps(path, taps, paths, frames);
  free(taps);
  return written;
}

int main(int argc, char **argv) {
  const bool one_input = argc == 4 && strcmp(argv[3], "--one-input") == 0;
  for (size_t i = 0; (argc == 3 || one_input) && i < sizeof rooms / sizeof rooms[0]; i++)
    if (strcmp(argv[1], rooms[i].name) == 0)
      return make_room(&rooms[i], one_input ? 2 : 4, argv[2]) ? EXIT_SUCCESS : EXIT_FAILURE;
  (void)fputs("usage: make-room room|plate|hall|cathedral OUT.wav|OUT.flac [--one-input]\n",
              stderr);
  return 2;
}
