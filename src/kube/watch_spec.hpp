#pragma once

#include "kube/object.hpp"

namespace davit::kube {

/// How the operator keeps a kind in memory.
struct WatchSpec {
  enum class Keep {
    All,   ///< Every object. Needed to list.
    Read,  ///< Only those that were asked for by name, so that a cluster's other Secrets cost nothing.
  };

  Kind kind;
  Keep keep = Keep::All;
  /// The paths to keep besides `metadata`; see `project`. Empty keeps the whole object.
  Strings fields;
  /// Watch only the namespaces that are read, while they are few, for a kind that is busy elsewhere.
  bool perNamespace = false;
  /// Lets the server leave out objects that the reader would ignore. Other sources still give them.
  std::string labelSelector;
  /// If set, an object of another share is kept only in outline: enough to know that it exists and when it changes.
  /// Whoever reads it is given the server's copy.
  std::string share;
  /// Paths that an outline keeps besides name and labels, if they are all that lists need. Lists then give outlines.
  Strings outline;
  /// For the few objects that every pass reads. Others are kept as text, which takes a quarter of the memory.
  bool staysParsed = false;

  /// Widens this to serve another reader of the kind too.
  void include(const WatchSpec& other);
};

}  // namespace davit::kube
