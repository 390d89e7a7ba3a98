#pragma once

#include <map>
#include <set>

#include "kube/selector.hpp"

namespace davit::kube {

/// The objects of one kind, found by key, namespace or selector. Not thread-safe.
class ObjectStore {
 public:
  // Both return the object that was there before.
  ObjectPtr put(ObjectPtr object);
  ObjectPtr erase(const Key& key);

  [[nodiscard]] ObjectPtr find(const Key& key) const;
  /// Sorted by key. An empty `space` means all namespaces.
  [[nodiscard]] std::vector<ObjectPtr> select(const std::string& space, const Selector& selector) const;
  [[nodiscard]] const std::map<Key, ObjectPtr>& all() const { return objects_; }

 private:
  void indexFor(const Selector& selector) const;
  void index(const ObjectPtr& object) const;

  std::map<Key, ObjectPtr> objects_;
  // Built by the first selection that can use it, so that kinds read only by name pay nothing.
  mutable std::optional<std::map<std::string, std::set<ObjectPtr>>> byTerm_;
  mutable std::set<std::string> indexedLists_;
};

}  // namespace davit::kube
