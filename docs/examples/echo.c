// SPDX-License-Identifier: ISC
// The least that a program needs: makes a filter from taps, and runs a click through it.
//   cc echo.c $(pkg-config --cflags --libs pinfold) -o echo && ./echo
#include <pinfold/pinfold.h>

#include <stdio.h>

enum { RATE = 48000, BLOCK = 64, DELAY = 12000 };

static PinfoldStatus load_echo(PinfoldEngine *engine, PinfoldError *why) {
  static const float taps[DELAY + 1] = {[0] = 1, [DELAY] = 0.5F};
  PinfoldFilter *filter = NULL;
  PinfoldStatus status = pinfold_filter_new(1, 1, RATE, &filter, why);
  if (!status)
    status = pinfold_filter_set_path(filter, 0, 0, taps, DELAY + 1, why);
  if (!status)
    status = pinfold_load(engine, filter, &(PinfoldSettings){.block = BLOCK}, why);
  pinfold_filter_unref(filter); // The engine has a reference of its own.
  return status;
}

int main(void) {
  PinfoldError why;
  PinfoldEngine *engine = NULL;
  if (pinfold_engine_new(1, 1, RATE, &engine, &why) || load_echo(engine, &why)) {
    fprintf(stderr, "echo: %s\n", why.message);
    pinfold_engine_free(engine);
    return 1;
  }
  for (int first = 0; first < RATE; first += BLOCK) {
    float block[BLOCK] = {first == 0 ? 1 : 0};
    pinfold_process(engine, (const float *[]){block}, (float *[]){block}, BLOCK);
    for (int i = 0; i < BLOCK; i++)
      if (block[i] > 0.001F || block[i] < -0.001F)
        printf("frame %d: %.3f\n", first + i, block[i]);
  }
  pinfold_engine_free(engine);
  return 0;
}
