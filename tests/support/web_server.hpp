#pragma once

#include "support/sandbox.hpp"

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

namespace cudaenv::testing {

/// A stand-in for NVIDIA's server. It serves a directory on loopback, and fails when told to.
class WebServer {
public:
    enum class Fault {
        none,
        cut,
        stall,
        ignore_range,
        not_found,
        server_error,
        login_page,
        endless
    };

    explicit WebServer(fs::path directory);
    ~WebServer();
    WebServer(const WebServer&) = delete;
    WebServer& operator=(const WebServer&) = delete;

    std::string url() const { return fmt::format("http://127.0.0.1:{}", port_); }
    /// The next requests whose path has `part` meet these faults, one each.
    void inject(const std::string& part, const std::vector<Fault>& faults);
    /// The byte at which each request whose path has `part` asked to start.
    std::vector<std::size_t> offsets(const std::string& part);

private:
    Fault take_fault(const std::string& path, std::size_t offset);
    void answer(int connection);

    fs::path directory_;
    int listener_;
    int port_ = 0;
    std::mutex mutex_;
    std::list<std::pair<std::string, Fault>> faults_;
    std::vector<std::pair<std::string, std::size_t>> requests_;
    std::thread acceptor_;
};

} // namespace cudaenv::testing
