#pragma once

#include <psammos/core/text.hpp>

#include "grid/structure.hpp"

namespace psammos::drivers {

/// Reads one periodic frame of extended XYZ, which is in angstrom.
Structure read_xyz(TextReader& text);

}  // namespace psammos::drivers
