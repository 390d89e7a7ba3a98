#pragma once

#include <optional>
#include <string_view>

namespace davit {

enum class IpFamily { V4, V6 };

// Both give nothing for text that is malformed.
std::optional<IpFamily> familyOfAddress(std::string_view address);
std::optional<IpFamily> familyOfCidr(std::string_view cidr);

}  // namespace davit
