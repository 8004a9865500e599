// SPDX-License-Identifier: ISC
// pinfold devices. A machine with no GPU is no failure.
#include "commands.h"
#include "common/command_line.h"
#include "common/console.h"
#include "common/json.h"

#include <pinfold/devices.h>

#include <stdlib.h>

typedef struct {
  PinfoldDevice devices[PINFOLD_MAX_DEVICES];
  uint32_t count;
  PinfoldError why; ///< There are none.
} Machine;

static const char *yes_or_no(bool value) {
  return value ? "yes" : "no";
}

static void print_device(uint32_t index, const PinfoldDevice *device) {
  printf("\nGPU %u: %s\n", index, device->name);
  printf("  compute capability  %u.%u, %u multiprocessors\n", device->capability / 10,
         device->capability % 10, device->multiprocessors);
  printf("  memory              %.1f GiB\n", (double)device->memory_bytes / (1 << 30));
  if (device->pcie_generation && device->pcie_lanes)
    printf("  link                PCIe %u x%u\n", device->pcie_generation, device->pcie_lanes);
  else
    printf("  link                %s\n", device->integrated ? "none" : "unknown");
  printf("  maps host memory    %s\n", yes_or_no(device->maps_host_memory));
  printf("  integrated          %s\n", yes_or_no(device->integrated));
  printf("  unified addressing  %s\n", yes_or_no(device->unified_addressing));
  printf("  display watchdog    %s\n", yes_or_no(device->watchdog));
  printf("  drives a display    %s\n", yes_or_no(device->display));
  printf("  cuFFT               %s\n", device->has_cufft ? "found" : "not found");
  printf("  auto picks          %s: %s\n", pinfold_backend_name(device->choice), device->reason);
}

static void print_text(const Machine *machine) {
  printf("CPU: %s\n", pinfold_cpu_instructions());
  for (uint32_t i = 0; i < machine->count; i++)
    print_device(i, &machine->devices[i]);
  if (machine->count)
    printf("\nA small load gets the CPU all the same: 'pinfold info' shows the choice for a "
           "filter.\n");
  else
    printf("GPU: none\nauto picks cpu: %s\n", machine->why.message);
}

static json_t *count_or_null(uint32_t count) {
  return count ? json_integer(count) : json_null();
}

static json_t *device_json(uint32_t index, const PinfoldDevice *device) {
  return json_pack(
      "{si so si si sI sb sb sb sb sb sb so so s{ss so}}", "index", (int)index, "name",
      text_json(device->name), "capability", (int)device->capability, "multiprocessors",
      (int)device->multiprocessors, "memory_bytes", (json_int_t)device->memory_bytes,
      "maps_host_memory", device->maps_host_memory, "integrated", device->integrated,
      "unified_addressing", device->unified_addressing, "watchdog", device->watchdog, "display",
      device->display, "cufft", device->has_cufft, "pcie_generation",
      count_or_null(device->pcie_generation), "pcie_lanes", count_or_null(device->pcie_lanes),
      "auto", "backend", pinfold_backend_name(device->choice), "reason", text_json(device->reason));
}

static json_t *machine_json(const Machine *machine) {
  json_t *devices = json_array();
  for (uint32_t i = 0; i < machine->count; i++)
    devices = json_grow(devices, device_json(i, &machine->devices[i]));
  const PinfoldDevice *first = machine->count ? machine->devices : NULL;
  return json_pack("{ss s{ss} so s{ss so}}", "version", pinfold_version(), "cpu", "instructions",
                   pinfold_cpu_instructions(), "devices", devices, "auto", "backend",
                   pinfold_backend_name(first ? first->choice : PINFOLD_BACKEND_CPU), "reason",
                   text_json(first ? first->reason : machine->why.message));
}

int devices_main(int argc, char **argv) {
  bool json = false;
  CommandLine line = {.name = "devices",
                      .synopsis = "[--json]",
                      .summary = "Lists the GPUs, and the back end that auto would pick on each."};
  const Flag flags[] = {{"json", NULL, "print JSON", flag_switch, .target = &json}, {0}};
  flags_add(&line, "Output", flags);
  flags_parse(&line, argc, argv);
  Machine machine = {0};
  if (pinfold_devices(machine.devices, &machine.count, &machine.why))
    machine.count = 0;
  if (json)
    return json_print(machine_json(&machine)) ? EXIT_SUCCESS : EXIT_FAILURE;
  print_text(&machine);
  return EXIT_SUCCESS;
}
