#pragma once

#include <psammos/core/error.hpp>
#include <psammos/core/integers.hpp>

namespace psammos::planewave::detail {

/// How many units of `each` bytes fit beside `fixed` bytes, up to `wanted`. Throws if none does.
inline std::int64_t within_budget(std::size_t budget, std::size_t fixed, std::size_t each,
                                  std::int64_t wanted) {
  require(budget >= fixed + each, "options.workspace_bytes is too small: it leaves ", budget,
          " bytes for a step that needs ", fixed + each);
  return std::int64_t(
      smaller<std::size_t>(wanted, (budget - fixed) / larger<std::size_t>(each, 1)));
}

}  // namespace psammos::planewave::detail
