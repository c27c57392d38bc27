#pragma once

#include <nlohmann/json.hpp>

// Clang 15 crashes on HIP code if it first has to work this out inside the library.
static_assert(!std::is_copy_assignable_v<std::pair<const std::string, nlohmann::json>> &&
              !std::is_copy_assignable_v<std::pair<const std::string, nlohmann::ordered_json>>);
