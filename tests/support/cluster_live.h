#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "cluster/client/api_client.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {

inline std::string fromEnvironment(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

/// Its tests need the control plane that `scripts/test --live` starts, and are skipped without it.
class ClusterLive : public testing::Test {
 protected:
  void SetUp() override {
    if (plane.empty()) GTEST_SKIP() << "run scripts/test --live";
  }

  static std::string sandboxOf(const Finished& run) {
    const std::string text = run.out + run.err;
    std::smatch match;
    EXPECT_TRUE(std::regex_search(text, match, std::regex(" as (p[0-9a-f]+)\\."))) << text;
    return match[1];
  }

  static std::size_t partsLeft(const std::string& config, const std::string& sandbox) {
    ApiClient client(loadKubeconfig(config));
    std::size_t parts = 0;
    for (const char* path : {"/api/v1/namespaces", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
                             "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"})
      parts += client.list(path, "probate.test/scene=" + sandbox).size();
    return parts;
  }

  /// Nothing is left, and the server's audit log shows that no write by the tests' user was outside a sandbox.
  void expectTidy(const Finished& run) const {
    EXPECT_EQ(partsLeft(kubeconfig, sandboxOf(run)), 0);
    EXPECT_THAT(run.out + run.err, testing::Not(testing::HasSubstr(loadKubeconfig(kubeconfig).credentials.token)));
    std::istringstream log(readText(plane + "/audit.log"));
    std::size_t writes = 0;
    for (std::string line; std::getline(log, line);) {
      if (line.find(R"("userAgent":"probate")") == std::string::npos ||
          line.find(R"("username":"guest")") != std::string::npos || !line.ends_with('}'))
        continue;
      ++writes;
      const std::size_t target = line.find("\"objectRef\"");
      const std::string object = line.substr(target, line.find('}', target) - target);
      ASSERT_TRUE(object.find(":\"probate-p") != std::string::npos ||
                  object.find(".probate.test\"") != std::string::npos)
          << object;
    }
    EXPECT_GT(writes, 0);
  }

  /// Finds a counterexample and replays it.
  [[nodiscard]] Finished replay(const std::string& model, const std::string& property,
                                const std::vector<std::string>& settings, const std::vector<std::string>& options = {},
                                const Launch& launch = {}, const std::string& program = PROBATE_PROGRAM) const {
    const Scratch traces;
    std::vector<std::string> check = {program, "check", model, "--property", property, "--save", traces.path("")};
    for (const std::string& setting : settings) check.insert(check.end(), {"--set", setting});
    runProgram(check, {.environment = launch.environment});
    std::vector<std::string> command = {program,        "replay",
                                        model,          std::filesystem::directory_iterator(traces.path(""))->path(),
                                        "--kubeconfig", kubeconfig};
    command.insert(command.end(), options.begin(), options.end());
    return runProgram(command, launch);
  }

  void expectEnd(const Finished& run, int status, const std::string& says) const {
    EXPECT_EQ(run.status, status) << run.out << run.err;
    EXPECT_THAT(run.out, testing::HasSubstr(says));
    expectTidy(run);
  }

  const std::string plane = fromEnvironment("PROBATE_CONTROL_PLANE");
  const std::string kubeconfig = plane + "/kubeconfig";
  Scratch scratch;
};

}  // namespace probate::test
