// SPDX-License-Identifier: ISC
#include "input.h"

#include "common/console.h"

#include <pinfold/filter.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { CHANNELS_7_1 = 8 };

static bool check_limits(const Sound *sound) {
  if (sound->channels > PINFOLD_MAX_CHANNELS)
    return FAILED("%s: %u channels: the limit is %u", sound->name, sound->channels,
                  PINFOLD_MAX_CHANNELS);
  if (sound->rate < PINFOLD_MIN_RATE || sound->rate > PINFOLD_MAX_RATE)
    return FAILED("%s: a sample rate of %u Hz is outside %u to %u Hz", sound->name, sound->rate,
                  PINFOLD_MIN_RATE, PINFOLD_MAX_RATE);
  return true;
}

static bool read_header(Input *input, int descriptor, const char *name, const RawSamples *raw) {
  PinfoldError why;
  if (sound_open(&input->sound, descriptor, name, raw, &why))
    return FAILED("%s", why.message);
  input->channels = input->sound.channels;
  return check_limits(&input->sound);
}

bool input_open(Input *input, const char *path, const RawSamples *raw) {
  const bool standard = strcmp(path, "-") == 0;
  const char *name = standard ? "standard input" : path;
  const int descriptor =
      standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return FAILED("%s: %s", name, strerror(errno));
  *input = (Input){.sound.bytes.descriptor = descriptor};
  if (isatty(descriptor) ? FAILED("%s: is a terminal, not audio", name)
                         : read_header(input, descriptor, name, raw))
    return true;
  input_close(input);
  return false;
}

bool input_fits_7_1(const Input *input) {
  const uint32_t mask = input->sound.speakers.mask;
  return !(mask & ~(uint32_t)SPEAKERS_7_1) &&
         (uint32_t)__builtin_popcount(mask) == input->sound.channels;
}

void input_widen_to_7_1(Input *input) {
  input->channels = CHANNELS_7_1;
}

static void widen(const Sound *sound, float *samples, size_t frames) {
  uint32_t places[CHANNELS_7_1];
  for (uint32_t c = 0; c < sound->channels; c++)
    places[c] = speaker_place(SPEAKERS_7_1, speaker_at(sound->speakers.mask, c));
  for (size_t i = frames; i-- > 0;) {
    float frame[CHANNELS_7_1] = {0};
    for (uint32_t c = 0; c < sound->channels; c++)
      frame[places[c]] = samples[i * sound->channels + c];
    memcpy(samples + i * CHANNELS_7_1, frame, sizeof frame);
  }
}

bool input_read(Input *input, float *samples, size_t frames, size_t *got) {
  Sound *sound = &input->sound;
  PinfoldError why;
  if (sound_read(sound, samples, frames, got, &why))
    return FAILED("%s", why.message);
  if (input->channels != sound->channels)
    widen(sound, samples, *got);
  return sound->frames_read > 0 || FAILED("%s: holds no audio", sound->name);
}

void input_close(Input *input) {
  sound_close(&input->sound);
  close(input->sound.bytes.descriptor);
}
