#include "model/language/types.h"

namespace probate {
namespace {

bool hasNil(const Type& type) {
  return type.isObject() || type.is(TypeTag::Error) || type.is(TypeTag::Uid) || type.is(TypeTag::List) ||
         type.is(TypeTag::Policy) || type.is(TypeTag::Nil);
}

}  // namespace

Type resultType(const std::vector<Type>& results) {
  if (results.empty()) return {};
  return results.size() == 1 ? results[0] : Type{.tag = TypeTag::Tuple, .elements = results};
}

std::vector<Type> resultsOf(const Type& type) {
  if (type.is(TypeTag::Void)) return {};
  return type.is(TypeTag::Tuple) ? type.elements : std::vector<Type>{type};
}

std::optional<Type> commonType(const Type& a, const Type& b) {
  if (a.is(TypeTag::Nil) && hasNil(b)) return b;
  if (b.is(TypeTag::Nil) && hasNil(a)) return a;
  if (a.tag != b.tag) return std::nullopt;
  if (!a.is(TypeTag::List)) return Type{a.tag, a.kind == b.kind ? a.kind : anyKind};
  // An empty list fits any other.
  if (a.elements[0].is(TypeTag::Void)) return b;
  if (b.elements[0].is(TypeTag::Void)) return a;
  const std::optional<Type> element = commonType(a.elements[0], b.elements[0]);
  if (!element) return std::nullopt;
  return listOf(*element);
}

}  // namespace probate
