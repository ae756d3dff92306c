#pragma once

#include <compare>
#include <string>
#include <utility>
#include <vector>

namespace probate {

/// What a variable or task is about. Two with one role are the same thing for different objects, which is how
/// symmetries are guessed. Roles and objects can only be compared, and mean nothing to an engine.
struct Subject {
  std::string role;
  std::vector<int> objects;

  auto operator<=>(const Subject&) const = default;
};

/// The name of a variable or task while it is put together: its text for people, and its subject.
struct QualifiedName {
  QualifiedName(std::string word) : text(word), subject{std::move(word)} {}
  QualifiedName(const char* word) : QualifiedName(std::string(word)) {}
  QualifiedName(std::string whole, Subject about) : text(std::move(whole)), subject(std::move(about)) {}
  QualifiedName(std::string label, int object) : text(std::move(label)), subject{"{}", {object}} {}

  friend QualifiedName operator+(QualifiedName start, const QualifiedName& end) {
    start.text += end.text;
    start.subject.role += end.subject.role;
    start.subject.objects.insert(start.subject.objects.end(), end.subject.objects.begin(), end.subject.objects.end());
    return start;
  }

  std::string text;
  Subject subject;
};

}  // namespace probate
