#pragma once

#include <map>
#include <string>

namespace probate {

/// JUnit's test cases, and how many have each kind of child element.
class TestCases {
 public:
  /// `element` is "failure", "error", "skipped" or, for a pass, "system-out".
  void add(const std::string& path, const std::string& name, const std::string& element, const std::string& message,
           const std::string& body);
  void addCounts(const TestCases& other);

  /// `properties` and `warnings` are XML already.
  std::string suite(const std::string& name, const std::string& properties, const std::string& warnings);
  /// The whole file, of suites whose counts this has.
  std::string document(const std::string& suites);

 private:
  std::string attributes();

  std::string xml_;
  std::map<std::string, std::size_t> counts_;
};

}  // namespace probate
