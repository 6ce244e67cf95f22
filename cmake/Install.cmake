# What `cmake --install` lays out, and the packages that scripts/package makes of it.

include(GNUInstallDirs)
if(WIN32)
  set(CMAKE_INSTALL_BINDIR .)
  set(CMAKE_INSTALL_DOCDIR .)
endif()
install(TARGETS cudaenv RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_BINARY_DIR}/licenses DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
if(WIN32)
  install(FILES docs/windows.md DESTINATION .)
else()
  install(FILES man/cudaenv.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES man/cudaenv-files.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
  install(FILES completions/cudaenv.bash RENAME cudaenv
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES completions/_cudaenv DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  install(FILES completions/cudaenv.fish
          DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  # Debian's zsh looks in site-functions only under /usr/local.
  install(CODE [[
    if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
      file(INSTALL "$ENV{DESTDIR}/usr/share/zsh/site-functions/_cudaenv"
           DESTINATION /usr/share/zsh/vendor-completions)
    endif()]])
endif()

string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_SYSTEM_NAME)
set(CPACK_PACKAGE_CONTACT "The cudaenv project")
set(CPACK_PACKAGE_VENDOR "The cudaenv project")
set(CPACK_PACKAGE_DESCRIPTION
    "Makes the shell, nvcc, CMake and the loader see the toolkit that .cudaversion names.")
set(CPACK_STRIP_FILES ON)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64) # CPack would ask the machine that it runs on.
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
  set(CPACK_RPM_PACKAGE_ARCHITECTURE aarch64)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS curl)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_LICENSE "MIT and BSD and BSL-1.0 and Zlib and LGPL-2.1+ and LGPL-3.0+")
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none\n%define __strip /bin/true")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/share/man /usr/share/man/man1 /usr/share/man/man5)
include(CPack)
