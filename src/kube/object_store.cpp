#include "kube/object_store.hpp"

#include <algorithm>

namespace davit::kube {

ObjectPtr ObjectStore::put(ObjectPtr object) {
  Key key = object->key();
  ObjectPtr former = erase(key);
  if (byTerm_) index(object);
  objects_.emplace(std::move(key), std::move(object));
  return former;
}

ObjectPtr ObjectStore::erase(const Key& key) {
  auto node = objects_.extract(key);
  if (!node) return nullptr;
  if (byTerm_) {
    for (const std::string& term : indexTerms(*node.mapped(), indexedLists_)) {
      const auto bearers = byTerm_->find(term);
      bearers->second.erase(node.mapped());
      if (bearers->second.empty()) byTerm_->erase(bearers);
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
  Strings anchors;
  if (space.empty()) {
    anchors = selector.anchors([&](const std::string& term) {
      indexFor(selector);
      const auto bearers = byTerm_->find(term);
      return bearers == byTerm_->end() ? 0 : bearers->second.size();
    });
  }
  if (anchors.empty()) {
    for (auto entry = objects_.lower_bound({space, ""});
         entry != objects_.end() && (space.empty() || entry->first.space == space); ++entry) {
      if (selector.matches(*entry->second)) selected.push_back(entry->second);
    }
    return selected;
  }
  for (const std::string& anchor : anchors) {
    const auto bearers = byTerm_->find(anchor);
    if (bearers == byTerm_->end()) continue;
    std::ranges::copy_if(bearers->second, std::back_inserter(selected),
                         [&](const ObjectPtr& object) { return selector.matches(*object); });
  }
  std::ranges::sort(selected, {}, &Object::key);
  selected.erase(std::ranges::unique(selected).begin(), selected.end());
  return selected;
}

void ObjectStore::indexFor(const Selector& selector) const {
  const std::size_t known = indexedLists_.size();
  indexedLists_.merge(selector.listPaths());
  if (byTerm_ && indexedLists_.size() == known) return;
  byTerm_.emplace();
  for (const auto& [key, object] : objects_) index(object);
}

void ObjectStore::index(const ObjectPtr& object) const {
  for (std::string& term : indexTerms(*object, indexedLists_)) (*byTerm_)[std::move(term)].insert(object);
}

}  // namespace davit::kube
