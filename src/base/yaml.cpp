#include "base/yaml.hpp"

#include <yaml.h>

#include "base/crypto.hpp"
#include "base/text.hpp"
#include "base/yaml_scalar.hpp"
#include "base/yaml_tree.hpp"

namespace davit {
namespace {

/// Writes to memory, in an order that is valid by construction, so libyaml has nothing to refuse.
class YamlWriter {
 public:
  explicit YamlWriter(int width) {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_output(&emitter_, append, &out_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, width);
  }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }

  std::string document(const Json& value) && {
    emit(yaml_stream_start_event_initialize, YAML_UTF8_ENCODING);
    emit(yaml_document_start_event_initialize, nullptr, nullptr, nullptr, 1);
    write(value);
    // This flushes. Ending the stream too would add "..." after text that ends in a blank line.
    emit(yaml_document_end_event_initialize, 1);
    return std::move(out_);
  }

 private:
  static int append(void* out, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(out)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  template <class Initialize, class... Args>
  bool emit(Initialize initialize, Args... args) {
    yaml_event_t event;
    return initialize(&event, args...) != 0 && yaml_emitter_emit(&emitter_, &event) != 0;
  }

  bool scalar(std::string_view text, yaml_scalar_style_t style, const char* tag = nullptr) {
    const int implicit = tag == nullptr ? 1 : 0;
    return emit(yaml_scalar_event_initialize, nullptr, reinterpret_cast<const yaml_char_t*>(tag),
                reinterpret_cast<const yaml_char_t*>(text.data()), static_cast<int>(text.size()), implicit, implicit,
                style);
  }

  void writeText(std::string_view text, bool isKey) {
    yaml_scalar_style_t style = YAML_PLAIN_SCALAR_STYLE;  // libyaml quotes what syntax demands.
    if (containsText(text, "\n")) {
      style = YAML_LITERAL_SCALAR_STYLE;
    } else if (readsAsAnotherType(text) || (isKey && text == "<<")) {
      style = YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    }
    const bool isUtf8 = scalar(text, style);
    if (!isUtf8) scalar(toBase64(text), YAML_PLAIN_SCALAR_STYLE, "tag:yaml.org,2002:binary");
  }

  void write(const Json& value) {
    if (const JsonObject* map = value.if_object()) {
      emit(yaml_mapping_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE);
      for (const auto& entry : *map) {
        writeText(entry.key(), true);
        write(entry.value());
      }
      emit(yaml_mapping_end_event_initialize);
    } else if (const JsonArray* list = value.if_array()) {
      emit(yaml_sequence_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE);
      for (const Json& item : *list) write(item);
      emit(yaml_sequence_end_event_initialize);
    } else if (value.is_string()) {
      writeText(value.get_string(), false);
    } else {
      scalar(toJson(value), YAML_PLAIN_SCALAR_STYLE);
    }
  }

  yaml_emitter_t emitter_;
  std::string out_;
};

}  // namespace

Result<std::vector<Json>> parseYaml(std::string_view bytes, std::string_view name) {
  std::vector<Json> documents;
  TRY(readYamlDocuments(bytes, name, [&](const YamlPtr& document) -> Result<> {
    documents.push_back(TRY(valueOf(*document, name)));
    return {};
  }));
  return documents;
}

std::string toYaml(const Json& value, int width) { return YamlWriter(width).document(value); }

}  // namespace davit
