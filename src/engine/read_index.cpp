#include "engine/read_index.hpp"

namespace davit::engine {
namespace {

enum class Asked : char { Name = 'n', Namespace = 's', Term = 't' };

/// Enough to tell a term that all read from one that few do.
constexpr std::size_t kLargeCrowd = 32;

std::size_t topicOf(const kube::Kind& kind, Asked asked, std::string_view what) {
  const std::hash<std::string_view> hash;
  return ((hash(kind.plural) * 31 + hash(kind.group)) * 31 + static_cast<std::size_t>(asked)) * 31 + hash(what);
}

/// An empty `space` is all namespaces.
std::size_t topicOfTerm(const kube::Kind& kind, std::string_view space, std::string_view term) {
  return topicOf(kind, Asked::Term, term) * 31 + std::hash<std::string_view>()(space);
}

std::vector<std::size_t> topicsTouching(const kube::Kind& kind, const kube::Object& object,
                                        const std::set<std::string>& listPaths) {
  std::vector<std::size_t> topics = {topicOf(kind, Asked::Name, object.key().text()),
                                     topicOf(kind, Asked::Namespace, "")};
  const std::string space = object.space();
  if (!space.empty()) topics.push_back(topicOf(kind, Asked::Namespace, space));
  for (const std::string& term : kube::indexTerms(object, listPaths)) {
    topics.push_back(topicOfTerm(kind, "", term));
    if (!space.empty()) topics.push_back(topicOfTerm(kind, space, term));
  }
  return topics;
}

}  // namespace

ReadIndex::Recorder::Recorder(ReadIndex& index, const kube::Objects& source, Job job)
    : index_(index), source_(source), job_(std::move(job)) {
  index_.forget(job_);
}

Result<kube::ObjectPtr> ReadIndex::Recorder::get(const kube::Kind& kind, const kube::Key& key) const {
  index_.subscribe(job_, topicOf(kind, Asked::Name, key.text()), nullptr);
  return source_.get(kind, key);
}

Result<std::vector<kube::ObjectPtr>> ReadIndex::Recorder::list(const kube::Kind& kind, const std::string& space,
                                                               const kube::Selector& selector) const {
  const Strings anchors = index_.anchor(kind, space, selector);
  // What has the anchor of a lone requirement matches it.
  const bool topicsSayAll = selector.requirements.size() == (anchors.empty() ? 0U : 1U);
  const Filter filter = topicsSayAll ? nullptr : std::make_shared<const kube::Selector>(selector);
  if (anchors.empty()) index_.subscribe(job_, topicOf(kind, Asked::Namespace, space), filter);
  for (const std::string& anchor : anchors) index_.subscribe(job_, topicOfTerm(kind, space, anchor), filter);
  return source_.list(kind, space, selector);
}

Strings ReadIndex::anchor(const kube::Kind& kind, const std::string& space, const kube::Selector& selector) {
  const std::lock_guard lock(mutex_);
  listPaths_.merge(selector.listPaths());
  return selector.anchors([&](const std::string& term) {
    const Topic topic = topicOfTerm(kind, space, term);
    auto entry = byTopic_.lower_bound({topic, nullptr});
    std::size_t crowd = 0;
    for (; crowd < kLargeCrowd && entry != byTopic_.end() && entry->first == topic; ++entry) ++crowd;
    return crowd;
  });
}

void ReadIndex::subscribe(const Job& job, Topic topic, Filter filter) {
  const std::lock_guard lock(mutex_);
  Reader& reader = *readers_.try_emplace(job).first;
  byTopic_.emplace(topic, &reader);
  reader.second.push_back({topic, std::move(filter)});
}

void ReadIndex::forget(const Job& job) {
  const std::lock_guard lock(mutex_);
  const auto reader = readers_.find(job);
  if (reader == readers_.end()) return;
  for (const Subscription& subscription : reader->second) byTopic_.erase({subscription.topic, &*reader});
  readers_.erase(reader);
}

bool ReadIndex::hasReader(const kube::Kind& kind, const kube::Key& key) const {
  const Topic topic = topicOf(kind, Asked::Name, key.text());
  const std::lock_guard lock(mutex_);
  const auto entry = byTopic_.lower_bound({topic, nullptr});
  return entry != byTopic_.end() && entry->first == topic;
}

std::set<Job> ReadIndex::readersOf(const kube::Change& change) const {
  std::set<Job> jobs;
  for (const kube::ObjectPtr& object : {change.before, change.after}) {
    if (!object) continue;
    const std::lock_guard lock(mutex_);
    for (const Topic topic : topicsTouching(change.kind, *object, listPaths_)) {
      const auto concerns = [&](const Subscription& subscription) {
        return subscription.topic == topic && (!subscription.filter || subscription.filter->matches(*object));
      };
      for (auto entry = byTopic_.lower_bound({topic, nullptr}); entry != byTopic_.end() && entry->first == topic;
           ++entry) {
        if (std::ranges::any_of(entry->second->second, concerns)) jobs.insert(entry->second->first);
      }
    }
  }
  return jobs;
}

}  // namespace davit::engine
