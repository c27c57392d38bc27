#pragma once

#include <nlohmann/json.hpp>

namespace psammos::drivers {

/// Bytes of names that are not UTF-8 become replacement characters.
inline std::string json_text(const nlohmann::ordered_json& json, int indent = -1) {
  return json.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace psammos::drivers
