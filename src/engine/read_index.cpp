#include "engine/read_index.hpp"

#include "engine/plan.hpp"

namespace davit::engine {
namespace {

/// Also what the other topics there are made from. An empty `space` is all namespaces.
std::size_t topicOfNamespace(const kube::Kind& kind, std::string_view space) {
  return foldHash(foldHash(foldHash(0, kind.group), kind.plural), space);
}

std::size_t topicOfName(const kube::Kind& kind, const kube::Key& key) {
  return foldHash(topicOfNamespace(kind, key.space), key.name);
}

std::size_t topicOfTerm(std::size_t namespaceTopic, kube::Term term) { return namespaceTopic * 31 + term; }

/// Sorted and distinct.
std::vector<std::size_t> topicsTouchedBy(const kube::Change& change, const kube::Vocabulary& vocabulary) {
  const kube::Key key = (change.after ? change.after : change.before)->key();
  std::vector<std::size_t> places = {topicOfNamespace(change.kind, "")};
  if (!key.space.empty()) places.push_back(topicOfNamespace(change.kind, key.space));
  std::vector<std::size_t> topics = places;
  topics.push_back(topicOfName(change.kind, key));
  for (const kube::ObjectPtr& object : {change.before, change.after}) {
    for (const kube::Term term : object ? vocabulary.termsOf(*object) : kube::Terms()) {
      for (const std::size_t place : places) topics.push_back(topicOfTerm(place, term));
    }
  }
  std::ranges::sort(topics);
  topics.erase(std::ranges::unique(topics).begin(), topics.end());
  return topics;
}

}  // namespace

ReadIndex::Recorder::Recorder(ReadIndex& index, const kube::Objects& source, Job job)
    : index_(index), source_(source), job_(std::move(job)) {
  index_.forget(job_);
}

Result<kube::ObjectPtr> ReadIndex::Recorder::get(const kube::Kind& kind, const kube::Key& key) const {
  index_.subscribeToName(job_, kind, key);
  std::unique_lock lock(mutex_);
  if (const auto failure = failures_.find({kind, key}); failure != failures_.end()) return failure->second;
  lock.unlock();
  Result<kube::ObjectPtr> object = source_.get(kind, key);
  lock.lock();
  if (!object) failures_.emplace(std::pair(kind, key), object.error());
  return object;
}

Result<std::vector<kube::ObjectPtr>> ReadIndex::Recorder::list(const kube::Kind& kind, const std::string& space,
                                                               const kube::Selector& selector) const {
  index_.subscribeToSelection(job_, kind, space, selector, Interest::Contents);
  return source_.list(kind, space, selector);
}

Result<std::vector<kube::Key>> ReadIndex::Recorder::keys(const kube::Kind& kind, const std::string& space,
                                                         const kube::Selector& selector) const {
  index_.subscribeToSelection(job_, kind, space, selector, Interest::Presence);
  return source_.keys(kind, space, selector);
}

bool ReadIndex::Subscription::isConcerned(const kube::Change& change) const {
  const auto selects = [this](const kube::ObjectPtr& object) {
    return object && (!filter || filter->matches(*object));
  };
  return interest == Interest::Presence ? selects(change.before) != selects(change.after)
                                        : selects(change.before) || selects(change.after);
}

void ReadIndex::subscribeToName(const Job& job, const kube::Kind& kind, const kube::Key& key) {
  const std::lock_guard lock(mutex_);
  add(job, {topicOfName(kind, key)});
}

void ReadIndex::subscribeToSelection(const Job& job, const kube::Kind& kind, const std::string& space,
                                     const kube::Selector& selector, Interest interest) {
  const Topic place = topicOfNamespace(kind, space);
  const std::lock_guard lock(mutex_);
  vocabulary_.learn(selector);
  const kube::Terms anchors =
      selector.anchors([&](kube::Term term) { return crowdAt(topicOfTerm(place, term)).size(); });
  // What has the anchor of a lone requirement matches it, but may have done so before the change too.
  const std::size_t saidByTopics = !anchors.empty() && interest == Interest::Contents ? 1 : 0;
  const auto filter =
      selector.requirements.size() == saidByTopics ? nullptr : std::make_shared<const kube::Selector>(selector);
  if (anchors.empty()) add(job, {place, filter, interest});
  for (const kube::Term anchor : anchors) add(job, {topicOfTerm(place, anchor), filter, interest});
}

void ReadIndex::add(const Job& job, Subscription subscription) {
  Reader& reader = *readers_.try_emplace(job).first;
  byTopic_[subscription.topic].insert(&reader);
  reader.second.push_back(std::move(subscription));
}

const ReadIndex::Crowd& ReadIndex::crowdAt(Topic topic) const {
  static const Crowd nobody;
  const auto found = byTopic_.find(topic);
  return found == byTopic_.end() ? nobody : found->second;
}

void ReadIndex::forget(const Job& job) {
  const std::lock_guard lock(mutex_);
  const auto reader = readers_.find(job);
  if (reader == readers_.end()) return;
  for (const Subscription& subscription : reader->second) {
    Crowd& crowd = byTopic_[subscription.topic];
    crowd.erase(&*reader);
    if (crowd.empty()) byTopic_.erase(subscription.topic);
  }
  readers_.erase(reader);
}

bool ReadIndex::hasReader(const kube::Kind& kind, const kube::Key& key) const {
  const std::lock_guard lock(mutex_);
  return !crowdAt(topicOfName(kind, key)).empty();
}

std::set<Job> ReadIndex::readersOf(const kube::Change& change) const {
  std::set<Job> jobs;
  const std::lock_guard lock(mutex_);
  for (const Topic topic : topicsTouchedBy(change, vocabulary_)) {
    const auto isConcerned = [&](const Subscription& each) { return each.topic == topic && each.isConcerned(change); };
    for (const Reader* reader : crowdAt(topic)) {
      if (std::ranges::any_of(reader->second, isConcerned)) jobs.insert(reader->first);
    }
  }
  return jobs;
}

}  // namespace davit::engine
