#pragma once

#include <functional>
#include <memory>
#include <string>

namespace probate {

/// Serves HTTPS on a free port of 127.0.0.1, under a certificate that it signs itself. Its key stays in memory.
class LoopbackServer {
 public:
  /// `answer` turns the body of a POST into that of its reply, both JSON. It runs on many threads at once, and may
  /// block. Throws InputError if there is no port to listen on.
  explicit LoopbackServer(const std::function<std::string(const std::string&)>& answer);
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  /// Waits for the answers that are under way.
  ~LoopbackServer();

  [[nodiscard]] const std::string& url() const { return url_; }
  /// In PEM.
  [[nodiscard]] const std::string& certificate() const { return certificate_; }

 private:
  class Listener;

  std::string url_;
  std::string certificate_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace probate
