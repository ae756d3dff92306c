#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>

#include <set>

#include "base/file_descriptor.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::HasSubstr;

constexpr const char* twoViolations = R"(object s: Secret "ns/s"
  always "first": !s.exists
  always "second": !s.exists
)";

/// In lower case, as some file systems compare them.
std::set<std::string> foldedNamesIn(const std::string& directory) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    std::string name = entry.path().filename();
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    names.insert(name);
  }
  return names;
}

/// A port of our own on loopback, which refuses connections. So a guard that fails reaches nobody's server.
std::string reserveAddress(const FileDescriptor& socket) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(socket.get(), generic, size) != 0 || getsockname(socket.get(), generic, &size) != 0)
    throw std::runtime_error("cannot reserve a port");
  return "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

TEST(WrittenFiles, NoFlagReplacesAnInput) {
  Scratch scratch;
  scratch.write("m.probate", std::string("import \"near.probate\"\n") + twoViolations);
  scratch.write("near.probate", "import \"far.probate\"\n");
  scratch.write("far.probate", "const far = 1\n");
  scratch.write("dump.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: s, namespace: ns}\n");
  scratch.write("token", "t");
  const FileDescriptor port(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  scratch.write("config",
                R"({"current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
    "clusters": [{"name": "c", "cluster": {"server": "https://)" +
                    reserveAddress(port) + R"("}}],
    "users": [{"name": "u", "user": {"tokenFile": "token"}}]})");
  scratch.write("cases.jsonl", R"({"name": "n", "steps": [{"op": "settle", "state": {}}]})");
  const std::string sums = "sha256sum *.* token config";
  const std::string before = runScript(scratch, R"(ln -s far.probate soft; ln far.probate hard
    mkdir traces; ln -s ../far.probate traces/m.first.json
    probate check m.probate --format json --output r.json; )" +
                                                    sums)
                                 .out;
  for (const std::string command :
       {"check m.probate --output near.probate", "check m.probate --output soft", "check m.probate --output hard",
        "check m.probate --output /dev/stdout >>far.probate", "check m.probate --save traces",
        "report r.json --output ./r.json", "audit dump.yaml --output dump.yaml",
        "audit - --output dump.yaml <dump.yaml", "conform --kubeconfig config --record config",
        "conform --kubeconfig config --mismatches token",
        "conform --kubeconfig config --recorded cases.jsonl --record cases.jsonl",
        "conform --kubeconfig config --record new --mismatches ./new"}) {
    const Finished finished = runScript(scratch, "probate " + command);
    EXPECT_EQ(finished.status, 2) << command;
    EXPECT_THAT(finished.err, HasSubstr("would overwrite")) << command;
  }
  EXPECT_EQ(runScript(scratch, sums).out, before);
}

TEST(WrittenFiles, ATraceThatCannotBeSavedCostsNeitherTheReportNorTheOthers) {
  Scratch scratch;
  scratch.write("m.probate", twoViolations);
  const Finished finished = runScript(scratch, "mkdir -p traces/m.first.json; probate check m.probate --save traces");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, testing::AllOf(HasSubstr("Saved 1 trace"), HasSubstr("m.first.json: error: cannot write")));
  EXPECT_THAT(finished.out, HasSubstr("first is violated"));
  EXPECT_EQ(runScript(scratch, "probate replay m.probate traces/m.second.json").status, 0);
  EXPECT_THAT(runScript(scratch, "(ulimit -f 0; probate check m.probate --save other) | cat").out,
              HasSubstr("first is violated"));
}

TEST(WrittenFiles, TheReportAndATraceDoNotShareAFile) {
  Scratch scratch;
  scratch.write("m.probate", twoViolations);
  EXPECT_EQ(runScript(scratch, "probate check m.probate --save out --format json --output out/m.first.json").status, 1);
  EXPECT_EQ(runScript(scratch, "probate report out/m.first.json").status, 1);
  EXPECT_EQ(runScript(scratch, "probate replay m.probate out/m.first.2.json").status, 0);
}

TEST(WrittenFiles, TracesOfSeparateChecksKeepApartWhateverTheirNames) {
  Scratch scratch;
  const std::string longName(220, 'x');
  scratch.write("m.probate", R"(object s: Secret "ns/s"
    option v: "删除", "保留", "a b", "a.b", "Keep", "keep", ")" +
                                 longName + "1\", \"" + longName + R"(2"
    always "é": !s.exists
    always "è": !s.exists)");
  ASSERT_EQ(runScript(scratch, "probate check m.probate --save whole").status, 1);
  runScript(scratch, "for i in 1 2 3 4 5 6 7 8; do probate check m.probate --shard $i/8 --save shards; done");
  EXPECT_EQ(foldedNamesIn(scratch.path("whole")).size(), 16);
  EXPECT_EQ(foldedNamesIn(scratch.path("shards")), foldedNamesIn(scratch.path("whole")));

  for (const std::string name : {"模型", "测试", "a b", "a_b"}) scratch.write(name + ".probate", twoViolations);
  runScript(scratch, R"(rm m.probate; for m in *.probate *.probate; do probate check "$m" --save models; done)");
  EXPECT_EQ(foldedNamesIn(scratch.path("models")).size(), 8);
  EXPECT_THAT(foldedNamesIn(scratch.path("models")), testing::Contains("a_b.first.json"));
}

TEST(WrongInput, IsNeverEchoed) {
  const std::string json = R"({"data":{"password":"hunter2"},"apiVersion":"v1","kind":"Secret","metadata":{}})";
  const std::vector<std::string> dumps = {json,
                                          json.substr(0, 40),
                                          "[" + json + "]",
                                          R"({"data":{"password":"hunter2","deep":)" + std::string(300, '['),
                                          "2026-01-31T10:00:00Z " + json,
                                          "password: hunter2 @\napiVersion: v1\nkind: Secret\n",
                                          "# saved\n  data:\n    password: hunter2 @\n",
                                          "users:\n- name: u\n  user: {token: \"hunter2\n",
                                          "-----BEGIN KEY----- hunter2\n"};
  for (const std::string& dump : dumps) {
    Scratch scratch;
    scratch.write("dump", dump);
    scratch.write("dump.probate", dump);
    scratch.write("m.probate", "import \"dump.probate\"\n");
    const Finished finished = runScript(scratch, R"(
      for command in 'check dump' 'check dump.probate' 'check m.probate' 'export dump --to smtlib' 'replay dump dump' \
        "replay $examples/quickstart.probate dump" 'report dump' 'conform --recorded dump' 'conform --kubeconfig dump' \
        'audit dump' 'init --from dump'; do probate $command; echo -n $?; done)");
    EXPECT_EQ(finished.out, "22222222222") << dump;
    EXPECT_THAT(finished.err, testing::Not(HasSubstr("hunter2"))) << dump;
  }
  Scratch scratch;
  scratch.write("dump", json);
  scratch.write("token", "hunter2\n");
  const Finished finished = runScript(
      scratch, R"sh(probate conform --kubeconfig "$(cat dump)"; probate audit $(cat dump); probate check token)sh");
  EXPECT_THAT(finished.err, testing::AllOf(HasSubstr("argument 3 looks like the text of a dump"),
                                           HasSubstr("another kind of file"), testing::Not(HasSubstr("hunter2"))));
}

}  // namespace
}  // namespace probate::test
