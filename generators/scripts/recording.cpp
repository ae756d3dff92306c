#include "generators/scripts/recording.h"

namespace probate {

Object inRecordedForm(Object object) {
  std::sort(object.finalizers.begin(), object.finalizers.end());
  object.finalizers.erase(std::unique(object.finalizers.begin(), object.finalizers.end()), object.finalizers.end());
  std::sort(object.owners.begin(), object.owners.end());
  dropZeroValues(object);
  return object;
}

void dropZeroValues(Object& object) {
  std::erase_if(object.labels, [](const auto& label) { return label.second.empty(); });
  std::erase_if(object.fields, [](const auto& field) { return isZero(field.second); });
}

std::string textIn(const Object& object, const std::string& field) {
  const auto* text = object.fields.contains(field) ? std::get_if<std::string>(&object.fields.at(field)) : nullptr;
  return text == nullptr ? "" : *text;
}

std::string labelIn(const Object& object) {
  return object.labels.contains(recordedLabel) ? object.labels.at(recordedLabel) : "";
}

Edit valuesIn(const Object& object) {
  return {.data = textIn(object, dataField),
          .immutable = object.fields.contains(immutableField),
          .label = labelIn(object),
          .status = textIn(object, statusField)};
}

}  // namespace probate
