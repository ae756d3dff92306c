// Programs are made from patterns, each of which belongs to a sort, such as `i` for an int. In a pattern,
//
//   $x  is any pattern of the sort x        @x  is a local of that sort        #x  defines a local of that sort
//   \  is a number that is the pattern's own
//
// and a first character of ~ says that it makes a call, and ^ that it has another effect. The sorts B, W, F, T, A, R
// and D are written by code: see `writeSort`.

#include "tests/support/generated_programs.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace probate::test {
namespace {

// The checker does not see that `alias` and `aliases` give a copy a second name. `touch` changes a copy once it
// has seen it, which shows whether the next pointer is to the same one.
constexpr std::string_view programStart = R"(kind Crate
kind Box {
  spec.size: int(0..4); spec.note: string; spec.token: uid; spec.link: ref Box; spec.zero: int(0..1)
  spec.peers: []ref Box
}
object crates[2]: Crate "ns/crate-{}"
const primes = [2, 3, 5]
const blank = new(boxes[0])
var seen: int(0..9973)
var level: int(-2..6)
var flag: bool
var token: uid
var which: ref Box = boxes[0]
var numbers: []int(-256..256) = [1]
var names: []ref Box
var kept: Box = new(boxes[1])
func see(n: int(-9999999..9999999)) { seen = (seen * 31 + n % 9973 + 9973) % 9973 }
func bit(b: bool) int { return b ? 1 : 0 }
func textCode(s: string) int { return s == "" ? 0 : s == "a" ? 1 : s == "box-1" ? 2 : 3 }
func errorCode(e: error) int { return e == nil ? 0 : e == Conflict ? 1 : e == NotFound ? 2 : e == Forbidden ? 3 : 4 }
func seeBox(o: Box) {
  see(o.spec.size + 4 * o.index + 8 * bit(o.exists) + 16 * o.finalizerIndex("x/a") + 64 * textCode(o.labels["k"]))
}
func touch(o: Box) { seeBox(o); o.spec.size = (o.spec.size + 1) % 4 }
func small(xs: []int(0..3)) int { return len(xs) }
func fetch(name: ref Box) Box { o, _ := get(name); return o }
func every() []Box { found, _ := list(Box); return found }
func alias(o: Box) Box { for same in [o] { return same } }
func aliases(xs: []Box) []Box { for same in [xs] { return same } }
func pair(o: Box) []Box { return [alias(o), alias(o)] }
func twice(o: Box) (Box, Box) { return alias(o), alias(o) }
)";

struct Sort {
  /// These come to an end without much more.
  std::vector<std::string> leaves;
  std::vector<std::string> others;
  /// As a parameter or result, and how a local of it is seen.
  std::string type;
  std::string shown;
};

// clang-format off
std::map<char, Sort> expressionSorts() {
  return {
      {'i', {{"0", "1", "2", "-1", "@i", "@i", "@i", "level", "@o.spec.size"},
             {"($i + $i)", "($i - $i)", "($i % 7 * ($i % 5))", "-($i)", "($b ? $i : $i)", "len($I)", "len($O)",
              "$o.spec.size", "$o.spec.zero", "$r.spec.size", "$o.index", "$o.finalizerIndex($f)", "bit($b)",
              "count(x\\ in $I, x\\ < $i)", "count(x\\ in $O, x\\.exists || $b)", "(len(@I) > 0 ? numbers[0] : 4)",
              "$z", "textCode($s)", "len($o.spec.peers)", "len($o.labels)", "len($o.owners)"},
             "int", "see(@)"}},
      // What often ends the run, or multiplies the runs.
      {'z', {{"3"}, {"$I[$j]", "($i % $i)", "($i % 4 * 100)", "small($I)", "^oneOf($i, $i)", "primes[$j]"}}},
      {'j', {{"0", "1"}, {"($i % 2 + 2) % 2"}}},
      {'b', {{"true", "false", "@b", "@b", "flag", "(@i < 1)", "@o.exists", "@m.exists"},
             {"!$b", "($b && $b)", "($b || $b)", "($b implies $b)", "($i < $i)", "($i <= $i)", "($i > $i)",
              "($i >= $i)", "($i == $i)", "($i != $i)", "($s == $s)", "($u == $u)", "($u != \"\")", "($e == nil)",
              "($r == $o.spec.link)", "(named(Box, $s) == $r)", "($i in $I)", "($r in names)", "($u in [$u, \"\"])",
              "all(x\\ in $I, x\\ != $i)", "any(x\\ in $O, x\\.spec.size == $i)", "$o.hasFinalizer($f)",
              "$o.terminating", "$r.exists", "$o.hasOwners", "$o.ownedBy($c)", "($o.controller == $c)", "^maybe",
              "deepEqual($I, $I)", "deepEqual($o.spec, $o.spec)", "($o.labels == $o.labels)", "($k in $o.labels)",
              "($r in $o.spec.peers)", "($c in $o.owners)",
              "^$o.addFinalizer($f)", "^$o.removeFinalizer($f)", "^any(x\\ in $O, x\\.addFinalizer($f))"},
             "bool", "see(bit(@))"}},
      {'s', {{"\"a\"", "\"\"", "\"box-1\"", "@s"},
             {"($b ? $s : $s)", "$o.spec.note", "$o.labels[$k]", "$o.annotations[\"k\"]", "$o.name", "$r.namespace"},
             "string", "see(textCode(@))"}},
      {'f', {{"\"x/a\"", "\"x/b\""}, {"($b ? \"x/a\" : \"x/b\")"}}},
      {'k', {{"\"k\""}, {"($b ? \"k\" : \"l\")"}}},
      {'u', {{"token", "@u", "^fresh()"}, {"$o.uid", "$o.spec.token", "$r.spec.token", "($b ? $u : \"\")"},
             "uid", "see(bit(@ == token))"}},
      {'e', {{"Failed", "ignoreNotFound(NotFound)", "@e", "@e"},
             {"($b ? Conflict : nil)", "~update($o)", "~update($o)", "~create($o)", "~delete($r)", "~delete($o)",
              "ignoreNotFound($e)", "^$o.setController($c)"},
             "error", "see(errorCode(@))"}},
      {'c', {{"crates[0]", "crates[1]"}, {}}},
      {'r', {{"boxes[0]", "boxes[1]", "which", "@r"}, {"$o.ref", "Box[$j]", "($b ? $r : $r)"},
             "ref Box", "see(@.index)"}},
      // A copy, and one that may be given a name.
      {'o', {{"@o", "@o", "@o", "@o", "new($r)"}, {"@o", "$n", "($b ? $o : $o)", "[$o, $o][$j]"}, "Box", "touch(@)"}},
      {'n', {{"new($r)", "^alias(@o)", "^alias(@o)", "~fetch($r)", "@o.deepCopy()"},
             {"^alias($o)", "kept.deepCopy()", "^alias($b ? blank : $o)", "^$o.copyTo($r)", "($b ? $n : $n)"}}},
      // A copy that may be nil.
      {'m', {{}, {}, "", "if @.exists { touch(@) }"}},
      {'I', {{"[1, 2]", "@I", "@I", "numbers", "primes"},
             {"[$i]", "[$i, $i, $i]", "(0..$i % 4)", "($i % 3..2)", "($b ? $I : $I)", "($b ? $I : [])", "$L[0]",
              "append([$i], $i, $i)", "append([1], ($b ? [$i] : [$i, $i])...)"},
             "[]int", "for x in @ { see(x) }"}},
      {'L', {{"[[0]]", "@L", "[[0, 0, 0, 0, 0, 0, 0, 0, 1], []]"}, {"[$I, $I]", "($b ? $L : $L)"},
             "", "for xs in @ { see(len(xs)); for x in xs { see(x) } }"}},
      {'O', {{"@O", "@O", "[$o]"}, {"$N", "[$o, $o]", "($b ? $O : $O)"}, "[]Box", "for x in @ { touch(x) }"}},
      {'N', {{"[$n]", "~every()", "^aliases(@O)"}, {"[$n, $n]", "^aliases($O)", "($b ? $N : [])"}}},
      // The conditions of an admission rule, and of a `never`.
      {'X', {{"false", "event == Created && self.uid != \"\"", "event == Created && self.uid == boxes[1].uid",
              "self.spec.size > oldSelf.spec.size", "event == Deleted && (flag || self.index == 1)"}}},
      {'P', {{},
             {"(old($i) == $i)", "(old($b) != $b)", "(old($u) == $u)", "(old($r.spec.token) == token)",
              "any(x in names, old(x.exists))", "any(x in numbers, !old(x in numbers))", "gone($r)", "created($r)",
              "any(x in old(names), old(x.spec.size) != 0)", "deleted($r)", "(old(kept.spec.size) < kept.spec.size)"}}},
  };
}

Sort statementSort() {
  return {
      {"see($i)", "see(errorCode($e))", "assert $b", "$D",
       "#i := $i", "#b := $b", "#s := $s", "#u := $u", "#r := $r", "#e := $e", "#I := $I", "#L := $L",
       "#o := $n", "#o := $n", "#O := $N", "#i, #o := $i, $n", "^#o, #o := twice($o)",
       "~#o, #e := get($r)", "~#o := try get($r)", "~#O, _ := list(Box, labels: {$k: $s})",
       "var #i: int", "var #u: uid = \"\"", "var #I: []int", "var #O: []Box", "var #m: Box", "$V", "$V",
       "@i = $i", "@i = $i", "@b = $b", "@s = $s", "@u = $u", "@r = $r", "@e = $e", "@I = $I", "@L = $L", "@i, @i = $i, $i",
       "@o = $n", "@o = $n", "@o = $n", "@m = $n", "@O = $N", "@O = $N", "^@o, @o = twice($o)", "~@o, _ = get($r)",
       "~@O, _ = list(Box)", "@o, @o.spec.size = $n, $j",
       "$o.spec.size = ($i % 4 + 4) % 4", "@o.spec.size = (seen + 1) % 4", "@o.spec.size = (seen + 2) % 4",
       "for x in $O { x.spec.size = (x.spec.size + 1) % 4 }", "if @m.exists { see(1) }",
       "$o.spec.note = $s", "$o.spec.token = $u", "$o.spec.link = $r", "$o.labels[$k] = $s", "$o.annotations[\"k\"] = $s",
       "$o.addFinalizer($f)", "$o.removeFinalizer($f)", "$Q",
       "~see(errorCode(update($o)))", "~create($o)", "~delete($r)", "~await true",
       "level = $i % 3", "flag = $b", "token = $u", "$U", "which = $r", "$G", "$K", "$K"},
      {"if $b {\n$B}", "if $b {\n$B} else {\n$B}", "if $b {\n$B} else if $b {\n$B}", "if @o = $n; $b {\n$B}",
       "if e := $e; e != nil {\n$B}", "if $b {\n$R\n}",
       "for #i in $I {\n$W}", "for #o in $O {\n$W}", "for #I in $L {\n$W}",
       "~fuel\\ := 0\nfor fuel\\ < 2 {\nfuel\\ = fuel\\ + 1\n$A\n$W}",
       "~fuel\\ := 0\nfor fuel\\ < 2 {\nfuel\\ = fuel\\ + 1\n$A\n$D\n$M\n$W}",
       "~fuel\\ := 0\nfor fuel\\ < 3 && $b {\nfuel\\ = fuel\\ + 1\n$A\n$M\n$W}",
       "~fuel\\ := 0\nfor {\nif fuel\\ >= 2 { break }\nfuel\\ = fuel\\ + 1\n$A\n$W$M\n}",
       "~fuel\\ := 0\nfor fuel\\ < 2 && createOrUpdate($o, func() error {\n$F}) != Conflict {\nfuel\\ = fuel\\ + 1\n$W}",
       "switch $i {\ncase 0, $z + 0:\n$Bdefault:\n$B}", "switch {\ncase $b:\n$Bif $b { break }\n$D\ncase $b:\n$B}",
       "switch e := $e; e {\ndefault:\n$Bcase nil:\n$B}",
       "$H"}};
}

std::map<char, Sort> rareStatementSorts() {
  return {
      {'V', {{"var v\\: []int(0..3) = $I; see(len(v\\))", "see(small([$i, 2]))",
              "var v\\: int(-1..3) = $i; see(v\\)", "try $e",
              "var v\\: ref Crate = $o.controller; see(bit(v\\ == nil))", "v\\ := $o.spec.zero; see(v\\)"}}},
      {'Q', {{"$o.clearFinalizers()", "$o.addOwner($c, controller: $b)", "$o.removeOwner($c)", "$o.clearOwners()"}}},
      {'G', {{"numbers = [$i, $i]", "numbers = $I", "names = [$r]", "names = [$r, $r]", "names = []", "kept = $n",
              "kept = $o.deepCopy()", "kept.spec.size = seen % 4", "seeBox(kept.deepCopy())"}}},
      {'M', {{"@o = $n", "@o = $n", "@m = $n", "@O = $N", "@I = $I", "@L = $L", "^@o, @o = twice($n)", "^@O = [alias(@o), alias(@o)]",
              "^@O = pair($n)", "see(5)"}}},
      {'K', {{"$o.labels = $o.labels", "$o.labels = nil", "$o.labels = {\"l\": $s}", "$o.annotations = $o.labels",
              "$o.spec.peers = [$r]", "$o.spec.peers = $o.spec.peers", "$o.spec.peers = append([$r], $r)",
              "for x in $o.spec.peers { see(x.index) }"}}},
      // What a function may defer, outside its loops.
      {'Y', {{"defer see($i)", "defer touch($n)", "defer func() {\n$T}()", "if $b { defer func() {\n$T}() }"}}},
      {'U', {{"token = \"\"; token = fresh()", "~token = fresh(); await true; token = \"\"; token = fresh()"}}},
      {'H', {{"see(errorCode(retryOnConflict(func() error {\n$F})))",
              "~see(errorCode(createOrUpdate($o, func() error {\n$F})))"}}},
  };
}
// clang-format on

class ProgramWriter {
 public:
  explicit ProgramWriter(const Pick& pick) : pick_(pick) {
    sorts_.merge(rareStatementSorts());
    sorts_['S'] = statementSort();
  }

  std::string program() {
    text_ = programStart;
    spins_ = pick_(3) == 2;
    text_ += pick_(2) == 0 ? "object boxes[2]: Box \"ns/box-{}\" { self.spec.size = index + 1 }\n"
                           : "object boxes[2]: Box \"ns/box-{}\" absent if index == 0 { self.addFinalizer(\"x/b\") }\n";
    if (pick_(3) == 2) write("deny Box if $X\n");
    for (int count = pick_(3); count > 0; --count) function();
    context_ = {};
    text_ += "actor user {\n";
    for (const char* start : {"#o := $n\n", "#o := $n\n", "#i := $i\n", "#O := $N\n", "#L := $L\n"}) {
      if (pick_(3) > 0) write(start);
    }
    statements(2 + pick_(5));
    for (const Variable& variable : context_.locals) show(variable);
    text_ += "}\n";
    context_ = {.mayCall = false, .mayAct = false};
    write("always \"state\\\": $b\n");
    if (spins_) return text_;
    write("never \"same-token\": by(user) && old(token) == token\n");
    for (int count = 0; count < 2; ++count) write("never \"step\\\": by(user) && $P\n");
    return text_;
  }

 private:
  struct Variable {
    char sort;
    std::string name;
  };
  struct Context {
    std::vector<Variable> locals;
    /// The sorts that a return gives.
    std::string results;
    bool inLoop = false;
    bool mayCall = true;
    bool mayAct = true;
    int blocks = 0;
    int depth = 0;
  };

  template <typename Items>
  auto anyOf(const Items& items) {
    return items[pick_(static_cast<int>(items.size()))];
  }

  /// A result that is a plain value may have a name, which is then a local.
  std::string resultsText() {
    if (context_.results.size() != 1) return context_.results.empty() ? "" : "(Box, error)";
    const char sort = context_.results[0];
    if (std::string_view("ibe").find(sort) == std::string_view::npos || pick_(2) == 0) return sorts_[sort].type;
    context_.locals.push_back({sort, "r" + std::to_string(++names_)});
    return "(" + context_.locals.back().name + ": " + sorts_[sort].type + ")";
  }

  void function() {
    const std::string name = "f" + std::to_string(++names_);
    std::string use = name + "(";
    context_ = {.results = anyOf(std::vector<std::string>{"", "i", "b", "o", "o", "O", "I", "e", "u", "oe"}),
                .blocks = 1};
    text_ += "func " + name + "(";
    for (int count = pick_(3); count > 0; --count) {
      const char sort = anyOf(std::string_view("ioOoIbr"));
      context_.locals.push_back({sort, "p" + std::to_string(++names_)});
      text_ += context_.locals.back().name + ": " + sorts_[sort].type + (count > 1 ? ", " : "");
      use += std::string{'$', sort} + (count > 1 ? ", " : "");
    }
    const std::string results = context_.results;
    text_ += ") " + resultsText() + " {\n";
    const int callsBefore = calls_;
    for (int count = 1 + pick_(3); count > 0; --count) {
      if (pick_(4) == 3) write("$Y\n");
      statements(1);
    }
    write("$R\n");
    text_ += "}\n";
    const std::string effect = calls_ > callsBefore ? "~" : "^";
    const std::string pattern = results == "oe" ? effect + "(try " + use + "))" : effect + use + ")";
    if (!results.empty()) sorts_[results[0]].others.insert(sorts_[results[0]].others.end(), 3, pattern);
    sorts_['S'].leaves.insert(sorts_['S'].leaves.end(), 4, effect + use + ")");
  }

  void statements(int count) {
    for (; count > 0; --count) {
      const Sort& sort = sorts_['S'];
      write(usable(context_.blocks < 3 && pick_(3) == 2 ? sort.others : sort.leaves) + "\n");
    }
  }

  void block(bool isLoop) {
    ++context_.blocks;
    const bool wasInLoop = std::exchange(context_.inLoop, context_.inLoop || isLoop);
    statements(1 + pick_(2));
    if (context_.inLoop && pick_(3) == 2) {
      write(pick_(2) == 0 ? "if $b { break }\n" : "if $b { continue }\n");
      statements(1);
    }
    if (pick_(2) == 1) write("$D\n");
    context_.inLoop = wasInLoop;
    --context_.blocks;
  }

  void show(const Variable& variable) {
    for (const char letter : sorts_[variable.sort].shown) text_ += letter == '@' ? variable.name : std::string{letter};
    text_ += "\n";
  }

  [[nodiscard]] std::vector<Variable> localsOf(char sort) const {
    std::vector<Variable> found;
    std::copy_if(context_.locals.begin(), context_.locals.end(), std::back_inserter(found),
                 [&](const Variable& variable) { return variable.sort == sort; });
    return found;
  }

  std::string usable(std::vector<std::string> patterns) {
    std::erase_if(patterns, [&](const std::string& pattern) {
      for (std::size_t at = 0; (at = pattern.find('@', at)) != std::string::npos;) {
        if (localsOf(pattern[++at]).empty()) return true;
      }
      return (pattern[0] == '~' && !context_.mayCall) || (pattern[0] == '^' && !context_.mayAct);
    });
    return anyOf(patterns);
  }

  void writeSort(char name) {
    if (name == 'B' || name == 'W') return block(name == 'W');
    if (name == 'A') return write(spins_ ? "if $b { await true }" : "await true");
    if (name == 'D') return context_.locals.empty() ? write("see(0)") : show(anyOf(context_.locals));
    if (name == 'R') {
      text_ += "return";
      for (std::size_t i = 0; i < context_.results.size(); ++i)
        write((i == 0 ? " $" : ", $") + context_.results.substr(i, 1));
      return;
    }
    if (name == 'F' || name == 'T') {
      const Context outer = context_;
      context_.results = name == 'F' ? "e" : "";
      context_.inLoop = false;
      context_.blocks = 3;
      write("$M\n$B");
      if (pick_(2) == 1) write("$R\n");
      context_ = outer;
      return;
    }
    const Sort& sort = sorts_.at(name);
    const bool isLeaf = sort.others.empty() || (!sort.leaves.empty() && (context_.depth >= 3 || pick_(2) == 0));
    ++context_.depth;
    write(usable(isLeaf ? sort.leaves : sort.others));
    --context_.depth;
  }

  void write(const std::string& pattern) {
    const std::string number = std::to_string(++names_);
    const bool mayCall = context_.mayCall;
    if (pattern.find('?') != std::string::npos) context_.mayCall = false;
    if (pattern[0] == '~') ++calls_;
    std::vector<Variable> defined;
    std::vector<std::size_t> scopes;
    for (std::size_t at = pattern[0] == '~' || pattern[0] == '^' ? 1 : 0; at < pattern.size(); ++at) {
      const char letter = pattern[at];
      if (letter == '{') scopes.push_back(context_.locals.size());
      if (letter == '}') {
        context_.locals.resize(scopes.back());
        scopes.pop_back();
      }
      if (pattern.compare(at, 4, "case") == 0 || pattern.compare(at, 8, "default:") == 0)
        context_.locals.resize(scopes.back());
      if (letter == '\n') {
        context_.locals.insert(context_.locals.end(), defined.begin(), defined.end());
        defined.clear();
      }
      if (letter == '$') {
        writeSort(pattern[++at]);
      } else if (letter == '@') {
        text_ += anyOf(localsOf(pattern[++at])).name;
      } else if (letter == '#') {
        text_ += defined.emplace_back(Variable{pattern[++at], "v" + std::to_string(++names_)}).name;
      } else {
        text_ += letter == '\\' ? number : std::string{letter};
      }
    }
    context_.mayCall = mayCall;
  }

  const Pick& pick_;
  std::map<char, Sort> sorts_ = expressionSorts();
  Context context_;
  std::string text_;
  bool spins_ = false;
  int names_ = 0;
  int calls_ = 0;
};

}  // namespace

std::string generateProgram(const Pick& pick) { return ProgramWriter(pick).program(); }

}  // namespace probate::test
