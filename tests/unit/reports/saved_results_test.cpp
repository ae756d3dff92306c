#include "reports/saved/saved_results.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "base/sha256.h"
#include "model/language/model_file.h"
#include "reports/formats/writers.h"
#include "reports/results/shards.h"
#include "reports/saved/joined_source.h"
#include "tests/support/checking.h"
#include "tests/support/generated_models.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Shards : public testing::Test {
 protected:
  /// The file of one shard's results, or with "1/1" of all.
  std::string saved(const Words& check, const std::string& shard) {
    std::string path = scratch.path(std::to_string(++files_) + ".json");
    const Finished finished =
        runProbate(Words{"check"} + check + Words{"--shard", shard, "--format", "json", "--output", path});
    EXPECT_THAT(finished.status, testing::AnyOf(0, 1, 3)) << finished.err;
    return path;
  }

  /// Last first, and counted from `first`.
  Words allSaved(const Words& check, int count, int first = 1) {
    Words files;
    for (int i = count; i-- > 0;)
      files.push_back(saved(check, std::to_string(first + i) + "/" + std::to_string(count)));
    return files;
  }

  static void expectSameReports(const Words& check, const Words& files) {
    for (const std::string& name : namesIn(formatTable)) {
      const Words format = {"--format", name};
      const Finished direct = runProbate(Words{"check"} + check + format);
      const Finished merged = runProbate(Words{"report"} + files + format);
      EXPECT_TRUE(merged.out == direct.out) << name << " of " << check[0] << merged.err;
      EXPECT_EQ(merged.status, direct.status);
    }
  }

  static void expectRefusal(const Words& files, const std::string& says) {
    const Finished finished = runProbate(Words{"report"} + files);
    EXPECT_EQ(finished.status, 2) << says;
    EXPECT_THAT(finished.err, HasSubstr(says));
    EXPECT_EQ(finished.out, "");
  }

  Scratch scratch;
  const Words quickstart = {"examples/quickstart.probate"};

 private:
  int files_ = 0;
};

using ShardsSlow = Shards;

TEST_F(Shards, MergeIntoTheReportsOfTheWholeCheck) {
  const Words check = {"tests/litmus/lag-threshold.probate", "tests/markup.probate",
                       "tests/litmus/ignore-and-skip.probate"};
  expectSameReports(check, allSaved(check, 3));
}

TEST_F(Shards, MayCountFromZeroAndMayBeEmpty) {
  const Words check =
      quickstart +
      Words{"--stress", "--set", "lag=0", "--set", "design=finalizer-only", "--property", "no-owned-secret-survives"};
  expectSameReports(check, allSaved(check, 4, 0));
  for (const std::string& format : namesIn(formatTable)) {
    const Finished empty = runProbate({"check", quickstart[0], "--shard", "3/4", "--format", format});
    EXPECT_EQ(empty.status, 0) << format;
    EXPECT_THAT(empty.out, HasSubstr(format == "json" ? "\"count\": 4" : "3/4"));
  }
}

TEST_F(ShardsSlow, KeepEveryEnginesVerdictsAndCertificates) {
  const Words check = quickstart + Words{"--engine",   "all",
                                         "--runs",     "200",
                                         "--seed",     "7",
                                         "--save",     scratch.path("proofs"),
                                         "--property", "no-owned-secret-survives"};
  expectSameReports(check, allSaved(check, 2));
}

TEST_F(ShardsSlow, KeepAllThatTheLitmusModelsShow) {
  Words check;
  for (const std::filesystem::path& model : std::filesystem::directory_iterator(projectFile("tests/litmus")))
    check.push_back(model);
  expectSameReports(check, allSaved(check, 2));
}

TEST_F(Shards, OneFileOfGeneratedRunsGivesTheSameReports) {
  const Words check = quickstart + Words{"--engine", "random", "--runs", "200", "--seed", "18446744073709551615"};
  expectSameReports(check, {saved(check, "1/1")});
}

TEST_F(Shards, ShareOutGeneratedRunsAndProveNothingByIt) {
  const Words check = quickstart + Words{"--engine", "random", "--runs", "301"};
  const auto resultsOf = [](const Words& files) {
    return nlohmann::json::parse(runProbate(Words{"report", "--format", "json"} + files).out)["results"];
  };
  const Words files = allSaved(check, 3);
  EXPECT_EQ(nlohmann::json::parse(readText(files[0]))["results"][0]["runs"], 100);
  const nlohmann::json whole = resultsOf({saved(check, "1/1")});
  const nlohmann::json merged = resultsOf(files);
  ASSERT_EQ(merged.size(), 18);
  for (std::size_t i = 0; i < merged.size(); ++i) {
    for (const std::string member : {"verdict", "runs", "states", "needs", "vacuous"})
      EXPECT_EQ(merged[i].value(member, nlohmann::json()), whole[i].value(member, nlohmann::json())) << i << member;
  }

  // One shard's violation decides, and one shard's limit leaves open what the others did not find.
  nlohmann::json stopped = nlohmann::json::parse(readText(files[1]));
  for (nlohmann::json& result : stopped["results"]) {
    result["verdict"] = "unknown";
    result.erase("trace");
  }
  const nlohmann::json partly = resultsOf({files[0], scratch.write("stopped.json", stopped.dump()), files[2]});
  EXPECT_EQ(partly[0]["verdict"], "violated");
  EXPECT_EQ(partly[1]["verdict"], "unknown");
}

TEST_F(Shards, AreRefusedUnlessTheyAreAllOfOneCheck) {
  const std::string first = saved(quickstart, "1/2");
  const std::string text = readText(projectFile(quickstart[0]));
  expectRefusal({first}, "missing 1 shard: 2/2");
  expectRefusal({saved(quickstart, "2/4")}, "missing 3 shards: 1/4, 3/4 and 4/4");
  expectRefusal({first, first}, "shard 1/2 is given twice");
  expectRefusal({first, saved({scratch.write("edited.probate", text + "\n")}, "2/2")}, "the models differ");
  expectRefusal({first, saved(quickstart, "2/3")}, "the numbers of shards differ");
  expectRefusal({first, saved(quickstart + Words{"--set", "lag=0"}, "2/2")},
                "'--set lag=0', and " + first + " has no flags");
  expectRefusal({saved(quickstart + Words{"--set", "lag=0", "--set", "lag=1"}, "1/2"),
                 saved(quickstart + Words{"--set", "lag=1", "--set", "lag=0"}, "2/2")},
                "the settings differ");
  const Words random = quickstart + Words{"--engine", "random", "--runs", "9"};
  expectRefusal({saved(random, "1/2"), saved(random + Words{"--seed", "2"}, "2/2")}, "--seed 2");
  const std::string second = readText(saved(quickstart, "2/2"));
  expectRefusal({first, scratch.write("other.json", replaced(second, toolVersion(), "0.0.1"))},
                "versions of Probate differ");
  expectRefusal({first, "--output", first}, "would overwrite");

  // Another machine may have the model elsewhere and with other line ends, and the merging one need not have it.
  const std::string elsewhere = scratch.write("moved.probate", replaced(text, "\n", "\r\n"));
  const std::string moved = saved({elsewhere}, "2/2");
  std::filesystem::remove(elsewhere);
  EXPECT_EQ(runProbate({"report", first, moved}).status, 0);
}

TEST_F(Shards, ANewerOrDamagedFileGetsAClearError) {
  const std::string good = readText(saved(quickstart, "1/1"));
  nlohmann::json shorter = nlohmann::json::parse(good);
  shorter["results"].erase(17);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {replaced(good, "\"format\": 1", "\"format\": 2"),
       "bad.json:2:13: error: format is 2, and this Probate reads results up to format 1"},
      {good.substr(0, good.size() / 2), "the JSON ends too soon"},
      {"", "the file is empty"},
      {R"({"format": 1, "results": []})", "has no \"models\""},
      {readText(projectFile("tests/traces/format-1/rewind.rewind.1.assertions.json")), "is a trace"},
      {replaced(good, "kind Database", "kind  Database"), "sha256 is not that of the model's source"},
      {replaced(good, R"("verdict": "violated")", R"("verdict": "holds")"), "does not go with the counterexample"},
      {shorter.dump(), "results lacks the item for"}};
  for (const auto& [text, says] : cases) expectRefusal({scratch.write("bad.json", text)}, says);
}

void expectNoDamageToOneValueCrashesAFormat(const nlohmann::json& good) {
  const nlohmann::json leaves = good.flatten();
  int refused = 0;
  std::set<std::string> shapes;
  for (const auto& leaf : leaves.items()) {
    std::string shape = leaf.key();
    std::erase_if(shape, [](char c) { return c >= '0' && c <= '9'; });
    if (!shapes.insert(shape).second) continue;
    for (const nlohmann::json& value : {nlohmann::json(), nlohmann::json(1'000'000), nlohmann::json("gc")}) {
      nlohmann::json damaged = good;
      damaged[nlohmann::json::json_pointer(leaf.key())] = value;
      try {
        const Source source("damaged.json", damaged.dump());
        const Report report = mergeShards({readResults(source)});
        for (const Format& format : formatTable) EXPECT_FALSE(format.write(report, {}).empty());
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, shapes.size());
}

TEST(SavedResults, NoDamageToOneValueCrashesAFormat) {
  const std::string path = "tests/results/format-1/stress.json";
  expectNoDamageToOneValueCrashesAFormat(nlohmann::json::parse(readText(projectFile(path))));
  expectNoDamageToOneValueCrashesAFormat(nlohmann::json::parse(runProbate({"report", path, "--format", "json"}).out));
}

TEST_F(Shards, AreReadWhateverTheLanguageMakesOfTheirModel) {
  for (const std::string& path : {saved(quickstart, "1/1"), projectFile("tests/results/format-1/stress.json")}) {
    nlohmann::json results = nlohmann::json::parse(readText(path));
    const std::string source = results["models"][0]["source"].get<std::string>() + "\nfrom a later language\n";
    ASSERT_NE(errorsOf(source), "");
    results["models"][0]["source"] = source;
    results["models"][0]["sha256"] = sha256(source);
    const Finished finished = runProbate({"report", scratch.write("later.json", results.dump())});
    EXPECT_EQ(finished.err, "");
    EXPECT_EQ(finished.out, runProbate({"report", path}).out);
  }
}

TEST_F(Shards, AllowNoneOfAFaultThatTheyDoNotName) {
  nlohmann::json results = nlohmann::json::parse(readText(saved(quickstart, "1/1")));
  for (nlohmann::json& search : results["models"][0]["searches"]) search["budgets"].erase("restarts");
  EXPECT_THAT(runProbate({"report", scratch.write("earlier.json", results.dump())}).out,
              HasSubstr("caches at most 1 event behind, no restarts and at most 1 API error"));
}

TEST_F(Shards, AreRefusedIfAWholeVariantIsMissing) {
  for (const std::string& path : {saved(quickstart, "1/1"), projectFile("tests/results/format-1/quickstart.json")}) {
    nlohmann::json results = nlohmann::json::parse(readText(path));
    results["models"][0]["searches"].erase(0);
    for (std::size_t i = 0; i < results["models"][0]["properties"].size(); ++i) results["results"].erase(0);
    expectRefusal({scratch.write("less.json", results.dump())}, "not those of the 2 variants");
  }
}

// They hold the model and its imports as one text, with its lines numbered straight through.
TEST_F(Shards, WithoutDeclarationsGiveTheReportsOfANewCheck) {
  const std::string folder = "tests/results/format-1/";
  const nlohmann::json model =
      nlohmann::json::parse(readText(projectFile(folder + "imports-1-of-2.json")))["models"][0];
  ASSERT_FALSE(model.contains("declarations"));
  // Stories keep the words that they were saved with, so of those only the steps and their places are compared.
  const auto withoutWords = [](const Words& command) {
    nlohmann::json report = nlohmann::json::parse(runProbate(command + Words{"--format", "json"}).out);
    for (nlohmann::json& result : report["results"]) {
      result.erase("witness");
      if (!result.contains("trace")) continue;
      for (const char* member : {"causes", "causeSites"}) result["trace"].erase(member);
      for (nlohmann::json& step : result["trace"]["steps"]) {
        for (const char* member : {"text", "outcome", "number", "turn"}) step.erase(member);
      }
    }
    for (nlohmann::json& search : report["models"][0]["searches"]) search["coverage"].erase("leaksWithObjects");
    return report;
  };
  const Words report = {"report", folder + "imports-1-of-2.json", folder + "imports-2-of-2.json"};
  EXPECT_EQ(nlohmann::json::diff(withoutWords(report), withoutWords({"check", model["path"], "--no-caveats"})),
            nlohmann::json::array());
  for (const std::string& format : namesIn(formatTable))
    EXPECT_EQ(runProbate(report + Words{"--format", format}).status, 0) << format;
}

TEST(SavedResultsProperty, ASkimOfAModelFindsWhatItsCompilationDoes) {
  const auto requireSame = [](const Model& model) {
    require(skimDeclarations(model.sources) == declarationsOf(model), model.sources.path() + " is skimmed wrongly");
  };
  for (const std::string folder : {"examples", "examples/gallery", "tests", "tests/litmus", "bench/models"}) {
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(projectFile(folder))) {
      // Only files that are older than `switch` are ever skimmed.
      if (file.extension() == ".probate" && readText(file).find(" switch ") == std::string::npos) {
        EXPECT_NO_THROW(requireSame(loadModel(file))) << file;
      }
    }
  }
  forAllModels(100, [&](const std::string& text, const Pick&) { requireSame(modelOf(text)); });
}

TEST(SavedResults, OfFormat1AreStillRead) {
  const Finished stressed = runProbate({"report", "tests/results/format-1/stress.json"});
  EXPECT_EQ(stressed.status, 0) << stressed.err;
  EXPECT_THAT(stressed.out,
              testing::AllOf(HasSubstr("STALE, the cache has not seen 2"), HasSubstr("breaks at 1 rewind")));
  const Finished merged = runProbate({"report", "tests/results/format-1/random-1-of-2.json",
                                      "tests/results/format-1/random-2-of-2.json", "--format", "html"});
  EXPECT_EQ(merged.status, 0) << merged.err;
  EXPECT_THAT(merged.out, HasSubstr("random, 100 runs generated with seed 1"));
}

}  // namespace
}  // namespace probate::test
