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
    foreach(release RANGE 11 15)
        ask_gcc(g++-${release})
        if(folder)
            list(APPEND drivers g++-${release})
        endif()
    endforeach()
endif()

# A plugin loads only into the GCC release whose headers it was built with. Any compiler can build it.
file(GLOB plugin_sources CONFIGURE_DEPENDS gcc/*.cc)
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
    target_compile_options(plugin-${major} PRIVATE -std=gnu++17 -fno-rtti -fno-exceptions)
    target_link_libraries(plugin-${major} PRIVATE xxhash zstd)
    # clang-tidy would check the sources once for each entry of the database.
    set_target_properties(plugin-${major} PROPERTIES
        PREFIX "" OUTPUT_NAME gimlet EXPORT_COMPILE_COMMANDS ${is_first}
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/gimlet/gcc-${major})
    install(TARGETS plugin-${major} DESTINATION lib/gimlet/gcc-${major})
    set(is_first OFF)
endforeach()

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
