#pragma once

#include <httplib.h>

#include <thread>

namespace probate::test {

/// A server on loopback that answers every request with `answer`.
class MockServer {
 public:
  explicit MockServer(const httplib::Server::Handler& answer) {
    const auto counting = [this, answer](const httplib::Request& request, httplib::Response& response) {
      ++requests;
      answer(request, response);
    };
    server_.Get(".*", counting).Post(".*", counting).Delete(".*", counting).set_keep_alive_max_count(1);
    port_ = server_.bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
  }
  MockServer(const MockServer&) = delete;
  MockServer& operator=(const MockServer&) = delete;
  ~MockServer() { server_.stop(); }

  [[nodiscard]] std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }

  std::atomic<int> requests = 0;

 private:
  httplib::Server server_;
  int port_ = 0;
  std::jthread thread_;
};

inline void respond(httplib::Response& response, int status, const std::string& body) {
  response.status = status;
  response.set_content(body, "application/json");
}

}  // namespace probate::test
