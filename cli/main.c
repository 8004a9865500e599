// SPDX-License-Identifier: ISC
#include "bench.h"
#include "commands.h"
#include "common/console.h"

#include <pinfold/status.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  int (*run)(int argc, char **argv);
  const char *help;
} Command;

static const Command commands[] = {
    {"render", render_main, "convolve a file"},
    {"jack", jack_main, "convolve live audio as a JACK or PipeWire client"},
    {"info", info_main, "describe a filter, and the plan that it would get"},
    {"export", export_main, "write a filter as one file, as for a pedal"},
    {"devices", devices_main, "list the GPUs, and what Pinfold would do with each"},
    {"bench", bench_main, "measure latency and load on this machine"},
    {0},
};

static void print_help(FILE *to) {
  (void)fputs("Usage: pinfold COMMAND [OPTIONS]\n"
              "Low-latency audio convolution, on the CPU or a GPU.\n\nCommands:\n",
              to);
  for (const Command *command = commands; command->name; command++)
    (void)fprintf(to, "  %-9s%s\n", command->name, command->help);
  (void)fputs("\nFor example: pinfold render --ir hall.wav dry.wav wet.wav\n"
              "'pinfold COMMAND --help' lists a command's options.\n",
              to);
}

static int run(int argc, char **argv) {
  for (const Command *command = commands; command->name; command++)
    if (strcmp(argv[0], command->name) == 0)
      return command->run(argc, argv);
  console_fail("unknown command '%s' (see 'pinfold --help')", argv[0]);
  return EXIT_USAGE;
}

static int dispatch(int argc, char **argv) {
  if (argc < 2) {
    print_help(stderr);
    return EXIT_USAGE;
  }
  const char *word = argv[1];
  if (strcmp(word, "help") == 0 && argc > 2)
    return run(2, (char *[]){argv[2], "--help", NULL});
  if (strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
    print_help(stdout);
  else if (strcmp(word, "--version") == 0)
    printf("pinfold %s\n", pinfold_version());
  else
    return run(argc - 1, argv + 1);
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  const int status = dispatch(argc, argv);
  if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
    console_fail("standard output: %s", strerror(errno));
    return EXIT_FAILURE;
  }
  return status;
}
