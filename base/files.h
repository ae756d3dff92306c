#pragma once

#include <string>
#include <vector>

namespace probate {

/// Whether writing to `path` would replace or create the file `other`, by whatever links.
bool isSameFile(const std::string& path, const std::string& other);

/// Throws InputError if the file that `flag` writes is one of the inputs, which are each a `noun`.
void requireNoInput(const std::string& flag, const std::string& path, const std::vector<std::string>& inputs,
                    const std::string& noun);

/// These two throw InputError, before a long check has started, if its results could not be written.
void requireWritableFile(const std::string& path);
void requireWritableDirectory(const std::string& path);

/// Replaces the file all at once, so that a failure leaves the old one. A symbolic link stays one.
void writeFile(const std::string& path, const std::string& text);

/// Throws InputError if the text does not arrive.
void writeStandardOutput(const std::string& text);

}  // namespace probate
