#include "cluster/client/transport.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/core.h>

#include <array>

#include "base/diagnostic.h"
#include "base/input_limits.h"

namespace probate {
namespace {

using Url = std::unique_ptr<CURLU, void (*)(CURLU*)>;
using List = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;
using CurlText = std::unique_ptr<char, void (*)(void*)>;

std::string partOf(const Url& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  return text == nullptr ? "" : CurlText(text, curl_free).get();
}

List listOf(const std::vector<std::string>& items) {
  curl_slist* list = nullptr;
  for (const std::string& item : items) list = curl_slist_append(list, item.c_str());
  return {list, curl_slist_free_all};
}

void setPem(CURL* handle, CURLoption option, std::string pem) {
  curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
  curl_easy_setopt(handle, option, pem.empty() ? nullptr : &blob);
}

std::size_t collect(char* bytes, std::size_t /*size*/, std::size_t count, void* body) {
  return static_cast<std::string*>(body)->append(bytes, count).size() > limits::dataBytes ? 0 : count;
}

std::string failureText(CURLcode code, const std::string& server, const std::string& detail) {
  if (code == CURLE_PEER_FAILED_VERIFICATION)
    return fmt::format("the certificate of {} is not one that the kubeconfig trusts ({})", server, detail);
  if (code == CURLE_SSL_CACERT_BADFILE) return "the kubeconfig's certificate-authority is no certificate in PEM";
  if (code == CURLE_SSL_CERTPROBLEM || code == CURLE_BAD_FUNCTION_ARGUMENT)
    return "the kubeconfig's client certificate and key cannot be used together";
  if (code == CURLE_OPERATION_TIMEDOUT) return fmt::format("{} did not answer in time ({})", server, detail);
  if (code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST)
    return fmt::format("cannot reach {} ({})", server, curl_easy_strerror(code));
  // What curl says of a proxy can quote its password.
  if (code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_COULDNT_RESOLVE_PROXY)
    return fmt::format("cannot reach {} through its proxy", server);
  return fmt::format("lost the connection to {} ({})", server, detail);
}

}  // namespace

Transport::Transport(const Kubeconfig& config, std::chrono::milliseconds timeout) : config_(config), timeout_(timeout) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  const Url url(curl_url(), curl_url_cleanup);
  if (curl_url_set(url.get(), CURLUPART_URL, config.server.c_str(), 0) != CURLUE_OK)
    throw fileError(config.path, "its cluster's server is no URL");
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT})
    curl_url_set(url.get(), part, nullptr, 0);
  const auto whole = [&] {
    const std::string text = partOf(url, CURLUPART_URL);
    return text.substr(0, text.find_last_not_of('/') + 1);
  };
  address_ = server_ = whole();
  const std::string host = partOf(url, CURLUPART_HOST);
  in_addr numeric{};
  isLoopback_ = host == "localhost" || host == "[::1]" ||
                (inet_pton(AF_INET, host.c_str(), &numeric) == 1 && host.starts_with("127."));
  const std::string scheme = partOf(url, CURLUPART_SCHEME);
  if (scheme != "https" && !(scheme == "http" && isLoopback_))
    throw fileError(config.path, fmt::format("its server {} is not https", server_), "plain http is only for loopback");
  if (config.serverName.empty()) return;
  connectTo_ = fmt::format("::{}:{}", host, partOf(url, CURLUPART_PORT, CURLU_DEFAULT_PORT));
  if (curl_url_set(url.get(), CURLUPART_HOST, config.serverName.c_str(), 0) != CURLUE_OK)
    throw fileError(config.path, "its cluster's tls-server-name is no host name");
  address_ = whole();
}

Transport::Handle Transport::takeHandle() {
  {
    const std::lock_guard lock(mutex_);
    if (!idle_.empty()) {
      Handle handle = std::move(idle_.back());
      idle_.pop_back();
      return handle;
    }
  }
  Handle handle(curl_easy_init(), curl_easy_cleanup);
  if (!handle) throw std::bad_alloc();
  CURL* curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "probate");
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(timeout_.count()));
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(timeout_.count() / 3));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
  // As with kubectl, a proxy from the environment is not for loopback.
  if (!config_.proxy.empty() || isLoopback_) curl_easy_setopt(curl, CURLOPT_PROXY, config_.proxy.c_str());
  if (!config_.authority.empty()) {
    setPem(curl, CURLOPT_CAINFO_BLOB, config_.authority);
    curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  return handle;
}

HttpResponse Transport::send(const HttpRequest& request, const Credentials& credentials) {
  Handle handle = takeHandle();
  CURL* curl = handle.get();
  std::vector<std::string> lines = config_.headers;
  lines.insert(lines.end(), {"Accept: application/json", "Content-Type: " + request.contentType, "Expect:"});
  if (!credentials.token.empty()) lines.push_back("Authorization: Bearer " + credentials.token);
  const List headers = listOf(lines);
  const List connectTo = listOf(connectTo_.empty() ? std::vector<std::string>() : std::vector{connectTo_});
  HttpResponse response;
  std::array<char, CURL_ERROR_SIZE> detail{};
  setPem(curl, CURLOPT_SSLCERT_BLOB, credentials.certificate);
  setPem(curl, CURLOPT_SSLKEY_BLOB, credentials.key);
  curl_easy_setopt(curl, CURLOPT_URL, (address_ + request.path).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  if (!request.body.empty()) curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, request.body.c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_CONNECT_TO, connectTo.get());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, nullptr);
  if (code != CURLE_OK)
    throw InputError(failureText(code, server_, detail[0] == 0 ? curl_easy_strerror(code) : detail.data()));
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  curl_off_t wait = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &wait);
  if (wait > 0) response.retryAfter = std::chrono::seconds(wait);
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(handle));
  return response;
}

std::string urlEscaped(const std::string& text) {
  return CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free).get();
}

}  // namespace probate
