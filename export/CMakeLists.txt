# A plugin loads only into the GCC release whose headers it was built with.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=plugin
                OUTPUT_VARIABLE plugin_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
string(REGEX MATCH "^[0-9]+" gcc_major ${CMAKE_CXX_COMPILER_VERSION})
if(NOT EXISTS ${plugin_folder}/include/gcc-plugin.h)
    message(FATAL_ERROR "${CMAKE_CXX_COMPILER} has no plugin headers; install gcc-${gcc_major}-plugin-dev")
endif()

file(GLOB plugin_sources CONFIGURE_DEPENDS gcc/*.cc)
add_library(plugin MODULE ${plugin_sources})
target_include_directories(plugin SYSTEM PRIVATE ${plugin_folder}/include)
target_include_directories(plugin PRIVATE ../src)
target_compile_options(plugin PRIVATE -std=gnu++17 -fno-rtti -fno-exceptions)
target_link_libraries(plugin PRIVATE xxhash)
set_target_properties(plugin PROPERTIES
    PREFIX "" OUTPUT_NAME gimlet
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/gimlet/gcc-${gcc_major})
install(TARGETS plugin DESTINATION lib/gimlet/gcc-${gcc_major})

# Only this executable links libclang, so everything else builds and runs without it.
set(GIMLET_LLVM /usr/lib/llvm-19 CACHE PATH "Where libclang 19 is installed")
if(NOT EXISTS ${GIMLET_LLVM}/include/clang-c/Index.h)
    message(WARNING "${GIMLET_LLVM} has no libclang, which `gimlet allocs` needs; install libclang-19-dev")
    return()
endif()

find_package(Threads REQUIRED)
file(GLOB clang_sources CONFIGURE_DEPENDS clang/*.c)
add_executable(export-clang ${clang_sources})
target_include_directories(export-clang SYSTEM PRIVATE ${GIMLET_LLVM}/include)
target_compile_definitions(export-clang PRIVATE CLANG_RESOURCE_FOLDER="${GIMLET_LLVM}/lib/clang/19")
target_link_libraries(export-clang PRIVATE base ${GIMLET_LLVM}/lib/libclang.so Threads::Threads)
set_target_properties(export-clang PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/gimlet INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS export-clang DESTINATION lib/gimlet)
