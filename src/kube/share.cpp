#include "kube/share.hpp"

namespace davit::kube {

bool isInShare(const Object& object, std::string_view share) {
  return share.empty() || object.label(kShareLabel) == share;
}

Json shareMarkOf(const Object& owner) { return member(at(owner.json(), "metadata.labels"), kShareLabel); }

bool maySweep(const Object& leftover, std::string_view share) {
  const std::optional<std::string> mark = leftover.annotation(kShareMark);
  return share.empty() || !mark || mark == share;
}

}  // namespace davit::kube
