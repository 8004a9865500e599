// SPDX-License-Identifier: ISC
#ifndef PINFOLD_CLI_FACTS_TEXT_H
#define PINFOLD_CLI_FACTS_TEXT_H

#include "facts.h"

/// Prints them for people, and then the loader's warnings. [main thread]
void facts_print(const Facts *facts);

#endif
