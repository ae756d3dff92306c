#include "cluster/harness/model/content.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/base64.h"
#include "base/json_access.h"
#include "base/text.h"
#include "cluster/audit/data/well_known.h"
#include "cluster/harness/run/history.h"

namespace probate::harness {
namespace {

using Sort = PartValue::Sort;

constexpr const char* objectPart = "the object";

Stored storedAs(const Binding& binding, Name name, const RealObjects& real) {
  const auto found = binding.objects().contains(name) ? real.find(binding[name].key) : real.end();
  return found == real.end() ? nullptr : found->second;
}

const char* mapOf(Part part) { return part == Part::Label ? "labels" : "annotations"; }

std::string entryPart(const Catalog& catalog, Slot slot) {
  return fmt::format("{}[{}]", mapOf(slot.part), quote(catalog.strings[slot.key]));
}

/// An object can have several references to one name.
void addOwner(Content& content, const std::string& owner, bool isController, bool blocks, bool dangles) {
  std::string& text = content["the owner reference to " + owner].text;
  std::vector<std::string> all = text.empty() ? std::vector<std::string>() : split(text, '&');
  all.push_back(fmt::format("set (controller {}, blockOwnerDeletion {}{})", isController, blocks,
                            dangles ? ", to a UID that is gone" : ""));
  std::sort(all.begin(), all.end());
  text = join(all, "&");
}

PartValue uidValue(const Binding& binding, const std::function<bool(Name)>& isUidOf, const std::string& uid) {
  for (const auto& entry : binding.objects()) {
    if (isUidOf(entry.first)) return {"the UID of " + binding.model().catalog().object(entry.first).label};
  }
  return {uid, Sort::Token};
}

PartValue modelValue(const Binding& binding, TypeTag type, int value, const Records& records) {
  const Catalog& catalog = binding.model().catalog();
  if (type == TypeTag::String && catalog.uidSpelledBy(value) != 0)
    return modelValue(binding, TypeTag::Uid, catalog.uidSpelledBy(value), records);
  if (type == TypeTag::Uid)
    return uidValue(
        binding, [&](Name name) { return records(name).uid() == value; }, std::to_string(value));
  if (type == TypeTag::String) return {quote(catalog.strings[value])};
  if (type == TypeTag::Ref) return {catalog.object(value).label};
  return {type == TypeTag::Bool ? "true" : std::to_string(value)};
}

PartValue realUidValue(const Binding& binding, const std::string& text, const RealObjects& real) {
  return uidValue(
      binding, [&](Name each) { return uidOf(storedAs(binding, each, real)) == text; }, text);
}

PartValue textValue(const Binding& binding, const std::string& text, const RealObjects& real) {
  if (binding.mentions(text)) return {quote(text)};
  return binding.model().catalog().uidTextOffset > 0 ? realUidValue(binding, text, real)
                                                     : PartValue{text, Sort::Unknown};
}

const Json& memberAtPath(const Json& object, const std::string& path) {
  const Json* at = &object;
  for (const std::string& member : split(path, '.')) at = &memberAt(*at, {member});
  return *at;
}

std::string dataText(const ObjectKey& key, const Json& value) {
  return key.kind.isCore("Secret") ? fromBase64(textAt(value, {})).value_or("") : textAt(value, {});
}

/// The real counterpart of a field other than `data`.
Json realField(const ObjectKey& key, const FieldInfo& field, const Json& object) {
  if (key.kind.isCore("Pod") && field.path == "spec.scheduled") return !textAt(object, {"spec", "nodeName"}).empty();
  if (key.kind.isCore("Pod") && field.path == "spec.noGracePeriod")
    return textAt(object, {"spec", "terminationGracePeriodSeconds"}) == "0";
  if (key.kind.isCore("Pod") && field.path == "spec.claim") {
    for (const Json& volume : memberAt(object, {"spec", "volumes"})) {
      if (volume.contains("persistentVolumeClaim")) return textAt(volume, {"persistentVolumeClaim", "claimName"});
    }
  }
  if (field.path.starts_with("data.")) return dataText(key, memberAtPath(object, field.path));
  for (const std::string& path : {field.path, "spec." + field.path}) {
    if (const Json& value = memberAtPath(object, path); !value.is_null()) return value;
  }
  for (const Json& condition : memberAt(object, {"status", "conditions"})) {
    if (field.type == TypeTag::Bool &&
        "status." + audit::lowerCase(textAt(condition, {"type"})) == audit::lowerCase(field.path))
      return textAt(condition, {"status"}) == "True";
  }
  return {};
}

/// The first value of the map that the model's field can have, or else the map as a whole.
PartValue dataValue(const Binding& binding, Name name, int field, const Json& data) {
  const ValueSet possible = binding.model().stored(name)[{Part::Field, field}].values();
  for (const Json& each : data) {
    const std::string text = dataText(binding[name].key, each);
    if (!text.empty() && binding.mentions(text) && possible.contains(binding.model().catalog().strings.numberOf(text)))
      return {quote(text)};
  }
  return data.empty() ? PartValue() : PartValue{data.dump(), Sort::Data};
}

/// The declared object that a reference by name means, in the referrer's namespace if there are several.
Name referentOf(const Binding& binding, const ObjectKey& from, const std::string& name,
                const std::function<bool(Name)>& isOfKind) {
  Name found = 0;
  for (const auto& [each, bound] : binding.objects()) {
    if (bound.key.name == name && isOfKind(each) && (found == 0 || bound.key.space == from.space)) found = each;
  }
  return found;
}

PartValue realValue(const Binding& binding, Name name, int index, const Json& object, const RealObjects& real) {
  const Catalog& catalog = binding.model().catalog();
  const FieldInfo& field = catalog.fields[index];
  const ObjectKey& key = binding[name].key;
  if (field.path == "data" && key.kind.group.empty())
    return dataValue(binding, name, index, memberAt(object, {"data"}));
  const Json value = realField(key, field, object);
  if (value.empty() || value == false || value == 0 || value == Json("")) return {};
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (field.type == TypeTag::Bool) return audit::lowerCase(text) == "false" ? PartValue() : PartValue{"true"};
  if (field.type == TypeTag::Int)
    return {text, value.is_number_integer() && field.domain.contains(value) ? Sort::Known : Sort::Unknown};
  if (field.type == TypeTag::Uid) return realUidValue(binding, text, real);
  if (field.type != TypeTag::Ref) return textValue(binding, text, real);
  const Name referent = referentOf(binding, key, value.is_object() ? textAt(value, {"name"}) : text,
                                   [&](Name each) { return field.domain.contains(each); });
  return referent == 0 ? PartValue() : PartValue{catalog.object(referent).label};
}

PartValue partOf(const Content& content, const std::string& part) {
  return content.contains(part) ? content.at(part) : PartValue();
}

std::set<std::string> partsOf(const Content& a, const Content& b) {
  std::set<std::string> parts;
  for (const Content* content : {&a, &b}) {
    for (const auto& entry : *content) parts.insert(entry.first);
  }
  return parts;
}

std::string valueText(const std::string& part, const PartValue& value) {
  if (value.text.empty()) return part == objectPart ? "gone" : "not set";
  if (value.sort == Sort::Token) return "a value that is no object's UID";
  return value.sort == Sort::Known ? replaceAll(value.text, "&", " and ") : "something else";
}

void setOwners(Json& object, const Binding& binding, Name owner, const Record& record, const Records& records,
               const RealObjects& real) {
  if (!binding.objects().contains(owner)) return;
  const ObjectKey& key = binding[owner].key;
  Json references = Json::array();
  for (const Json& each : memberAt(object, {"metadata", "ownerReferences"})) {
    if (kindIn(each) != key.kind || textAt(each, {"name"}) != key.name) references.push_back(each);
  }
  for (const Slot slot : record.slots(Part::Owner)) {
    if (slot.key != owner || record[slot].isFalse()) continue;
    const bool dangles = record[slot] != records(owner).uid();
    references.push_back(
        {{"apiVersion", binding[owner].resource.apiVersion},
         {"kind", key.kind.name},
         {"name", key.name},
         {"uid", dangles ? fmt::format("gone-{}", record[slot].constant()) : uidOf(storedAs(binding, owner, real))},
         {"controller", record[slot.as(Part::OwnerIsController)].isTrue()},
         {"blockOwnerDeletion", record[slot.as(Part::OwnerBlocks)].isTrue()}});
  }
  object["metadata"]["ownerReferences"] = references;
}

Json jsonOf(const Binding& binding, TypeTag type, int value, const Records& records, const RealObjects& real) {
  const Catalog& catalog = binding.model().catalog();
  if (type == TypeTag::Bool) return value != 0;
  if (type == TypeTag::Int) return value;
  if (value == 0) return {};
  if (type == TypeTag::String && catalog.uidSpelledBy(value) != 0)
    return jsonOf(binding, TypeTag::Uid, catalog.uidSpelledBy(value), records, real);
  if (type == TypeTag::String) return catalog.strings[value];
  if (type == TypeTag::Ref)
    return binding.objects().contains(value) ? binding[value].key.name : catalog.object(value).name;
  for (const auto& entry : binding.objects()) {
    if (records(entry.first).uid() == value) return uidOf(storedAs(binding, entry.first, real));
  }
  return fmt::format("fresh-{}", value);
}

void setField(Json& object, const ObjectKey& key, const std::string& path, Json value) {
  const bool isData = key.kind.group.empty() && (path == "data" || path.starts_with("data."));
  if (isData && key.kind.isCore("Secret") && value.is_string()) value = toBase64(value);
  std::string pointer = "/" + replaceAll(path, ".", "/");
  if (path == "data" && isData)
    pointer += "/" + (memberAt(object, {"data"}).empty() ? "value" : object["data"].begin().key());
  if (!key.kind.group.empty() && !path.starts_with("spec.") && !path.starts_with("status.") &&
      memberAtPath(object, path).is_null())
    pointer = "/spec" + pointer;
  const Json::json_pointer place(pointer);
  if (object.contains(place) && object[place].is_object() && value.is_string()) value = {{"name", value}};
  Json patch;
  patch[place] = value;
  if (object.contains(place) || !(value.is_null() || value == false || value == 0)) object.merge_patch(patch);
}

}  // namespace

Content contentOf(const Binding& binding, Name name, const Records& records) {
  const Catalog& catalog = binding.model().catalog();
  const Record record = records(name);
  if (record.exists().isFalse()) return {};
  Content content = {{objectPart, {record.terminating().isTrue() ? "Terminating" : "there"}}};
  const std::vector<int>& fields = binding[name].fields;
  for (const auto& [slot, value] : record) {
    if (slot.manager != 0 || value.isFalse()) continue;
    if (slot.part == Part::Finalizer) content["the finalizer " + catalog.strings[slot.key]] = {"set"};
    if (slot.part == Part::Label || slot.part == Part::Annotation)
      content[entryPart(catalog, slot)] = modelValue(binding, TypeTag::String, value.constant(), records);
    if (slot.part == Part::Owner) {
      addOwner(content, catalog.object(slot.key).label, record[slot.as(Part::OwnerIsController)].isTrue(),
               record[slot.as(Part::OwnerBlocks)].isTrue(), value != records(slot.key).uid());
    }
    if (slot.part == Part::Field && std::count(fields.begin(), fields.end(), slot.key) > 0)
      content[catalog.fields[slot.key].path] =
          modelValue(binding, catalog.fields[slot.key].type, value.constant(), records);
  }
  return content;
}

Content contentOf(const Binding& binding, Name name, const Stored& object, const RealObjects& real) {
  if (!object) return {};
  const Catalog& catalog = binding.model().catalog();
  Content content = {{objectPart, {isBeingDeleted(object) ? "Terminating" : "there"}}};
  for (const std::string& finalizer : finalizersOf(object)) {
    if (binding.mentions(finalizer)) content["the finalizer " + finalizer] = {"set"};
  }
  for (const Owner& reference : referencesOf(object)) {
    const Name owner = referentOf(binding, binding[name].key, reference.key.name,
                                  [&](Name each) { return binding[each].key.kind == reference.key.kind; });
    if (owner != 0)
      addOwner(content, catalog.object(owner).label, reference.isController, reference.blocks,
               reference.uid != uidOf(storedAs(binding, owner, real)));
  }
  for (const Part part : {Part::Label, Part::Annotation}) {
    for (const Slot slot : binding.model().stored(name).slots(part))
      content[entryPart(catalog, slot)] =
          textValue(binding, textAt(*object, {"metadata", mapOf(part), catalog.strings[slot.key]}), real);
  }
  for (const int field : binding[name].fields)
    content[catalog.fields[field].path] = realValue(binding, name, field, *object, real);
  std::erase_if(content,
                [](const auto& entry) { return entry.second.text.empty() || entry.second == PartValue{quote("")}; });
  return content;
}

std::vector<std::string> differences(const ContentChange& model, const ContentChange& real) {
  std::vector<std::string> clauses;
  for (const std::string& part : partsOf(model.after, real.after)) {
    if (part != objectPart && model.after.empty() != real.after.empty()) continue;
    const PartValue own = partOf(model.after, part);
    const PartValue theirs = partOf(real.after, part);
    const bool changes = own != partOf(model.before, part);
    if (theirs.sort != Sort::Data && !(theirs.sort == Sort::Token && own.sort == Sort::Token)) {
      if (own != theirs)
        clauses.push_back(fmt::format("{} is {} in the model, and {} on the server", part, valueText(part, own),
                                      valueText(part, theirs)));
    } else if (!real.before.empty() && changes != (theirs != partOf(real.before, part))) {
      clauses.push_back(fmt::format("{} changes only {}", part, changes ? "in the model" : "on the server"));
    }
  }
  return clauses;
}

std::string changeText(const ContentChange& change) {
  if (change.after.empty()) return "gone";
  std::vector<std::string> clauses;
  for (const std::string& part : partsOf(change.before, change.after)) {
    const PartValue value = partOf(change.after, part);
    if (value != partOf(change.before, part) && value.text != "there")
      clauses.push_back(fmt::format("{} is {}", part, valueText(part, value)));
  }
  return join(clauses, ", ");
}

std::string effectText(const Binding& binding, Name name, const ContentChange& change) {
  std::string text = binding.model().catalog().object(name).label + (change.after.empty() ? " goes" : "");
  for (const std::string& part :
       change.before.empty() ? std::set<std::string>() : partsOf(change.before, change.after)) {
    if (partOf(change.before, part) != partOf(change.after, part)) text += ", " + part;
  }
  return text;
}

Json withChanges(Json object, const Binding& binding, Name name, const Records& before, const Records& after,
                 const RealObjects& real) {
  const Catalog& catalog = binding.model().catalog();
  const std::vector<int>& fields = binding[name].fields;
  const Record old = before(name);
  const Record record = after(name);
  for (const auto& [slot, value] : record) {
    // A manifest may have what a new object lacks in the model.
    if (!slot.isContent() || (old.exists().isTrue() && value == old[slot])) continue;
    if (slot.isOwnerPart()) setOwners(object, binding, slot.key, record, after, real);
    if (slot.part == Part::Finalizer) {
      std::vector<std::string> finalizers = finalizersOf(std::make_shared<const Json>(object));
      std::erase(finalizers, catalog.strings[slot.key]);
      if (value.isTrue()) finalizers.push_back(catalog.strings[slot.key]);
      object["metadata"]["finalizers"] = finalizers;
    }
    if (slot.part == Part::Label || slot.part == Part::Annotation) {
      Json patch;
      patch["metadata"][mapOf(slot.part)][catalog.strings[slot.key]] =
          jsonOf(binding, TypeTag::String, value.constant(), after, real);
      object.merge_patch(patch);
    }
    if (slot.part == Part::Field && std::count(fields.begin(), fields.end(), slot.key) > 0) {
      const FieldInfo& field = catalog.fields[slot.key];
      setField(object, binding[name].key, field.path, jsonOf(binding, field.type, value.constant(), after, real));
    }
  }
  return object;
}

}  // namespace probate::harness
