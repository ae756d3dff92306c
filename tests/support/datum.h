#pragma once

// The evaluator's values. `Datum{}` is the zero value of every type.

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "tests/support/plain_cluster.h"

namespace probate::test {

struct Datum : PlainScalar {
  std::shared_ptr<PlainObject> copy;
  /// Of a list or a tuple.
  std::vector<Datum> items;
};

inline Datum numberDatum(int number) { return {{number}}; }
inline Datum errorDatum(ErrorCode code) { return numberDatum(codeOf(code)); }
inline Datum copyDatum(PlainObject object) { return {{}, std::make_shared<PlainObject>(std::move(object))}; }
inline Datum listDatum(std::vector<Datum> items) { return {{}, nullptr, std::move(items)}; }
inline Datum packed(std::vector<Datum> results) {
  return results.size() == 1 ? results[0] : listDatum(std::move(results));
}

inline Datum deepCopyOf(Datum datum) {
  if (datum.copy) return copyDatum(*datum.copy);
  for (Datum& item : datum.items) item = deepCopyOf(item);
  return datum;
}

template <typename Key>
Datum entryOf(const std::map<Key, PlainScalar>& map, const Key& key) {
  return {map.contains(key) ? map.at(key) : PlainScalar{}};
}

template <typename Key>
void setEntry(std::map<Key, PlainScalar>& map, const Key& key, const PlainScalar& value) {
  map[key] = value;
  if (value == PlainScalar{}) map.erase(key);
}

inline Datum fieldOf(const PlainContents& contents, int field) {
  Datum datum = entryOf(contents.fields, field);
  if (!contents.listFields.contains(field)) return datum;
  for (const PlainScalar& item : contents.listFields.at(field)) datum.items.push_back({item});
  return datum;
}

inline void setField(PlainContents& contents, int field, const Datum& value) {
  setEntry(contents.fields, field, value);
  contents.listFields.erase(field);
  if (!value.items.empty()) contents.listFields[field].assign(value.items.begin(), value.items.end());
}

}  // namespace probate::test
