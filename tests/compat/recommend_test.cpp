#include "compat/gpus.hpp"
#include "support/sandbox.hpp"

#include <nlohmann/json.hpp>

using namespace cudaenv;
using namespace cudaenv::testing;

TEST_CASE("compat: a model is found under the name that the driver gives it, or is unknown") {
    const auto [name, capability] =
        GENERATE(table<std::string, std::string>({{"Tesla V100-SXM2-16GB", "7.0"},
                                                  {"NVIDIA A100 80GB PCIe", "8.0"},
                                                  {"Tesla T4", "7.5"},
                                                  {"Tesla K40m", "3.5"},
                                                  {"Tesla V100S-PCIE-32GB", "7.0"},
                                                  {"rtx 2070", "7.5"},
                                                  {"NVIDIA GeForce RTX 4070 Laptop GPU", "8.9"},
                                                  {"NVIDIA RTX 6000 Ada Generation", "8.9"},
                                                  {"Quadro RTX 6000", "7.5"},
                                                  {"GeForce GT 730M", "3.0"},
                                                  {"NVIDIA H20-3e", "9.0"},
                                                  {"NVIDIA H800 PCIe", "9.0"},
                                                  {"NVIDIA A800-SXM4-80GB", "8.0"},
                                                  {"NVIDIA L20", "8.9"},
                                                  {"NVIDIA A10G", "8.6"},
                                                  {"NVIDIA GeForce GTX 1660 SUPER", "7.5"},
                                                  {"NVIDIA GeForce GTX 1660 Ti", "7.5"},
                                                  {"NVIDIA GeForce RTX 3050 A Laptop GPU", "8.9"},
                                                  {"NVIDIA GeForce RTX 3050 Laptop GPU", "8.6"},
                                                  {"GeForce GT 730", ""},
                                                  {"NVIDIA A1000000", ""},
                                                  {"", ""}}));
    CAPTURE(name);
    CHECK(capability_of_model(name).value_or(Version{}).text() == capability);
}

TEST_CASE_METHOD(Sandbox, "recommend: what-if inputs") {
    const auto [words, version, reason] = GENERATE(table<std::string, std::string, std::string>(
        {{"--os windows --driver 452.41 --gpu RTX_2070", "11.0", "up to 11.0"},
         {"--os windows --driver 452.41 --gpu RTX_2070 --for tensorflow==2.3", "10.1",
          "goes with CUDA 10.1"},
         {"--driver 470.57.02 --for torch==1.10", "11.3", "10.2, 11.1, 11.3"},
         {"--driver 450.36.06", "10.2", "up to 10.2"},
         {"--driver 580.95.05 --gpu 7.0 --gpu sm_90", "12.9", "last toolkit for it is 12.9"},
         {"--driver 535.104.05 --for torch==2.5", "12.1", "up to 12.2"},
         {"--driver 535.104.05 --for torch==2.5.1+cu124", "12.4", "PTX does not"},
         {"--driver 525.60.13 --for jax==0.4.35", "12.1", "minor-version"},
         {"--driver 525.60.13 --for paddlepaddle-gpu==2.5.2.post117", "11.7", "11.7"},
         {"--driver 550.54.15 --for cupy-cuda11x", "11.8", "11.2 to 11.8"},
         {"--driver 550.54.15 --for torch==9.0", "12.4", "is unknown"},
         {"--driver 580.65.06 --for jax[cuda12]==0.8", "12.9", "12.1 to 12.x"},
         {"--driver 580.65.06 --for torch==1", "11.7", "torch 1.13"},
         {"--gpu 9.0 --for tensorflow==2.10", "11.2", "only through PTX"},
         {"--gpu 3.5 --gpu 12.0", "", "no toolkit targets both"},
         {"--driver 440.33 --gpu 8.6", "", "driver 440.33 and a GPU"},
         {"--driver 470.57.02 --for torch==2.8", "", "driver 470.57.02 and torch 2.8 conflict"},
         {"--driver 570.86.10 --for torch==2.5+cu127", "", "has not released"},
         {"--os windows --for tensorflow==2.15", "", "Windows conflict"}}));
    CAPTURE(words);
    const Strings arguments = split("recommend " + words, ' ');
    const auto answer = json(arguments);
    CHECK(answer["version"] == (version.empty() ? nlohmann::json() : nlohmann::json(version)));
    CHECK_THAT(answer["reasons"].dump(), has(reason));
    const Outcome outcome = cudaenv(arguments);
    CHECK(outcome.status == (version.empty() ? 1 : 0));
    CHECK(outcome.out.ends_with("cudaenv use " + version + "\n") == !version.empty());
}

TEST_CASE_METHOD(Sandbox, "recommend: an older installed toolkit that fits is the one to use") {
    install("12.0");
    install("13.0");
    CHECK_THAT(cudaenv({"recommend", "--driver", "550.54.15"}).out,
               has("CUDA 12.4\n") && has("12.0 is installed, and fits too\n\ncudaenv use 12.0\n"));
}

TEST_CASE_METHOD(Sandbox, "recommend: a what-if that makes no sense is wrong usage") {
    const std::string words =
        GENERATE("--driver 12.4", "--gpu Radeon", "--os plan9", "--for numpy==2",
                 "--for tensorflow==1.15", "--for torch>=2");
    CHECK(cudaenv(split("recommend " + words, ' ')).status == 2);
}
