#include <algorithm>
#include <array>
#include <utility>

#include "base/input_limits.h"
#include "model/language/go_habits.h"
#include "model/language/parser.h"

namespace probate {
namespace {

struct BinaryOperator {
  std::string_view spelling;
  AnyForm form;
  int tightness;
};

constexpr auto binaryOperators = std::to_array<BinaryOperator>({
    {"implies", Connective::Implies, 1},
    {"||", Connective::Or, 2},
    {"&&", Connective::And, 3},
    {"==", Operator::Equal, 4},
    {"!=", Operator::NotEqual, 4},
    {"<", Operator::Less, 4},
    {"<=", Operator::LessOrEqual, 4},
    {">", Operator::Greater, 4},
    {">=", Operator::GreaterOrEqual, 4},
    {"in", Operator::In, 4},
    {"..", Operator::Range, 5},
    {"+", Operator::Add, 6},
    {"-", Operator::Subtract, 6},
    {"*", Operator::Multiply, 7},
    {"%", Operator::Remainder, 7},
});

Expression nodeAt(AnyForm form, const Token& token) { return {form, token.where, token.text}; }

Expression literal(const Token& token, TypeTag type, int value) {
  return {.form = Form::Constant, .where = token.where, .text = token.text, .number = value, .type = {type}};
}

}  // namespace

DepthGuard Parser::nest() { return {depth_, limits::nesting, model_.sources, tokens_.peek().where}; }

void Parser::addOperand(Expression& parent, Expression operand) const {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > limits::nesting) DepthGuard::refuse(limits::nesting, model_.sources, parent.where);
  parent.operands.push_back(std::move(operand));
}

std::vector<Expression> Parser::expressionList() {
  std::vector<Expression> list;
  do {
    list.push_back(expression());
  } while (tokens_.accept(","));
  return list;
}

Expression Parser::expression() {
  const DepthGuard guard = nest();
  Expression condition = binary(1);
  if (!tokens_.at("?")) return condition;
  Expression result = nodeAt(Connective::Conditional, tokens_.advance());
  addOperand(result, std::move(condition));
  addOperand(result, expression());
  tokens_.expect(":");
  addOperand(result, expression());
  return result;
}

Expression Parser::binary(int loosest) {
  Expression left = unary();
  while (true) {
    const auto* found = std::find_if(binaryOperators.begin(), binaryOperators.end(),
                                     [&](const BinaryOperator& candidate) { return tokens_.at(candidate.spelling); });
    if (found == binaryOperators.end() || found->tightness < loosest) return left;
    const DepthGuard guard = nest();
    Expression result = nodeAt(found->form, tokens_.advance());
    addOperand(result, std::move(left));
    addOperand(result, binary(found->tightness + (found->form == Connective::Implies ? 0 : 1)));
    left = std::move(result);
  }
}

Expression Parser::unary() {
  if (!tokens_.at("!") && !tokens_.at("-") && !tokens_.at("try")) return postfix();
  const DepthGuard guard = nest();
  AnyForm form = Form::Try;
  if (tokens_.at("!")) form = Operator::Not;
  if (tokens_.at("-")) form = Operator::Negate;
  Expression result = nodeAt(form, tokens_.advance());
  Expression operand = unary();
  if (form == Operator::Negate && operand.form == Form::Constant && operand.type.is(TypeTag::Int)) {
    operand.number = -operand.number;
    operand.text = std::to_string(operand.number);
    return operand;
  }
  addOperand(result, std::move(operand));
  return result;
}

Expression Parser::postfix() {
  Expression result = primary();
  while (true) {
    if (tokens_.accept(".")) {
      const Word member = tokens_.expectName("a field or method");
      if (member.text == "Result" && tokens_.at("{")) {
        model_.sources.fail(result.where, "there is no ctrl.Result in a model", goHabitHint("Result"));
      }
      Expression access{Form::Member, member.where, member.text};
      addOperand(access, std::move(result));
      result = std::move(access);
    } else if (tokens_.at("[")) {
      Expression element = nodeAt(Operator::Element, tokens_.advance());
      addOperand(element, std::move(result));
      addOperand(element, expression());
      tokens_.expect("]");
      result = std::move(element);
    } else if ((result.form == Form::Identifier || result.form == Form::Member) && tokens_.accept("(")) {
      result.form = result.form == Form::Identifier ? Form::Call : Form::MethodCall;
      items(result, ")");
    } else {
      return result;
    }
  }
}

Expression Parser::primary() {
  if (tokens_.at(TokenTag::Word)) return nodeAt(Form::Identifier, tokens_.advance());
  if (tokens_.at(TokenTag::String)) return nodeAt(Form::String, tokens_.advance());
  if (tokens_.at(TokenTag::Integer)) {
    const Token& token = tokens_.advance();
    return literal(token, TypeTag::Int, token.number);
  }
  if (tokens_.at("true")) return literal(tokens_.advance(), TypeTag::Bool, 1);
  if (tokens_.at("false")) return literal(tokens_.advance(), TypeTag::Bool, 0);
  if (tokens_.at("nil")) return literal(tokens_.advance(), TypeTag::Nil, 0);
  if (tokens_.at("maybe")) return nodeAt(Form::Maybe, tokens_.advance());
  if (tokens_.at("func") && tokens_.at("(", 1)) return functionLiteral();
  if (tokens_.at("[")) {
    if (tokens_.at("]", 1) && tokens_.at(TokenTag::Word, 2))
      model_.sources.fail(tokens_.peek().where, "a list has no type before it", "write [a, b]");
    Expression list = nodeAt(Form::List, tokens_.advance());
    items(list, "]");
    return list;
  }
  if (!tokens_.accept("(")) tokens_.failExpecting("a value");
  Expression inner = expression();
  tokens_.skipLineEnds();
  tokens_.expect(")");
  return inner;
}

void Parser::items(Expression& into, std::string_view closing) {
  while (!tokens_.accept(closing)) {
    addOperand(into, into.form == Form::List ? expression() : argument());
    if (into.form != Form::List && tokens_.at("...")) into.operands.back().label = {"...", tokens_.advance().where};
    if (tokens_.at(closing, 1)) tokens_.skipLineEnds();
    if (!tokens_.at(closing) && !tokens_.accept(",")) tokens_.failExpecting("',' or '" + std::string(closing) + "'");
  }
}

Expression Parser::argument() {
  if (!tokens_.at(TokenTag::Word) || !tokens_.at(":", 1)) return expression();
  Word label = tokens_.expectName("an argument's name");
  tokens_.advance();
  Expression value = tokens_.at("{") ? labelMap() : expression();
  value.label = std::move(label);
  return value;
}

Expression Parser::functionLiteral() {
  Expression result = nodeAt(Form::FunctionLiteral, tokens_.advance());
  for (const char* word : {"(", ")", "error"})
    tokens_.expect(word, "a function literal is written func() error { ... }");
  Block body = block();
  result.number = static_cast<int>(model_.literals.size());
  model_.literals.push_back(std::move(body));
  return result;
}

Expression Parser::labelMap() {
  Expression map = nodeAt(Form::Map, tokens_.advance());
  while (tokens_.moreInBraces(map.where)) {
    addOperand(map, expression());
    tokens_.expect(":");
    addOperand(map, expression());
    if (!tokens_.accept(",") && !tokens_.atStatementEnd()) tokens_.failExpecting("',' or '}'");
  }
  return map;
}

}  // namespace probate
