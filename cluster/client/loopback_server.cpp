#include "cluster/client/loopback_server.h"

#include <fmt/core.h>
#include <httplib.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <future>

#include "base/diagnostic.h"
#include "base/input_limits.h"

namespace probate {
namespace {

template <typename Type>
using Owned = std::unique_ptr<Type, void (*)(Type*)>;

void requireOfOpenSsl(bool hasWorked) {
  if (!hasWorked) throw InternalError("OpenSSL cannot make a certificate");
}

Owned<X509> selfSigned(EVP_PKEY* key) {
  constexpr long day = 24 * 60 * 60;
  Owned<X509> certificate(X509_new(), X509_free);
  const Owned<X509_EXTENSION> address(X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "IP:127.0.0.1"),
                                      X509_EXTENSION_free);
  requireOfOpenSsl(key != nullptr && certificate && address);
  X509* x509 = certificate.get();
  X509_NAME* name = X509_get_subject_name(x509);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>("probate"), -1, -1, 0);
  X509_set_issuer_name(x509, name);
  X509_set_version(x509, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(x509), 1);
  X509_gmtime_adj(X509_getm_notBefore(x509), -day);
  X509_gmtime_adj(X509_getm_notAfter(x509), 30 * day);
  requireOfOpenSsl(X509_set_pubkey(x509, key) == 1 && X509_add_ext(x509, address.get(), -1) == 1 &&
                   X509_sign(x509, key, EVP_sha256()) > 0);
  return certificate;
}

std::string pemOf(X509* certificate) {
  const Owned<BIO> memory(BIO_new(BIO_s_mem()), BIO_free_all);
  requireOfOpenSsl(memory && PEM_write_bio_X509(memory.get(), certificate) == 1);
  std::string pem(BIO_ctrl_pending(memory.get()), ' ');
  BIO_read(memory.get(), pem.data(), static_cast<int>(pem.size()));
  return pem;
}

}  // namespace

class LoopbackServer::Listener : public httplib::SSLServer {
 public:
  using SSLServer::SSLServer;
  ~Listener() override { stop(); }

  /// Returns the port.
  int start() {
    const int port = is_valid() ? bind_to_any_port("127.0.0.1") : -1;
    // The library's backlog is 5, and a connection that overflows it is put off for a second.
    if (port < 0 || ::listen(svr_sock_, SOMAXCONN) != 0) throw InputError("cannot listen on a port of 127.0.0.1");
    serving_ = std::async(std::launch::async, [this] { listen_after_bind(); });
    // Until it runs, `stop` would do nothing.
    while (!is_running() && serving_.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout) {
    }
    return port;
  }

 private:
  std::future<void> serving_;
};

LoopbackServer::LoopbackServer(const std::function<std::string(const std::string&)>& answer) {
  // Each answer that blocks takes one up.
  constexpr std::size_t threads = 128;
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const Owned<X509> certificate = selfSigned(key.get());
  certificate_ = pemOf(certificate.get());
  listener_ = std::make_unique<Listener>(certificate.get(), key.get());
  listener_->new_task_queue = [] { return new httplib::ThreadPool(threads); };
  // An idle connection would take up a thread too.
  listener_->set_keep_alive_max_count(1).set_tcp_nodelay(true).set_payload_max_length(limits::dataBytes);
  listener_->Post("/", [answer](const httplib::Request& request, httplib::Response& response) {
    response.set_content(answer(request.body), "application/json");
  });
  url_ = fmt::format("https://127.0.0.1:{}/", listener_->start());
}

LoopbackServer::~LoopbackServer() = default;

}  // namespace probate
