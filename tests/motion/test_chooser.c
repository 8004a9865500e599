// SPDX-License-Identifier: ISC
// The choice of sets on many grids, against a search of every set and the laws of interpolation.
#include "ir/motion/chooser.h"
#include "loading.h"

static TestRandom chance = {14};

static float between(double low, double high) {
  return (float)(low + (high - low) * test_random_between(&chance, 0, 1000000) / 1e6);
}

static Bank bank_of(uint32_t sets) {
  Bank bank = {0};
  assert_int_equal(bank_allocate(&bank, "bank", sets, 1, 2, NULL), PINFOLD_OK);
  return bank;
}

/// Rows of equal elevation, from `lowest` to `highest`.
static Bank sphere_of(uint32_t columns, uint32_t rows, double lowest, double highest) {
  Bank bank = bank_of(columns * rows);
  for (uint32_t row = 0, set = 0; row < rows; row++)
    for (uint32_t column = 0; column < columns; column++)
      bank.sources[set++] = vector_towards(360.0 * column / columns,
                                           lowest + (highest - lowest) * row / MAX(rows - 1, 1));
  return bank;
}

static Bank scattered_sphere(uint32_t sets) {
  Bank bank = bank_of(sets);
  for (uint32_t set = 0; set < sets; set++)
    bank.sources[set] =
        vector_times(vector_towards(between(0, 360), asinf(between(-1, 1)) / DEGREE),
                     test_random_between(&chance, 1, 2));
  return bank;
}

static Choice pick(const Chooser *chooser, const PinfoldMotion *motion) {
  Choice choice;
  chooser_pick(chooser, motion, 0, &choice);
  double sum = 0;
  for (uint32_t i = 0; i < choice.count; i++) {
    assert_true(choice.parts[i].weight > 0 && choice.parts[i].weight <= choice.parts->weight);
    sum += choice.parts[i].weight;
  }
  assert_near(sum, 1, 1e-6);
  return choice;
}

/// On the horizon, the rule of the first release.
static uint32_t search_all(const Bank *bank, Vector direction) {
  uint32_t best = 0;
  const double tie = direction.z == 0 ? 0.1 : 1e-9;
  double best_angle = 360, best_radius = 0;
  for (uint32_t set = 0; set < bank->sets; set++) {
    const double radius = vector_length(bank->sources[set]);
    const double angle = acos(fmin(vector_dot(direction, bank->sources[set]) / radius, 1)) / DEGREE;
    if (angle < best_angle - tie || (angle < best_angle + tie && radius > best_radius * 1.01)) {
      best = set;
      best_angle = angle;
      best_radius = radius;
    }
  }
  return best;
}

static void the_nearest_is_that_of_a_full_search(void **state) {
  (void)state;
  Bank banks[] = {scattered_sphere(5000), scattered_sphere(3), sphere_of(90, 19, -90, 90),
                  sphere_of(720, 1, 0, 0), sphere_of(18, 2, -10, 10)};
  for (Bank *bank = banks; bank < banks + COUNT_OF(banks); bank++) {
    Chooser *chooser = chooser_new(bank, true);
    for (int i = 0; i < 360; i++) {
      const PinfoldDirection to = {(float)i, i % 2 ? between(-60, 60) : 0};
      const Choice choice = pick(chooser, &(PinfoldMotion){.directions = {to}});
      assert_int_equal(choice.parts->set,
                       search_all(bank, vector_towards(to.azimuth, to.elevation)));
    }
    chooser_free(chooser);
    bank_close(bank);
  }
}

/// The sum of the changes of all weights.
static double change(const Choice *a, const Choice *b) {
  double shared = 0;
  for (const Part *x = a->parts; x < a->parts + a->count; x++)
    for (const Part *y = b->parts; y < b->parts + b->count; y++)
      shared += x->set == y->set ? fminf(x->weight, y->weight) : 0;
  return 2 - 2 * shared;
}

static void a_mix_points_the_right_way_and_never_jumps(void **state) {
  (void)state;
  Bank banks[] = {sphere_of(72, 14, -40, 90), sphere_of(180, 7, -45, 45),
                  sphere_of(24, 13, -90, 90)};
  for (Bank *bank = banks; bank < banks + COUNT_OF(banks); bank++) {
    Chooser *chooser = chooser_new(bank, true);
    PinfoldMotion motion = {.interpolation = PINFOLD_INTERPOLATE_LINEAR};
    Choice before = {0};
    for (int step = 0; step < 6000; step++) {
      motion.directions[0] = (PinfoldDirection){0.02F * (float)step, 0.02F * (float)step - 60};
      const Choice choice = pick(chooser, &motion);
      assert_in_range(choice.count, 1, 3);
      assert_true(!step || change(&before, &choice) < 0.05);
      if (fabsf(motion.directions->elevation) <= 40)
        assert_near(choice.degrees_off, 0, 0.1);
      for (const Part *part = choice.parts; part < choice.parts + choice.count; part++)
        assert_true(vector_angle(bank->sources[part->set], choice.aim) < 22 + choice.degrees_off);
      before = choice;
    }
    chooser_free(chooser);
    bank_close(bank);
  }
}

static void a_measured_direction_is_not_mixed(void **state) {
  (void)state;
  Bank bank = scattered_sphere(300);
  Chooser *chooser = chooser_new(&bank, true);
  for (uint32_t set = 0; set < bank.sets; set++) {
    const Vector at = bank.sources[set];
    const Choice choice = pick(
        chooser,
        &(PinfoldMotion){.directions = {{(float)vector_azimuth(at), (float)vector_elevation(at)}},
                         .interpolation = PINFOLD_INTERPOLATE_LINEAR});
    assert_true(choice.count == 1 && choice.parts->set == set);
  }
  chooser_free(chooser);
  bank_close(&bank);
}

static void an_upright_ring_mixes_by_angle(void **state) {
  (void)state;
  Bank bank = bank_of(12);
  for (uint32_t set = 0; set < bank.sets; set++)
    bank.sources[set] = vector_towards(0, 30.0 * set);
  Chooser *chooser = chooser_new(&bank, true);
  const Choice choice =
      pick(chooser, &(PinfoldMotion){.directions = {{0, 40}},
                                     .pose.yaw = 180,
                                     .interpolation = PINFOLD_INTERPOLATE_LINEAR});
  assert_true(choice.count == 2 && choice.parts[0].set == 5 && choice.parts[1].set == 4);
  assert_near(choice.parts->weight, 2.0 / 3, 1e-6);
  chooser_free(chooser);
  bank_close(&bank);
}

/// Places 0.5 m apart, whose heights are `error` off, each with `yaws` views.
static Bank room_of(uint32_t columns, uint32_t rows, uint32_t layers, uint32_t yaws, double error) {
  Bank bank = bank_of(columns * rows * layers * yaws);
  for (uint32_t set = 0; set < bank.sets; set++) {
    const uint32_t place = set / yaws, row = place / columns % rows, layer = place / columns / rows;
    bank.listeners[set] =
        (Listener){{0.5 * (place % columns), 0.5 * row, 0.5 * layer + between(-error, error)},
                   axes_of_pose(360.0 * (set % yaws) / yaws, 0, 0)};
  }
  return bank;
}

static void places_are_mixed_on_a_line_a_floor_and_in_a_room(void **state) {
  (void)state;
  static const struct {
    uint32_t rows, layers, yaws, most;
    double error;
  } rooms[] = {{1, 1, 1, 2, 0}, {5, 1, 1, 3, 0},  {5, 1, 1, 3, 0.005},
               {5, 5, 1, 4, 0}, {1, 1, 72, 3, 0}, {5, 1, 72, 4, 0}};
  for (size_t r = 0; r < COUNT_OF(rooms); r++) {
    Bank bank = room_of(5, rooms[r].rows, rooms[r].layers, rooms[r].yaws, rooms[r].error);
    Chooser *chooser = chooser_new(&bank, false);
    for (int i = 0; i < 300; i++) {
      PinfoldMotion motion = {.pose.yaw = between(-180, 180),
                              .has_position = 1,
                              .position = {between(-1, 3), between(-1, 3), between(-1, 3)},
                              .interpolation = PINFOLD_INTERPOLATE_LINEAR};
      const Vector inside = {fmin(fmax(motion.position.x, 0), 2),
                             fmin(fmax(motion.position.y, 0), 0.5 * (rooms[r].rows - 1)),
                             fmin(fmax(motion.position.z, 0), 0.5 * (rooms[r].layers - 1))};
      Choice choice = pick(chooser, &motion);
      assert_in_range(choice.count, 1, rooms[r].most);
      Vector mean = {0};
      for (const Part *part = choice.parts; part < choice.parts + choice.count; part++) {
        mean = vector_add(mean, part->weight, bank.listeners[part->set].position);
        assert_true(vector_distance(bank.listeners[part->set].position, inside) < 0.87);
      }
      assert_near(vector_distance(mean, inside), 0, 2e-4 + 10 * rooms[r].error);
      assert_near(choice.degrees_off, 0, 0.01);
      motion.interpolation = PINFOLD_INTERPOLATE_NEAREST;
      choice = pick(chooser, &motion);
      assert_true(vector_distance(bank.listeners[choice.parts->set].position, inside) < 0.44);
      assert_near(choice.degrees_off, 0, 2.5);
    }
    chooser_free(chooser);
    bank_close(&bank);
  }
}

static void every_angle_of_the_head_counts(void **state) {
  (void)state;
  Bank bank = bank_of(12 * 3 * 3);
  PinfoldPose poses[12 * 3 * 3] = {0};
  for (uint32_t set = 0; set < bank.sets; set++) {
    const uint32_t pitch = set / 12 % 3, roll = set / 36;
    poses[set] =
        (PinfoldPose){30 * (float)(set % 12), 20 * (float)pitch - 20, 20 * (float)roll - 20};
    const Axes head = axes_of_pose(poses[set].yaw, poses[set].pitch, poses[set].roll);
    // A head turns about the neck, so its centre sways.
    bank.listeners[set] =
        (Listener){vector_add(vector_times(head.front, 0.06), 0.1, head.up), head};
  }
  Chooser *chooser = chooser_new(&bank, false);
  for (uint32_t set = 0; set < bank.sets; set++) {
    PinfoldMotion motion = {.pose = poses[set], .interpolation = PINFOLD_INTERPOLATE_LINEAR};
    const Choice choice = pick(chooser, &motion);
    assert_true(choice.count == 1 && choice.parts->set == set);
    motion =
        (PinfoldMotion){.pose = {poses[set].yaw + 12, poses[set].pitch - 5, poses[set].roll + 4}};
    assert_int_equal(pick(chooser, &motion).parts->set, set);
  }
  chooser_free(chooser);
  bank_close(&bank);
}

static void a_turntable_under_an_arc_gives_any_direction(void **state) {
  (void)state;
  Bank bank = bank_of(24 * 5);
  for (uint32_t set = 0; set < bank.sets; set++) {
    const uint32_t row = set / 24;
    bank.listeners[set].head = axes_of_pose(15.0 * (set % 24), 0, 0);
    bank.sources[set] = vector_towards(0, 30.0 * row - 30);
  }
  Chooser *chooser = chooser_new(&bank, true);
  const Choice choice = pick(chooser, &(PinfoldMotion){.directions = {{135, 30}}, .pose.yaw = 15});
  assert_near(vector_angle(bank_heard(&bank, choice.parts->set, 0), vector_towards(120, 30)), 0,
              1e-6);
  chooser_free(chooser);
  bank_close(&bank);
}

static void any_number_gives_a_set_of_the_bank(void **state) {
  (void)state;
  static const float numbers[] = {0, 90, 3e38F, -1e-40F, INFINITY, NAN};
  Bank banks[] = {room_of(3, 3, 1, 8, 0), sphere_of(8, 3, -90, 90), bank_of(1), bank_of(40)};
  for (uint32_t i = 0; i < 2 * COUNT_OF(banks); i++) {
    const Bank *bank = &banks[i / 2];
    Chooser *chooser = chooser_new(bank, i % 2);
    for (uint32_t n = 0; n < 72; n++) {
      const float a = numbers[n % 6], b = numbers[n / 6 % 6];
      const Choice choice = pick(chooser, &(PinfoldMotion){.directions = {{b, a}},
                                                           .pose = {a, b, b},
                                                           .has_position = 1,
                                                           .position = {b, a, 0},
                                                           .interpolation = n / 36});
      for (uint32_t p = 0; p < choice.count; p++)
        assert_true(choice.parts[p].set < bank->sets);
    }
    chooser_free(chooser);
  }
  for (size_t i = 0; i < COUNT_OF(banks); i++)
    bank_close(&banks[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_nearest_is_that_of_a_full_search),
      cmocka_unit_test(a_mix_points_the_right_way_and_never_jumps),
      cmocka_unit_test(a_measured_direction_is_not_mixed),
      cmocka_unit_test(an_upright_ring_mixes_by_angle),
      cmocka_unit_test(places_are_mixed_on_a_line_a_floor_and_in_a_room),
      cmocka_unit_test(every_angle_of_the_head_counts),
      cmocka_unit_test(a_turntable_under_an_arc_gives_any_direction),
      cmocka_unit_test(any_number_gives_a_set_of_the_bank),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
