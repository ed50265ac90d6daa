cmake_minimum_required(VERSION 3.25)
project(gimlet VERSION 0.1.0 LANGUAGES C CXX)

option(GIMLET_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GIMLET_VERIFY_IR "Check recover's IR after each stage, as GIMLET_SANITIZE also does" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
# Assertions stay on: a crash is better than a wrong answer.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
add_compile_options(-Wall -Wextra -Wconversion -Werror)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0 jansson libxxhash zlib libelf libdw libzstd libseccomp)
find_library(IBERTY iberty REQUIRED)
find_library(ZYDIS Zydis REQUIRED)

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE src)
target_compile_definitions(settings INTERFACE _GNU_SOURCE GIMLET_VERSION="${PROJECT_VERSION}")
target_link_libraries(settings INTERFACE PkgConfig::LIBRARIES ${IBERTY} ${ZYDIS} m)
if(GIMLET_SANITIZE)
    # A report needs only line numbers, and full debug information would add a third to the build's time.
    target_compile_options(settings INTERFACE -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(settings INTERFACE -fsanitize=address,undefined)
endif()

# One library per folder of src/; the arguments are the folders that it may use.
function(add_part name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC settings ${ARGN})
endfunction()

add_part(base)
add_part(graph base)
add_part(library graph)
add_part(analysis graph library)
add_part(project graph)
add_part(net base)
add_part(report base)
add_part(confirm project report)
add_part(throws analysis net report)
add_part(recover analysis report)
add_part(allocs analysis report)
set_source_files_properties(src/recover/recover.c PROPERTIES
    COMPILE_DEFINITIONS GIMLET_VERIFY_IR=$<OR:$<BOOL:${GIMLET_SANITIZE}>,$<BOOL:${GIMLET_VERIFY_IR}>>)

file(GLOB commands CONFIGURE_DEPENDS src/cli/*.c)
add_executable(gimlet ${commands})
target_link_libraries(gimlet PRIVATE project confirm throws recover allocs)
install(TARGETS gimlet DESTINATION bin)

# The build folder mirrors an installation, so that data is found the same way in both.
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share ${CMAKE_BINARY_DIR}/lib/gimlet)
file(CREATE_LINK ${CMAKE_SOURCE_DIR}/share ${CMAKE_BINARY_DIR}/share/gimlet SYMBOLIC)
install(DIRECTORY share/ DESTINATION share/gimlet PATTERN .* EXCLUDE)

add_subdirectory(export)
add_subdirectory(packaging)

include(CTest)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
