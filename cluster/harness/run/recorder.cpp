#include "cluster/harness/run/recorder.h"

#include <fmt/core.h>

#include <csignal>

#include "base/json_access.h"
#include "base/text.h"
#include "cluster/harness/processes/go_stacks.h"
#include "cluster/harness/processes/procfs.h"

namespace probate::harness {
namespace {

ErrorCode errorIn(const HttpReply& reply) {
  constexpr int serverError = 500;
  if (reply.isSuccess()) return ErrorCode::None;
  if (reply.status == 0 || reply.status >= serverError) return ErrorCode::Unavailable;
  const std::string reason = textAt(Json::parse(reply.body, nullptr, false), {"reason"});
  return reason == "BadRequest" ? ErrorCode::Invalid : keyNamed(errorTable, reason).value_or(ErrorCode::Failed);
}

/// Each of kube-controller-manager's controllers ends its User-Agent with its name.
void nameController(Step& step, const HttpRequest& request) {
  const std::string agent = headerOf(request.headers, "user-agent");
  step.by = {agent.substr(agent.rfind('/') + 1), Role::Controller};
  if (step.by.name != "generic-garbage-collector") return;
  step.by = {"gc", Role::Collector};
  if (!isRead(step.verb)) step.verb = step.verb == Verb::Delete ? Verb::Collect : Verb::StripOwners;
}

/// From the last line that has one of the marks. A log in JSON has the stack on that line, with escapes.
std::string fromLast(const std::string& output, std::initializer_list<std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (const std::size_t at = output.rfind(mark); at != std::string::npos)
      return output.substr(output.rfind('\n', at) + 1);
  }
  return "";
}

}  // namespace

Recorder::Recorder(Worker& worker, const Job& job, Outcome& outcome)
    : worker_(worker),
      outcome_(outcome),
      judge_(worker.config(), worker.api(), worker.store(), outcome.history, job.pace.value_or(Pace()).ownObjects),
      follower_(job.model ? job.model->follow(outcome.history) : nullptr) {}

void Recorder::begin() {
  worker_.store().sync();
  outcome_.history.atStart = worker_.store().objects();
  for (const auto& [key, object] : outcome_.history.atStart) {
    if (key.kind.isCore("Secret")) worker_.redactor().addSecret(*object);
  }
  hasBegun_ = true;
}

Step Recorder::stepOf(const HeldRequest& request) {
  const ApiRequest& api = request.api;
  // An operator may install CRDs of its own.
  if (worker_.api().find(api.group, api.resource) == nullptr && soughtResources_.insert(api.resource).second)
    worker_.api().discover();
  const Resource* resource = worker_.api().find(api.group, api.resource);
  Step step{.verb = api.verb,
            .target = {api.space, api.name, resource != nullptr ? resource->kind : GroupKind{api.resource, api.group}},
            .madeAt = steps().size(),
            .precondition = api.precondition};
  if (api.verb == Verb::Create && !api.subresource.empty())
    step.verb = api.subresource == "eviction" ? Verb::Delete : Verb::Update;
  if (request.client == worker_.operators()) {
    nameController(step, request.incoming->request());
  } else {
    step.by = worker_.participantOf(request.client);
    step.operatorIndex = request.client;
  }
  return step;
}

HttpReply Recorder::perform(Step& step, const HttpRequest& request) {
  Store& store = worker_.store();
  const std::size_t known = store.changes().size();
  const std::function<void(HeldRequest)> serveWrite = [this](const HeldRequest& held) {
    Step inner = stepOf(held);
    held.incoming->answer(perform(inner, held.incoming->request()));
  };
  HttpReply reply = worker_.gate().forward(request, worker_.hasWebhooks() ? serveWrite : nullptr);
  step.reply = errorIn(reply);
  if (!isRead(step.verb) && (reply.isSuccess() || step.reply == ErrorCode::Unavailable)) store.sync();
  if (!reply.isSuccess()) step.refusal = shortened(worker_.redactor().redacted(refusalIn(reply)), 400);
  if (step.loss == Loss::Reply) step.reply = ErrorCode::Unavailable;
  step.before = step.after = store.find(step.target);

  const Step asked = step;
  for (std::size_t index = known; index < store.changes().size(); ++index) {
    const Change& change = store.changes()[index];
    const bool isNamed = !asked.target.name.empty() && !asked.target.name.ends_with('*');
    if (change.key.kind != asked.target.kind || (isNamed && change.key != asked.target) || isRead(step.verb)) continue;
    if (change.after && change.key.kind.isCore("Secret")) worker_.redactor().addSecret(*change.after);
    // A delete can be two writes to etcd, and a deletecollection is a step for each object.
    if (step.revision != 0 && step.target != change.key) add(step);
    if (step.revision == 0 || step.target != change.key) step.before = change.before;
    step.target = change.key;
    step.after = change.after;
    step.revision = change.revision;
  }
  add(step);
  return reply;
}

void Recorder::add(const Step& step) {
  if (!hasBegun_) return;
  outcome_.history.steps.emplace_back(step).time = Clock::now() - start_;
  for (Failure& failure : judge_.follow()) fail(std::move(failure));
  if (follower_) follower_->follow();
}

std::optional<std::size_t> Recorder::stepAt(Revision revision) const {
  const auto& changes = worker_.store().changes();
  const auto change =
      std::find_if(changes.begin(), changes.end(), [&](const Change& each) { return each.revision == revision; });
  for (std::size_t index = 0; change != changes.end() && index < steps().size(); ++index) {
    if (steps()[index].revision >= revision && steps()[index].target == change->key) return index;
  }
  return std::nullopt;
}

void Recorder::fail(Failure failure) {
  if (outcome_.failureOf(failure.property) == nullptr) outcome_.failures.push_back(std::move(failure));
}

Place Recorder::local(Place place) const {
  if (!place.path.empty()) place.path = localSourcePath(place.path, worker_.config().directory);
  return place;
}

bool Recorder::noteCrashes() {
  constexpr std::size_t lines = 12;
  for (std::size_t index = 0; index < worker_.operators(); ++index) {
    ProcessGroup* process = worker_.process(index);
    const std::optional<std::string> ending = process == nullptr ? std::nullopt : process->ending();
    if (ending && !hasBegun_) throw worker_.errorAbout(index, *ending + " as it starts");
    // controller-runtime recovers from a panic in a reconcile, and logs it with these words.
    constexpr std::string_view recovery = "Observed a panic";
    const bool isFirst = outcome_.failureOf(BuiltInProperty::Assertions) == nullptr;
    if (!hasBegun_ || process == nullptr || (!ending && !(isFirst && process->hasJustPrinted(recovery)))) continue;

    const std::string output = process->output();
    const std::string panic =
        ending ? fromLast(output, {"\npanic: ", "\nfatal error: "}) : fromLast(output, {recovery});
    if (!ending && panic.empty()) continue;
    const auto unescaped = [](const std::string& text) {
      return replaceAll(replaceAll(text, "\\n", "\n"), "\\t", "\t");
    };
    const std::string stack = unescaped(worker_.redactor().redacted(panic));
    std::vector<std::string> shown =
        worker_.redactor().lastLines(panic.empty() ? output : stack, panic.empty() ? lines : SIZE_MAX);
    shown.resize(std::min(shown.size(), lines));
    const std::string& name = worker_.config().operators[index].name;
    const std::string what = ending ? (panic.empty() ? "" : "panics, and ") + *ending : "panics, and recovers";
    add({.by = worker_.participantOf(index),
         .verb = Verb::Crash,
         .place = local(panickingLine(unescaped(panic))),
         .remark = "it " + what});
    fail({.steps = steps().size(), .summary = fmt::format("{} {}.", name, what), .output = shown});
    if (ending) return true;
  }
  return false;
}

std::vector<std::string> Recorder::lastErrors() {
  constexpr std::size_t tail = 200;
  std::vector<std::string> errors;
  for (std::size_t index = 0; index < worker_.operators(); ++index) {
    if (worker_.process(index) == nullptr) continue;
    const std::vector<std::string> lines = worker_.redactor().lastLines(worker_.process(index)->output(), tail, 900);
    const auto last = std::find_if(lines.rbegin(), lines.rend(), [](const std::string& line) {
      return line.find("ERROR") != std::string::npos || line.find(R"(:"error")") != std::string::npos ||
             line.find("level=error") != std::string::npos || (line.starts_with('E') && std::isdigit(line[1]) != 0);
    });
    if (last != lines.rend()) errors.push_back(*last);
  }
  return errors;
}

void Recorder::keepRemains() {
  for (std::size_t index = 0; index < worker_.operators(); ++index) {
    if (worker_.process(index) != nullptr)
      outcome_.remains[fmt::format("operator-{}.log", index + 1)] =
          worker_.redactor().redacted(worker_.process(index)->output());
  }
  for (const Step& step : steps()) {
    outcome_.remains["steps.txt"] +=
        printable(fmt::format("{:8.3f} {} {} {}{}{}", std::chrono::duration<double>(step.time).count(), step.by.name,
                              infoOf(step.verb).word, step.target.text(),
                              step.reply == ErrorCode::None ? "" : fmt::format(": {}", nameOf(step.reply)),
                              step.revision == 0 ? "" : ": changed")) +
        "\n";
  }
  Json list = {{"apiVersion", "v1"}, {"kind", "List"}, {"items", Json::array()}};
  for (const auto& [key, object] : worker_.store().objects()) {
    Json& item =
        list["items"].emplace_back(Json{{"apiVersion", textAt(*object, {"apiVersion"})}, {"kind", key.kind.name}});
    for (const char* member :
         {"name", "namespace", "uid", "creationTimestamp", "deletionTimestamp", "finalizers", "ownerReferences"}) {
      if (const Json& value = memberAt(*object, {"metadata", member}); !value.is_null())
        item["metadata"][member] = value;
    }
  }
  outcome_.remains["objects.json"] = list.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Place Recorder::locate(std::size_t index) {
  ProcessGroup& process = *worker_.process(index);
  const std::vector<pid_t> tree = process.processes();
  // Under `go run` the operator is the last of them.
  const auto program = std::find_if(tree.rbegin(), tree.rend(), isGoProgram);
  if (program == tree.rend()) return {};
  ::kill(*program, SIGQUIT);
  const auto isOver = [&] { return !isAlive(*program); };
  for (int turn = 0; turn < 500 && !isOver(); ++turn) worker_.loop().runUntil(isOver, std::chrono::milliseconds(4));
  return local(waitingCaller(fromLast(process.output(), {"SIGQUIT: quit"})));
}

}  // namespace probate::harness
