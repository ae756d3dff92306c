#include "cluster/harness/http/http_server.h"

#include <event2/event.h>

#include <utility>

#include "base/diagnostic.h"
#include "base/input_limits.h"
#include "cluster/harness/http/libevent_parts.h"

namespace probate::harness {
namespace {

std::string takeText(char* allocated) {
  const std::unique_ptr<char, void (*)(void*)> text(allocated, std::free);
  if (!text) throw std::bad_alloc();
  return text.get();
}

}  // namespace

Incoming::Incoming(evhttp_request* handle)
    : handle_(handle),
      request_{.method = std::string(rowOf(methodTable, evhttp_request_get_command(handle)).name),
               .target = evhttp_request_get_uri(handle),
               .headers = endToEndHeaders(evhttp_request_get_input_headers(handle))} {
  drainInto(request_.body, evhttp_request_get_input_buffer(handle));
  // libevent stops reading while a request waits, and would not notice that its client has gone.
  bufferevent* connection = evhttp_connection_get_bufferevent(evhttp_request_get_connection(handle));
  bufferevent_event_cb onClose = nullptr;
  void* argument = nullptr;
  bufferevent_getcb(connection, nullptr, nullptr, &onClose, &argument);
  bufferevent_setcb(connection, nullptr, nullptr, onClose, argument);
  bufferevent_enable(connection, EV_READ);
}

Incoming::~Incoming() {
  if (isStreaming_) {
    evhttp_send_reply_end(handle_);
  } else if (handle_ != nullptr) {
    evhttp_send_reply(handle_, HTTP_SERVUNAVAIL, nullptr, nullptr);
  }
}

bool Incoming::isAbandoned() const { return handle_ != nullptr && evhttp_request_get_connection(handle_) == nullptr; }

void Incoming::answer(const HttpReply& reply) {
  constexpr int badGateway = 502;
  addHeaders(handle_, reply.headers);
  evbuffer_add(evhttp_request_get_output_buffer(handle_), reply.body.data(), reply.body.size());
  evhttp_send_reply(std::exchange(handle_, nullptr), reply.status == 0 ? badGateway : reply.status, nullptr, nullptr);
}

void Incoming::beginStream(const HttpReply& head) {
  isStreaming_ = true;
  if (isAbandoned()) return;
  addHeaders(handle_, head.headers);
  evhttp_send_reply_start(handle_, head.status, nullptr);
}

void Incoming::stream(std::string_view bytes) {
  const std::unique_ptr<evbuffer, void (*)(evbuffer*)> chunk(evbuffer_new(), evbuffer_free);
  evbuffer_add(chunk.get(), bytes.data(), bytes.size());
  evhttp_send_reply_chunk(handle_, chunk.get());
}

HttpServer::HttpServer(EventLoop& loop) : handle_(evhttp_new(loop.base()), evhttp_free) {
  evhttp* server = handle_.get();
  evhttp_bound_socket* bound = server == nullptr ? nullptr : evhttp_bind_socket_with_handle(server, "127.0.0.1", 0);
  if (bound == nullptr) throw InputError("cannot listen on a port of 127.0.0.1");
  const evutil_socket_t listener = evhttp_bound_socket_get_fd(bound);
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
  port_ = ntohs(address.sin_port);
  listen(listener, SOMAXCONN);
  sendWithoutDelay(listener);

  std::uint16_t methods = 0;
  for (const auto& method : methodTable) methods |= method.key;
  evhttp_set_allowed_methods(server, methods);
  evhttp_set_timeout(server, connectionSeconds);
  evhttp_set_max_body_size(server, limits::dataBytes);
  evhttp_set_max_headers_size(server, limits::modelBytes);
  evhttp_set_bevcb(
      server, [](event_base*, void* owner) { return static_cast<EventLoop*>(owner)->newConnection(true); }, &loop);
  evhttp_set_gencb(
      server,
      [](evhttp_request* request, void* self) {
        static_cast<HttpServer*>(self)->arrivals_.push_back(std::make_unique<Incoming>(request));
      },
      this);
}

std::map<std::string, std::string> parametersOf(const std::string& query) {
  evkeyvalq list{};
  std::map<std::string, std::string> parameters;
  if (evhttp_parse_query_str(query.c_str(), &list) != 0) return parameters;
  for (const evkeyval* each = list.tqh_first; each != nullptr; each = each->next.tqe_next)
    parameters.emplace(each->key, each->value);
  evhttp_clear_headers(&list);
  return parameters;
}

std::string percentDecoded(const std::string& text) { return takeText(evhttp_uridecode(text.c_str(), 0, nullptr)); }

std::string percentEncoded(const std::string& text) { return takeText(evhttp_encode_uri(text.c_str())); }

}  // namespace probate::harness
