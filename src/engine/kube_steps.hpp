#pragma once

#include <optional>

#include "engine/plan.hpp"

/// Steps that write Kubernetes objects and local files. The engine performs them. `kind` must outlive the step.
namespace davit::engine {

/// Creates the object, or brings the fields that `desired` has into line by server-side apply; nothing if they agree.
///
/// Maps may have further keys, and the items of a list further fields, since servers and other controllers add them.
/// Null in `desired` demands that a field be absent, and an empty list that it be absent or empty. The maps at the
/// `exact` paths (such as `data`) may have no further keys.
///
/// The write fails as Stale if `live` is out of date, so it never lands on an object that the plan did not see.
std::optional<Step> ensureObject(const kube::Kind& kind, const kube::ObjectPtr& live, Json desired,
                                 const Strings& exact = {});

/// Creates an object that is afterwards only patched, which is less work for the server than an apply. Stale if the
/// name is taken.
Step createObject(const kube::Kind& kind, Json object);

struct PatchOptions {
  bool onlyIfUnchanged = false;  ///< Set it when the patch replaces a list, or what it sets depends on what was there.
  std::string subresource;
};

/// Sets a few fields of an object that is someone else's, by JSON merge patch; nothing if they are already so.
std::optional<Step> patchObject(const kube::Kind& kind, const kube::Object& live, const Json& patch,
                                const PatchOptions& options = {});

/// Deletes the object, unless it has changed since it was read.
Step deleteObject(const kube::Kind& kind, const kube::Object& live);

inline constexpr std::string_view kFileStep = "file";

/// Writes a file that only its owner can read. For commands: the operator refuses.
Step writePrivateFile(const std::string& path, bool exists, std::string_view content);
Step deletePrivateFile(const std::string& path);

}  // namespace davit::engine
