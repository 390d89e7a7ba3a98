#include "kube/object_store.hpp"

#include <algorithm>

namespace davit::kube {

ObjectPtr ObjectStore::put(ObjectPtr object) {
  Key key = object->key();
  ObjectPtr former = erase(key);
  if (byLabel_) index(object);
  objects_.emplace(std::move(key), std::move(object));
  return former;
}

ObjectPtr ObjectStore::erase(const Key& key) {
  auto node = objects_.extract(key);
  if (!node) return nullptr;
  if (byLabel_) {
    for (const std::string& term : labelTerms(*node.mapped())) {
      const auto bearers = byLabel_->find(term);
      bearers->second.erase(node.mapped());
      if (bearers->second.empty()) byLabel_->erase(bearers);
    }
  }
  return std::move(node.mapped());
}

ObjectPtr ObjectStore::find(const Key& key) const {
  const auto found = objects_.find(key);
  return found == objects_.end() ? nullptr : found->second;
}

std::vector<ObjectPtr> ObjectStore::select(const std::string& space, const Selector& selector) const {
  std::vector<ObjectPtr> selected;
  const Strings anchors = selector.anchors();
  if (!space.empty() || anchors.empty()) {
    for (auto entry = objects_.lower_bound({space, ""});
         entry != objects_.end() && (space.empty() || entry->first.space == space); ++entry) {
      if (selector.matches(*entry->second)) selected.push_back(entry->second);
    }
    return selected;
  }
  if (!byLabel_) {
    byLabel_.emplace();
    for (const auto& [key, object] : objects_) index(object);
  }
  for (const std::string& anchor : anchors) {
    const auto bearers = byLabel_->find(anchor);
    if (bearers == byLabel_->end()) continue;
    std::ranges::copy_if(bearers->second, std::back_inserter(selected),
                         [&](const ObjectPtr& object) { return selector.matches(*object); });
  }
  std::ranges::sort(selected, {}, &Object::key);
  return selected;
}

void ObjectStore::index(const ObjectPtr& object) const {
  for (std::string& term : labelTerms(*object)) (*byLabel_)[std::move(term)].insert(object);
}

}  // namespace davit::kube
