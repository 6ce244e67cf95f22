#include "platform/trees.hpp"
#include "support/mirror_fixture.hpp"

using namespace cudaenv;
using namespace cudaenv::testing;

TEST_CASE_METHOD(Sandbox, "space: a file counts once, and is not freed while it has another name") {
    write(home / "a/one", std::string(100, 'x'));
    write(home / "a/two", std::string(20, 'x'));
    write(home / "a/three", std::string(3, 'x'));
    link_or_copy(home / "a/one", home / "a/again");
    link_or_copy(home / "a/two", home / "outside");
    const DiskUsage usage = disk_usage({home / "a"});
    CHECK(usage.bytes == 123);
    CHECK(usage.freeable() == 103);
}

TEST_CASE_METHOD(Mirrored,
                 "space: list has each install's size and components, also an old one's") {
    publish_fake_toolkit("12.4.1");
    cudaenv({"install", "12.4", "--profile", "minimal", "--with", "npp"});
    const auto check = [&] {
        const auto installed = json({"list"})["installs"].at(0);
        CHECK(installed["size"] > 300'000);
        CHECK(installed["size"] < 302'000);
        CHECK(installed["components"] == Strings{"cudart", "nvcc", "npp"});
        CHECK_THAT(cudaenv({"list"}).out,
                   has("CUDA 12.4.1  30") && has("kB  nvidia") && has(" cudart nvcc npp\n"));
    };
    check();
    shell(fmt::format("sed -i /^size/d {}/cuda-12.4.1/.cudaenv-install", store));
    check();
    CHECK_THAT(cudaenv({"uninstall", "12.4"}).out, has("Freed 30"));
}

TEST_CASE_METHOD(Mirrored, "space: uninstall says where conda's own cache still holds the files") {
    const fs::path toolkit = fake_toolkit(store / "cuda-12.4.1", "12.4.1");
    const fs::path package = home / "micromamba/pkgs/cuda-nvcc-tools";
    write(toolkit / ".cudaenv-install",
          "cudaenv install 1\nproduct CUDA\nversion 12.4.1\nsource conda-forge\n");
    write(toolkit / ".conda/conda-meta/cuda-nvcc-tools-12.4.131-0.json",
          nlohmann::json{{"link", {{"source", package.string()}}}}.dump());
    write(package / "ptxas", std::string(5'000'000, 'x'));
    link_or_copy(package / "ptxas", toolkit / "bin/ptxas");
    CHECK_THAT(cudaenv({"uninstall", "12.4"}).err,
               has("another 5") && has("~/micromamba/pkgs") && has("clean --all"));
}

TEST_CASE_METHOD(Mirrored, "space: prune removes what is cudaenv's and unused, and nothing else") {
    publish_fake_toolkit("12.4.1");
    cudaenv({"install", "12.4"});
    Paths views;
    for (const char* name : {"kept", "gone", "mine"}) {
        const fs::path prefix = fake_conda_toolkit(home / name, "12.6.85");
        views.emplace_back(exec_variables({"--cuda", prefix.string()})["CUDA_HOME"]);
    }
    remove_tree(home / "gone");
    remove_tree(home / "mine");
    const Paths going{store / ".cudaenv/downloads/half", store / ".cudaenv/staging/bin/nvcc",
                      store / ".cudaenv/clients/conda/index", home / ".cache/cudaenv/proven/1"};
    const Paths staying{views[2] / "include/cudnn.h", store / "notes.txt",
                        home / ".cache/cudaenv/cudaenv-running/smoke.cu", home / ".cache/pip/a"};
    for (const fs::path& file : going) {
        write(file, std::string(1'000'000, 'x'));
    }
    for (const fs::path& file : staying) {
        write(file, "");
    }

    CHECK_THAT(cudaenv({"prune", "--dry-run"}).out, has("Would free 4") && has("a view whose"));
    CHECK((std::ranges::all_of(going, path_exists) && is_folder(views[1])));
    const Outcome outcome = cudaenv({"prune"});
    CHECK_THAT(outcome.out, has("Removed abandoned downloads") && has("Freed 4"));
    CHECK_THAT(outcome.err, has("files of yours"));
    CHECK((std::ranges::none_of(going, path_exists) && !is_folder(views[1])));
    CHECK((std::ranges::all_of(staying, path_exists) && is_folder(views[0])));
    CHECK(path_exists(store / "cuda-12.4/bin/nvcc"));
    CHECK(cudaenv({"prune"}).out == "Nothing to remove\n");
    CHECK(cudaenv({"prune", "--prefix", home.string()}).status == 1);
}

TEST_CASE_METHOD(Sandbox,
                 "space: in a shared home, prune keeps the view of another node's toolkit") {
    fake_conda_toolkit(root / "opt/cuda", "12.6.85");
    const fs::path view = exec_variables({"--cuda", "12.6"})["CUDA_HOME"];
    remove_tree(root / "opt");
    write(root / "proc/self/mounts", fmt::format("/dev/a / ext4 rw\nfiler:/ {} nfs4 rw\n", home));
    cudaenv({"prune"});
    CHECK(is_folder(view));
    write(root / "proc/self/mounts", "/dev/a / ext4 rw\n");
    cudaenv({"prune"});
    CHECK_FALSE(is_folder(view));
}
