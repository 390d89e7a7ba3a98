#pragma once

#include <mutex>
#include <set>

#include <boost/container/flat_set.hpp>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "kube/informer.hpp"
#include "kube/objects.hpp"

namespace davit::engine {

/// One key of one controller.
struct Job {
  std::size_t controller = 0;
  kube::Key key;

  auto operator<=>(const Job&) const = default;
};

/// Which jobs read what, so that a change finds its readers without looking at the rest. Any thread may call.
class ReadIndex {
 public:
  /// A view of `source` that files each read under the job. It does so before reading, so no change slips between.
  /// It serves one pass. An object that it failed to get is not asked for again, as reporting would do.
  class Recorder final : public kube::Objects {
   public:
    /// Forgets what the job read before.
    Recorder(ReadIndex& index, const kube::Objects& source, Job job);

    [[nodiscard]] Result<kube::ObjectPtr> get(const kube::Kind& kind, const kube::Key& key) const override;
    [[nodiscard]] Result<kube::ObjectPtr> confirm(const kube::Kind& kind, const kube::Key& key) const override {
      return source_.confirm(kind, key);
    }
    [[nodiscard]] Result<std::vector<kube::ObjectPtr>> list(const kube::Kind& kind, const std::string& space,
                                                            const kube::Selector& selector) const override;
    [[nodiscard]] Result<std::vector<kube::ObjectPtr>> confirmList(const kube::Kind& kind, const std::string& space,
                                                                   const kube::Selector& selector) const override {
      return source_.confirmList(kind, space, selector);
    }
    [[nodiscard]] Result<std::vector<kube::Key>> keys(const kube::Kind& kind, const std::string& space,
                                                      const kube::Selector& selector) const override;
    [[nodiscard]] Result<bool> serves(const kube::Kind& kind) const override { return source_.serves(kind); }

   private:
    ReadIndex& index_;
    const kube::Objects& source_;
    Job job_;
    mutable std::mutex mutex_;
    mutable std::map<std::pair<kube::Kind, kube::Key>, Error> failures_;
  };

  void forget(const Job& job);
  [[nodiscard]] bool hasReader(const kube::Kind& kind, const kube::Key& key) const;
  [[nodiscard]] std::set<Job> readersOf(const kube::Change& change) const;

 private:
  /// A hash of what was asked. A collision costs one needless pass.
  using Topic = std::size_t;
  enum class Interest { Contents, Presence };
  struct Subscription {
    Topic topic;
    std::shared_ptr<const kube::Selector> filter;  ///< Null if the topic says it all.
    Interest interest = Interest::Contents;

    [[nodiscard]] bool isConcerned(const kube::Change& change) const;
  };
  using Readers = std::map<Job, std::vector<Subscription>>;
  using Reader = Readers::value_type;
  /// Most topics have one reader.
  using Crowd = boost::container::small_flat_set<const Reader*, 1>;

  void subscribeToName(const Job& job, const kube::Kind& kind, const kube::Key& key);
  /// Files it under its least crowded terms, so that a change is checked against few selectors.
  void subscribeToSelection(const Job& job, const kube::Kind& kind, const std::string& space,
                            const kube::Selector& selector, Interest interest);
  void add(const Job& job, Subscription subscription);
  [[nodiscard]] const Crowd& crowdAt(Topic topic) const;

  mutable std::mutex mutex_;
  Readers readers_;
  boost::unordered_flat_map<Topic, Crowd> byTopic_;
  kube::Vocabulary vocabulary_;
};

}  // namespace davit::engine
