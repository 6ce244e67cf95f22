# Run as a script: writes OUTPUT, which defines core/embedded.hpp over FILES, named relative to ROOT.

function(embed name content)
  set(cases "${cases}    if (name == \"${name}\") {\n        return R\"embedded(${content})embedded\";\n    }\n"
      PARENT_SCOPE)
endfunction()

string(REPLACE "," ";" FILES "${FILES}")
set(cases "")
list(JOIN FILES " " names)
foreach(name IN LISTS FILES)
  file(READ "${ROOT}/${name}" content)
  if(NOT name MATCHES "^shell/")
    embed("${name}" "${content}")
  endif()
  # A shell scans what `init` prints at every start, so that goes without comments and indents.
  if(name MATCHES "^(shell|completions)/")
    string(REGEX REPLACE "\n[ \t]+" "\n" content "\n${content}")
    string(REGEX REPLACE "\n#[^\n]*" "" content "${content}")
    string(REGEX REPLACE "\n+" "\n" content "${content}")
    string(SUBSTRING "${content}" 1 -1 content)
    embed("stripped/${name}" "${content}")
  endif()
endforeach()
file(WRITE "${OUTPUT}" "#include \"core/embedded.hpp\"

#include <stdexcept>
#include <string>

std::string_view cudaenv::embedded_file(std::string_view name) {
${cases}    throw std::logic_error(std::string(name) + \" was not embedded\");
}

cudaenv::Strings cudaenv::embedded_names(std::string_view prefix) {
    Strings names = split(\"${names}\", ' ');
    std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
    return names;
}
")
