#include "engine/metrics.hpp"

#include <mutex>

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace davit::engine {

struct Metrics::Families {
  template <class Type>
  using ByName = std::map<std::string_view, prometheus::Family<Type>*>;

  template <class Type, class Builder>
  prometheus::Family<Type>& find(ByName<Type>& known, const Metric& metric, Builder build) {
    const std::lock_guard lock(mutex);
    prometheus::Family<Type>*& family = known[metric.name];
    if (family == nullptr)
      family = &build().Name(std::string(metric.name)).Help(std::string(metric.help)).Register(registry);
    return *family;
  }

  std::mutex mutex;
  prometheus::Registry registry;
  ByName<prometheus::Counter> counters;
  ByName<prometheus::Gauge> gauges;
  ByName<prometheus::Histogram> histograms;
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}
Metrics::~Metrics() = default;

void Metrics::count(const Metric& counter, const Labels& labels, double amount) {
  families_->find(families_->counters, counter, prometheus::BuildCounter).Add(labels).Increment(amount);
}

void Metrics::set(const Metric& gauge, const Labels& labels, double value) {
  families_->find(families_->gauges, gauge, prometheus::BuildGauge).Add(labels).Set(value);
}

void Metrics::unset(const Metric& gauge, const Labels& labels) {
  auto& family = families_->find(families_->gauges, gauge, prometheus::BuildGauge);
  family.Remove(&family.Add(labels));
}

void Metrics::observe(const Metric& histogram, const Labels& labels, std::optional<double> seconds) {
  static const prometheus::Histogram::BucketBoundaries buckets = {0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                                                  0.5,   1,     2.5,  5,     10,   30,  60};
  prometheus::Histogram& series =
      families_->find(families_->histograms, histogram, prometheus::BuildHistogram).Add(labels, buckets);
  if (seconds) series.Observe(*seconds);
}

std::string Metrics::text() const { return prometheus::TextSerializer().Serialize(families_->registry.Collect()); }

}  // namespace davit::engine
