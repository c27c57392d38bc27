/* The centre of mass of a molecule, from C. */
#include <psammos/psammos.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
  if (status == PSAMMOS_SUCCESS) return;
  fprintf(stderr, "%s\n", psammos_last_error());
  exit(EXIT_FAILURE);
}

int main() {
  const double x[2][3] = {{0, 0, 0}, {4, 0, 0}};
  const float masses[2] = {1, 3};
  const psammos_atoms atoms = {.count = 2,
                               .positions = {&x[0][0], &x[0][1], &x[0][2]},
                               .position_stride = 3,
                               .masses = masses,
                               .mass_bytes = sizeof masses[0],
                               .image_kind = PSAMMOS_IMAGES_NONE};
  constexpr int size = 2;
  psammos_context context;
  psammos_groups groups;
  double centre[4];

  check(psammos_initialize(-1));
  check(psammos_context_create(nullptr, 0, &context));
  check(psammos_groups_create(context, 1, &size, nullptr, &groups));
  check(psammos_groups_compute(groups, &atoms, centre, nullptr));
  check(psammos_finalize());

  printf("x = %g, mass = %g\n", centre[0], centre[3]);
  return centre[0] == 3 && centre[3] == 4 ? EXIT_SUCCESS : EXIT_FAILURE;
}
