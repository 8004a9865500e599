// SPDX-License-Identifier: ISC
// A host that gives each plugin a process: they share one card, live, and lose no block.
#include "common/ports.h"
#include "host.h"
#include "plugin/sounds.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 4, RATE = 48000, BLOCK = 64, FRAMES = 10 * RATE, NO_GPU = 77 };

/// A call that comes late is not made up for, as on a sound card.
static void play_live(Clap *clap, const TestAudio *in, TestAudio *out, size_t frames) {
  double due = test_now();
  for (size_t at = 0; at < frames; at += BLOCK) {
    clap_play(clap, in, out, at, at + BLOCK, BLOCK);
    const double now = test_now();
    due += (double)BLOCK / RATE;
    if (due > now)
      test_sleep(due - now);
    else
      due = now;
  }
}

/// Returns the process's exit status.
static int run_sandbox(const char *ir, atomic_uint *ready) {
  TestAudio in = test_audio_noise(2, FRAMES, RATE, (uint64_t)getpid());
  TestAudio out = test_audio_silence(2, FRAMES, RATE);
  Clap *clap = clap_new("stereo", ir, false);
  clap_activate(clap, RATE);
  do
    play_live(clap, &in, &out, BLOCK);
  while (clap_value(clap, "Status") == STATUS_LOADING);
  const bool has_gpu = clap_value(clap, "Status") != STATUS_FALLBACK;
  for (++*ready; *ready < PROCESSES;)
    play_live(clap, &in, &out, BLOCK);
  if (!has_gpu)
    return NO_GPU;
  clap->plugin->reset(clap->plugin);
  play_live(clap, &in, &out, FRAMES);
  const int status = (int)clap_value(clap, "Status");
  // None leaves the card while another still plays on it.
  for (++*ready; *ready < 2 * PROCESSES;)
    test_sleep(0.01);
  const double error = error_through(&out, &in, ir, 1, 0, FRAMES);
  (void)fprintf(stderr, "a process has an error of %.1f dB, and status %d\n", error, status);
  return error <= EXACT_DB && status == STATUS_READY ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(void) {
  enum { PATIENCE_SECONDS = 60 };
  atomic_uint *ready =
      mmap(NULL, sizeof *ready, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (ready == MAP_FAILED)
    test_die("no memory to share");
  setenv("PINFOLD_LATE", "drop", 1);
  const char *ir = write_ir("hall.wav", 4, (size_t)2 * RATE, 1);
  for (int p = 0; p < PROCESSES; p++) {
    if (fork() == 0) {
      alarm(PATIENCE_SECONDS);
      _exit(run_sandbox(ir, ready));
    }
  }
  int exact = 0, without_gpu = 0;
  for (int status = 0; wait(&status) > 0;) {
    exact += status == 0;
    without_gpu += WIFEXITED(status) && WEXITSTATUS(status) == NO_GPU;
  }
  if (without_gpu == PROCESSES)
    test_skip_program("the back end that PINFOLD_BACKEND names is not there");
  return exact == PROCESSES ? EXIT_SUCCESS : EXIT_FAILURE;
}
