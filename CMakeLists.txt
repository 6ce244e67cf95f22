cmake_minimum_required(VERSION 3.18)
project(cudaenv VERSION 0.1.0 DESCRIPTION "Chooses the CUDA toolkit for each project" LANGUAGES CXX)

option(CUDAENV_STATIC "Link everything in, so that the binary runs in any environment" ON)
option(CUDAENV_TESTS "Build the tests, where Catch2 is installed" ON)
option(CUDAENV_WERROR "Treat warnings as errors" OFF)

# Headers take most of the time, so each folder is compiled as one file.
option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # False alarms inside std::string: GCC bug 105329.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It fires on any function that takes a temporary and returns a reference to a table's row.
  add_compile_options(-Wno-dangling-reference)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}") # As fast, and smaller.
if(CUDAENV_WERROR)
  add_compile_options(-Werror)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Sources.cmake)
add_subdirectory(src)

include(cmake/Install.cmake)

if(CUDAENV_TESTS AND WIN32)
  # The tests run on Linux, and use Wine.
  add_executable(stand_in tests/doubles/windows_program.cpp)
  target_link_options(stand_in PRIVATE -municode -static -s)
elseif(CUDAENV_TESTS)
  find_package(Catch2 QUIET)
  if(Catch2_FOUND)
    enable_testing()
    add_subdirectory(tests)
  else()
    message(STATUS "Catch2 was not found, so the tests are left out")
  endif()
endif()
