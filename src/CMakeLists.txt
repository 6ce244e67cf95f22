# A folder may include only the folders before it in this list, and scripts/lint checks that.
set(layers core platform compat machine project find resolve view plan emit activation link modules smoke install doctor sync cli)

if(WIN32)
  list(REMOVE_ITEM layers modules)
endif()

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ../completions/* ../data/*.tsv ../kernels/* ../shell/*)
list(JOIN embedded "," embedded_names)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${embedded_names}
          -DOUTPUT=embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  VERBATIM)

# The headers that every folder needs are parsed once.
file(GENERATE OUTPUT headers.cpp CONTENT "")
add_library(cudaenv_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
target_link_libraries(cudaenv_headers PRIVATE deps::boost deps::fmt)
target_precompile_headers(cudaenv_headers PRIVATE core/path.hpp <chrono> <functional> <map> <memory>
                          <optional> <set> <vector>)
target_include_directories(cudaenv_headers PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

# The folders do not depend on each other as targets, so that they all compile at once.
add_library(cudaenv_code INTERFACE)
foreach(layer IN LISTS layers)
  find_sources(sources ${layer})
  add_library(cudaenv_${layer} OBJECT ${sources})
  target_include_directories(cudaenv_${layer} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(cudaenv_${layer} PUBLIC deps::boost deps::fmt deps::json PRIVATE deps::toml)
  target_precompile_headers(cudaenv_${layer} REUSE_FROM cudaenv_headers)
  target_link_libraries(cudaenv_code INTERFACE cudaenv_${layer} $<TARGET_OBJECTS:cudaenv_${layer}>)
endforeach()
target_link_libraries(cudaenv_install PRIVATE deps::archive)
target_sources(cudaenv_core PRIVATE embedded.cpp)
target_compile_definitions(cudaenv_cli PRIVATE CUDAENV_RELEASE="${PROJECT_VERSION}")

if(WIN32)
  add_executable(cudaenv cli/main_windows.cpp)
  target_link_options(cudaenv PRIVATE -municode LINKER:--wrap=mbrtowc)
else()
  add_executable(cudaenv cli/main_posix.cpp)
endif()
target_link_libraries(cudaenv PRIVATE cudaenv_code)
target_link_options(cudaenv PRIVATE LINKER:--gc-sections $<$<BOOL:${CUDAENV_STATIC}>:-static>)
set_target_properties(cudaenv PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
