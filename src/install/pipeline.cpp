#include "install/pipeline.hpp"

#include "install/mirror.hpp"

#include <future>
#include <list>
#include <thread>

namespace cudaenv {
namespace {

constexpr std::ptrdiff_t downloads_at_once = 4;
constexpr std::ptrdiff_t unpackings_at_once = 2; // xz can take 65 MB for each.

/// One part on its way.
class Job {
public:
    enum class Step { waiting, downloading, downloaded, unpacking, done };

    Job(const Part& part, const Mirror& mirror, const fs::path& downloads)
        : part_(part), mirror_(mirror), is_in_place_(file_in_place(part, mirror).has_value()),
          file_(file_in_place(part, mirror).value_or(download_of(part, downloads))),
          step_(is_in_place_ ? Step::downloaded : Step::waiting),
          is_resumed_(!is_in_place_ && path_exists(file_)) {}
    ~Job() { reading_.is_cancelled = true; } // Then the future waits for its thread.
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    Step step() const { return step_; }

    void start_download() {
        download_.emplace(mirror_, part_, file_);
        step_ = Step::downloading;
    }

    void start_unpacking(const PartPlacement& placement, StagedTree& tree) {
        unpacking_ = std::async(std::launch::async, [this, &placement, &tree] {
            return verify_and_unpack(placement, tree);
        });
        step_ = Step::unpacking;
        last_event_ = placement ? "unpacked" : "verified";
    }

    void advance(const Observer& observer) {
        if (step_ == Step::downloading && download_ && download_->advance()) {
            step_ = Step::downloaded;
            observer.on_event(part_, "downloaded");
        } else if (step_ == Step::unpacking &&
                   unpacking_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
            if (const std::string sum = unpacking_.get(); sum != part_.sha256) {
                reject(sum);
                return;
            }
            step_ = Step::done;
            observer.on_event(part_, last_event_);
        }
    }

    void count(Progress& progress) const {
        progress.total += part_.size;
        progress.downloaded += file_status(file_).value_or(FileStatus{}).size;
        progress.unpacked += reading_.bytes;
    }

private:
    std::string shown() const { return part_.is_local() ? part_.path : mirror_.shown(part_.path); }

    /// Returns the sum that the file has, and unpacks only the right one.
    std::string verify_and_unpack(const PartPlacement& placement, StagedTree& tree) {
        std::string sum = part_.sha256.empty() ? "" : sha256_of(file_, reading_);
        try {
            if (sum == part_.sha256 && placement) {
                unpack(
                    file_, [&](Strings entry) { return placement(part_, std::move(entry)); }, tree,
                    reading_);
            }
        } catch (const Error& error) {
            throw Error(fmt::format("cannot unpack {}: {}", shown(), error.what()),
                        error.problem().remedy);
        }
        return sum;
    }

    void reject(const std::string& sum) {
        const auto page = web_page_instead(shown(), read_head(file_, 256).value_or(""));
        if (!is_in_place_) {
            remove_tree(file_);
        }
        if (std::exchange(is_resumed_, false)) { // The fault may be in what an earlier run left.
            step_ = Step::waiting;
            return;
        }
        throw page.value_or(Error(
            fmt::format("{} has the SHA-256 {}, and should have {}", shown(), sum, part_.sha256),
            "that copy is damaged or altered, and was not unpacked; get it again, or from another "
            "mirror"));
    }

    const Part& part_;
    const Mirror& mirror_;
    bool is_in_place_;
    fs::path file_;
    Step step_;
    bool is_resumed_;
    std::string_view last_event_;
    std::optional<Download> download_;
    Reading reading_;
    std::future<std::string> unpacking_;
};

} // namespace

std::optional<fs::path> file_in_place(const Part& part, const Mirror& mirror) {
    return part.is_local() ? std::optional<fs::path>(part.path) : mirror.local_file(part.path);
}

void gather_parts(const std::vector<Part>& parts, const Mirror& mirror, const fs::path& downloads,
                  const PartPlacement& placement, StagedTree& tree, const Observer& observer) {
    using Step = Job::Step;
    const SignalWatch watch;
    make_folders(downloads);
    // A large part that started last would leave the other cores idle until it was done.
    std::vector<Part> largest_first = parts;
    std::ranges::stable_sort(largest_first, std::greater(), &Part::size);
    std::list<Job> jobs;
    for (const Part& part : largest_first) {
        jobs.emplace_back(part, mirror, downloads);
    }
    const auto at = [&](Step step) { return std::ranges::count(jobs, step, &Job::step); };
    while (at(Step::done) < std::ssize(jobs)) {
        Progress progress;
        for (Job& job : jobs) {
            if (job.step() == Step::waiting && at(Step::downloading) < downloads_at_once) {
                job.start_download();
            }
            job.advance(observer);
            if (job.step() == Step::downloaded && at(Step::unpacking) < unpackings_at_once) {
                job.start_unpacking(placement, tree);
            }
            job.count(progress);
        }
        observer.on_progress(progress);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        watch.check();
    }
}

} // namespace cudaenv
