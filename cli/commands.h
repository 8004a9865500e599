// SPDX-License-Identifier: ISC
// Each takes its own name as argv[0] and returns the exit status. [main thread]
#ifndef PINFOLD_CLI_COMMANDS_H
#define PINFOLD_CLI_COMMANDS_H

int render_main(int argc, char **argv);
int jack_main(int argc, char **argv);
int info_main(int argc, char **argv);
int export_main(int argc, char **argv);
int devices_main(int argc, char **argv);

#endif
