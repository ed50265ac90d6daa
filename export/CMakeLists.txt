# Sets `folder` to the driver's plugin headers, or to nothing, and `major` to its release.
function(ask_gcc driver)
    execute_process(COMMAND ${driver} -print-file-name=plugin
                    OUTPUT_VARIABLE plugin OUTPUT_STRIP_TRAILING_WHITESPACE)
    execute_process(COMMAND ${driver} -dumpversion OUTPUT_VARIABLE version)
    string(REGEX MATCH "^[0-9]+" release "${version}")
    set(major "${release}" PARENT_SCOPE)
    set(folder "" PARENT_SCOPE)
    if(EXISTS "${plugin}/include/gcc-plugin.h")
        set(folder "${plugin}/include" PARENT_SCOPE)
    endif()
endfunction()

set(GIMLET_GCCS "" CACHE STRING
    "The GCC drivers to build a plugin for; if empty, the C++ compiler and each g++-N that has plugin headers")
set(drivers ${GIMLET_GCCS})
if(NOT drivers)
    set(drivers ${CMAKE_CXX_COMPILER})
    cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST patterns)
    list(TRANSFORM patterns APPEND /g++-[1-9]*)
    file(GLOB installed ${patterns})
    list(FILTER installed INCLUDE REGEX "/g\\+\\+-[0-9]+$")
    # By name, so that the path decides between two of one release.
    list(TRANSFORM installed REPLACE ".*/" "")
    list(REMOVE_DUPLICATES installed)
    foreach(driver ${installed})
        ask_gcc(${driver})
        if(folder AND major GREATER_EQUAL 11)
            list(APPEND drivers ${driver})
        endif()
    endforeach()
endif()

file(GLOB plugin_sources CONFIGURE_DEPENDS gcc/*.cc)

# GCC's headers are most of each source's time, so lint and the sanitised tree read all sources as one unit.
# Clang's analyser looks into the included sources only if the file has this name.
set(unified ${CMAKE_CURRENT_BINARY_DIR}/UnifiedSource.cc)
set(standard_includes "")
foreach(source ${plugin_sources})
    file(STRINGS ${source} lines REGEX "^#include <")
    list(APPEND standard_includes ${lines})
endforeach()
list(REMOVE_DUPLICATES standard_includes)
list(TRANSFORM plugin_sources REPLACE ".+" "#include \"\\0\" // NOLINT(bugprone-suspicious-include)"
     OUTPUT_VARIABLE source_includes)
# GCC's headers poison names that the standard ones use.
string(JOIN "\n" includes ${standard_includes} ${source_includes})
file(CONFIGURE OUTPUT ${unified} CONTENT "@includes@\n" @ONLY)
if(GIMLET_SANITIZE)
    set(plugin_sources ${unified})
endif()

# A plugin loads only into the GCC release whose headers it was built with. Any compiler can build it.
set(plugin_options -std=gnu++17 -fno-rtti -fno-exceptions)
set(is_first ON)
foreach(driver ${drivers})
    ask_gcc(${driver})
    if(NOT major)
        message(FATAL_ERROR "cannot run ${driver}; correct GIMLET_GCCS")
    elseif(NOT folder)
        message(FATAL_ERROR "${driver} has no plugin headers; install gcc-${major}-plugin-dev")
    elseif(TARGET plugin-${major})
        continue()
    endif()
    add_library(plugin-${major} MODULE ${plugin_sources})
    target_include_directories(plugin-${major} SYSTEM PRIVATE ${folder})
    target_include_directories(plugin-${major} PRIVATE ../src)
    target_compile_options(plugin-${major} PRIVATE ${plugin_options})
    target_link_libraries(plugin-${major} PRIVATE xxhash zstd)
    if(is_first)
        # It is never built; it gives clang-tidy the flags.
        add_library(plugin-unified OBJECT EXCLUDE_FROM_ALL ${unified})
        target_include_directories(plugin-unified SYSTEM PRIVATE ${folder})
        target_include_directories(plugin-unified PRIVATE ../src)
        target_compile_options(plugin-unified PRIVATE ${plugin_options})
    endif()
    # clang-tidy would check the sources once for each entry of the database.
    set_target_properties(plugin-${major} PROPERTIES
        PREFIX "" OUTPUT_NAME gimlet EXPORT_COMPILE_COMMANDS ${is_first}
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/gimlet/gcc-${major})
    install(TARGETS plugin-${major} DESTINATION lib/gimlet/gcc-${major})
    set(is_first OFF)
endforeach()

# It is loaded into the user's compiler, so it needs only the C library.
add_library(tracing OBJECT trace/tracer.c)
target_include_directories(tracing PRIVATE ../src)
target_compile_definitions(tracing PRIVATE _GNU_SOURCE)
set_target_properties(tracing PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(tracer MODULE $<TARGET_OBJECTS:tracing>)
set_target_properties(tracer PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/gimlet)
install(TARGETS tracer DESTINATION lib/gimlet)

# AFL++ loads it.
file(GLOB mutator_sources CONFIGURE_DEPENDS confirm/mutator/*.c)
add_library(confirm-mutator MODULE ${mutator_sources})
# It is loaded into the user's program, and runs in each of its basic blocks.
file(GLOB runtime_sources CONFIGURE_DEPENDS confirm/*.c)
add_library(confirm-runtime MODULE ${runtime_sources})
target_link_options(confirm-runtime PRIVATE -shared-libgcc)
foreach(module confirm-mutator confirm-runtime)
    target_include_directories(${module} PRIVATE ../src)
    target_compile_definitions(${module} PRIVATE _GNU_SOURCE)
    target_compile_options(${module} PRIVATE -O2 -fvisibility=hidden -fexceptions)
    set_target_properties(${module} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/gimlet)
    install(TARGETS ${module} DESTINATION lib/gimlet)
endforeach()

# Only this executable links libclang, so everything else builds and runs without it.
set(GIMLET_LLVM /usr/lib/llvm-19 CACHE PATH "Where libclang 19 is installed")
if(NOT EXISTS ${GIMLET_LLVM}/include/clang-c/Index.h)
    message(WARNING "${GIMLET_LLVM} has no libclang, which `gimlet allocs` needs; install libclang-19-dev")
    return()
endif()

find_package(Threads REQUIRED)
file(GLOB clang_sources CONFIGURE_DEPENDS clang/*.c)
add_executable(export-clang ${clang_sources} $<TARGET_OBJECTS:tracing>)
target_include_directories(export-clang SYSTEM PRIVATE ${GIMLET_LLVM}/include)
target_compile_definitions(export-clang PRIVATE CLANG_RESOURCE_FOLDER="${GIMLET_LLVM}/lib/clang/19")
target_link_libraries(export-clang PRIVATE base ${GIMLET_LLVM}/lib/libclang.so Threads::Threads)
set_target_properties(export-clang PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/gimlet)
# Debian's libclang is a link into a folder that the loader searches anyway.
file(REAL_PATH ${GIMLET_LLVM}/lib/libclang.so libclang)
cmake_path(GET libclang PARENT_PATH libclang_folder)
if(NOT libclang_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    set_target_properties(export-clang PROPERTIES INSTALL_RPATH ${libclang_folder})
endif()
install(TARGETS export-clang DESTINATION lib/gimlet)
