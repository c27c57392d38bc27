#include "grid/elements.hpp"

#include <psammos/core/text.hpp>

namespace psammos::drivers {

std::string_view element_symbol(int atomic_number) {
  static const auto symbols = split(
      "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se "
      "Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb "
      "Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm "
      "Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og");
  return symbols.at(atomic_number - 1);
}

int atomic_number(std::string_view symbol) {
  for (int number = 1; number <= heaviest_element; ++number) {
    if (equal_ignoring_case(symbol, element_symbol(number))) return number;
  }
  return 0;
}

}  // namespace psammos::drivers
