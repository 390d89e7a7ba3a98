#include "engine/scope.hpp"

namespace davit::engine {

bool Scope::admits(const Controller& controller, const kube::Object& object) const {
  const std::string& finalizer = controller.description().finalizer;
  if (object.isDeleting() && !finalizer.empty() && !object.hasFinalizer(finalizer)) return false;
  const bool isFilteredOut = !watchFilter.empty() && !controller.description().auxiliary &&
                             object.label("cluster.x-k8s.io/watch-filter") != watchFilter;
  return has(object.key()) && !isFilteredOut && controller.handles(object);
}

}  // namespace davit::engine
