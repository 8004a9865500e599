// SPDX-License-Identifier: ISC
// Makes the demo's dry sound: short phrases on muted strings, with gaps in which to hear the room.
#include <sndfile.h>

#include <err.h>
#include <math.h>
#include <stdlib.h>

enum { RATE = 48000, FRAMES = 7 * RATE, NOTE_FRAMES = RATE * 6 / 10, HARMONICS = 14 };

typedef struct {
  double seconds;
  int key; ///< As MIDI counts them.
} Note;

static const Note score[] = {
    {0.2, 50}, {0.4, 57}, {0.6, 62}, {0.8, 65}, {1.0, 69}, {1.2, 76},  {2.8, 46},  {3.0, 53},
    {3.2, 62}, {3.4, 65}, {3.6, 72}, {3.8, 74}, {5.4, 50}, {5.42, 57}, {5.44, 66}, {5.46, 74},
};

/// A string that is plucked near its end. Its higher harmonics die sooner.
static double pluck(double hz, double seconds) {
  double sum = 0;
  for (int k = 1; k <= HARMONICS; k++)
    sum += sin(k * M_PI / 7) / k * exp(-seconds * (12 + 2 * k)) * sin(2 * M_PI * k * hz * seconds);
  return sum;
}

/// Low notes sit to the left, and high ones to the right.
static void add_note(float (*frames)[2], Note note) {
  const double hz = 440 * exp2((note.key - 69) / 12.0), angle = M_PI / 4 + (note.key - 61) / 40.0;
  frames += lround(note.seconds * RATE);
  for (int i = 0; i < NOTE_FRAMES; i++) {
    const double sample = 0.25 * pluck(hz, (double)i / RATE);
    frames[i][0] += (float)(sample * cos(angle));
    frames[i][1] += (float)(sample * sin(angle));
  }
}

int main(int argc, char **argv) {
  static float frames[FRAMES][2];
  if (argc != 2)
    errx(2, "usage: make-dry OUT.wav");
  for (size_t i = 0; i < sizeof score / sizeof *score; i++)
    add_note(frames, score[i]);
  SF_INFO info = {.samplerate = RATE, .channels = 2, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_24};
  SNDFILE *file = sf_open(argv[1], SFM_WRITE, &info);
  if (!file || sf_writef_float(file, frames[0], FRAMES) != FRAMES)
    errx(EXIT_FAILURE, "%s: %s", argv[1], sf_strerror(file));
  return sf_close(file) ? EXIT_FAILURE : EXIT_SUCCESS;
}
