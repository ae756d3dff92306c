#pragma once

#include <string>

namespace probate {

/// These two throw InputError, before a long check has started, if its results could not be written.
void requireWritableFile(const std::string& path);
void requireWritableDirectory(const std::string& path);

/// Replaces the file all at once, so that a failure leaves the old one. A symbolic link stays one.
void writeFile(const std::string& path, const std::string& text);

/// Throws InputError if the text does not arrive.
void writeStandardOutput(const std::string& text);

}  // namespace probate
