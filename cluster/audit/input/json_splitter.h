#pragma once

#include <string>
#include <string_view>

#include "cluster/audit/data/input_line.h"

namespace probate::audit {

/// Finds where a JSON document and each of its `items` end, so that the parser can take them one at a time and each has
/// a line. It checks only the commas between items, and leaves all else to the parser.
class JsonSplitter {
 public:
  enum class Piece { None, Item, Document };

  struct Text {
    std::string json;
    InputLine place;
  };

  /// Takes from the start of a line, up to the end of the next piece. A document must start with a bracket.
  Piece take(std::string_view& line, const InputLine& place);

  [[nodiscard]] bool isWithinDocument() const { return depth_ > 0; }
  [[nodiscard]] const Text& item() const { return item_; }
  /// It has only the line ends of its items, so that its own lines keep their numbers.
  [[nodiscard]] const Text& document() const { return document_; }

 private:
  enum class Expected { ItemOrEnd, Item, CommaOrEnd };

  /// These two take from `line` up to and including a bracket that changes what is being read.
  Piece takeWithin(Text& text, std::string_view& line, const InputLine& place);
  void takeBetweenItems(std::string_view& line, const InputLine& place);
  [[nodiscard]] bool isWithinItem() const { return itemsDepth_ > 0 && depth_ > itemsDepth_; }

  Text document_;
  Text item_;
  int depth_ = 0;
  /// The depth inside the brackets of `items`, or zero outside them.
  int itemsDepth_ = 0;
  bool isAfterItemsKey_ = false;
  Expected expected_ = Expected::ItemOrEnd;
  int documentsLastLine_ = 0;
};

}  // namespace probate::audit
