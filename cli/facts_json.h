// SPDX-License-Identifier: ISC
#ifndef PINFOLD_CLI_FACTS_JSON_H
#define PINFOLD_CLI_FACTS_JSON_H

#include "common/json.h"
#include "facts.h"

/// NULL if memory is short. [main thread]
json_t *facts_json(const Facts *facts);

#endif
