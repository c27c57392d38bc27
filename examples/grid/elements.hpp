#pragma once

#include <string_view>

namespace psammos::drivers {

inline constexpr int heaviest_element = 118;

/// In any letter case; 0 if there is no such element.
int atomic_number(std::string_view symbol);
std::string_view element_symbol(int atomic_number);

}  // namespace psammos::drivers
