// SPDX-License-Identifier: ISC
// Filters raw stereo floats at 48 kHz from stdin to stdout, as a live program would. On SIGHUP the
// player reads the file again in the background and fades over.
//   cc stream.c $(pkg-config --cflags --libs pinfold) -o stream
//   sox dry.wav -r 48000 -c 2 -t f32 - | ./stream hall.wav | sox -r 48000 -c 2 -t f32 - wet.wav
#include <pinfold/pinfold.h>

#include <signal.h>
#include <stdio.h>

enum { CHANNELS = 2, RATE = 48000, BLOCK = 256 };

static volatile sig_atomic_t reload_wanted;

static void on_hangup(int number) {
  (void)number;
  reload_wanted = 1;
}

// All of this is safe in an audio callback.
static void process(PinfoldPlayer *player, float frames[BLOCK][CHANNELS], size_t count) {
  if (reload_wanted) {
    reload_wanted = 0;
    pinfold_player_reload(player);
  }
  float left[BLOCK], right[BLOCK];
  for (size_t i = 0; i < count; i++) {
    left[i] = frames[i][0];
    right[i] = frames[i][1];
  }
  pinfold_player_process(player, (const float *[]){left, right}, (float *[]){left, right}, count);
  for (size_t i = 0; i < count; i++) {
    frames[i][0] = left[i];
    frames[i][1] = right[i];
  }
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: stream FILE <in.f32 >out.f32\n", stderr);
    return 2;
  }
  const PinfoldPlayerSetup setup = {
      .inputs = CHANNELS,
      .outputs = CHANNELS,
      .rate = RATE,
      .settings = {.block = BLOCK},
      .own_thread = true,
  };
  const PinfoldRequest request = {.options = {.files = (const char *[]){argv[1]}, .file_count = 1}};
  PinfoldError why;
  PinfoldPlayer *player = NULL;
  // A request returns at once; pinfold_player_work waits for this first one and gives its result.
  if (pinfold_player_new(&setup, &player, &why) || pinfold_player_request(player, &request, &why) ||
      pinfold_player_work(player, &why)) {
    fprintf(stderr, "stream: %s\n", why.message);
    pinfold_player_free(player);
    return 1;
  }
  sigaction(SIGHUP, &(struct sigaction){.sa_handler = on_hangup, .sa_flags = SA_RESTART}, NULL);
  float frames[BLOCK][CHANNELS];
  size_t count = 0;
  while ((count = fread(frames, sizeof *frames, BLOCK, stdin)) > 0) {
    process(player, frames, count);
    fwrite(frames, sizeof *frames, count, stdout);
  }
  pinfold_player_free(player);
  return fflush(stdout) || ferror(stdout) || ferror(stdin);
}
