#include "support/web_server.hpp"
#include "platform/descriptor.hpp"

#include <array>

#include <netinet/in.h>
#include <sys/socket.h>

namespace cudaenv::testing {

WebServer::WebServer(fs::path directory)
    : directory_(std::move(directory)),
      listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    REQUIRE((::bind(listener_, generic, size) == 0 && ::listen(listener_, 16) == 0 &&
             ::getsockname(listener_, generic, &size) == 0));
    port_ = ntohs(address.sin_port);
    acceptor_ = std::thread([this] {
        std::list<std::jthread> workers;
        for (int connection = 0;
             (connection = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
            workers.emplace_back([this, connection] { answer(connection); });
        }
    });
}

WebServer::~WebServer() {
    ::shutdown(listener_, SHUT_RDWR);
    acceptor_.join();
    ::close(listener_);
}

void WebServer::inject(const std::string& part, const std::vector<Fault>& faults) {
    const std::lock_guard guard(mutex_);
    for (const Fault fault : faults) {
        faults_.emplace_back(part, fault);
    }
}

std::vector<std::size_t> WebServer::offsets(const std::string& part) {
    const std::lock_guard guard(mutex_);
    std::vector<std::size_t> found;
    for (const auto& [path, offset] : requests_) {
        if (contains(path, part)) {
            found.push_back(offset);
        }
    }
    return found;
}

WebServer::Fault WebServer::take_fault(const std::string& path, std::size_t offset) {
    const std::lock_guard guard(mutex_);
    requests_.emplace_back(path, offset);
    const auto next =
        std::ranges::find_if(faults_, [&](const auto& each) { return contains(path, each.first); });
    if (next == faults_.end()) {
        return Fault::none;
    }
    const Fault fault = next->second;
    faults_.erase(next);
    return fault;
}

void WebServer::answer(int connection) {
    const Descriptor socket(connection);
    const auto send = [&](const std::string& bytes) {
        return ::send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL) > 0;
    };
    std::array<char, 4096> buffer{};
    if (::read(connection, buffer.data(), buffer.size() - 1) <= 0) {
        return;
    }
    const std::string request = buffer.data();
    const std::string path = split(request, ' ').at(1);
    const std::size_t range = request.find("bytes=");
    std::size_t offset = range == std::string::npos ? 0 : std::stoul(request.substr(range + 6));
    const Fault fault = take_fault(path, offset);
    const fs::path file = directory_ / path;

    std::string body = fault == Fault::login_page ? "<!DOCTYPE html>\n<p>Please log in"
                       : is_folder(file)          ? "<a>" + join(names_in(file), "</a><a>")
                                                  : read_head(file, 1 << 30).value_or("");
    offset = fault == Fault::ignore_range || fault == Fault::login_page
                 ? 0
                 : std::min(offset, body.size());
    if (fault == Fault::not_found || fault == Fault::server_error || body.empty()) {
        send(fmt::format("HTTP/1.1 {} No\r\nContent-Length: 0\r\n\r\n",
                         fault == Fault::server_error ? 500 : 404));
        return;
    }
    if (fault == Fault::endless) {
        for (bool is_open = send("HTTP/1.1 200 OK\r\n\r\n"); is_open; is_open = send(body)) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        return;
    }
    send(fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\n\r\n",
                     offset == 0 ? "200 OK"
                                 : fmt::format("206 Part\r\nContent-Range: bytes {}-{}/{}", offset,
                                               body.size() - 1, body.size()),
                     body.size() - offset));
    body.erase(0, offset);
    if (!request.starts_with("HEAD")) {
        send(fault == Fault::cut || fault == Fault::stall ? body.substr(0, body.size() / 2) : body);
    }
    if (fault == Fault::stall) {
        std::ignore = ::read(connection, buffer.data(), buffer.size()); // Until the client leaves.
    }
}

} // namespace cudaenv::testing
